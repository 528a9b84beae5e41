"""Super Mario Bros. as Gymnasium environments, vector and single."""

from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from pickset.compute.workers import cores
from pickset.errors import PicksetError
from pickset.mario.env import batch, nearby, pixels, tiles
from pickset.mario.game import actions as action_sets
from pickset.mario.game import life
from pickset.mario.levels import cartridge_for, level_start, parse_levels
from pickset.nes.console import Console

Observation = dict[str, np.ndarray]
_METADATA = {"render_modes": ["rgb_array"], "render_fps": 15}
_TILE_SPACE = spaces.Box(-tiles.BOUNDS, tiles.BOUNDS, dtype=np.int8)
_NEARBY_SPACE = spaces.Box(-nearby.BOUNDS, nearby.BOUNDS, dtype=np.int8)
_PIXEL_SPACE = spaces.Box(0, 255, (pixels.STACK, pixels.SIDE, pixels.SIDE), np.uint8)


class MarioVectorEnv(VectorEnv):
    """Many games of one life each. docs/mario.md describes every argument.

    Observation: `state` (tiles or four grey frames), `actions` (K descriptions) and `mask` (K).
    Action: an index into those K. Each of its presses is held for two frames.
    Reward: the paper's Eq. 1, pixels moved right less clock ticks, and -15 for a death.
    Ending: terminated at the flag or axe, a death or a warp; truncated when the game's clock runs out.
    An ended game starts again at the next step, which ignores its action (Gymnasium's next-step autoreset).
    """

    def __init__(
        self,
        num_envs: int = 1,
        level: str = "1-1",
        observation: str = "tiles",
        *,
        actions: str = "train",
        offer: int = 64,
        smallest_offer: int | None = None,
        offer_each_step: bool = False,
        sufficient_sets: bool = True,
        noop: bool = True,
        presses: int = 2,
        hold_out: str = "actions",
        split_seed: int = 0,
        sticky: float | np.ndarray = 0.0,
        random_start: int = 0,
        one_episode: bool = False,
        threads: int | None = None,
        rom: Path | str | None = None,
        render_mode: str | None = None,
    ) -> None:
        if observation not in (known := (*batch.READINGS, "pixels", "both")):
            raise PicksetError(f"There is no {observation!r} observation. Use one of {', '.join(known)}.")
        if num_envs < 1 or (threads is not None and threads < 1) or random_start < 0:
            raise PicksetError("num_envs and threads must be at least 1, and random_start at least 0.")
        self.sticky = np.zeros(num_envs) + sticky
        if not np.all((self.sticky >= 0) & (self.sticky < 1)):
            raise PicksetError(f"sticky is a probability below 1, not {sticky}.")
        self.levels = parse_levels(level)
        self.split = action_sets.make_split(split_seed, presses, hold_out)
        self.num_envs, self.render_mode = num_envs, render_mode

        self._rules = np.zeros(1, batch.RULES)
        rules = self._rules[0]
        rules["split"], rules["sufficient"], rules["noop"] = self.split, sufficient_sets, noop
        rules["offer_each_step"], rules["smallest_offer"] = offer_each_step, smallest_offer or offer
        rules["random_start"], rules["one_episode"] = random_start, one_episode
        self._make_offers(actions, offer, presses)
        self.frames_per_press = int(rules["frames_per_press"])

        cartridge = cartridge_for(self.levels, rom)
        self.console = Console(cartridge)
        rules["code"] = self.console.frame_code
        self.level_starts = np.stack([level_start(cartridge, level) for level in self.levels])
        # Where each game's next episode begins. Several levels are dealt round the games.
        self.starts = self.level_starts[np.arange(num_envs) % len(self.levels)]
        self.games = np.zeros(0, life.GAME)

        self._threads = min(threads or num_envs // 8 or 1, num_envs, cores())
        drawn = observation not in batch.READINGS
        rules["reading"] = self.reading = batch.TILES if drawn else batch.READINGS.index(observation)
        read_space = _TILE_SPACE if self.reading == batch.TILES else _NEARBY_SPACE
        self._tiles_shape = (num_envs * (observation != "pixels"), *read_space.shape)
        stacks = np.zeros((num_envs * drawn, *_PIXEL_SPACE.shape), np.uint8)
        self._drawing = (self.console.tiles, np.zeros(self._threads, pixels.SCRATCH), stacks)
        self._everyone = np.ones(num_envs, bool)
        self._rows = np.arange(num_envs)

        parts: dict[str, spaces.Space] = {
            "state": _PIXEL_SPACE if drawn else read_space,
            "actions": spaces.Box(0, 1, self.descriptions.shape[1:], np.float32),
            "mask": spaces.MultiBinary(self.mask.shape[1]),
        }
        if observation == "both":
            parts["teacher_state"] = _TILE_SPACE
        self.single_observation_space = spaces.Dict(parts)
        self.single_action_space = spaces.Discrete(self.mask.shape[1])
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.metadata = _METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}
        if drawn:
            self.metadata["fresh_frames"] = self.buttons.shape[2]

    def _make_offers(self, actions: str, offer: int, presses: int) -> None:
        rules = self._rules[0]
        if actions in action_sets.FIXED_SETS:
            buttons = np.array(action_sets.FIXED_SETS[actions], np.uint8)[:, None]
            rules["part"], rules["frames_per_press"] = -1, 4
            ids, descriptions = np.arange(len(buttons), dtype=np.int32), np.eye(len(buttons), dtype=np.float32)
        else:
            rules["part"], rules["frames_per_press"] = action_sets.split_index(actions), 2
            given = 2 * int(rules["sufficient"]) + int(rules["noop"])
            least, most = max(given, 1), given + min(action_sets.part_size(self.split, rules["part"]), 1000)
            if not least <= rules["smallest_offer"] <= offer <= most:
                raise PicksetError(f"An offer of {actions} actions holds from {least} to {most}, not {offer}.")
            ids = np.zeros(offer, np.int32)
            buttons, descriptions = action_sets.describe(ids, presses)
        # What each game has on offer. Changing these arrays changes the offer until the next one is drawn.
        self.ids, self.buttons, self.descriptions, self.mask = (
            np.repeat(part[None], self.num_envs, 0) for part in (ids, buttons, descriptions, np.ones(len(ids), np.int8))
        )

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Observation, dict]:
        super().reset(seed=seed)
        if options and "reset_mask" in options:
            raise PicksetError("Mario-v0 resets ended games by itself and takes no reset_mask.")
        self.games = life.new_games(self.num_envs, self.np_random)
        self.games["outcome"] = life.CUT
        observation, *_, info = self._advance(np.zeros(self.num_envs, np.int64))
        return observation, info

    def step(self, actions: np.ndarray) -> tuple[Observation, np.ndarray, np.ndarray, np.ndarray, dict]:
        if not len(self.games):
            raise gymnasium.error.ResetNeeded("Call reset() before step().")
        chosen = np.ascontiguousarray(actions, np.int64)
        if chosen.shape != self._rows.shape or chosen.view(np.uint64).max() >= self.mask.shape[1]:
            raise PicksetError(f"step() takes {self.num_envs} indices from 0 to {self.mask.shape[1] - 1}.")
        return self._advance(chosen)

    def _advance(self, chosen: np.ndarray) -> tuple[Observation, np.ndarray, np.ndarray, np.ndarray, dict]:
        seen, frames = np.empty(self._tiles_shape, np.int8), np.empty_like(self._drawing[2])
        descriptions, rewards = np.empty_like(self.descriptions), np.empty(self.num_envs)
        arguments = (
            self.games,
            (self.ids, self.buttons, self.descriptions, self.mask),
            (chosen, self.sticky, self.starts),
            self._drawing,
            (seen, frames, descriptions, rewards),
        )
        if self._threads == 1:
            batch.step_games(self._rules[0], *arguments, 0)
        else:
            batch.step_games_in_parallel(self._rules, *arguments)
        observation = {"state": frames if len(frames) else seen, "actions": descriptions, "mask": self.mask.copy()}
        if len(frames) and len(seen):
            observation["teacher_state"] = seen
        outcome = self.games["outcome"].copy()
        truncated = outcome >= life.OUT_OF_TIME
        info = {"x": self.games["x"].copy(), "outcome": outcome, "success": outcome == life.FINISHED}
        info |= {f"_{name}": self._everyone for name in info}
        return observation, rewards, (outcome != life.PLAYING) ^ truncated, truncated, info

    def peek(self) -> np.ndarray:
        """The games as `life.GAME` records, for NumPy or a kernel to read. It is a view, good until the next reset."""
        view = self.games.view()
        view.flags.writeable = False
        return view

    def cut(self, which: np.ndarray) -> np.ndarray:
        """End the episodes of the games that a mask marks, and return which were still playing: those are truncated."""
        outcome = self.games["outcome"]
        stopped = which & (outcome == life.PLAYING)
        outcome[stopped] = life.CUT
        return stopped

    def start_from(self, which: np.ndarray, states: np.ndarray) -> None:
        """Begin these games' coming episodes from these consoles' states. `which` is a mask or indices."""
        self.starts[which] = states

    def render(self) -> tuple[np.ndarray, ...]:
        return tuple(map(self.console.screen, self.games["console"]))


class MarioEnv(gymnasium.Env):
    """One game, with the arguments and behaviour of `MarioVectorEnv`."""

    metadata = _METADATA

    def __init__(self, level: str = "1-1", observation: str = "tiles", **options: Any) -> None:
        self.vector = MarioVectorEnv(1, level, observation, **options)
        self.observation_space = self.vector.single_observation_space
        self.action_space = self.vector.single_action_space
        self.render_mode = self.vector.render_mode

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Observation, dict]:
        super().reset(seed=seed)
        self.vector.np_random = self.np_random
        self.vector.starts[0] = self.np_random.choice(self.vector.level_starts)
        observation, info = self.vector.reset()
        return _first(observation), _first(info)

    def step(self, action: int) -> tuple[Observation, float, bool, bool, dict]:
        observation, reward, terminated, truncated, info = self.vector.step(np.array([action]))
        return _first(observation), float(reward[0]), bool(terminated[0]), bool(truncated[0]), _first(info)

    def render(self) -> Any:
        return self.vector.render()[0] if self.render_mode else None


def _first(batched: dict[str, np.ndarray]) -> dict[str, Any]:
    return {name: values[0] for name, values in batched.items() if not name.startswith("_")}
