"""How `default` learns: by the likelihood of real baskets, with parts of the situation hidden at random."""

import numpy as np
import polars as pl
import torch

from pickset.buy.catalogue import to_counts
from pickset.buy.model import search
from pickset.buy.model.features import Hidden
from pickset.buy.model.outcomes import outcome_loss
from pickset.buy.model.store import Model
from pickset.buy.table.rounds import Rounds, to_rounds
from pickset.compute.muon import Muon
from pickset.runs.tensors import Arrays

_OPTIONAL = ("team_score", "enemy_score", "spent", "carried", "points", "won")
_BARE_EVERY = 8  # every so many steps, the table is shown with its required columns only
_OUTCOME_WEIGHT = 0.3
_WARM_UP = 0.05


def _hide_at_random(rng: np.random.Generator, rows: int) -> Hidden:
    mates, enemies, history, profile, losses, clock = rng.random((6, rows))
    alone, fresh = mates < 0.25, history < 0.1
    return Hidden(
        mates=alone,
        enemies=alone | (enemies < 0.1),
        history=fresh,
        profile=profile < np.where(fresh, 0.8, 0.7),  # most users are strangers to the model
        losses=losses < np.where(fresh, 0.6, 0.03),
        clock=clock < np.where(fresh, 0.6, 0.03),
    )


class LikelihoodLearner:
    def __init__(self, model: Model, rounds: Rounds) -> None:
        self.network, self.settings, self.rounds = model.network, model.settings, rounds
        bare = rounds.table.with_columns(pl.lit(None, rounds.table.schema[name]).alias(name) for name in _OPTIONAL)
        self.full = model.observer(rounds, training=True)
        self.bare = model.observer(to_rounds(bare, rounds.overrides), training=True)
        self.pool = np.flatnonzero(rounds.has_money & (rounds.carried_known | ~np.isnan(rounds.spent)))
        self.stocked = to_counts(self.settings.withheld) == 0
        self.optimiser = Muon(
            self.network.parameters(), self.settings.schedule.weight_decay, self.network.shape.members
        )

    def step(self, step: int, rng: np.random.Generator) -> float:
        schedule, rounds, network = self.settings.schedule, self.rounds, self.network.train()
        epoch, place = divmod(step, max(1, len(self.pool) // schedule.batch))
        shuffled = np.random.default_rng([self.settings.seed, epoch, 1]).permutation(self.pool)
        rows = shuffled[place * schedule.batch :][: schedule.batch]

        observer = self.full if step % _BARE_EVERY else self.bare
        state, gates = network.encode(observer.batch(rows, _hide_at_random(rng, len(rows))))
        loss = _OUTCOME_WEIGHT * outcome_loss(network, state, rounds, rows)
        wallet = rounds.wallets(rows, "all").only(self.stocked)
        paths = network.decode(state, gates, wallet, search.follow(rounds.bought[rows]))
        surprise = -(paths.log_probs.sum(2) * torch.from_numpy(rounds.known[rows])).sum()

        for group in self.optimiser.param_groups:
            group["lr"] = schedule.rate * min((step + 1) / (_WARM_UP * schedule.steps), 1 - step / schedule.steps)
        self.optimiser.zero_grad()
        ((surprise + loss) / len(rows)).backward()
        self.optimiser.step()
        return surprise.item() / max(1, int(rounds.known[rows].sum())) / network.shape.members

    def moments(self) -> Arrays:
        return {}
