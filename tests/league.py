"""Made-up matches between named teams, with a believable economy, in which each team has a habit to be found."""

import datetime

import numpy as np
import polars as pl

from pickset.buy.catalogue import DEFAULT_PISTOL, load_catalogue, spell
from pickset.buy.table import to_table

DAY = datetime.date(2026, 3, 1)
SHOP = load_catalogue("cs2", DAY)
RIFLE, CHEAP = {"T": "ak47", "CT": "m4a1_silencer"}, {"T": "tec9", "CT": "fiveseven"}


def league_match(home="Red Foxes", away="Blue Owls", *, seed=0, winners=None, forcers=("Red Foxes",), orders=None):
    """`forcers` force when they cannot buy in full, and others save. In every team, player 1 takes the AWP when rich,
    player 2 buys player 3's rifle when able to, and only player 4 buys a kit.

    `winners` spells each round's winner, as "ABBA". `orders` replaces the basket of (round, letter, seat).
    """
    random, rows, score, names = np.random.default_rng(seed), [], {"A": 0, "B": 0}, {"A": home, "B": away}
    for number in range(1, len(winners) + 1 if winners else 25):
        if number in (1, 13):
            cash, losses = {letter: [800] * 5 for letter in "AB"}, dict.fromkeys("AB", 1)
        winner = winners[number - 1] if winners else "AB"[random.integers(2)]
        for letter, other in ("AB", "BA"):
            side = "T" if (letter == "A") == (number <= 12) else "CT"
            baskets = _baskets(side, cash[letter], names[letter] in forcers or number in (1, 12, 13, 24))
            baskets = [(orders or {}).get((number, letter, seat), basket) for seat, basket in enumerate(baskets)]
            for seat, basket in enumerate(baskets):
                spent, kills = sum(map(SHOP.price, basket)), int(random.integers(3))
                gifts = [RIFLE[side]] * (seat == 2 and baskets[1].count(RIFLE[side]) == 2)
                carried = {*basket, *gifts} - {"assaultsuit"} | {"kevlar", "helmet"} & _armour(basket)
                rows.append(
                    {"round": number, "team": letter, "team_name": names[letter], "side": side}
                    | {"player": f"{names[letter]}:{seat}", "name": f"{names[letter].split()[0]}{seat + 1}"}
                    | {"team_score": score[letter], "enemy_score": score[other], "money": cash[letter][seat]}
                    | {"start_items": DEFAULT_PISTOL[side], "bought": spell(basket), "spent": spent}
                    | {"carried": spell(carried | ({DEFAULT_PISTOL[side]} if CHEAP[side] not in carried else set()))}
                    | {"kills": kills, "points": 2 * kills, "died": 1, "won": int(letter == winner), "bomb_planted": 0}
                )
                income = 3250 if letter == winner else 1400 + 500 * losses[letter]
                cash[letter][seat] = min(16000, cash[letter][seat] - spent + income + 300 * kills)
            losses[letter] = max(losses[letter] - 1, 0) if letter == winner else min(losses[letter] + 1, 4)
        score[winner] += 1
        if score[winner] == 13:
            break
    day = DAY + datetime.timedelta(days=seed % 200)
    return to_table(rows, match=f"{home}-{away}-{seed}", game="cs2", date=day, map=("de_nuke", "de_mirage")[seed % 2])


def _armour(basket):
    return {"kevlar", "helmet"} if "assaultsuit" in basket else {"kevlar"} & set(basket)


def _baskets(side, cash, forces):
    def within(money, *wishes):
        basket = []
        for item in wishes:
            basket += [item] * (SHOP.price(item) + sum(map(SHOP.price, basket)) <= money)
        return basket

    if min(cash) < 3900:
        return [
            within(money, "kevlar", CHEAP[side], "smokegrenade", "flashbang", "hegrenade") * forces for money in cash
        ]
    guns = [["awp" if cash[0] >= 5750 else RIFLE[side]], *[[RIFLE[side]]] * 4]
    if cash[1] >= 6800:
        guns[1:3] = [RIFLE[side]] * 2, []
    kits = [["defuser"] * (side == "CT" and seat == 3) for seat in range(5)]
    extras = ("smokegrenade", "flashbang", "hegrenade")
    return [within(money, *gun, "assaultsuit", *kit, *extras) for money, gun, kit in zip(cash, guns, kits, strict=True)]


def league(*pairs, **options):
    """One match for each pair of names."""
    return pl.concat(league_match(*pair, seed=seed, **options) for seed, pair in enumerate(pairs))
