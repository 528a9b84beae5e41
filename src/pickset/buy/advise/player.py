"""Advice for one player: the baskets that real players most often buy in this situation, and why."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path

import numpy as np
import torch

from pickset.buy.advise import reasons
from pickset.buy.catalogue import to_names
from pickset.buy.game.economy import cash_after_loss
from pickset.buy.game.kinds import BUY_KINDS, buy_kind
from pickset.buy.game.legality import Gifts
from pickset.buy.model import search
from pickset.buy.model.encoder import State
from pickset.buy.model.features import Hidden, Observer
from pickset.buy.model.outcomes import outlook
from pickset.buy.model.store import Model, load_model
from pickset.buy.question import Match, Player, Question, pose
from pickset.compute import threads
from pickset.errors import PicksetError

MAX_TOP = 20
_WIDTH = 48
_CONSOLE_NAMES = {"kevlar": "vest", "assaultsuit": "vesthelm"}


@dataclass(frozen=True)
class Basket:
    items: list[str]  # still to buy
    cost: int
    cash_left: int
    probability: float  # that a player in this situation buys exactly this
    kind: str  # one of `economy.BUY_KINDS`
    cash_after_loss: int | None  # the least that next round starts with; None if cash is about to be reset
    command: str  # for the game's console
    reasons: list[str]


@dataclass(frozen=True)
class Advice:
    advice: list[Basket]  # likeliest first
    kinds: dict[str, float]  # the probability of each kind of buy


@torch.no_grad()
@threads.limited(1)
def advise(
    side: str,
    player: Player,
    *,
    mates: Sequence[Player] = (),
    enemies: Sequence[Player] = (),
    match: Match | None = None,
    top: int = 3,
    explain: bool = True,
    model: Model | Path | str | None = None,
) -> Advice:
    """The `top` likeliest baskets for the player's own use. `advise_team` also plans gifts.

    Without `mates`, the advice does not count on being dropped a gun.
    With `explain` off, the reasons leave out which facts moved the choice, and the answer comes sooner.
    """
    if not 1 <= top <= MAX_TOP:
        raise PicksetError(f"Cannot list {top} baskets. Ask for 1 to {MAX_TOP}.")
    question = pose(side, [player, *mates], enemies, match or Match())
    model, asker = load_model(model), np.zeros(1, int)
    observer = model.observer(question.rounds)
    state, gates, facts = encode_with_doubts(model, observer, question, asker, explain)
    baskets, probability = likely_baskets(model, question, asker, state, gates, "none")[0]
    drops = outlook(model.network, state).drop_chance(0, question.rounds.held[question.rows[0]], baskets)
    if not mates:  # nobody is known to have a gun to spare, so follow the players who were handed none
        unaided = probability * (1 - drops)
        order = np.argsort(-unaided, kind="stable")
        baskets, probability, drops = baskets[order], unaided[order] * probability.sum() / unaided.sum(), 0 * drops
    kinds = np.bincount(kind_of(question, 0, baskets), probability, len(BUY_KINDS)) / probability.sum()
    baskets, probability, drops = baskets[:top], probability[:top], drops[:top]
    moved = influences(model, question, np.zeros(len(baskets), int), baskets, state, gates, facts, "none")
    advice = [describe(question, 0, *entry) for entry in zip(baskets, probability, moved, drops, strict=True)]
    return Advice(advice, {name: round(share, 4) for name, share in zip(BUY_KINDS, kinds.tolist(), strict=True)})


def encode_with_doubts(
    model: Model, observer: Observer, question: Question, players: np.ndarray, explain: bool
) -> tuple[State, torch.Tensor | None, list[str]]:
    """Encode the players as they are, and then again with each of the returned facts hidden."""
    rounds, rows = question.rounds, question.rows[players]
    given = {
        "mates": (rounds.mates[rows] >= 0).any(),
        "enemies": (rounds.enemies[rows] >= 0).any(),
        "history": (rounds.past[rows] >= 0).any(),
        "profile": observer.profiles is not None and observer.profiles.tallies.any(),
        "losses": not np.isnan(rounds.losses[rows]).all(),
        "clock": question.knows_round,
    }
    facts = [field.name for field in fields(Hidden) if explain and given[field.name]]
    version = np.repeat(np.arange(len(facts) + 1), len(rows))
    hidden = question.hidden(len(version))
    hidden = replace(hidden, **{fact: version == place for place, fact in enumerate(facts, 1)})
    return *model.network.eval().encode(observer.batch(np.tile(rows, len(facts) + 1), hidden)), facts


def likely_baskets(
    model: Model, question: Question, players: np.ndarray, state: State, gates: torch.Tensor | None, gifts: Gifts
) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each player, distinct baskets (K, items) that hold what is already bought, with probabilities, best first."""
    bought = question.bought[players]
    chooser = search.beam(_WIDTH, bought if bought.any() else None)
    allowed = None if question.allowed is None else question.allowed[players]
    paths = model.network.decode(state, gates, question.wallets(players, gifts), chooser, allowed)
    log_prob, found = paths.log_prob.double().numpy(), []
    for place, so_far in enumerate(bought):
        fitting = (paths.row == place) & (paths.basket >= so_far).all(1)
        if not fitting.any():  # a closed gate rules out what the player has already done
            found.append((so_far[None], np.ones(1)))
            continue
        baskets, same = search.distinct(paths.basket[fitting])
        probability = np.bincount(same, np.exp(log_prob[fitting] - log_prob[fitting].max() * so_far.any()))
        order = np.argsort(-probability, kind="stable")
        found.append((baskets[order].astype(int), probability[order] / (probability.sum() if so_far.any() else 1)))
    return found


