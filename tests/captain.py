"""An experienced player's objections to a buy, written out plainly, and seeded situations to raise them in.

This shares nothing with the planner: it knows CS2's prices and what players would reject, and reads only the answer.
"""

import random
from collections import Counter
from dataclasses import dataclass

from buy_rules import PRIMARIES, broken_rules, cost

from pickset.buy.advise import advise
from pickset.buy.question import Match, Player
from pickset.buy.team import advise_team

RIFLES = {"ak47", "m4a1", "m4a1_silencer", "aug", "sg556", "awp", "galilar", "famas"}
GOOD_RIFLES = {"ak47", "m4a1", "m4a1_silencer"}
JOKES = {"negev", "m249", "g3sg1", "scar20", "sawedoff", "bizon", "revolver", "decoy"}
HELD_GUNS = {
    "T": ["ak47"] * 6 + ["galilar", "mac10", "awp", "m4a1"],
    "CT": ["m4a1_silencer"] * 6 + ["famas", "mp9", "awp", "ak47"],
}


@dataclass
class Situation:
    side: str
    players: list[Player]
    score: tuple[int, int]
    losses: int | None
    solo: bool

    @property
    def number(self):
        return sum(self.score) + 1

    @property
    def last_chance(self):
        last_of_half = self.number in (12, 24) or (self.number > 24 and self.number % 3 == 0)
        return last_of_half or self.score[1] == (12 if self.number <= 24 else 15)

    def ask(self):
        match = Match(score=self.score, losses=self.losses)
        if self.solo:
            return advise(self.side, self.players[0], match=match)
        return advise_team(self.side, self.players, match=match)


def situation(seed):
    """Half are teams. Cash is alike in some, as after a shared loss, and far apart in others."""
    draw = random.Random(seed)
    side, solo = draw.choice(["T", "CT"]), seed % 2 == 1
    score = (draw.randint(12, 15), draw.randint(12, 14))[:: draw.choice([1, -1])] if draw.random() < 0.05 else None
    score = score or (draw.randint(0, 12), draw.randint(0, 11))[:: draw.choice([1, -1])]
    played = sum(score)
    before = played % 12 if played < 24 else played % 3
    losses = draw.choice([None, *range(min(4, before + 1, score[1] + 1) + 1)])
    level, spread = draw.choice([1000, 1900, 2400, 3000, 3600, 4300, 5500, 8000, 14000]), draw.choice([300, 1000, 4000])
    survival, sniper = draw.choice([0, 0, 0.2, 0.6]), draw.choice([None, None, 0, 3])
    players = []
    for place in range(1 if solo else draw.choice([5, 5, 5, 5, 3])):
        cash, have, armour = min(16000, max(0, round(draw.gauss(level, spread) / 50) * 50)), [], None
        if before == 0:
            cash = 800 if played < 24 else 10000
        elif draw.random() < survival:
            have = [
                draw.choice(HELD_GUNS[side]),
                *draw.choice([[], ["kevlar"], ["kevlar", "helmet"], ["kevlar", "helmet"]]),
            ]
            armour = draw.choice([100, 100, 70, 8]) if "kevlar" in have else None
            have += draw.sample(["flashbang", "smokegrenade", "hegrenade"], draw.randint(0, 2))
        players.append(Player(cash, have, armour=armour, role="awp" if place == sniper else None))
    return Situation(side, players, score, losses, solo)


def objections(case, answer):
    """Everything that a captain would reject. A lone player's every basket is checked."""
    found = set()
    for baskets in [[basket] for basket in answer.advice] if case.solo else [answer.players]:
        found |= _objections(case, answer, baskets)
    return found


@dataclass
class _Member:
    player: Player
    basket: object
    own: list[str]  # bought, less gifts
    gun: str | None
    armour: int
    left: int


def _member(place, player, basket, gifts):
    own = list(
        (
            Counter(basket.items) - Counter(gift.item for gift in gifts if gift.giver == place and not gift.held)
        ).elements()
    )
    received = [gift.item for gift in gifts if gift.receiver == place]
    kept = Counter(player.have) - Counter(gift.item for gift in gifts if gift.giver == place and gift.held)
    guns = [item for item in (*received, *own, *kept) if item in PRIMARIES]
    armour = 100 if {"kevlar", "assaultsuit"} & set(own) else player.armour or 0
    return _Member(player, basket, own, guns[0] if guns else None, armour, basket.cash_left)


