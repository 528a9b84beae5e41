"""`Mario-v0`: the game with a changing offer of described actions, as a vector and a single environment."""

from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode

from pickset.errors import PicksetError
from pickset.mario.env import batch, nearby, tiles
from pickset.mario.env.games import Games, Step, checked_seed, plans
from pickset.mario.game import actions as action_sets
from pickset.mario.game import life
from pickset.mario.levels import WHOLE_GAME
from pickset.nes import layout, ppu, shrink
from pickset.runs.numbers import whole

Observation = dict[str, np.ndarray]
_METADATA = {"render_modes": ["rgb_array"], "render_fps": 15}
_TILE_SPACE = spaces.Box(-tiles.BOUNDS, tiles.BOUNDS, dtype=np.int8)
_NEARBY_SPACE = spaces.Box(-nearby.BOUNDS, nearby.BOUNDS, dtype=np.int8)
# The paper's frames: the screen in grey, resized by area to 110 x 84, rows 18 to 101.
_STACK = 4
_PIXEL_SPACE = spaces.Box(0, 255, (_STACK, shrink.SIDE, shrink.SIDE), np.uint8)
PAPERS_PLAN = partial(shrink.make_plan, colours=ppu.COLOURS, height=110, crop=18, round_down=True)


class MarioVectorEnv(Games):
    """Many games of one life each. docs/environment.md describes every argument.

    Observation: `state` (numbers from RAM, or four grey frames), `actions` (K descriptions) and `mask` (K).
    Action: an index into those K. Each of its presses is held for two frames.
    Reward: the paper's Eq. 1, pixels moved right less clock ticks, and -15 for a death.
    Ending: terminated at the flag or axe, a death or a warp; truncated when the game's clock runs out.
    By default an ended game starts again at the next step, which ignores its action.
    """

    metadata = _METADATA

    def __init__(
        self,
        num_envs: int = 1,
        level: str | Path = "1-1",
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
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        threads: int | None = None,
        rom: Path | str | None = None,
        render_mode: str | None = None,
    ) -> None:
        if observation not in (known := (*batch.READINGS, "pixels", "both")):
            raise PicksetError(f"There is no {observation!r} observation. Use one of {', '.join(known)}.")
        super().__init__(num_envs, level, threads, rom, render_mode, autoreset_mode)
        if one_episode and self._same_step:
            raise PicksetError("With one_episode no game resets itself. Leave out autoreset_mode.")
        self.sticky = _chances(sticky, self.num_envs)
        self.split = action_sets.make_split(split_seed, presses, hold_out)
        drawn = observation not in batch.READINGS
        self.reading = batch.TILES if drawn else batch.READINGS.index(observation)

        self._rules = np.zeros(1, batch.RULES)
        rules, offer = self._rules[0], whole("offer", offer, 1)
        rules["split"], rules["sufficient"], rules["noop"] = self.split, sufficient_sets, noop
        rules["smallest_offer"] = whole("smallest_offer", smallest_offer or offer, 1, offer)
        rules["offer_each_step"], rules["one_episode"], rules["reading"] = offer_each_step, one_episode, self.reading
        rules["random_start"] = whole("random_start", random_start, 0, 1_000_000)
        self._make_offers(actions, offer, int(self.split["presses"]))
        self.frames_per_press = int(rules["frames_per_press"])

        read_space = _TILE_SPACE if self.reading == batch.TILES else _NEARBY_SPACE
        self._read_size = 0 if observation == "pixels" else read_space.shape[0]
        self._stacks = np.zeros((self.num_envs, _STACK * drawn, shrink.SIDE**2), np.uint8)
        parts: dict[str, spaces.Space] = {
            "state": _PIXEL_SPACE if drawn else read_space,
            "actions": spaces.Box(0, 1, self.descriptions.shape[1:], np.float32),
            "mask": spaces.MultiBinary(self.mask.shape[1]),
        }
        if observation == "both":
            parts["teacher_state"] = _TILE_SPACE
        self._set_spaces(spaces.Dict(parts), self.mask.shape[1])
        if drawn:
            self.metadata["fresh_frames"] = self.buttons.shape[2]

    def _set_levels(self, names: tuple[str, ...]) -> None:
        super()._set_levels(names)
        # Where each game's next episode begins. Several levels are dealt round the games.
        self.starts = self.level_starts[self._rows % len(names)]
        self._reported = ("x", "outcome", "success", *(("level", "lives") if WHOLE_GAME in names else ()))
        self._masks = {f"_{name}": self._everyone for name in self._reported}

    def _make_offers(self, actions: str, offer: int, presses: int) -> None:
        rules = self._rules[0]
        if isinstance(actions, str) and actions in action_sets.FIXED_SETS:
            buttons = np.array(action_sets.FIXED_SETS[actions], np.uint8)[:, None]
            rules["part"], rules["frames_per_press"] = -1, 4
            ids, descriptions = np.arange(len(buttons), dtype=np.int32), np.eye(len(buttons), dtype=np.float32)
        else:
            rules["part"], rules["frames_per_press"] = action_sets.split_index(actions), 2
            given = 2 * int(rules["sufficient"]) + int(rules["noop"])
            least, most = max(given, 1), given + min(action_sets.part_size(self.split, rules["part"]), 1000)
            for size in (offer, rules["smallest_offer"]):
                if not least <= size <= most:
                    raise PicksetError(f"An offer of {actions} actions holds from {least} to {most}, not {size}.")
            ids = np.zeros(offer, np.int32)
            buttons, descriptions = action_sets.describe(ids, presses)
        # What each game has on offer. Changing these arrays changes the offer until the next one is drawn.
        self.ids, self.buttons, self.descriptions, self.mask = (
            np.repeat(part[None], self.num_envs, 0) for part in (ids, buttons, descriptions, np.ones(len(ids), np.int8))
        )

    def _play(self, which: np.ndarray, chosen: np.ndarray) -> Step:
        count, drawn = len(which), self._stacks.shape[1]
        readings, frames = np.empty((count, self._read_size), np.int8), np.empty((count, drawn, shrink.SIDE**2), "u1")
        descriptions = np.empty((count, *self.descriptions.shape[1:]), np.float32)
        mask = np.empty((count, self._action_count), np.int8)
        results = np.empty(count), np.empty((2, count), bool), np.empty(count, batch.REPORT)
        self.crew.run(
            batch.step_game,
            count,
            self._rules,
            self._codes,
            self.games,
            (self.ids, self.buttons, self.descriptions, self.mask),
            (which, chosen, self.sticky, self.starts),
            (plans(self._pair, PAPERS_PLAN if drawn else None), self._scratch, self._stacks),
            (readings, frames, descriptions, mask),
            results,
        )
        state = frames.reshape(count, *_PIXEL_SPACE.shape) if drawn else readings
        observation = {"state": state, "actions": descriptions, "mask": mask}
        if drawn and self._read_size:
            observation["teacher_state"] = readings
        return Step(observation, *results)

    def _info(self, report: np.ndarray) -> dict[str, Any]:
        return {name: report[name] for name in self._reported} | self._masks

    def _saved(self) -> dict[str, np.ndarray]:
        own = {name: getattr(self, name) for name in ("starts", "ids", "buttons", "descriptions", "mask")}
        return super()._saved() | own | {"frames": self._stacks}

    def peek(self) -> np.ndarray:
        """The games as `life.GAME` records, for NumPy or a kernel to read. It is a view, which follows the games."""
        view = self.games.view()
        view.flags.writeable = False
        return view

    def cut(self, which: np.ndarray) -> np.ndarray:
        """End the episodes of the games that a mask marks, and return which were still playing: those are truncated."""
        if self._same_step:
            raise PicksetError("A game that is cut restarts at the next step. Leave autoreset_mode at NextStep.")
        outcome = self.games["outcome"]
        stopped = which & (outcome == life.PLAYING)
        outcome[stopped] = life.CUT
        return stopped

    def start_from(self, which: np.ndarray, states: np.ndarray) -> None:
        """Begin these games' coming episodes from these consoles' states. `which` is a mask or indices."""
        if np.shape(states)[-1:] != (layout.STATE_SIZE,):
            raise PicksetError("start_from() takes consoles' states, such as level_starts or peek()['console'].")
        self.starts[which] = states


