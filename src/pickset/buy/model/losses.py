"""The losses of the paper's presets: Section 5.5's self-critical loss, and the likelihood that comes before it."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from pickset.buy.game.legality import Wallet
from pickset.buy.model import search
from pickset.buy.model.features import Batch
from pickset.buy.model.metrics import f1
from pickset.buy.model.network import Reasoner


def task_rewards(network: Reasoner, baskets: np.ndarray, bought: np.ndarray) -> np.ndarray:
    """(B, decoders): each decoder's F1 against its own share of the purchase."""
    return np.column_stack([f1(baskets[:, task.items], bought[:, task.items]) for task in network.decoders])


def gate_targets(network: Reasoner, bought: np.ndarray) -> np.ndarray:
    """(B, decoders): whether anything was bought from each decoder's share of the shop."""
    return np.column_stack([bought[:, task.items].any(1) for task in network.decoders])


def self_critical_loss(
    network: Reasoner, batch: Batch, wallet: Wallet, bought: np.ndarray, *, by_category: bool = False
) -> Tensor:
    """Eq. 7, plus each gate's cross-entropy, as a mean over players.

    The decoders share one wallet. Rewarded `by_category`, an early one gains by spending what a later one needs.
    """
    state, gates = network.encode(batch)
    sampled = network.decode(state, gates, wallet, search.sample)
    with torch.no_grad():
        greedy = network.decode(state, gates, wallet, search.beam(1))
    if by_category:
        regret = task_rewards(network, greedy.basket, bought) - task_rewards(network, sampled.basket, bought)
    else:
        regret = (f1(greedy.basket, bought) - f1(sampled.basket, bought))[:, None]
    loss = (torch.from_numpy(regret).float() * sampled.log_probs).sum()
    return (loss + _gate_loss(network, gates, bought)) / len(bought)


def teacher_forced_loss(network: Reasoner, batch: Batch, wallet: Wallet, bought: np.ndarray) -> Tensor:
    """The surprise of the real purchases with every gate open, plus each gate's cross-entropy, as a mean."""
    state, gates = network.encode(batch)
    followed = network.decode(state, None, wallet, search.follow(bought))
    return (_gate_loss(network, gates, bought) - followed.log_probs.sum()) / len(bought)


def _gate_loss(network: Reasoner, gates: Tensor | None, bought: np.ndarray) -> Tensor | float:
    if gates is None:
        return 0.0
    targets = torch.from_numpy(gate_targets(network, bought)).float().expand_as(gates)
    return binary_cross_entropy_with_logits(gates, targets, reduction="sum")
