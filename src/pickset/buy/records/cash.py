"""Rebuild cash and spending for a server log that has no money lines. What cannot be known stays unknown."""

import math
from collections import Counter
from collections.abc import Callable

import numpy as np

from pickset.buy.catalogue import SIDES, Catalogue
from pickset.buy.game import economy, schedule
from pickset.buy.records.baskets import Option, fair_prices, gains, least_doubtful
from pickset.buy.records.plays import SLOT, Payment, Play, Turn, item_name

Letters = list[dict[str, str]]


def next_cash(match: list[Play], letters: Letters, at: int, shop: Catalogue) -> dict[str, float]:
    """What the economy gives each player of `match[at]` for the next round; NaN or absent if that cannot be known."""
    play, rules = match[at], shop.rules
    half = range(play.number - int(schedule.round_in_half(play.number, rules)[0]), play.number)
    winners = {one.number: letter[one.winner] for one, letter in zip(match, letters, strict=True) if one.winner}
    if not (play.scores and play.winner and all(number in winners for number in half)):
        return {}
    teams = [[turn for turn in play.turns if turn.side == side] for side in SIDES]

    def each(read: Callable[[Turn], object]) -> np.ndarray:
        """(2, players). None becomes NaN, and the smaller team is padded."""
        return np.array([[*map(read, team), *[0] * (max(map(len, teams)) - len(team))] for team in teams], float)

    results = [[winners[number] == letters[at][side] for number in half] for side in SIDES]
    standing = economy.Standing(
        score=np.array([play.scores[side] for side in SIDES]),
        side=np.arange(2),
        losses=economy.losses_after(results, rules),
        cash=each(lambda turn: turn.money),
    )
    outcome = economy.Outcome(
        won=np.array([side == play.winner for side in SIDES]),
        died=each(lambda turn: turn.died and not turn.outlived_round),
        died_late=each(lambda turn: turn.outlived_round),
        planted=bool(play.bomb_planted),
        exploded=play.bomb_exploded,
        spent=each(lambda turn: turn.spent),
        kill_awards=each(lambda turn: _kill_awards(turn, shop)),
        team_kills=each(lambda turn: turn.team_kills),
        handled_bomb=each(lambda turn: turn.handled_bomb),
    )
    cash = economy.next_round(standing, outcome, rules).cash
    return {turn.player: cash[side, seat] for side, team in enumerate(teams) for seat, turn in enumerate(team)}


def rebuild_cash(match: list[Play], letters: Letters, shop: Catalogue) -> None:
    """Fill in `money`, `spent` and `payments` from the turns' `receipts`. Cash that the log states is kept."""
    rules, expected = shop.rules, dict[str, float]()
    rebuilt: list[Turn] = []  # in this half
    for at, play in enumerate(match):
        swapped = at > 0 and letters[at] != letters[at - 1]
        if schedule.round_in_half(play.number, rules)[0] == 0:
            # Overtime money differs from event to event, and a match of another length has its half time elsewhere.
            usual = not schedule.overtime(play.number, rules) and (swapped or at == 0)
            expected, rebuilt = {turn.player: rules.start_money for turn in play.turns if usual}, []
        elif swapped or match[at - 1].number != play.number - 1:
            expected = {}
        if not play.cash_logged:
            for turn in play.turns:
                _price(turn, shop)
                if turn.money is None and not math.isnan(cash := expected.get(turn.player, math.nan)):
                    turn.money = int(cash)
                    rebuilt.append(turn)
            if shop.game == "cs2":
                _take_off_refunds(match, letters, at, shop)
        sure = {turn.player for turn in play.turns if _follows_the_rules(turn, play, shop)}
        expected = {player: cash for player, cash in next_cash(match, letters, at, shop).items() if player in sure}
        # A kill can pay for a late purchase. Anything more shows a server with settings of its own.
        if any((turn.spent or 0) > (turn.money or 0) + _kill_awards(turn, shop) for turn in rebuilt):
            for turn in rebuilt:
                turn.money = None
            expected, rebuilt = {}, []


