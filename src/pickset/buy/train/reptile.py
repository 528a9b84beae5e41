"""How the paper's presets learn: Algorithm 1, Reptile over matches, after a warm start by likelihood.

From random weights, self-critical training gives up on guns: a sampled gun is almost never the one that was bought,
while buying none is right a third of the time. Within a few matches no sample holds a gun, and then none can be
rewarded. The warm start teaches which gun goes with which cash before abstaining is on offer as a way to score.
"""

import numpy as np
import torch

from pickset.buy.model.adaptation import inner_adam, inner_objective, labelled_by_match, learn
from pickset.buy.model.losses import teacher_forced_loss
from pickset.buy.model.store import Model
from pickset.buy.table.rounds import SUPPORT_ROUNDS, Rounds
from pickset.runs.tensors import Arrays
from pickset.runs.torch_state import optimiser_arrays


class ReptileLearner:
    def __init__(self, model: Model, rounds: Rounds) -> None:
        self.network, self.schedule = model.network, model.settings.schedule
        self.observer, self.scored = model.observer(rounds), rounds.scored
        self.matches = list(labelled_by_match(rounds).values())
        self.optimiser = inner_adam(self.network, self.schedule.rate)
        self.slow = [torch.empty_like(weight) for weight in self.network.parameters()]

    def step(self, step: int, rng: np.random.Generator) -> float:
        warm, group = self.schedule.warm_steps, self.optimiser.param_groups[0]
        if step < warm:
            rate = self.schedule.warm_rate * min(10 * (step + 1) / warm, 1 - step / warm)
            group.update(lr=rate, betas=(0.9, group["betas"][1]))
            rows = rng.permutation(np.concatenate(self.matches))[: self.schedule.batch]
            return learn(self.network, self.optimiser, self.observer, rows, teacher_forced_loss)
        group.update(self.optimiser.defaults)
        kept = self.schedule.outer_rate * (1 - (step - warm) / (self.schedule.steps - warm))
        return self._learn_match(self.matches[rng.integers(len(self.matches))], kept)

    @torch.no_grad()
    def _learn_match(self, rows: np.ndarray, kept: float) -> float:
        """Adapt to one match, learn from its target rounds too, then keep a fraction of the change."""
        for slow, weight in zip(self.slow, self.network.parameters(), strict=True):
            slow.copy_(weight)
        objective = inner_objective(self.schedule)
        try:
            for number in SUPPORT_ROUNDS:
                learn(
                    self.network,
                    self.optimiser,
                    self.observer,
                    rows[self.observer.rounds.number[rows] == number],
                    objective,
                )
            return learn(self.network, self.optimiser, self.observer, rows[self.scored[rows]], objective)
        finally:  # a run that fails here is saved, and must not be left adapted to this match
            for slow, weight in zip(self.slow, self.network.parameters(), strict=True):
                weight.lerp_(slow, 1 - kept)

    def moments(self) -> Arrays:
        """With no momentum, the second moments are all of Adam's state that matters."""
        arrays = optimiser_arrays(self.optimiser, "adam.")
        return {name: array for name, array in arrays.items() if not name.endswith("exp_avg")}
