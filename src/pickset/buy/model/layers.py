"""Layers with a leading members axis."""

from itertools import pairwise

import torch
from torch import Tensor, nn


class Dense(nn.Module):
    """A linear layer for each member: (M or 1, ..., inputs) to (M, ..., outputs), with Xavier weights."""

    def __init__(self, members: int, inputs: int, outputs: int, gain: float = 1.0) -> None:
        super().__init__()
        bound = gain * (6 / (inputs + outputs)) ** 0.5
        self.members = members
        self.weight = nn.Parameter(torch.empty(members * outputs, inputs).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.zeros(members * outputs))

    def forward(self, x: Tensor) -> Tensor:
        members, inputs = self.members, x.shape[-1]
        if len(x) == 1:  # one plain product serves every member, and is far quicker in bfloat16
            return nn.functional.linear(x[0], self.weight, self.bias).unflatten(-1, (members, -1)).movedim(-2, 0)
        weight, bias = self.weight.view(members, -1, inputs), self.bias.view(members, 1, -1)
        return torch.baddbmm(bias, x.reshape(members, -1, inputs), weight.mT).view(*x.shape[:-1], -1)


def mlp(members: int, *widths: int, dropout: float = 0.0) -> nn.Sequential:
    """Dense layers of these widths, with ReLU and dropout between them."""
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise(widths):
        layers += [Dense(members, inputs, outputs), nn.ReLU(), nn.Dropout(dropout)]
    return nn.Sequential(*layers[:-2])


def join(*parts: Tensor) -> Tensor:
    """Concatenate along the last axis. Parts that all members share have 1 as their first axis."""
    members = max(len(part) for part in parts)
    return torch.cat([part.expand(members, *part.shape[1:]) for part in parts], dim=-1)


class AttentionPool(nn.Module):
    """Eq. 1 to 3: a mean of vectors, weighted by a learned importance. An empty set pools to zeros."""

    def __init__(self, members: int, inputs: int, width: int) -> None:
        super().__init__()
        self.importance = nn.Sequential(Dense(members, inputs, width), nn.Tanh(), Dense(members, width, 1))

    def _weights(self, vectors: Tensor) -> Tensor:
        return self.importance(vectors).float().clamp(-30, 30).exp()

    def forward(self, vectors: Tensor, present: Tensor) -> Tensor:
        """Pool (M, B, K, D) over K, where `present` (B, K) marks the real ones."""
        weights = self._weights(vectors) * present[..., None]
        return (weights * vectors).sum(2) / weights.sum(2).clamp(min=1e-20)

    def of_items(self, embeddings: Tensor, counts: Tensor) -> Tensor:
        """Pool inventories (..., items). An item's importance depends on the item alone, so this is one product."""
        weights = self._weights(embeddings)
        sums = counts.reshape(1, -1, counts.shape[-1]) @ join(weights * embeddings, weights)
        pooled = sums[..., :-1] / sums[..., -1:].clamp(min=1e-20)
        return pooled.view(len(pooled), *counts.shape[:-1], -1)
