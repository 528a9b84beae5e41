"""The shape of a match: halves, overtime, sides and the win. Rounds count from 1, as numbers or as arrays."""

import numpy as np
from numpy.typing import ArrayLike

from pickset.buy.catalogue import Rules


def _half(number: ArrayLike, rules: Rules) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Which half a round is in, from 0 and on through overtime; its place in that half; and the half's length."""
    played = np.asarray(number) - 1
    extra = played - 2 * rules.half_rounds
    length = np.where(extra >= 0, rules.overtime_half_rounds, rules.half_rounds)
    half, place = np.divmod(np.where(extra >= 0, extra, played), length)
    return half + 2 * (extra >= 0), place, length


def round_in_half(number: ArrayLike, rules: Rules) -> tuple[np.ndarray, np.ndarray]:
    """How many rounds of the same half came before, and how many come after."""
    _, place, length = _half(number, rules)
    return place, length - 1 - place


def overtime(number: ArrayLike, rules: Rules) -> np.ndarray:
    """Which overtime a round is in, from 1; 0 in regulation."""
    return _half(number, rules)[0] // 2


def is_pistol_round(number: ArrayLike, rules: Rules) -> np.ndarray:
    half, place, _ = _half(number, rules)
    return (half < 2) & (place == 0)


def begins_overtime(number: ArrayLike, rules: Rules) -> np.ndarray:
    half, place, _ = _half(number, rules)
    return (half >= 2) & (half % 2 == 0) & (place == 0)


def sides_swapped(number: ArrayLike, rules: Rules) -> np.ndarray:
    """Whether each team is on the other side than in round 1. Sides swap at every half time, not as overtime begins."""
    return (_half(number, rules)[0] + 1) // 2 % 2 == 1


def winning_score(number: ArrayLike, rules: Rules) -> np.ndarray:
    """The score that wins the match in this round: 13 in CS2's regulation, then 16, 19 and so on."""
    return rules.half_rounds + 1 + overtime(number, rules) * rules.overtime_half_rounds


def is_decided(score: ArrayLike, other: ArrayLike, rules: Rules) -> np.ndarray:
    """Whether a team has won the match at this score, or at an earlier one."""
    return np.maximum(score, other) >= winning_score(np.maximum(np.add(score, other), 1), rules)
