"""A side task: forecast the loadout, the spend, the cash left, the team-mates' spend and gifts.

Most of these are known in the rows whose basket is not, so those rows teach the encoder too.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from pickset.buy.catalogue import KEVLAR, NAMES, PISTOL, PRIMARY, SUIT
from pickset.buy.model.encoder import State
from pickset.buy.model.network import Reasoner
from pickset.buy.table.links import NOBODY
from pickset.buy.table.rounds import Rounds

_SPEND_STEPS = np.array([100, 600, 1200, 2000, 3000, 3800, 4500, 5500])
_LEFT_STEPS = np.array([100, 300, 600, 1000, 1500, 2000, 3000, 5000])
_GIFT_CLASSES = 3


def _gift_class(held: np.ndarray, baskets: np.ndarray) -> np.ndarray:
    """How ready for a gift a basket leaves a player: 0 without armour, 1 with armour and a new pistol, else 2."""
    armoured = (held + baskets)[..., [KEVLAR, SUIT]].any(-1)
    return armoured * (2 - baskets[..., PISTOL].any(-1))


def carry_logits(network: Reasoner, state: State) -> np.ndarray:
    """(B, items): the logit of ending up with each item. The paper's networks forecast nothing, and give zeros."""
    if network.outcome is None:
        return np.zeros((state.summary.shape[1], len(NAMES)))
    return network.outcome(state.summary).mean(0)[:, : len(NAMES)].numpy()


def outcome_loss(network: Reasoner, state: State, rounds: Rounds, rows: np.ndarray) -> Tensor:
    assert network.outcome is not None
    spent, mates, carried = rounds.spent[rows], rounds.mates[rows], rounds.carried[rows]
    shown = (mates != NOBODY) & ~np.isnan(rounds.spent[mates])
    mates_spent = np.where(shown, rounds.spent[mates], 0).sum(1) / shown.sum(1).clip(1)
    held, bought = rounds.held[rows], rounds.bought[rows]
    unarmed = rounds.known[rows] & ~(held + bought)[:, PRIMARY].any(1)
    parts = [
        (carried > 0, rounds.carried_known[rows, None]),
        (spent[:, None] > _SPEND_STEPS, ~np.isnan(spent[:, None])),
        ((rounds.money[rows] - spent)[:, None] > _LEFT_STEPS, ~np.isnan(spent[:, None])),
        (mates_spent[:, None] > _SPEND_STEPS, shown.any(1, keepdims=True)),
        (
            carried[:, PRIMARY].any(1, keepdims=True),
            unarmed[:, None] & (_gift_class(held, bought)[:, None] == np.arange(_GIFT_CLASSES)),
        ),
    ]
    targets, known = (
        torch.from_numpy(np.hstack(side)).float()
        for side in zip(*(np.broadcast_arrays(*part) for part in parts), strict=True)
    )
    forecast = network.outcome(state.summary).float()
    return binary_cross_entropy_with_logits(forecast, targets.expand_as(forecast), known, reduction="sum")
