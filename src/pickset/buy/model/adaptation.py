"""A paper model's adaptation to a match's five support rounds: the inner loop of Algorithm 1."""

import copy
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import torch

from pickset.buy.game.legality import Wallet
from pickset.buy.model.features import Batch, Observer
from pickset.buy.model.losses import self_critical_loss
from pickset.buy.model.network import Reasoner
from pickset.buy.model.presets import Schedule
from pickset.buy.model.store import Model
from pickset.buy.table.rounds import SUPPORT_ROUNDS, Rounds
from pickset.compute.devices import fast_arithmetic
from pickset.runs.torch_state import restore_optimiser

type Objective = Callable[[Reasoner, Batch, Wallet, np.ndarray], torch.Tensor]


def inner_objective(schedule: Schedule) -> Objective:
    return partial(self_critical_loss, by_category=schedule.reward == "category")


def inner_adam(network: Reasoner, rate: float) -> torch.optim.Optimizer:
    return torch.optim.Adam(network.parameters(), lr=rate, betas=(0.0, 0.999), fused=True)


def learn(
    network: Reasoner,
    optimiser: torch.optim.Optimizer,
    observer: Observer,
    rows: np.ndarray,
    objective: Objective,
) -> float:
    """One Adam step on these rows, if there are any."""
    if not len(rows):
        return 0.0
    with torch.enable_grad():
        with fast_arithmetic(torch.device("cpu")):
            wallet, bought = observer.rounds.wallets(rows), observer.rounds.bought[rows]
            loss = objective(network.train(), observer.batch(rows), wallet, bought)
        if loss.requires_grad:  # it does not if nobody could afford anything and there are no gates
            loss.backward()
            optimiser.step()
            optimiser.zero_grad()
    return loss.item()


def labelled_by_match(rounds: Rounds) -> dict[int, np.ndarray]:
    """In an order that does not depend on the table's, because sampling does depend on it."""
    rows = np.lexsort((rounds.seat, rounds.number, rounds.match))
    rows = rows[rounds.labelled[rows]]
    matches, starts = np.unique(rounds.match[rows], return_index=True)
    return dict(zip(matches.tolist(), np.split(rows, starts[1:]), strict=False))


def adapted(model: Model, observer: Observer, rows: np.ndarray) -> Iterator[tuple[Reasoner, np.ndarray]]:
    """Yield networks, each with those of `rows` that it may predict: it has learned from earlier rounds only.

    Every match starts from the stored weights, the stored Adam state and the same seed, so none affects another.
    """
    rounds, network = observer.rounds, copy.deepcopy(model.network)
    optimiser = inner_adam(network, model.settings.schedule.rate)
    moments = model.moments | {name[:-3]: array for name, array in model.moments.items() if name.endswith("_sq")}
    labelled, objective = labelled_by_match(rounds), inner_objective(model.settings.schedule)
    for match in np.unique(rounds.match[rows]).tolist():
        network.load_state_dict(model.network.state_dict())
        restore_optimiser(optimiser, moments, "adam.")
        waiting, support = rows[rounds.match[rows] == match], labelled.get(match, rows[:0])
        for number in SUPPORT_ROUNDS:
            due = rounds.number[waiting] <= number
            yield network.eval(), waiting[due]
            waiting = waiting[~due]
            with torch.random.fork_rng(devices=[]):
                torch.manual_seed(number)
                learn(network, optimiser, observer, support[rounds.number[support] == number], objective)
        yield network.eval(), waiting
