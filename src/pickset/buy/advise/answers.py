"""What advice is made of."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Basket:
    items: list[str]  # still to buy
    cost: int
    cash_left: int
    probability: float  # that a player in this situation buys exactly this, whatever their team calls
    kind: str  # one of `kinds.BUY_KINDS`, by the team's call
    cash_after_loss: int | None  # as in `Option`, for this player
    command: str  # for the game's console
    reasons: list[str]


@dataclass(frozen=True)
class Gift:
    item: str
    giver: int  # places in the team, from 0
    receiver: int
    held: bool = False  # the giver has it already, so it is in nobody's basket


@dataclass(frozen=True, kw_only=True)
class Option:
    """One call that the team could make. Odds are for equally strong teams, and intervals are 95%."""

    call: str  # save, half buy, force or full buy
    round_win: float
    round_win_interval: tuple[float, float]
    match_win: float
    behind: float  # how far `match_win` is below the best option's
    behind_interval: tuple[float, float]
    near_tie: bool  # the data cannot tell this option from the best; the best has it if any other does
    usual: float  # how often professionals make this call here
    spent: int  # dollars a player, as are the next two
    # What the next round starts with, before kills, a plant and a defusal. A T who lets the clock run out gets less.
    # None if that result ends the half or the match.
    cash_after_win: int | None
    cash_after_loss: int | None


@dataclass(frozen=True, kw_only=True)
class Enemy:
    """What the call expects of the other team."""

    cash: int  # a player
    cash_interval: tuple[int, int]  # holds it four times in five
    calls: dict[str, float]  # the chance of each


@dataclass(frozen=True, kw_only=True)
class Called:
    """What all advice leads with."""

    call: str
    reason: str  # one sentence: the call, and why
    options: list[Option]  # the call first, then the others from best to worst
    enemy: Enemy
