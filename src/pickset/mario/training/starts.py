"""Where a training episode begins when it is not a retry: somewhere in a mapped level, or in a level never seen."""

from collections.abc import Sequence

import numpy as np

from pickset.mario.levels import generate
from pickset.mario.training.maps import LevelMap
from pickset.nes import layout
from pickset.nes.cartridge import Cartridge

GENERATED = -1  # in place of a mapped level's number
TRAINING_SEEDS = (10**9, 10**15)  # so a smaller seed, such as generated:7, is a level that no agent has seen
_FROM_LEVEL_START = 0.4
# Making a level costs 100 steps of a game, on one thread. So each is played four times, or more by a large batch.
_FRESH, _MOST_FRESH = 0.25, 2  # the share of starts, and the most at one step
_FEWEST_KEPT, _MOST_KEPT = 256, 4096
_MEMORY, _LEAST_WEIGHT = 0.01, 0.1  # of the running share of failures, which is a level's weight
_JUST_PAST = 128  # pixels


class Starts:
    """A mapped level is drawn the more often, the more its episodes fail. In it, so are the starts just past where they
    fail: from there a way that chance would never find whole, such as a step back, can be learned from its end."""

    def __init__(
        self, cartridge: Cartridge, level_starts: np.ndarray, maps: Sequence[LevelMap], hardness: float
    ) -> None:
        self._cartridge, self._level_starts, self._maps, self._hardness = cartridge, level_starts, maps, hardness
        self.failures = np.ones(len(maps))
        self._left = [level.distances_of_starts() for level in maps]
        self._just_past = [np.zeros(len(level.starts)) for level in maps]  # a running share of each level's episodes
        self._recent, self._made = np.zeros((_MOST_KEPT, layout.STATE_SIZE), np.uint8), 0
        self.random = np.random.default_rng()

    def generated(self, count: int) -> np.ndarray:
        """The starts of `count` levels, drawn from the most recent ones."""
        fresh = min(self.random.binomial(count, _FRESH), _MOST_FRESH)
        for _ in range(max(fresh, min(count, _FEWEST_KEPT - self._made))):
            level = generate(int(self.random.integers(*TRAINING_SEEDS)), self.random.random() ** (1 / self._hardness))
            self._recent[self._made % _MOST_KEPT] = level.start(self._cartridge)
            self._made += 1
        return self._recent[self.random.integers(min(self._made, _MOST_KEPT), size=count)]

    def mapped(self, count: int) -> tuple[np.ndarray, list[np.ndarray]]:
        """The numbers of `count` levels, and a state in each."""
        weights = self.failures + _LEAST_WEIGHT
        levels = self.random.choice(len(weights), count, p=weights / weights.sum())
        return levels, [self._start_in(level) for level in levels]

    def _start_in(self, level: int) -> np.ndarray:
        if self.random.random() < _FROM_LEVEL_START:
            return self._level_starts[level]
        totals = np.cumsum(self._just_past[level] + _MEMORY)
        return self._maps[level].starts[np.searchsorted(totals, self.random.random() * totals[-1])]

    def note(self, levels: np.ndarray, failed: np.ndarray, left: np.ndarray) -> None:
        """Take in how some episodes on mapped levels ended, and how near to the finish they came."""
        for level, failure, reached in zip(levels.tolist(), failed.tolist(), left.tolist(), strict=True):
            self.failures[level] += _MEMORY * (failure - self.failures[level])
            past = failure & (self._left[level] < reached) & (self._left[level] >= reached - _JUST_PAST)
            self._just_past[level] += _MEMORY * (past - self._just_past[level])
