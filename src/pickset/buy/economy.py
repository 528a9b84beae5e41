"""The shape of a match, and what losing a round pays."""

from collections.abc import Iterable

import numpy as np

from pickset.buy.catalogue import Rules


def round_in_half(number: np.ndarray | int, rules: Rules) -> tuple[np.ndarray, np.ndarray]:
    """For rounds numbered from 1: how many rounds of the same half came before, and how many come after."""
    played = np.asarray(number) - 1
    overtime = played - 2 * rules.half_rounds
    length = np.where(overtime >= 0, rules.overtime_half_rounds, rules.half_rounds)
    before = np.where(overtime >= 0, overtime, played) % length
    return before, length - 1 - before


def next_loss_count(count: int, won: bool, rules: Rules) -> int:
    if won:
        return 0 if rules.win_clears_losses else max(count - 1, 0)
    return min(count + 1, rules.max_loss_count)


def loss_count(results: Iterable[bool], rules: Rules) -> int:
    """A team's loss count after these rounds of one half (True is a win)."""
    count = rules.first_loss_count
    for won in results:
        count = next_loss_count(count, won, rules)
    return count


def loss_bonus(count: np.ndarray | int, rules: Rules) -> np.ndarray:
    """What each player is paid if a team with this loss count loses the round."""
    return rules.loss_bonus + rules.loss_bonus_step * np.minimum(count, rules.max_loss_count)


def cash_after_loss(cash_left: int, count: int, rules: Rules) -> int:
    """The least that a player starts the next round with: no kills, no plant, and the round lost."""
    return min(cash_left + int(loss_bonus(count, rules)), rules.max_money)