class MarioEnv(gymnasium.Env):
    """One game, with the arguments and behaviour of `MarioVectorEnv`. Each episode draws one of its levels."""

    metadata = _METADATA

    def __init__(self, level: str | Path = "1-1", observation: str = "tiles", **options: Any) -> None:
        self.vector = MarioVectorEnv(1, level, observation, autoreset_mode=AutoresetMode.NEXT_STEP, **options)
        self.observation_space = self.vector.single_observation_space
        self.action_space = self.vector.single_action_space
        self.render_mode = self.vector.render_mode

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Observation, dict]:
        super().reset(seed=checked_seed(seed))
        self.vector.np_random = self.np_random
        self.vector.choose_levels(options)
        self.vector.starts[0] = self.np_random.choice(self.vector.level_starts)
        observation, info = self.vector.reset(options=options)
        return _first(observation), _first(info)

    def step(self, action: int) -> tuple[Observation, float, bool, bool, dict]:
        observation, reward, terminated, truncated, info = self.vector.step([action])
        return _first(observation), float(reward[0]), bool(terminated[0]), bool(truncated[0]), _first(info)

    def render(self) -> Any:
        return self.vector.render()[0] if self.render_mode else None

    def action_masks(self) -> np.ndarray:
        """Which slots of the offer may be chosen, as sb3-contrib asks."""
        return self.vector.mask[0] > 0

    def dump_state(self) -> bytes:
        return self.vector.dump_state()

    def load_state(self, snapshot: bytes) -> tuple[Observation, dict]:
        observation, info = self.vector.load_state(snapshot)
        return _first(observation), _first(info)


def _chances(sticky: Any, games: int) -> np.ndarray:
    given = np.asarray(sticky)
    if (
        given.dtype.kind not in "iuf"
        or given.shape not in ((), (1,), (games,))
        or not np.all((given >= 0) & (given < 1))
    ):
        raise PicksetError(f"sticky is a probability below 1, or one for each game, not {sticky!r:.60}.")
    return np.zeros(games) + given


def _first(batched: dict[str, np.ndarray]) -> dict[str, Any]:
    return {name: values[0] for name, values in batched.items() if name[0] != "_"}
