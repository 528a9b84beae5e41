"""Rates from few cases: a team's own count, pulled towards what the league does."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from pickset.buy.catalogue import SIDES
from pickset.buy.scout.cases import SITUATIONS
from pickset.buy.strategy.calls import CALLS

# The league's rate counts as this many cases: fewer, the more teams or players differ.
# They were chosen with benchmarks/season_scouting.py.
CALL_PULL = 16
CHOICE_PULLS = {"awp": 2, "no_armour": 32, "no_helmet": 16, "no_kit": 8, "drops": 64}
_LEAGUE_PULL = 20
# The calls of the public matches' train split, by situation. They stand in for a league that is too small.
PUBLIC = np.array([
    [65, 5, 49, 0], [0, 3, 15, 102], [55, 4, 29, 0], [31, 88, 25, 7], [4, 64, 16, 122],
    [2, 10, 0, 1328], [0, 0, 35, 241],
])  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class Rate:
    count: int
    of: int
    league: float
    rate: float  # `count / of`, pulled towards `league`


def rate_of(own: pl.Series, others: pl.Series, pull: float) -> Rate:
    """From two columns of yes, no and null."""
    count, of, league = int(own.sum()), own.count(), (int(others.sum()) + 0.5) / (others.count() + 1)
    return Rate(count=count, of=of, league=league, rate=(count + pull * league) / (of + pull))


def tally(calls: pl.DataFrame) -> np.ndarray:
    """(sides, situations, calls) counts."""
    counts = np.zeros((len(SIDES), len(SITUATIONS), len(CALLS)), int)
    np.add.at(counts, tuple(calls[name].to_numpy() for name in ("side", "situation", "call")), 1)
    return counts


def league_rates(counts: np.ndarray) -> np.ndarray:
    """From other teams' `tally`. Each side leans on both together, and those on the public matches."""
    both = team_rates(counts.sum(0), team_rates(PUBLIC, np.array(1 / len(CALLS)), 1), _LEAGUE_PULL)
    return team_rates(counts, both, _LEAGUE_PULL)


def team_rates(counts: np.ndarray, league: np.ndarray, pull: float = CALL_PULL) -> np.ndarray:
    return (counts + pull * league) / (counts.sum(-1, keepdims=True) + pull)


@dataclass(frozen=True, kw_only=True)
class Check:
    """How well the rates foretell calls that they were not counted from. Each pair is the team's, then the league's."""

    calls: int
    right: tuple[int, int]  # how many were the likeliest call
    log_loss: tuple[float, float]  # a call; lower is better


def check(held_out: list[tuple[np.ndarray, np.ndarray, np.ndarray]]) -> Check | None:
    """From each held-out `tally`, with the team's rates and the league's as they are without it."""
    if not (total := sum(int(counts.sum()) for counts, *_ in held_out)):
        return None
    counts, *both = map(np.array, zip(*held_out, strict=True))
    right = [int(np.take_along_axis(counts, rates.argmax(-1)[..., None], -1).sum()) for rates in both]
    loss = [float(-(counts * np.log(rates)).sum() / total) for rates in both]
    return Check(calls=total, right=(right[0], right[1]), log_loss=(loss[0], loss[1]))