def _objections(case, answer, baskets):
    team = [_member(place, *entry, answer.gifts) for place, entry in enumerate(zip(case.players, baskets, strict=True))]
    buying, pistol_round = answer.call in ("force", "full buy"), case.number in (1, 13)
    unarmed = [member for member in team if not member.gun]
    bought = [item for basket in baskets for item in basket.items]
    held = [item for player in case.players for item in player.have]
    sniper = next((member for member in team if member.player.role == "awp"), None)
    kit_money = any(member.left >= 400 or len(member.own) > 3 for member in team)
    faults = {
        "several AWPs": bought.count("awp") > (0 if "awp" in held and not sniper else 1),
        "the AWP goes to another player": sniper and "awp" in bought and sniper.gun != "awp",
        "a gun that nobody buys": JOKES & set(bought),
        "a rifle is bought on a save": answer.call == "save" and set(PRIMARIES) & set(bought),
        "some buy rifles while others save": RIFLES & set(bought) and any(m.left >= 1700 for m in unarmed),
        "no drop on a buy": buying and unarmed and any(member.left >= 3000 for member in team),
        "rich beside pistols": len(unarmed) >= 2 and sum(max(0, member.left - 6000) for member in team) >= 2700,
        "holds back while one is rich": not buying
        and any(member.left >= 6000 for member in team)
        and any(m.gun not in RIFLES for m in team),
        "throws a rifle away while buying one": set(bought) & GOOD_RIFLES
        and any(member.gun == "awp" and GOOD_RIFLES & set(member.player.have) for member in team)
        and not any(gift.held for gift in answer.gifts),
        "drops go round in a chain": {(gift.giver, gift.item) for gift in answer.gifts if not gift.held}
        & {(gift.receiver, gift.item) for gift in answer.gifts},
        "a full buy without guns": answer.call == "full buy" and len(unarmed) > (not case.solo),
        "no kit on a CT full buy": case.side == "CT"
        and answer.call == "full buy"
        and kit_money
        and "defuser" not in bought + held,
        "saves with nothing to save for": case.last_chance and not buying,
        "saves a pistol round": pistol_round and any(member.left > 300 for member in team),
        "calls it a pistol round": not pistol_round and "pistol round" in f"{answer.reason} {baskets}".lower(),
        "the sentence names another call": not pistol_round and not answer.reason.lower().startswith(answer.call),
    }
    found = {fault for fault, made in faults.items() if made}
    for place, member in enumerate(team):
        player, have, damaged = member.player, list(member.player.have), (member.player.armour or 100) < 100
        new_gun = next((item for item in member.own if item in PRIMARIES), None)
        grenades = sum(item.endswith(("grenade", "flashbang", "molotov")) for item in have + member.own)
        faults = {
            "illegal": broken_rules(member.own, case.side, player.money, have, damaged),
            "wrong change": member.left != player.money - cost(member.basket.items, have, damaged) or member.left < 0,
            "a gun without armour, and cash for it": member.gun and member.armour <= 25 and member.left >= 650,
            "buys a gun and no armour": new_gun and not member.armour,
            "grenades before armour": member.gun in RIFLES and not member.armour and cost(member.own, have) >= 650,
            "rich without a rifle": member.gun not in RIFLES and member.left >= (4500 if buying else 9000),
            "swaps a rifle for a worse gun": new_gun and new_gun not in RIFLES and RIFLES & set(have),
            "a full buy without utility": answer.call == "full buy" and grenades < 2 and member.left >= 1000,
            "two guns at once": new_gun and any(gift.receiver == place for gift in answer.gifts),
            "keeps cash that is about to be lost": case.last_chance
            and (
                (member.left >= 650 and not member.armour)
                or (member.left >= 1250 and not member.gun)
                or (member.left >= 300 and grenades < 3)
            ),
            "promises a round that never comes": case.last_chance and member.basket.cash_after_loss is not None,
        }
        found |= {fault for fault, made in faults.items() if made}
    return found
