"""What a team can believe about a position that it cannot see whole: above all, about the enemy's cash.

A belief is `WORLDS` equally likely positions, with the believing team first. Each half starts from known cash. From
there every world plays each round as teams do; worlds that fit the scoreboard live on, and the economy pays them.
"""

from dataclasses import replace
from functools import cache

import numpy as np

from pickset.buy.catalogue import T
from pickset.buy.game import schedule
from pickset.buy.game.economy import TEAM
from pickset.buy.strategy.aftermath import Fight
from pickset.buy.strategy.played import Played
from pickset.buy.strategy.position import Buys, Position
from pickset.buy.strategy.round_odds import sigmoid
from pickset.buy.strategy.store import Strategy
from pickset.buy.strategy.tendencies import ANYONE

WORLDS = 48
_ALIKE = 400  # dollars a player within which a team's wealth counts as that of a sampled one
_DEATHS_TELL = 0.5  # deaths come in clusters, so each says less than an independent one would
_INCOME_SD = 120  # dollars a player that the scoreboard does not show, such as awards for other weapons


@cache
def chances(stream: int) -> tuple[np.ndarray, np.ndarray]:
    """Evenly spread uniform and normal numbers (WORLDS, 2). They are fixed, so that one question has one answer."""
    from statistics import NormalDist

    even = (np.arange(WORLDS) + 0.5) / WORLDS
    random = np.random.default_rng(stream)
    spread = even, np.array([NormalDist().inv_cdf(share) for share in even])
    return tuple(np.column_stack([random.permutation(x), random.permutation(x)]).astype(np.float32) for x in spread)  # type: ignore[return-value]


def believe(strategy: Strategy, played: Played) -> Position:
    """(N, WORLDS): the belief before each round. What `played` gives is taken as seen, and its NaNs are inferred."""
    rules = strategy.catalogue.rules
    before, previous = schedule.round_in_half(played.number, rules)[0], played.previous
    tracked = (before > 0) & (previous >= 0) & ~np.isnan(played.won[previous, 0])
    beliefs = np.zeros((len(played), WORLDS, 2, 6), np.float32)
    for place in np.unique(before):
        fresh, follow = (np.flatnonzero((before == place) & these) for these in (~tracked, tracked))
        for entry in fresh:
            beliefs[entry] = _usual(strategy, played[entry]).packed()
        if len(follow):
            earlier = Position.unpack(beliefs[previous[follow]])
            beliefs[follow] = _after_round(strategy, earlier, played[previous[follow]], int(place)).packed()
        these = before == place
        beliefs[these] = _as_seen(Position.unpack(beliefs[these]), played[these]).packed()
    return Position.unpack(beliefs)


def likely_buys(strategy: Strategy, belief: Position, stream: int = 0) -> tuple[np.ndarray, Buys]:
    """Each team's call and buy (N, WORLDS, 2) in each world, if it does as teams do."""
    call, spent, gear = strategy.fitted.tendencies.draw(strategy.catalogue, belief, ANYONE, *chances(stream))
    return call, Buys(spent=spent, gear=gear, features=strategy.ladder.features(gear, belief.side))


def _usual(strategy: Strategy, now: Played) -> Position:
    """(WORLDS,): with no earlier round to go by, the simulated positions most like what is seen of this one."""
    usual, rules = strategy.solution.usual(int(now.number)), strategy.catalogue.rules
    if now.side[0] != T:
        usual = usual.each(lambda packed: packed[:, ::-1])
    earlier = now.score - usual.score  # what earlier halves must have given
    unlike = (
        ((usual.wealth - now.cash - now.held) / _ALIKE) ** 2,
        20 * np.abs(usual.losses.count - now.losses),
        -20 * earlier.clip(max=0),
    )
    distance = sum(np.nansum(part, axis=1) for part in unlike)
    worlds = usual[_resample(-np.log1p(distance / 4)[None] * 4)[0]]
    if now.number <= rules.half_rounds:
        return worlds
    return replace(worlds, score=np.broadcast_to(np.array([now.number - 1, now.number]) // 2, worlds.score.shape))


def _as_seen(belief: Position, now: Played) -> Position:
    count = _seen(now.losses, belief.losses.count).astype(int)
    return Position(
        score=_seen(now.score, belief.score),
        side=np.broadcast_to(now.side[:, None], belief.side.shape),
        losses=replace(belief.losses, count=count, if_won=(belief.losses.if_won + count - belief.losses.count).clip(0)),
        cash=_seen(now.cash, belief.cash[..., 0])[..., None],
        gear=_seen(now.held, belief.gear),
    )


def _after_round(strategy: Strategy, belief: Position, last: Played, stream: int) -> Position:
    fitted, (_, buys) = strategy.fitted, likely_buys(strategy, belief, stream)
    spent, gear = _seen(last.spent, buys.spent), _seen(last.gear, buys.gear)
    edge = fitted.odds.edge(strategy.ladder.features(gear, belief.side), belief.side)
    won = np.broadcast_to(last.won[:, None] == 1, edge.shape)
    expected, (uniform, normal) = fitted.aftermath.expected(edge, belief.side, won), chances(-stream % 1000)
    died = _seen(last.died, (expected.died + normal * np.sqrt(expected.died * (1 - expected.died) / TEAM)).clip(0, 1))
    fight = Fight(won=won, died=died, planted=_seen(last.planted, uniform[:, 0] < expected.planted))
    after = fitted.aftermath.next_position(strategy.catalogue, belief, spent, gear, fight)
    after = replace(
        after, cash=(after.cash + _INCOME_SD * normal[::-1, :, None]).clip(0, strategy.catalogue.rules.max_money)
    )

    seen = last.died[:, None]
    deaths = np.nansum(seen * np.log(expected.died) + (1 - seen) * np.log(1 - expected.died), axis=-1)
    fit = np.log(sigmoid(edge)[won].reshape(deaths.shape)) + _DEATHS_TELL * TEAM * deaths
    return after[np.arange(len(fit))[:, None], _resample(fit)]


def _seen(seen: np.ndarray, inferred: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(seen[:, None]), inferred, seen[:, None])


def _resample(log_weights: np.ndarray) -> np.ndarray:
    """(N, WORLDS) indices along the last axis, in proportion to the weights, by systematic sampling."""
    total = np.exp(log_weights - log_weights.max(1, keepdims=True), dtype=float).cumsum(1)
    rows = np.arange(len(total))[:, None]
    marks = rows + (np.arange(WORLDS) + 0.5) / WORLDS
    return np.searchsorted((rows + total / total[:, -1:]).ravel(), marks) - rows * total.shape[1]
