"""Weigh the ways that a team could buy by its chance to win the match, and make the call."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from pickset.buy.game import schedule
from pickset.buy.strategy.beliefs import likely_buys
from pickset.buy.strategy.calls import CALLS, FORCE, FULL_BUY, SAVE, call_of
from pickset.buy.strategy.gear import ARMED
from pickset.buy.strategy.position import Buys, Position
from pickset.buy.strategy.round_odds import sigmoid
from pickset.buy.strategy.store import Strategy
from pickset.buy.strategy.tendencies import PROFESSIONAL

NO_PLAN = -1
# Two doubts that no amount of such data removes. They widen the intervals, and leave the best fit as it is.
MONEY_DOUBT = 0.3  # the solved match is itself a model: a deviation of the log of what money is worth later
CHOICE_DOUBT = 0.35  # teams buy short when they see reason to: a deviation of the log odds of a middling buy
_Z = 1.96
_SHARES = np.array([0, 0.12, 0.45, 0.65, 0.85, 1], np.float32)


@dataclass(frozen=True, kw_only=True)
class Choice:
    """For N teams. Arrays by call are NaN, or `NO_PLAN`, where a team has no way to make that call."""

    call: np.ndarray  # (N,): the one to make
    best: np.ndarray  # (N,): the one with the best odds, which is another only in a near tie
    plan: np.ndarray  # (N, calls): which of the plans carries each out
    tied: np.ndarray  # (N, calls): the data cannot tell it from the best
    usual: np.ndarray  # (N, calls): how often professionals make it here
    round_win: np.ndarray  # (N, calls, K): by each fit, the best first
    match_win: np.ndarray


def margin(fits: np.ndarray) -> np.ndarray:
    """Half the width of a 95% interval, from values by each fit along the last axis."""
    return _Z * fits.std(-1)


def usual_plans(strategy: Strategy, belief: Position) -> Buys:
    """(N, plans): from nothing to everything, for teams whose players' gear is not looked at one by one."""
    cash, held, side = belief.cash[:, 0, 0], belief.gear[:, 0, :1], belief.side[:, 0, :1]
    spent = np.minimum(cash, (strategy.ladder.value[side, -1] - held).clip(0)) * _SHARES
    features = strategy.ladder.features(held + spent, np.broadcast_to(side, spent.shape))
    return Buys(spent=spent.astype(np.float32), gear=held + spent, features=features)


def choose(strategy: Strategy, belief: Position, plans: Buys, calls: np.ndarray | None = None) -> Choice:
    """`plans` (N, plans) start with the thriftiest and end with the dearest. `calls` names each, or rules it out."""
    calls = name_plans(strategy, belief, plans) if calls is None else calls
    round_win, match_win = _weigh(strategy, belief, plans)
    usual, usual_spending = (
        x[:, :, 0].mean(1) for x in strategy.fitted.tendencies.of(strategy.catalogue, belief, PROFESSIONAL)
    )

    # Twice over, a near tie goes to what good teams do: among the plans of one call, and then among the calls.
    fitting = calls[:, None] == np.arange(len(CALLS))[:, None]  # (N, calls, plans)
    tied = _near_best(match_win[:, None], fitting)
    plan = np.where(tied, np.abs(plans.spent[:, None] - usual_spending[..., None]), np.inf).argmin(-1)
    possible, teams = fitting.any(-1), np.arange(len(calls))[:, None]
    round_win, match_win = (np.where(possible[..., None], odds[teams, plan], np.nan) for odds in (round_win, match_win))
    tied = _near_best(match_win, possible)
    best, commonest = (np.where(possible, figure, -1).argmax(1) for figure in (match_win[..., 0], usual))
    return Choice(
        call=np.where(tied[teams[:, 0], commonest], commonest, best),
        best=best,
        plan=np.where(possible, plan, NO_PLAN),
        tied=tied,
        usual=usual,
        round_win=round_win,
        match_win=match_win,
    )


