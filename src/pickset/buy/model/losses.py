"""Section 5.5's self-critical loss."""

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


def self_critical_loss(network: Reasoner, batch: Batch, wallet: Wallet, bought: np.ndarray) -> Tensor:
    """Eq. 7 for each decoder, plus each gate's cross-entropy, as a mean over players."""
    state, gates = network.encode(batch)
    sampled = network.decode(state, gates, wallet, search.sample)
    with torch.no_grad():
        greedy = network.decode(state, gates, wallet, search.beam(1))
    regret = task_rewards(network, greedy.basket, bought) - task_rewards(network, sampled.basket, bought)
    loss = (torch.from_numpy(regret).float() * sampled.log_probs).sum()
    if gates is not None:
        targets = torch.from_numpy(gate_targets(network, bought)).float().expand_as(gates)
        loss = loss + binary_cross_entropy_with_logits(gates, targets, reduction="sum")
    return loss / len(bought)
