"""Ways to choose during decoding, and the choice of one basket from the many that a search finds."""

import numpy as np
import torch
from torch import Tensor

from pickset.buy.catalogue import NAMES
from pickset.buy.game.legality import Wallet
from pickset.buy.model.decoders import Decoder
from pickset.buy.model.network import IMPOSSIBLE, Chooser, Paths

_PRUNE = np.log(1 / 400)
_LARGEST = 9


def beam(width: int) -> Chooser:
    """Beam search: keep each row's `width` likeliest paths. Width 1 is greedy."""

    def choose(paths: Paths, decoder: Decoder, step: Tensor) -> tuple[np.ndarray, np.ndarray]:
        total = (step + paths.log_probs.sum(2, keepdim=True)).logsumexp(0).detach().numpy()
        best = np.full(paths.row[-1] + 1, -np.inf, np.float32)
        np.maximum.at(best, paths.row, total.max(1))
        parent, entry = np.nonzero(total >= best[paths.row, None] + _PRUNE)
        order = np.lexsort((-total[parent, entry], paths.row[parent]))
        kept = order[ranks(paths.row[parent[order]]) < width]
        return parent[kept], entry[kept]

    return choose


def sample(paths: Paths, decoder: Decoder, step: Tensor) -> tuple[np.ndarray, np.ndarray]:
    return np.arange(len(paths.row)), torch.multinomial(step.detach().exp().mean(0), 1)[:, 0].numpy()


def follow(baskets: np.ndarray) -> Chooser:
    """Teacher forcing: buy as much of each row's basket as the rules allow, in the order of the catalogue."""

    def choose(paths: Paths, decoder: Decoder, step: Tensor) -> tuple[np.ndarray, np.ndarray]:
        fits = decoder.menu.within(baskets - paths.basket) & (step[0] > IMPOSSIBLE / 2).numpy()
        return np.arange(len(paths.row)), (fits * decoder.menu.counts.sum(1)).argmax(1)

    return choose


def ranks(rows: np.ndarray) -> np.ndarray:
    """Each entry's place among the entries of its row; `rows` is sorted."""
    return np.arange(len(rows)) - np.searchsorted(rows, rows)


def distinct(baskets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The different baskets among (N, items), and each one's place among them."""
    packed = np.ascontiguousarray(baskets, np.int8).view(f"V{len(NAMES)}")[:, 0]
    _, first, places = np.unique(packed, return_index=True, return_inverse=True)
    return baskets[first], places


def by_row(paths: Paths) -> tuple[np.ndarray, np.ndarray]:
    """Baskets (B, K, items) and their probabilities (B, K), likeliest first. Unused places have probability 0."""
    place = ranks(paths.row)
    baskets = np.zeros((paths.row[-1] + 1, place.max() + 1, len(NAMES)), np.float32)
    probability = np.zeros(baskets.shape[:2], np.float32)
    baskets[paths.row, place], probability[paths.row, place] = paths.basket, paths.log_prob.exp().numpy()
    return baskets, probability


def _copies(baskets: np.ndarray) -> np.ndarray:
    """A multiset as a set of first and second copies, so that an overlap is a dot product."""
    return np.concatenate([baskets > 0, baskets > 1], axis=-1).astype(np.float32)


def best_expected_f1(baskets: np.ndarray, probability: np.ndarray, wallet: Wallet) -> np.ndarray:
    """The legal basket (B, items) with the best mean F1 against the likely ones, which need not be one of them.

    Among baskets of k items the best holds the k items with the largest gain (Dembczynski's general F-measure
    maximiser). Those may be illegal, so the likely baskets are candidates too.
    """
    copies, sizes = _copies(baskets), baskets.sum(2)
    size = np.arange(_LARGEST + 1, dtype=np.float32)
    gain = (2 * probability[:, None] / (size[:, None] + sizes[:, None]).clip(1)) @ copies  # (B, size, copies)
    cut = np.take_along_axis(np.sort(gain, axis=2)[..., ::-1], size.astype(int)[None, :, None], axis=2)
    hedges = (gain > cut).reshape(*gain.shape[:2], 2, -1).sum(2, dtype=np.float32)

    candidates = np.concatenate([hedges, baskets], axis=1)
    counts = candidates.sum(2).astype(int)
    expected = (gain[np.arange(len(gain))[:, None], counts.clip(max=_LARGEST)] * _copies(candidates)).sum(2)
    expected = np.where(counts == 0, (probability * (sizes == 0)).sum(1, keepdims=True), expected)
    legal = wallet.can_buy(candidates.transpose(1, 0, 2)).T
    return candidates[np.arange(len(gain)), np.where(legal, expected, -1).argmax(1)]