def name_plans(strategy: Strategy, belief: Position, plans: Buys, spent: float = 0.0) -> np.ndarray:
    """(N, plans): the call that each carries out, or `NO_PLAN`. `spent` has gone before any of them."""
    left = belief.cash[:, 0, 0] - plans.spent
    armed = plans.features[..., ARMED]
    calls = call_of(strategy.catalogue, gear=plans.gear, armed=armed, spent=plans.spent + spent, left=left)
    calls[calls == FORCE] = NO_PLAN  # to force is to spend everything, which the last plan does
    calls[:, -1] = np.where(calls[:, -1] == FULL_BUY, FULL_BUY, FORCE)
    # A team that can buy nothing is saving, unless there is nothing left to save for.
    no_choice = (plans.spent[:, -1] <= plans.spent[:, 0]) & (calls[:, 0] == SAVE)
    calls[no_choice] = np.where(is_last_chance(strategy, belief[no_choice, 0]), FORCE, SAVE)[:, None]
    return calls


def is_last_chance(strategy: Strategy, position: Position) -> np.ndarray:
    """Whether cash that the first team keeps is of no use to it after a loss."""
    rules, score = strategy.catalogue.rules, position.score
    last_of_half = schedule.round_in_half(position.number, rules)[1] == 0
    return last_of_half | schedule.is_decided(score[..., 0], score[..., 1] + 1, rules)


def _near_best(match_win: np.ndarray, among: np.ndarray) -> np.ndarray:
    """(..., options): which of `among` cannot be told from the best of them, given odds (..., options, K)."""
    best = np.where(among, match_win[..., 0], -1).argmax(-1)
    match_win = np.broadcast_to(match_win, (*among.shape, match_win.shape[-1]))
    behind = np.take_along_axis(match_win, best[..., None, None], -2) - match_win
    return among & (behind[..., 0] <= margin(behind))


def _weigh(strategy: Strategy, belief: Position, plans: Buys) -> tuple[np.ndarray, np.ndarray]:
    """Each plan's odds of the round and of the match, (N, plans, K), against an enemy that buys as teams do."""
    fitted, (_, likely) = strategy.fitted, likely_buys(strategy, belief)
    belief = belief[:, None]  # from here on the axes are teams, plans and worlds

    def both(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
        return np.stack(np.broadcast_arrays(ours[:, :, None], theirs[:, None, :, 1]), axis=-1)

    ours = fitted.odds.rating(plans.features, belief.side[:, :, 0, 0])[:, :, None]
    lead = ours - fitted.odds.rating(likely.features[:, None, :, 1], belief.side[..., 1])
    edge, spent, gear = (
        lead[..., :1] * np.array([1, -1], np.float32),
        both(plans.spent, likely.spent),
        both(plans.gear, likely.gear),
    )
    doubt = np.exp(MONEY_DOUBT * _spread(lead.shape[-1], 0))
    ahead = []
    for won in ([True, False], [False, True]):
        fight = fitted.aftermath.expected(edge, belief.side, np.array(won))
        after = fitted.aftermath.next_position(strategy.catalogue, belief, spent, gear, fight)
        chance = strategy.solution.match_win(after)[..., None]
        middle = chance.mean(1, keepdims=True)
        ahead.append(middle + (chance - middle) * doubt)
    round_win = sigmoid(lead)
    middling = np.sin(np.pi * (plans.gear / strategy.ladder.value.max()).clip(max=1))[..., None, None] ** 2
    middling = middling * ~is_last_chance(strategy, belief)[..., None]  # there, nobody has a choice
    doubted = round_win + round_win * (1 - round_win) * middling * CHOICE_DOUBT * _spread(lead.shape[-1], 1)
    return round_win.mean(2), (ahead[1] + doubted * (ahead[0] - ahead[1])).mean(2)


@cache
def _spread(count: int, stream: int) -> np.ndarray:
    """0 for the best fit, then fixed numbers with a mean of 0 and a standard deviation of 1."""
    others = np.random.default_rng(stream).permutation(np.linspace(-(3**0.5), 3**0.5, count - 1))
    return np.append(0, others).astype(np.float32)
