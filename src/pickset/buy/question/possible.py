"""Read a player and a match, and refuse what no game can show."""

from dataclasses import dataclass

import numpy as np

from pickset.buy.catalogue import (
    CARRY,
    DEFAULT_PISTOL,
    GRENADE,
    INDEX,
    ITEMS,
    KEVLAR,
    NAMES,
    PISTOL,
    PRIMARY,
    SIDES,
    SOLD_TO,
    SUIT,
    Catalogue,
    Rules,
    T,
    to_counts,
)
from pickset.buy.game import schedule
from pickset.buy.game.legality import FIRE, open_wallets
from pickset.buy.game.limits import MAX_ROUND
from pickset.buy.game.spelling import parse_items, parse_money
from pickset.buy.question.given import ROLES, Match, Player
from pickset.buy.table.rounds import after_buying
from pickset.errors import PicksetError
from pickset.runs.numbers import whole

MAX_ITEMS = 50
WHOLE_ARMOUR = 100
_SOUND_ARMOUR, _WORN_ARMOUR = 50, 25  # points that last through a fight, and those taken for `damaged`


@dataclass(frozen=True, kw_only=True)
class Buyer:
    """A player as they stand now, with whatever they have bought this round."""

    cash: int
    held: np.ndarray  # (items,), as are the next two
    bought: np.ndarray
    allowed: np.ndarray
    spent: int
    damaged: bool
    armour: float  # how much of its worth the kevlar still has
    role: str | None


def read_player(player: Player, side: int, catalogue: Catalogue) -> Buyer:
    money, rules = parse_money(player.money), catalogue.rules
    held, bought = to_counts(parse_items(player.have, held=True)), to_counts(parse_items(player.bought))
    points = _WORN_ARMOUR if player.damaged else WHOLE_ARMOUR
    points = points if player.armour is None else whole("Armour", player.armour, 0, WHOLE_ARMOUR)
    if money > rules.max_money:
        raise PicksetError(f"Nobody has ${money:,}: cash stops at ${rules.max_money:,}. Correct it.")
    if (held + bought).sum() > MAX_ITEMS:
        raise PicksetError(f"There are {(held + bought).sum()} items, and the limit is {MAX_ITEMS}. List fewer.")
    if player.role is not None and player.role.strip().lower() not in ROLES:
        raise PicksetError(f"There is no role {player.role[:40]!r}. Use {' or '.join(ROLES)}.")
    held[[KEVLAR, SUIT]] = held[[KEVLAR, SUIT]].clip(max=1)
    held[INDEX[DEFAULT_PISTOL[SIDES[side]]]] += not held[PISTOL].any()
    _check_inventory(held, side, rules)
    if (foreign := bought * ~SOLD_TO[side]).any():
        raise PicksetError(f"A {SIDES[side]} cannot buy the {_title(foreign)}. If it was picked up, list it as held.")

    damaged = bool(held[KEVLAR]) and points < WHOLE_ARMOUR
    shopper = np.zeros(1, int), np.array([side]), np.array([money]), held[None]
    spent = int(open_wallets([catalogue], *shopper, damaged=np.array([damaged])).cost(bought)[0]) if bought.any() else 0
    if spent > money:
        raise PicksetError(f"What was bought costs ${spent:,}, more than ${money:,}. Give the cash from before buying.")
    damaged &= not bought[[KEVLAR, SUIT]].any()
    return Buyer(
        cash=money - spent,
        held=after_buying(held[None], bought[None])[0] if bought.any() else held,
        bought=bought,
        allowed=np.ones(len(NAMES), bool) if player.allow is None else to_counts(parse_items(player.allow)) > 0,
        spent=spent,
        damaged=damaged,
        armour=min(points / _SOUND_ARMOUR, 1) if damaged else 1,
        role=player.role and player.role.strip().lower(),
    )


def _check_inventory(held: np.ndarray, side: int, rules: Rules) -> None:
    limits = (
        (PRIMARY, 1, "one primary"),
        (PISTOL, 1, "one pistol"),
        (GRENADE, rules.max_grenades, f"{rules.max_grenades} grenades"),
        (FIRE, 1, "one fire grenade"),
    )
    for items, most, limit in limits:
        if held[items].sum() > most:
            raise PicksetError(f"A player carries at most {limit}, not {held[items].sum()}. Correct the list.")
    if (extra := held > CARRY).any():
        raise PicksetError(f"Nobody carries {held[extra][0]} of the {_title(extra)}. Correct the list.")
    if side == T and held[INDEX["defuser"]]:
        raise PicksetError("A T cannot carry a defuse kit. Correct the side or the list.")


def _title(counts: np.ndarray) -> str:
    return ITEMS[NAMES[counts.argmax()]].title


def read_round(match: Match, rules: Rules) -> int | None:
    """The number of the round, if `round` or `score` gives it."""
    number = None if match.round is None else whole("The round", match.round, 1, MAX_ROUND)
    if match.score is None:
        return number
    if len(match.score) != 2:
        raise PicksetError("A score is two numbers: your team's wins, then the enemy's.")
    ours, theirs = (whole("A score", wins, 0, MAX_ROUND // 2 - 1) for wins in match.score)
    if schedule.is_decided(ours, theirs, rules):
        raise PicksetError(f"At {ours}:{theirs} the match is over. Give the score before the round that you buy for.")
    if number not in (None, ours + theirs + 1):
        raise PicksetError(
            f"At {ours}:{theirs} it is round {ours + theirs + 1}, not {number}. Give one, or correct it."
        )
    return ours + theirs + 1


def read_losses(given: int | None, number: int | None, lost: int | None, rules: Rules) -> float:
    """A loss count, or NaN. `lost` is how many rounds of the whole match the team has lost, if that is known."""
    if given is None:
        return np.nan
    count = min(whole("The loss count", given, 0, MAX_ROUND), rules.max_loss_count)
    if number is None:
        return count
    before = int(schedule.round_in_half(number, rules)[0])
    if count > (most := rules.first_loss_count + min(before, before if lost is None else lost)):
        raise PicksetError(
            f"By round {number}{' and this score' * (lost is not None)} the loss count is at most {most}, not {given}: "
            f"each half starts at {rules.first_loss_count}. Correct the count or the round."
        )
    return count if before else rules.first_loss_count
