"""How the paper's presets learn: Algorithm 1, Reptile over matches."""

import numpy as np
import torch

from pickset.buy.model.adaptation import inner_adam, labelled_by_match, learn
from pickset.buy.model.store import Model
from pickset.buy.table.rounds import SUPPORT_ROUNDS, Rounds
from pickset.runs.tensors import Arrays
from pickset.runs.torch_state import optimiser_arrays


class ReptileLearner:
    def __init__(self, model: Model, rounds: Rounds) -> None:
        self.network, self.schedule = model.network, model.settings.schedule
        self.observer, self.scored = model.observer(rounds, trained_on=True), rounds.scored
        self.matches = list(labelled_by_match(rounds).values())
        self.optimiser = inner_adam(self.network, self.schedule.rate)
        self.slow = [torch.empty_like(weight) for weight in self.network.parameters()]

    @torch.no_grad()
    def step(self, step: int, rng: np.random.Generator) -> float:
        """Adapt to one match, learn from its target rounds too, then keep a fraction of the change."""
        rows = self.matches[rng.integers(len(self.matches))]
        for slow, weight in zip(self.slow, self.network.parameters(), strict=True):
            slow.copy_(weight)
        for number in SUPPORT_ROUNDS:
            learn(self.network, self.optimiser, self.observer, rows[self.observer.rounds.number[rows] == number])
        loss = learn(self.network, self.optimiser, self.observer, rows[self.scored[rows]])
        kept = self.schedule.outer_rate * (1 - step / self.schedule.steps)
        for slow, weight in zip(self.slow, self.network.parameters(), strict=True):
            weight.lerp_(slow, 1 - kept)
        return loss

    def moments(self) -> Arrays:
        """With no momentum, the second moments are all of Adam's state that matters."""
        arrays = optimiser_arrays(self.optimiser, "adam.")
        return {name: array for name, array in arrays.items() if not name.endswith("exp_avg")}