def influences(
    model: Model,
    question: Question,
    players: np.ndarray,
    baskets: np.ndarray,
    state: State,
    gates: torch.Tensor | None,
    facts: list[str],
    gifts: Gifts,
) -> list[dict[str, float]]:
    """For each player's basket, how many times likelier each fact makes it."""
    if not facts:
        return [{} for _ in players]
    versions = len(facts) + 1
    rows = (np.arange(versions)[:, None] * (state.summary.shape[1] // versions) + players).ravel()
    players = np.tile(players, versions)
    allowed = None if question.allowed is None else question.allowed[players]
    chooser, wallets = search.follow(np.tile(baskets, (versions, 1))), question.wallets(players, gifts)
    paths = model.network.decode(state[rows], None if gates is None else gates[:, rows], wallets, chooser, allowed)
    log_prob = paths.log_prob.view(versions, -1)
    return [dict(zip(facts, ratios, strict=True)) for ratios in (log_prob[0] - log_prob[1:]).exp().T.tolist()]


def kind_of(question: Question, player: int, gained: np.ndarray) -> np.ndarray:
    row = question.rows[player]
    return buy_kind(question.catalogue, question.rounds.money[row], question.rounds.held[row], gained)


def describe(
    question: Question,
    player: int,
    basket: np.ndarray,
    probability: float,
    moved: dict[str, float],
    drop: float = 0.0,
    gained: np.ndarray | None = None,
) -> Basket:
    """A basket in a player's terms. `gained` is what the player ends up with, if gifts make that differ."""
    rounds, row, catalogue = question.rounds, question.rows[player], question.catalogue
    wallet, remaining = question.wallets(np.array([player]), "none"), basket - question.bought[player]
    gained = basket if gained is None else gained
    left, losses = int(wallet.cash[0] - wallet.cost(basket)[0]), rounds.losses[row, 0]
    resets = question.knows_round and rounds.after[row] == 0
    next_cash = None if resets else cash_after_loss(left, int(np.nan_to_num(losses)), catalogue.rules)
    kind, items = int(kind_of(question, player, gained)), to_names(remaining)
    why = [
        reasons.about_kind(catalogue, kind, rounds.side[row], int(wallet.cash[0]), rounds.held[row], gained, drop),
        reasons.about_next_round(catalogue, rounds.side[row], next_cash, losses_known=not np.isnan(losses)),
        *reasons.about_facts(moved),
    ]
    command = "; ".join(f"buy {_CONSOLE_NAMES.get(item, item)}" for item in items)
    cost = int(wallet.cost(remaining)[0])
    return Basket(items, cost, left, round(float(probability), 4), BUY_KINDS[kind], next_cash, command, why)
