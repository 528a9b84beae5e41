"""Advice for a whole team at once, including who buys a gun for whom.

Each player takes a role: receive a gun, look after themselves, or give one or two. The plan is the likeliest set of
roles in which every gun given has a receiver, and each player gets the likeliest basket for their role.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations, product
from pathlib import Path

import numpy as np
import torch

from pickset.buy.advise.player import Basket, describe, encode_with_doubts, influences, likely_baskets
from pickset.buy.catalogue import NAMES, PRIMARY
from pickset.buy.model.outcomes import Outlook, outlook
from pickset.buy.model.store import Model, load_model
from pickset.buy.question import Match, Player, Question, pose
from pickset.compute import threads

_SINGLES = np.eye(len(NAMES), dtype=int)


@dataclass(frozen=True)
class Gift:
    item: str
    giver: int  # places in the team
    receiver: int


@dataclass(frozen=True)
class TeamAdvice:
    players: list[Basket]  # in the team's order; a giver's basket holds the gift and pays for it
    gifts: list[Gift]


@dataclass(frozen=True)
class _Role:
    share: float  # the probability of the role as a whole
    basket: np.ndarray
    given: np.ndarray
    probability: float  # of the basket


@torch.no_grad()
@threads.limited(1)
def advise_team(
    side: str,
    team: Sequence[Player],
    *,
    enemies: Sequence[Player] = (),
    match: Match | None = None,
    explain: bool = True,
    model: Model | Path | str | None = None,
) -> TeamAdvice:
    """One legal basket for each of up to five players, and the guns that change hands. `explain` is as in `advise`."""
    question = pose(side, team, enemies, match or Match())
    model, players = load_model(model), np.arange(len(team))
    state, gates, facts = encode_with_doubts(model, model.observer(question.rounds), question, players, explain)
    expected = outlook(model.network, state[players])
    likely = likely_baskets(model, question, players, state, gates, "guns")
    options = [_roles(question, player, *likely[player], expected) for player in players.tolist()]

    balanced = (plan for plan in product(*options) if sum(plan) == 0)
    plan = max(
        balanced, key=lambda plan: np.prod([roles[role].share for roles, role in zip(options, plan, strict=True)])
    )
    chosen = [roles[role] for roles, role in zip(options, plan, strict=True)]
    guns = [(giver, gun) for giver, role in enumerate(chosen) for gun in np.repeat(np.arange(len(NAMES)), role.given)]
    receivers = max(
        permutations(player for player, role in enumerate(plan) if role < 0),
        key=lambda order: sum(expected.carries[player, gun] for player, (_, gun) in zip(order, guns, strict=True)),
    )
    baskets = np.array([role.basket for role in chosen])
    gained = baskets - [role.given for role in chosen]
    gained[list(receivers), [gun for _, gun in guns]] += 1
    moved = influences(model, question, players, baskets, state, gates, facts, "guns")
    return TeamAdvice(
        [
            describe(question, at, role.basket, role.probability, moved[at], gained=gained[at])
            for at, role in enumerate(chosen)
        ],
        [Gift(NAMES[gun], giver, receiver) for (giver, gun), receiver in zip(guns, receivers, strict=True)],
    )


def _roles(
    question: Question, player: int, baskets: np.ndarray, probability: np.ndarray, expected: Outlook
) -> dict[int, _Role]:
    """The roles open to a player, keyed by the number of guns given; -1 is to receive one."""
    own, held = question.wallets(np.array([player]), "none"), question.rounds.held[question.rows[player]]
    # To buy nothing more is always legal, so there is always a plan.
    baskets, probability = np.vstack([baskets, question.bought[player]]), np.append(probability, 1e-9)
    keepable = (baskets > 0) & PRIMARY & own.can_buy(_SINGLES[:, None])[:, 0]
    liking = expected.carries[player] + 1e3 * question.bought[player]
    kept = _SINGLES[np.where(keepable, liking, -np.inf).argmax(1)] * keepable
    given = baskets * PRIMARY - kept
    legal = own.can_buy((baskets - given)[:, None])[:, 0]
    receives = expected.drop_chance(player, held, baskets)

    weights = {count: probability * (1 - receives) * (given.sum(1) == count) for count in range(3)}
    weights[-1] = probability * receives
    roles = {}
    for role, weight in weights.items():
        if (weight := weight * legal).any():
            best = weight.argmax()
            roles[role] = _Role(weight.sum(), baskets[best], given[best], probability[best])
    return roles
