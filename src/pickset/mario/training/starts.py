"""Where a training episode begins when it is not a retry: somewhere in a mapped level, or in a level never seen."""

from collections.abc import Sequence

import numpy as np

from pickset.mario.levels import generate
from pickset.mario.training.maps import LevelMap
from pickset.nes import layout
from pickset.nes.cartridge import Cartridge

BEGINNING = -1  # in place of the number of a start along the route
TRAINING_SEEDS = (10**9, 10**15)  # so a smaller seed, such as generated:7, is a level that no agent has seen
_FROM_LEVEL_START = 0.4
# Making a level costs 100 steps of a game, on one thread. So each is played four times, or more by a large batch.
_FRESH, _MOST_FRESH = 0.25, 2  # the share of starts, and the most at one step
_FEWEST_KEPT, _MOST_KEPT = 256, 4096
_MEMORY = 0.01  # of the running share of failures
_SHARPNESS, _LEAST_WEIGHT = 8, 0.01  # a level's weight is that share to this power, plus this
_ANYWHERE = 0.3  # of the starts along a route; the others are drawn by how hard they are
_CLEAR = 128  # pixels of progress with which an episode has got clear of its start
_START_MEMORY = 0.15


class Starts:
    """A mapped level is drawn the more often, the more its episodes fail. In it, so are the starts that Mario gets
    clear of only seldom, as in a reverse curriculum (Florensa et al., 2017)."""

    def __init__(
        self, cartridge: Cartridge, level_starts: np.ndarray, maps: Sequence[LevelMap], hardness: float
    ) -> None:
        self._cartridge, self._level_starts, self._maps, self._hardness = cartridge, level_starts, maps, hardness
        self.failures = np.ones(len(maps))
        self._left = [level.distances_of_starts() for level in maps]
        self._stuck = [np.zeros(len(level.starts)) for level in maps]  # a running share of the episodes from each
        self._recent, self._made = np.zeros((_MOST_KEPT, layout.STATE_SIZE), np.uint8), 0
        self._ends = np.zeros(_MOST_KEPT, np.int64)
        self.random = np.random.default_rng()

    def generated(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The starts of `count` levels, drawn from the most recent ones, and the x of each one's last object."""
        fresh = min(self.random.binomial(count, _FRESH), _MOST_FRESH)
        for _ in range(max(fresh, min(count, _FEWEST_KEPT - self._made))):
            level = generate(int(self.random.integers(*TRAINING_SEEDS)), self.random.random() ** (1 / self._hardness))
            self._recent[self._made % _MOST_KEPT] = level.start(self._cartridge)
            self._ends[self._made % _MOST_KEPT] = level.columns * 16
            self._made += 1
        drawn = self.random.integers(min(self._made, _MOST_KEPT), size=count)
        return self._recent[drawn], self._ends[drawn]

    def mapped(self, count: int) -> tuple[np.ndarray, list[int]]:
        """The numbers of `count` levels, and of a start in each."""
        weights = self.failures**_SHARPNESS + _LEAST_WEIGHT
        levels = self.random.choice(len(weights), count, p=weights / weights.sum())
        return levels, [self._start_in(self._stuck[level]) for level in levels]

    def _start_in(self, stuck: np.ndarray) -> int:
        if self.random.random() < _FROM_LEVEL_START:
            return BEGINNING
        # A start from which he never gets clear may have no way out, so it counts for less again.
        totals = np.cumsum(stuck**2 * (1.01 - stuck) * (self.random.random() > _ANYWHERE) + 1e-9)
        return int(np.searchsorted(totals, self.random.random() * totals[-1]))

    def state(self, level: int, start: int) -> np.ndarray:
        return self._level_starts[level] if start == BEGINNING else self._maps[level].starts[start]

    def note(self, level: int, start: int, failed: bool, left: int) -> bool:
        """Take in how an episode ended and how near the finish it came. Returns whether it was stuck at its start."""
        self.failures[level] += _MEMORY * (failed - self.failures[level])
        if start == BEGINNING:
            return False
        stuck = bool(failed and left > self._left[level][start] - _CLEAR)
        self._stuck[level][start] += _START_MEMORY * (stuck - self._stuck[level][start])
        return stuck
