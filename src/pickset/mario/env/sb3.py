"""`ClassicMario-v0` as a Stable-Baselines3 `VecEnv`, with all its games stepped by one call. Needs the `sb3` extra."""

import time
from typing import Any

import numpy as np
from gymnasium import spaces

from pickset.errors import PicksetError, import_extra
from pickset.mario.env.classic import ClassicMarioVectorEnv

VecEnv: Any = import_extra("stable_baselines3.common.vec_env", "sb3").VecEnv
Monitor = import_extra("stable_baselines3.common.monitor", "sb3").Monitor


class MarioVecEnv(VecEnv):
    """Takes the arguments of `ClassicMarioVectorEnv`.

    An ended game's info has `terminal_observation` and, as from a `Monitor`, `episode`. One grey frame is 84 x 84 x 1,
    which Stable-Baselines3 takes for an image.
    """

    def __init__(self, num_envs: int = 1, *arguments: Any, **options: Any) -> None:
        self.vector = vector = ClassicMarioVectorEnv(num_envs, *arguments, **options)
        space = vector.single_observation_space
        if space.shape == (84, 84):
            space = spaces.Box(0, 255, (84, 84, 1), np.uint8)
        super().__init__(vector.num_envs, space, vector.single_action_space)
        self.metadata["render_fps"] = vector.metadata["render_fps"]
        self._returns, self._lengths = np.zeros(self.num_envs), np.zeros(self.num_envs, np.int64)
        self._made = time.monotonic()

    def reset(self) -> np.ndarray:
        if any(options != self._options[0] for options in self._options):
            raise PicksetError("All games take the same options. To vary the level, name several: '1-1,1-2'.")
        first = self.vector.begin(self._seeds[0], self._options[0])
        self._reset_seeds()
        self._reset_options()
        self._returns[:], self._lengths[:] = 0, 0
        self.reset_infos = self.vector.infos(first.report)
        return first.observation.reshape(-1, *self.observation_space.shape)

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        step, shape = self.vector.advance(self._actions), self.observation_space.shape
        infos = self.vector.infos(step.report)
        for info, truncated in zip(infos, step.ends[1].tolist(), strict=True):
            info["TimeLimit.truncated"] = truncated
        self._returns += step.rewards
        self._lengths += 1
        if last := self.vector.restart_ended(step):
            which, seconds = np.flatnonzero(last[0]), round(time.monotonic() - self._made, 6)
            for game, seen, first in zip(which, last[1], self.vector.infos(step.report[which]), strict=True):
                infos[game]["terminal_observation"], self.reset_infos[game] = seen.reshape(shape), first
                infos[game]["episode"] = {"r": float(self._returns[game]), "l": int(self._lengths[game]), "t": seconds}
            self._returns[which], self._lengths[which] = 0, 0
        return step.observation.reshape(-1, *shape), step.rewards.astype(np.float32), step.ends.any(0), infos

    def close(self) -> None:
        self.vector.close()

    def get_images(self) -> list[np.ndarray]:
        return list(self.vector.render())

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        value = getattr(self.vector, attr_name)
        return [value[game] if attr_name == "ram" else value for game in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        raise PicksetError(f"The games share one environment, so {attr_name} cannot be set on them. Make a new one.")

    def env_method(self, method_name: str, *arguments: Any, indices: Any = None, **options: Any) -> list[Any]:
        games = self._get_indices(indices)
        if method_name == "dump_state":
            return [self.vector.dump_state(game) for game in games]
        if method_name == "get_action_meanings":
            return [self.vector.get_action_meanings() for _ in games]
        raise AttributeError(f"The games have no {method_name}() of their own. Call it on `.vector`, for all of them.")

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]