def _price(turn: Turn, shop: Catalogue) -> None:
    """A suit is the price of a helmet over whole kevlar, so its price is unknown if the log does not show damage."""
    suit, helmet, kevlar = fair_prices("assaultsuit", shop)
    turn.payments, turn.spent, armour = [], 0, turn.armour if "kevlar" in turn.start_items else 0
    for text in turn.receipts:
        item = item_name(text)
        if item is None or (item == "assaultsuit" and armour is None and "helmet" not in turn.start_items):
            turn.spent = None
            return
        price = helmet if item == "helmet" else shop.price(item)
        if item == "assaultsuit":
            price = kevlar if "helmet" in turn.start_items else helmet if armour == 100 else suit
        armour = 100 if item in ("kevlar", "assaultsuit") else armour
        turn.payments.append(Payment((item,), price))
        turn.spent += price


def _take_off_refunds(match: list[Play], letters: Letters, at: int, shop: Catalogue) -> None:
    """Only money lines show a refund. But income is known, so the next round's cash, if stated, shows the spending."""
    play, rules = match[at], shop.rules
    following = [one for one in match[at + 1 : at + 2] if schedule.round_in_half(one.number, rules)[0]]
    stated = {turn.player: turn.money for one in following if one.number == play.number + 1 for turn in one.turns}
    priced = {turn.player: turn.spent for turn in play.turns}
    for turn in play.turns:
        turn.spent = turn.money
    income = next_cash(match, letters, at, shop)
    for turn in play.turns:
        turn.spent, after = priced[turn.player], stated.get(turn.player)
        if turn.spent is None:
            continue
        left = math.nan if after in (None, rules.max_money) else (after or 0) - income.get(turn.player, math.nan)
        refunded = turn.spent - ((turn.money or 0) - left)
        if refunded >= 0 and _follows_the_rules(turn, play, shop) and not turn.team_kills:
            _refund(turn, int(refunded))
        elif _may_be_refunded(turn, play):
            turn.spent = None


def _refund(turn: Turn, dollars: int) -> None:
    """Take back purchases worth exactly `dollars`: as few as can be, and those that the player did not keep."""
    assert turn.spent is not None and turn.payments is not None
    unkept = _unkept(turn)
    choices = [
        [Option(), Option(paid.items, paid.dollars, 1 if unkept[paid.items[0]] else 3)] for paid in turn.payments
    ]
    ways = least_doubtful(choices, dollars)
    if len(ways) != 1:
        turn.spent = turn.spent - dollars if ways else None
        return
    turn.spent -= dollars
    for item in ways.pop():
        turn.payments.remove(next(paid for paid in turn.payments if paid.items == (item,)))


def _unkept(turn: Turn) -> Counter[str]:
    """What the player bought, and was not then seen to have."""
    held = Counter(turn.seen or turn.carried or ())
    held["assaultsuit"] = held["helmet"]
    return Counter(paid.items[0] for paid in turn.payments or ()) - held


def _may_be_refunded(turn: Turn, play: Play) -> bool:
    """The trace of a refund is an item that neither the buyer nor a team-mate ended up with."""
    unkept = _unkept(turn)
    for mate in play.turns:
        if mate.side == turn.side and mate is not turn:
            received = gains(mate) - Counter(filter(None, map(item_name, mate.receipts)))
            unkept -= Counter(item for item in received.elements() if SLOT[item] != "equipment")
    return bool(unkept)


def _kill_awards(turn: Turn, shop: Catalogue) -> int:
    return sum(shop.kill_award(weapon.casefold()) for weapon in turn.killed_with)


def _follows_the_rules(turn: Turn, play: Play, shop: Catalogue) -> bool:
    """Wingman and a short-handed team are paid otherwise. A fine takes only what there is, so its moment matters."""
    sizes = Counter(other.side for other in play.turns)
    fined_to_nothing = turn.team_kills * shop.rules.team_kill_fine > max(0, (turn.money or 0) - (turn.spent or 0))
    return sizes["T"] == sizes["CT"] > 2 and turn.earnings_known and not fined_to_nothing
