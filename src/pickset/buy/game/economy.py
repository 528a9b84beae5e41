"""Counter-Strike's economy, stated once: `next_round` takes a round's standing and outcome to the next one's standing.

Arrays have any leading axes, which broadcast. Then comes an axis of two teams, where it is marked `2`, and last one of
players, `P`. A team keeps its place on that axis when sides swap.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pickset.buy.catalogue import CT, Rules, T
from pickset.buy.game import schedule

TEAM = 5


@dataclass(frozen=True, kw_only=True)
class Losses:
    """The count that sets a team's loss bonus. What a win leaves of it depends on the round before, so it is kept."""

    count: np.ndarray
    if_won: np.ndarray

    @staticmethod
    def at_start(rules: Rules, shape: tuple[int, ...] = ()) -> Losses:
        count = np.full(shape, rules.first_loss_count)
        return Losses(count=count, if_won=_lowered(count, rules))

    def after(self, won: ArrayLike, rules: Rules) -> Losses:
        raised = np.minimum(self.count + 1, rules.max_loss_count)
        count = np.where(won, self.if_won, raised)
        return Losses(
            count=count,
            if_won=_lowered(np.where(won, count, self.count if rules.win_undoes_last_loss else raised), rules),
        )

    def replaced(self, where: ArrayLike, other: Losses) -> Losses:
        return Losses(count=np.where(where, other.count, self.count), if_won=np.where(where, other.if_won, self.if_won))


@dataclass(frozen=True, kw_only=True)
class Standing:
    """Both teams as a round begins, before anyone buys."""

    score: np.ndarray  # (..., 2)
    side: np.ndarray  # (..., 2): T or CT
    losses: Losses  # (..., 2)
    cash: np.ndarray  # (..., 2, P); NaN stays NaN until the next half

    @staticmethod
    def first(rules: Rules, players: int = TEAM) -> Standing:
        """Round 1, with the first team as T."""
        cash = np.full((2, players), rules.start_money)
        return Standing(score=np.zeros(2, int), side=np.array([T, CT]), losses=Losses.at_start(rules, (2,)), cash=cash)

    @property
    def number(self) -> np.ndarray:
        return self.score.sum(-1) + 1


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """What happened in a round. All but `won` may be chances or means, which gives the cash to expect."""

    won: np.ndarray  # (..., 2)
    died: np.ndarray  # (..., 2, P), before the round was decided
    planted: ArrayLike = False  # (...)
    exploded: ArrayLike = False  # (...)
    spent: ArrayLike = 0  # (..., 2, P), as are the rest
    kill_awards: ArrayLike = 0  # the sum of `Catalogue.kill_award` over a player's kills
    team_kills: ArrayLike = 0
    died_late: ArrayLike = False  # after the round was decided, which still pays the CTs
    handled_bomb: ArrayLike = False  # planted or defused it


def next_round(standing: Standing, outcome: Outcome, rules: Rules) -> Standing:
    """The standing after `outcome`, reset if a half begins. `schedule.is_decided` says whether it is ever played."""
    number = standing.number[..., None]
    new_half = schedule.round_in_half(number + 1, rules)[0] == 0
    swaps = schedule.sides_swapped(number + 1, rules) != schedule.sides_swapped(number, rules)
    cash = np.clip(standing.cash - outcome.spent + earnings(outcome, rules), 0, rules.max_money)
    cash = np.minimum(cash + team_award(standing, outcome, rules), rules.max_money)
    return Standing(
        score=standing.score + outcome.won,
        side=np.where(swaps, 1 - standing.side, standing.side),
        losses=standing.losses.after(outcome.won, rules).replaced(new_half, Losses.at_start(rules)),
        cash=np.where(new_half[..., None], starting_cash(number + 1, rules)[..., None], cash),
    )


def starting_cash(number: ArrayLike, rules: Rules) -> np.ndarray:
    """What each player began this round's half with."""
    return np.where(schedule.overtime(number, rules) > 0, rules.overtime_money, rules.start_money)


def earnings(outcome: Outcome, rules: Rules) -> np.ndarray:
    """What each player earns by their own doing."""
    fines = np.multiply(outcome.team_kills, rules.team_kill_fine)
    return np.multiply(outcome.handled_bomb, rules.bomb_award) + outcome.kill_awards - fines


def team_award(standing: Standing, outcome: Outcome, rules: Rules) -> np.ndarray:
    """(..., 2, P): what each player is paid as the round ends."""
    attacks, won = (standing.side == T)[..., None], np.asarray(outcome.won, bool)[..., None]
    planted, exploded = (np.asarray(flag, float)[..., None, None] for flag in (outcome.planted, outcome.exploded))
    died = np.asarray(outcome.died, float)
    by_bomb = np.where(attacks, exploded, planted)  # CTs win after a plant only by defusing
    winning = rules.win_award + by_bomb * (rules.bomb_win_award - rules.win_award)
    # Ts who lose without a plant and are still alive have let the clock run out, and are paid nothing.
    paid = 1 - attacks * (1 - planted) * (1 - died)
    losing = paid * loss_bonus(standing.losses.count, rules)[..., None] + attacks * planted * rules.plant_bonus
    dead_attackers = np.where(attacks, died + outcome.died_late, 0).sum((-2, -1), keepdims=True)
    return np.where(won, winning, losing) + ~attacks * dead_attackers * rules.ct_kill_bonus


def loss_bonus(count: ArrayLike, rules: Rules) -> np.ndarray:
    """What each player is paid if a team with this loss count loses the round."""
    return rules.loss_bonus + rules.loss_bonus_step * np.minimum(count, rules.max_loss_count)


def losses_after(results: ArrayLike, rules: Rules) -> Losses:
    """After these rounds of one half, along the last axis: 1 is a win, 0 a loss, and NaN is skipped."""
    results = np.asarray(results, np.float32)
    losses = Losses.at_start(rules, results.shape[:-1])
    for won in np.moveaxis(results, -1, 0):
        losses = losses.replaced(~np.isnan(won), losses.after(won == 1, rules))
    return losses


def loss_count(results: ArrayLike, rules: Rules) -> np.ndarray:
    return losses_after(results, rules).count


def _lowered(count: np.ndarray, rules: Rules) -> np.ndarray:
    return np.maximum(count - 1, 0) * (not rules.win_clears_losses)
