"""Fit the round odds, the aftermath and the tendencies to real matches."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from pickset.buy.catalogue import Catalogue, T
from pickset.buy.game.economy import Losses
from pickset.buy.strategy import tendencies
from pickset.buy.strategy.aftermath import AWARD_KNOTS, Aftermath, Fight
from pickset.buy.strategy.calls import CALLS, full_price
from pickset.buy.strategy.fitted import Fitted
from pickset.buy.strategy.gear import FEATURES
from pickset.buy.strategy.played import Played, to_played
from pickset.buy.strategy.position import Position
from pickset.buy.strategy.round_odds import RoundOdds
from pickset.buy.table.rounds import Rounds

FITS = 33
# The logs of each worth, of `bare`, of `slope`, and of the `spread` of each of two sources; then `ct_edge`.
_PRIOR_MEAN = torch.tensor([*np.log([*FEATURES.values(), 500, 1.5, 0.4, 0.4]), 0])
_PRIOR_SD = torch.tensor([*[0.35] * len(FEATURES), 1, 1, 1, 1, 0.5], dtype=torch.float64)
_NODES, _NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(15)
_WIDTH, _UPDATES, _DECAY = 48, 600, 0.3


@dataclass(frozen=True, kw_only=True)
class Fights:
    """Rounds with a known winner and known gear."""

    meeting: np.ndarray  # (N,): rounds with one value share a difference in strength
    features: np.ndarray  # (N, 2, features)
    defending: np.ndarray  # (N,): 1 if the first team is CT, -1 if it is T, and 0 if unknown
    won: np.ndarray  # (N,), by the first team


def fit(rounds: Rounds, more: Fights | None = None, seed: int = 0) -> Fitted:
    """`more` are rounds from elsewhere, which teach only the round odds. `rounds` should share one set of rules."""
    played, catalogue = to_played(rounds), rounds.catalogues[-1]
    known = played[~np.isnan(played.won + played.gear).any(1)]
    own = Fights(meeting=known.match, features=known.features, defending=2 * known.side[:, 0] - 1, won=known.won[:, 0])
    odds = fit_round_odds([own, more] if more else [own], np.random.default_rng(seed))
    professional = (rounds.table["tier"] == "pro").fill_null(False).to_numpy()[played.row]
    return Fitted(
        odds=odds,
        aftermath=fit_aftermath(played, catalogue, odds),
        tendencies=fit_tendencies(played, catalogue, professional, seed),
        popularity=((rounds.carried > 0).sum(0) + 1).astype(np.float32) / len(rounds),
    )


def fit_round_odds(sources: list[Fights], random: np.random.Generator) -> RoundOdds:
    """Strength is integrated out for each meeting, or the gear that strong teams can afford would get their credit."""

    def surprise(parameters: Tensor) -> Tensor:
        bare, slope, *spreads = parameters[len(FEATURES) : -1].exp()
        total = (((parameters - _PRIOR_MEAN) / _PRIOR_SD) ** 2).sum() / 2
        for fights, spread in zip(sources, spreads, strict=False):
            rating = slope * (torch.tensor(fights.features).double() @ parameters[: len(FEATURES)].exp() + bare).log()
            edge = rating[:, 0] - rating[:, 1] + parameters[-1] * torch.tensor(fights.defending)
            signed = torch.tensor(2 * fights.won - 1)[:, None] * (edge[:, None] + spread * torch.tensor(_NODES))
            meeting = torch.tensor(np.unique(fights.meeting, return_inverse=True)[1])
            by_meeting = signed.new_zeros(int(meeting.max()) + 1, len(_NODES))
            by_meeting = by_meeting.index_add(0, meeting, functional.logsigmoid(signed))
            total = total - (by_meeting + torch.tensor(np.log(_NODE_WEIGHTS))).logsumexp(1).sum()
        return total

    best = _minimise(surprise, _PRIOR_MEAN)
    covariance = torch.linalg.inv(torch.autograd.functional.hessian(surprise, best)).numpy()
    offsets = random.multivariate_normal(np.zeros(len(best)), covariance, FITS // 2)
    fits = (best.numpy() + np.vstack([0 * offsets[:1], offsets, -offsets])).astype(np.float32)
    bare, slope, spread, _ = np.exp(fits[:, len(FEATURES) : -1].T)
    return RoundOdds(worth=np.exp(fits[:, : len(FEATURES)]), bare=bare, slope=slope, spread=spread, ct_edge=fits[:, -1])


def fit_aftermath(played: Played, catalogue: Catalogue, odds: RoundOdds) -> Aftermath:
    follows = np.flatnonzero(played.previous >= 0)
    before, after = played[follows - 1], played[follows]
    complete = before.cash + before.spent + before.gear + before.died + before.won + before.losses + after.cash
    same_half = (after.held > 0).any(1)
    usable = same_half & ~np.isnan(complete.sum(1) + before.planted)
    before, after = before[usable], after[usable]
    edge, won, alive = odds.edge(before.features, before.side), before.won == 1, 1 - before.died

    deaths, kept = np.zeros((2, 2, 2, 2), np.float32)
    for side, result in np.ndindex(2, 2):
        these = (before.side == side) & (won == result)
        deaths[side, result] = _logistic(edge[these], before.died[these])
        sources = np.stack([alive * before.gear, alive * before.gear[:, ::-1]], axis=-1)
        kept[side, result] = np.linalg.lstsq(sources[these], after.held[these])[0].clip(0)
    attacks = before.side == T
    plant = np.array([_logistic(edge[attacks][lost], before.planted[lost]) for lost in (~won[attacks], won[attacks])])

    # Kill awards are what is left of real income once everything else is paid.
    without = Aftermath(deaths=deaths, plant=plant, kept=kept, awards=np.zeros(len(AWARD_KNOTS)))
    fight = Fight(won=won, died=before.died, planted=before.planted)
    unpaid = (
        after.cash - without.next_position(catalogue, _position(before), before.spent, before.gear, fight).cash[..., 0]
    )
    shares = np.stack([np.interp(before.gear, AWARD_KNOTS, knot) for knot in np.eye(len(AWARD_KNOTS))], axis=-1)
    kills = shares * before.died[:, ::-1, None] * catalogue.kill_award("ak47")
    below_cap = after.cash < catalogue.rules.max_money / 2
    awards = np.linalg.lstsq(kills[below_cap], unpaid[below_cap])[0].astype(np.float32)
    return Aftermath(deaths=deaths, plant=plant, kept=kept, awards=awards)


def fit_tendencies(played: Played, catalogue: Catalogue, professional: np.ndarray, seed: int) -> tendencies.Tendencies:
    calls = played.calls(catalogue)
    usable = (calls >= 0).all(1) & ~np.isnan(played.score + played.losses).any(1)
    played, call, unit = played[usable], torch.tensor(calls[usable].ravel()), full_price(catalogue)
    position = _position(played)
    inputs = torch.tensor(tendencies.describe(catalogue, position, professional[usable])).flatten(0, 1)
    spendable, spent = (
        torch.tensor(x.ravel() / unit) for x in (tendencies.spendable(catalogue, position), played.spent)
    )

    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        first, second = torch.nn.Linear(inputs.shape[1], _WIDTH), torch.nn.Linear(_WIDTH, 2 * len(CALLS))
    optimiser = torch.optim.AdamW([*first.parameters(), *second.parameters()], 0.01, weight_decay=_DECAY)
    for update in range(_UPDATES):
        logits, shares = second(first(inputs).relu()).chunk(2, 1)
        error = shares.gather(1, call[:, None])[:, 0].sigmoid() * spendable - spent
        optimiser.param_groups[0]["lr"] = 0.01 * (1 - update / _UPDATES)
        optimiser.zero_grad()
        (functional.cross_entropy(logits, call) + 20 * (error**2).mean()).backward()
        optimiser.step()

    added, by_call = (played.gear - played.held).ravel(), [(call == index).numpy() for index in range(len(CALLS))]
    hidden, output = (torch.vstack([layer.weight.T, layer.bias]).detach().numpy() for layer in (first, second))
    return tendencies.Tendencies(
        hidden=hidden,
        output=output,
        scatter=np.array([error.detach().numpy()[these].std() for these in by_call], np.float32),
        waste=np.array([1 - added[these].sum() / played.spent.ravel()[these].sum() for these in by_call], np.float32),
    )


def _position(played: Played) -> Position:
    count = played.losses.astype(int)
    losses = Losses(count=count, if_won=count)  # nothing fitted looks beyond this round's pay
    return Position(
        score=played.score.astype(int), side=played.side, losses=losses, cash=played.cash[..., None], gear=played.held
    )


def _minimise(loss: Callable[[Tensor], Tensor], start: Tensor) -> Tensor:
    parameters = start.clone().requires_grad_()
    optimiser = torch.optim.LBFGS([parameters], max_iter=200, line_search_fn="strong_wolfe")

    def closure() -> Tensor:
        optimiser.zero_grad()
        (value := loss(parameters)).backward()
        return value

    optimiser.step(closure)
    return parameters.detach()


def _logistic(x: np.ndarray, share: np.ndarray) -> np.ndarray:
    """The constant and the slope of the log odds of `share`."""
    inputs, target = torch.tensor(x), torch.tensor(share)

    def loss(line: Tensor) -> Tensor:
        return functional.binary_cross_entropy_with_logits(line[0] + line[1] * inputs, target)

    return _minimise(loss, torch.zeros(2)).numpy()
