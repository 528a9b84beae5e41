"""Item embeddings: the paper's CBOW vectors, or vectors made from what an item is."""

import numpy as np
import torch
from torch import Tensor, nn

from pickset.buy.catalogue import GUN, KIND, KINDS, NAMES, SOLD_TO, load_catalogue
from pickset.buy.model.layers import Dense
from pickset.buy.model.presets import Shape

_WINDOW, _EPOCHS = 3, 10
_FORGET = torch.from_numpy(0.15 * GUN[:, None])


def train_cbow(baskets: np.ndarray, width: int, seed: int) -> np.ndarray:
    """Unit vectors (items, width) that predict each purchase from its neighbours in the basket, sorted by id."""
    generator = torch.Generator().manual_seed(seed)
    rows, items = np.nonzero(baskets)
    rows, items = np.repeat(rows, baskets[rows, items]), np.repeat(items, baskets[rows, items])
    near = np.arange(len(items))[:, None] + np.delete(np.arange(-_WINDOW, _WINDOW + 1), _WINDOW)
    inside = (near >= 0) & (near < len(items))
    near = np.where(inside, near, 0)
    inside &= rows[near] == rows[:, None]
    used = inside.any(1)
    context, target = torch.from_numpy(items[near[used]]), torch.from_numpy(items[used])
    share = torch.from_numpy(inside[used] / inside[used].sum(1, keepdims=True)).float()

    vectors = nn.Parameter(torch.randn(len(NAMES), width, generator=generator) * 0.1)
    outputs = nn.Parameter(torch.zeros(width, len(NAMES)))
    optimiser = torch.optim.Adam([vectors, outputs], lr=0.01)
    for _ in range(_EPOCHS * bool(len(target))):
        for picks in torch.randperm(len(target), generator=generator).split(1024):
            bag = torch.zeros(len(picks), len(NAMES)).scatter_add_(1, context[picks], share[picks])
            optimiser.zero_grad()
            nn.functional.cross_entropy(bag @ vectors @ outputs, target[picks]).backward()
            optimiser.step()
    return nn.functional.normalize(vectors.detach(), dim=1).numpy()


class FrozenEmbedding(nn.Module):
    """Holds the vectors that `train_cbow` made."""

    vectors: Tensor

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        vectors = nn.functional.normalize(torch.randn(1, len(NAMES), shape.embedding_width), dim=2)
        self.register_buffer("vectors", vectors)

    def forward(self) -> Tensor:
        return self.vectors


class AttributeEmbedding(nn.Module):
    """A map of class, side and price, plus a correction for each item.

    Training drops the guns' corrections at random, so attributes alone can describe a gun that was never on offer.
    """

    attributes: Tensor

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        prices = np.array(load_catalogue().prices)
        attributes = np.column_stack([np.eye(len(KINDS))[KIND], SOLD_TO.T, prices / 3000, np.log(prices / 1000) / 2])
        self.register_buffer("attributes", torch.tensor(attributes[None], dtype=torch.float32))
        self.describe = Dense(shape.members, attributes.shape[1], shape.embedding_width)
        self.correction = nn.Parameter(torch.zeros(shape.members, len(NAMES), shape.embedding_width))

    def forward(self) -> Tensor:
        kept = torch.rand(*self.correction.shape[:2], 1) >= _FORGET if self.training else 1
        return self.describe(self.attributes) + 3 * self.correction * kept
