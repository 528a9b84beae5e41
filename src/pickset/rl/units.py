"""Measure the units of states, descriptions and rewards while training, so that learning does not depend on them."""

from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np
from gymnasium.wrappers.utils import update_mean_var_count_from_moments

from pickset.rl.networks import QNetwork
from pickset.rl.replay import Replay
from pickset.runs.tensors import Arrays

_REWARD_SIZE = 0.1  # the root mean square for which the networks and the default settings are made
_RARE_REWARD = 30  # the largest reward is at most this many times that size
_ROUNDING = 1e-9  # a spread below this share of the mean is no spread
_NUMBERS_SAMPLED = 100_000  # of states, and of descriptions, at each measurement


@dataclass
class Moments:
    """Running statistics of each column of some rows."""

    count: np.ndarray
    mean: np.ndarray
    variance: np.ndarray
    low: np.ndarray
    high: np.ndarray

    @classmethod
    def empty(cls) -> Moments:
        return cls(
            count=np.zeros(()), mean=np.zeros(()), variance=np.zeros(()), low=np.array(np.inf), high=np.array(-np.inf)
        )

    def add(self, rows: np.ndarray) -> None:
        if len(rows):
            rows = rows.astype(float)
            self.mean, self.variance, self.count = update_mean_var_count_from_moments(
                self.mean, self.variance, self.count, rows.mean(0), rows.var(0), len(rows)
            )
            self.low, self.high = np.minimum(self.low, rows.min(0)), np.maximum(self.high, rows.max(0))

    def spread(self) -> np.ndarray:
        """What to divide by: half the range of a uniform column, and more than its deviation for a rare flag."""
        spread = np.maximum(np.sqrt(3 * self.variance), (self.high - self.low) / 4)
        return np.where(spread > _ROUNDING * abs(self.mean), spread, np.where(self.mean == 0, 1, abs(self.mean)))


class RewardUnit(NamedTuple):
    """A learner sees each reward less `centre`, or less `last_centre` if it terminates an episode, times `scale`."""

    scale: float = 1.0
    centre: float = 0.0
    last_centre: float = 0.0

    def convert(self, reward: np.ndarray, terminated: np.ndarray) -> np.ndarray:
        return ((reward - np.where(terminated, self.last_centre, self.centre)) * self.scale).astype(np.float32)


class Units:
    def __init__(self, discount: float) -> None:
        self.discount = discount
        names = ("state", "description", "reward", "last_reward", "age", "last_age")  # last: of a terminating step
        self.moments = {name: Moments.empty() for name in names}

    def measure(self, replay: Replay, rows: np.ndarray, table: np.ndarray, random: np.random.Generator) -> None:
        """Take in these rows of replay, on each of which an action was played."""
        last = replay.terminated[rows]
        self.moments["reward"].add(replay.reward[rows[~last]])
        self.moments["last_reward"].add(replay.reward[rows[last]])
        self.moments["age"].add(replay.age[rows])
        self.moments["last_age"].add(replay.age[rows[last]])
        widest = max(replay.state[0].size, replay.offer.shape[1] * table.shape[1])
        seen = replay.situations(random.permutation(rows)[: 8 + _NUMBERS_SAMPLED // widest])
        self.moments["state"].add(seen.state)
        self.moments["description"].add(table[seen.offer[seen.offer >= 0]])

    def apply(self, network: QNetwork) -> None:
        """Give the network the units of its inputs."""
        state, description = self.moments["state"], self.moments["description"]
        centre, spread = state.mean, state.spread()
        if network.settings.convolutions:  # all pixels share one unit
            centre = state.low.min()
            spread = np.array(state.high.max() - centre or 1.0)
        network.set_units((centre, spread), (description.mean, description.spread()))

    def reward_unit(self) -> RewardUnit:
        """The centre and scale that make rewards small without changing what is best.

        Taking c from every reward lowers every value by c / (1 - discount), provided that a terminating step gives up
        that much at once. Where all episodes are equally long, c alone will do. The best c is found by least squares.
        """
        usual, last = self.moments["reward"], self.moments["last_reward"]
        equally_long = self.moments["last_age"].low >= self.moments["age"].high
        weight = 1 if equally_long else 1 / max(1 - self.discount, _ROUNDING)
        parts = [(part, share) for part, share in ((usual, 1), (last, weight)) if part.count]
        centre = sum(p.count * p.mean * share for p, share in parts) / sum(p.count * share**2 for p, share in parts)
        squares = sum(p.count * (p.variance + (p.mean - centre * share) ** 2) for p, share in parts)
        largest = max(abs(end - centre * share) for p, share in parts for end in (p.low, p.high))
        size = max(np.sqrt(squares / (usual.count + last.count)), largest / _RARE_REWARD)
        if size <= _ROUNDING * abs(centre):  # all alike so far: left as it is, a cost for each step spurs exploring
            return RewardUnit(float(_REWARD_SIZE / abs(centre)) if centre else 1.0)
        return RewardUnit(float(_REWARD_SIZE / size), float(centre), float(centre * weight))

    def arrays(self) -> Arrays:
        return {
            f"units.{name}.{field.name}": getattr(moments, field.name)
            for name, moments in self.moments.items()
            for field in fields(Moments)
            if moments.count
        }

    def restore(self, arrays: Arrays) -> None:
        for name in self.moments:
            if f"units.{name}.count" in arrays:
                self.moments[name] = Moments(**{f.name: arrays[f"units.{name}.{f.name}"] for f in fields(Moments)})
