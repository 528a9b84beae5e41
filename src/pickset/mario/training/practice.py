"""Training-only wrappers. Evaluation never uses them: it starts at the level's start and reports Eq. 1."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import VectorWrapper

from pickset.compute.kernels import kernel
from pickset.mario.env import MarioVectorEnv
from pickset.mario.game import life
from pickset.mario.game.chance import below, uniform
from pickset.mario.training.maps import LevelMap, cell_key
from pickset.nes import layout
from pickset.nes.memory import copy

_PIXEL, _FINISH, _DEATH = 0.01, 5.0, -1.0  # rewards
_OFF_ROUTE = 200  # pixels behind his best, beyond which Mario is paid nothing until he is back
_PATIENCE = 70  # steps without a new best
_SNAPSHOT_EVERY, _SNAPSHOTS = 7, 6
_RETRY, _FROM_LEVEL_START = 0.7, 0.4  # chances after a failure, and otherwise

_TRAIL = np.dtype(
    [
        ("snapshots", np.uint8, (_SNAPSHOTS, layout.STATE_SIZE)),  # a ring, of which `kept` are valid
        ("newest", np.int64),
        ("kept", np.int64),
        ("since_snapshot", np.int64),
        ("fresh", np.bool_),
        ("left", np.int64),  # distance from the finish when last paid; -1 before that
        ("best", np.int64),
        ("idle", np.int64),
    ],
    align=True,
)


@kernel
def distance_left(memory: np.ndarray, x: int, keys: np.ndarray, distances: np.ndarray) -> int:
    """Pixels to the finish along the mapped route, or -1 off the map."""
    key = cell_key(memory)
    index = np.searchsorted(keys, key)
    return distances[index] + 15 - (x & 15) if index < len(keys) and keys[index] == key else -1


@kernel
def _pay(game: np.void, trail: np.void, keys: np.ndarray, distances: np.ndarray) -> float:
    left = distance_left(game["console"], game["x"], keys, distances)
    if trail["left"] < 0:
        trail["left"] = trail["best"] = left
    trail["idle"] += 1
    trail["since_snapshot"] += 1
    if left < 0 or left > trail["best"] + _OFF_ROUTE:
        return 0.0
    gain, trail["left"] = min(trail["left"] - left, 64), left
    if left < trail["best"]:
        trail["best"], trail["idle"] = left, 0
        if trail["since_snapshot"] >= _SNAPSHOT_EVERY and game["outcome"] == life.PLAYING:
            trail["newest"], trail["kept"] = (trail["newest"] + 1) % _SNAPSHOTS, min(trail["kept"] + 1, _SNAPSHOTS)
            trail["since_snapshot"] = 0
            copy(trail["snapshots"][trail["newest"]], game["console"])
    return gain * _PIXEL


@kernel
def _choose_start(
    game: np.void, trail: np.void, level_starts: np.ndarray, on_route: np.ndarray, out: np.ndarray
) -> None:
    if game["outcome"] != life.FINISHED and trail["kept"] > 0 and uniform(game) < _RETRY:
        back = below(game, trail["kept"])
        trail["newest"], trail["kept"] = (trail["newest"] - back) % _SNAPSHOTS, trail["kept"] - back
        copy(out, trail["snapshots"][trail["newest"]])
    else:
        trail["kept"] = 0
        starts = level_starts if uniform(game) < _FROM_LEVEL_START else on_route
        copy(out, starts[below(game, len(starts))])


@kernel
def _coach(
    played: np.ndarray,
    trails: np.ndarray,
    route: tuple[np.ndarray, np.ndarray, np.ndarray],
    level_starts: np.ndarray,
    next_starts: np.ndarray,
    rewards: np.ndarray,
) -> None:
    keys, distances, on_route = route
    for index in range(len(played)):
        game, trail = played[index], trails[index]
        if trail["fresh"]:
            trail["fresh"], trail["left"], trail["idle"], trail["since_snapshot"] = False, -1, 0, 0
        rewards[index] = _pay(game, trail, keys, distances)
        if game["outcome"] == life.FINISHED:
            rewards[index] += _FINISH
        elif game["outcome"] in (life.DIED, life.LEFT_LEVEL):
            rewards[index] = _DEATH
        elif game["outcome"] == life.PLAYING and trail["idle"] > _PATIENCE:
            game["outcome"] = life.CUT
        if game["outcome"] != life.PLAYING:
            trail["fresh"] = True
            _choose_start(game, trail, level_starts, on_route, next_starts[index])


class Practice(VectorWrapper):
    """Rewards progress along the mapped route, cuts stalls short, and starts episodes where there is most to learn:
    shortly before the last failure, at a snapshot along the route, or at the level's start."""

    env: MarioVectorEnv

    def __init__(self, env: MarioVectorEnv, maps: Sequence[LevelMap]) -> None:
        super().__init__(env)
        keys, distances, starts = map(np.concatenate, zip(*maps, strict=True))
        order = np.argsort(keys)
        self._route = (keys[order], distances[order], starts)
        self._trails = np.zeros(env.num_envs, _TRAIL)

    def reset(self, **options: Any) -> tuple[Any, dict]:
        first = self.env.reset(**options)
        self._trails["fresh"], self._trails["kept"] = True, 0
        self._coach(np.empty(self.num_envs))
        return first

    def step(self, actions: np.ndarray) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray, dict]:
        observation, rewards, terminated, truncated, info = self.env.step(actions)
        self._coach(rewards)
        return observation, rewards, terminated, truncated | (self.env.games["outcome"] == life.CUT), info

    def _coach(self, rewards: np.ndarray) -> None:
        _coach(self.env.games, self._trails, self._route, self.env.level_starts, self.env.starts, rewards)


class GrowingClock(VectorWrapper):
    """The paper's curriculum: episodes are cut after 50 ticks of the game's clock, and 50 more every 250 episodes."""

    env: MarioVectorEnv

    def __init__(self, env: MarioVectorEnv, episodes: int = 0) -> None:
        super().__init__(env)
        self.episodes = episodes
        self._began = np.zeros(env.num_envs, np.int64)

    def step(self, actions: np.ndarray) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray, dict]:
        played = self.env.games
        self._began = np.where(played["outcome"] == life.PLAYING, np.maximum(self._began, played["clock"]), 0)
        observation, rewards, terminated, truncated, info = self.env.step(actions)
        cut = (self._began - played["clock"] >= 50 * (1 + self.episodes // 250)) & ~terminated
        played["outcome"][cut] = life.CUT
        self.episodes += int(np.count_nonzero(played["outcome"]))
        return observation, rewards, terminated, truncated | cut, info
