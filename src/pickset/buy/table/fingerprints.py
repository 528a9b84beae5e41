"""Know a match again by how its players' cash ran, whatever the names and ids."""

from dataclasses import dataclass, field

import numpy as np

from pickset.buy.table.links import NOBODY
from pickset.buy.table.rounds import Rounds

_WINDOW = 4  # rounds
# Two records of one match share most of their prints. Two different matches share a few early ones at most.
_SHARED = 0.25
_FEWEST_SHARED = 3
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # stored models depend on it


def _hashed(numbers: np.ndarray) -> np.ndarray:
    """One 64-bit number for each row of whole numbers (N, K). The arithmetic wraps around."""
    return (numbers.astype(np.int64).view(np.uint64) * np.cumprod(np.full(numbers.shape[1], _MIXER))).sum(1)


def _prints(rounds: Rounds) -> tuple[np.ndarray, np.ndarray]:
    """A print of each player's cash in every few rounds running, and the `rounds.match` that each belongs to.

    Cash is read rather than reconstructed, so every source agrees on it. An edit or a cut spoils only nearby prints.
    """
    window = np.column_stack([np.arange(len(rounds)), rounds.past[:, : _WINDOW - 1]])
    inside = window != NOBODY
    cash = np.where(inside & rounds.has_money[window], rounds.money[window], -1)
    # Where cash says little, as on a server that refills it every round, the purchases tell matches apart.
    flat = (np.diff(np.sort(cash), axis=1) != 0).sum(1) < _WINDOW - 2
    baskets = np.where(inside & flat[:, None], _hashed(rounds.bought)[window], np.uint64(0)).view(np.int64)
    prints = _hashed(np.column_stack([rounds.number, cash.astype(np.int64), baskets]))
    used = inside.all(1) | ~np.isin(window[:, 0], window[:, 1])  # a shorter match has a print of its last round
    return prints[used], rounds.match[used]


@dataclass(frozen=True)
class KnownMatches:
    """Sorted `prints`, and for each the number of the first match that had it."""

    prints: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint64))
    match: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int32))
    complete: bool = True  # a model of format 1 did not record its matches

    def find(self, rounds: Rounds) -> np.ndarray:
        """For each row, the number of its match among these, or `NOBODY`."""
        prints, match = _prints(rounds)
        hit = np.isin(prints, self.prints)
        pairs = np.stack([match[hit], self.match[np.searchsorted(self.prints, prints[hit])]])
        (theirs, ours), shared = np.unique(pairs, axis=1, return_counts=True)
        size = np.bincount(match)[theirs]
        enough = np.maximum(_SHARED * np.minimum(size, np.bincount(self.match)[ours]), size.clip(max=_FEWEST_SHARED))
        same = np.flatnonzero(shared >= enough)
        earliest = same[np.unique(theirs[same], return_index=True)[1]]
        found = np.full(rounds.match.max() + 1, NOBODY)
        found[theirs[earliest]] = ours[earliest]
        return found[rounds.match]

    def including(self, rounds: Rounds) -> KnownMatches:
        """A match that is known already, or that stands twice in the table, keeps one number."""
        prints, match = _prints(rounds)
        numbers = self.match.max(initial=NOBODY) + 1 + np.arange(rounds.match.max() + 1)
        order = np.argsort(match, kind="stable")
        prints, match = prints[order], match[order]
        found = self._plus(prints, numbers[match]).find(rounds)
        numbers[rounds.match] = np.where(found == NOBODY, numbers[rounds.match], found)
        return self._plus(prints, numbers[match])

    def _plus(self, prints: np.ndarray, match: np.ndarray) -> KnownMatches:
        prints, first = np.unique(np.concatenate([self.prints, prints]), return_index=True)
        return KnownMatches(prints, np.concatenate([self.match, match], dtype=np.int32)[first], self.complete)
