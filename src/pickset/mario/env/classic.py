"""`ClassicMario-v0`: the game for code written for gym-super-mario-bros, as a vector and a single environment."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode

from pickset.errors import PicksetError
from pickset.mario.env import classic_batch, classic_info, nearby, snapshots, tiles
from pickset.mario.env.classic_start import classic_start
from pickset.mario.env.games import Games, Step, checked_seed, plans
from pickset.mario.game import classic, ram
from pickset.mario.game.actions import FIXED_SETS
from pickset.nes import layout, ppu, shrink
from pickset.nes.cartridge import Cartridge
from pickset.nes.console import Console
from pickset.runs.numbers import whole

Actions = str | Sequence[Sequence[str]] | None
_BUTTONS = {"right": layout.RIGHT, "left": layout.LEFT, "down": layout.DOWN, "up": layout.UP}
_BUTTONS |= {"start": layout.START, "select": layout.SELECT, "A": layout.A, "B": layout.B}
_ACTION_LISTS = FIXED_SETS | {"all": tuple(range(256))}
_LARGEST_STEP = 2**32  # bytes of observations

# The 64 colours as nes-py shows them.
COLOURS = np.frombuffer(
    bytes.fromhex(
        "7c7c7c 0000fc 0000bc 4428bc 940084 a80020 a81000 881400 "
        "503000 007800 006800 005800 004058 000000 000000 000000 "
        "bcbcbc 0078f8 0058f8 6844fc d800cc e40058 f83800 e45c10 "
        "ac7c00 00b800 00a800 00a844 008888 000000 000000 000000 "
        "f8f8f8 3cbcfc 6888fc 9878f8 f878f8 f85898 f87858 fca044 "
        "f8b800 b8f818 58d854 58f898 00e8d8 787878 000000 000000 "
        "fcfcfc a4e4fc b8b8f8 d8b8f8 f8b8f8 f8a4c0 f0d0b0 fce0a8 "
        "f8d878 d8f878 b8f8b8 b8f8d8 00fcfc f8d8f8 000000 000000 "
    ),
    np.uint8,
).reshape(64, 3)
_PAIRS = ppu.pair_colours(COLOURS)
_GREY_PLAN = partial(shrink.make_plan, colours=COLOURS, height=shrink.SIDE, crop=0, round_down=False)
# Each observation's lowest and highest numbers, shape and type.
_BOXES: dict[str, tuple[Any, Any, tuple[int, ...], type]] = {
    "rgb": (0, 255, (ppu.HEIGHT, ppu.WIDTH, 3), np.uint8),
    "grey": (0, 255, (shrink.SIDE, shrink.SIDE), np.uint8),
    "ram": (0, 255, (layout.RAM_SIZE,), np.uint8),
    "tiles": (-tiles.BOUNDS, tiles.BOUNDS, tiles.BOUNDS.shape, np.int8),
    "nearby": (-nearby.BOUNDS, nearby.BOUNDS, nearby.BOUNDS.shape, np.int8),
    "nearby+place": (-nearby.BOUNDS, nearby.BOUNDS, nearby.BOUNDS.shape, np.int8),
}


class ClassicMarioVectorEnv(Games):
    """Many games with gym-super-mario-bros 9.1.0's reward and info. docs/environment.md describes every argument.

    Observation: a Box. Action: an index into a list of buttons, held for `frame_skip` frames.
    Ending: terminated at the flag or axe, or a death; in the whole game, when it is over or won.
    Each episode draws one of the levels. By default an ended game starts again at the next step.
    """

    def __init__(
        self,
        num_envs: int = 1,
        level: str | Path = "1-1",
        actions: Actions = "simple",
        observation: str = "rgb",
        frame_skip: int = 1,
        *,
        frame_stack: int = 1,
        reward: str = "classic",
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        threads: int | None = None,
        rom: Path | str | None = None,
        render_mode: str | None = None,
    ) -> None:
        observation = "grey" if observation == "gray" else observation
        if observation not in classic_batch.OBSERVATIONS:
            raise PicksetError(f"There is no {observation!r} observation. Use one of {', '.join(_BOXES)}.")
        if reward not in classic.REWARDS:
            raise PicksetError(f"There is no {reward!r} reward. Use classic or paper.")
        frame_skip, stack = whole("frame_skip", frame_skip, 1, 1000), whole("frame_stack", frame_stack, 1, 64)
        self._buttons, self._meanings = _buttons_of(actions)
        self._kind = classic_batch.OBSERVATIONS.index(observation)
        self._rules = np.array([(self._kind, classic.REWARDS.index(reward), frame_skip)], classic_batch.RULES)
        self.metadata = {"render_modes": ["rgb_array"], "render_fps": 60 / frame_skip}
        super().__init__(num_envs, level, threads, rom, render_mode, autoreset_mode)

        low, high, shape, self._dtype = _BOXES[observation]
        self._shape, self._bytes = shape if stack == 1 else (stack, *shape), (stack, math.prod(shape))
        if self.num_envs * math.prod(self._bytes) > _LARGEST_STEP:
            raise PicksetError("One step's observations would pass 4 GB. Lower num_envs or frame_stack, or use grey.")
        low, high = (np.broadcast_to(bound, self._shape).astype(self._dtype) for bound in (low, high))
        self._set_spaces(spaces.Box(low, high, dtype=self._dtype), len(self._buttons))
        self._memos = np.zeros(self.num_envs, classic.MEMO)
        self._stacks = np.zeros((self.num_envs, stack * (stack > 1), self._bytes[1]), np.uint8)
        self._canvases = np.zeros((self.crew.threads, ppu.HEIGHT, ppu.PITCH), np.uint8)

    def _start_of(self, cartridge: Cartridge, name: str) -> np.ndarray:
        return classic_start(cartridge, name)

    def _set_levels(self, names: tuple[str, ...]) -> None:
        super()._set_levels(names)
        self._facts = classic_info.Facts()  # afresh, or a new level at every reset would fill the memory
        self._name_numbers = self._facts.numbers(names)

    def _plug_in(self) -> None:
        super()._plug_in()
        self._tiles = np.stack([Console(cartridge).tiles for cartridge in self._pair])

    def _play(self, which: np.ndarray, chosen: np.ndarray) -> Step:
        count = len(which)
        seen = np.empty((count, *self._bytes), np.uint8)
        results = np.empty(count), np.empty((2, count), bool), np.empty(count, classic.REPORT)
        plan = plans(self._pair, _GREY_PLAN if self._kind == classic_batch.GREY else None)
        self.crew.run(
            classic_batch.step_game,
            count,
            self._rules,
            self._codes,
            (self.games, self._memos, self._stacks),
            (which, chosen, self._buttons, self.level_starts, self._name_numbers),
            (plan, self._tiles, self._scratch, self._canvases, _PAIRS),
            seen,
            results,
        )
        return Step(seen.view(self._dtype).reshape(count, *self._shape), *results)

    def _info(self, report: np.ndarray) -> dict[str, Any]:
        return self._facts.batched(report, self._everyone)

    def infos(self, report: np.ndarray) -> list[dict[str, Any]]:
        """A step's info as a dict of plain Python values for each game."""
        return self._facts.plain(report)

    def _bad_action(self) -> str:
        return f"{super()._bad_action()} To give the pad's byte, as JoypadSpace does, make it with actions='all'."

    def _saved(self) -> dict[str, np.ndarray]:
        stacks = {"frames": self._stacks} if self._stacks.size else {}
        return super()._saved() | snapshots.fields("memo", self._memos) | stacks

    def _note(self, which: np.ndarray) -> list[str]:
        return [self._facts.names[number] for number in self._memos["level"][which]]

    def _read_note(self, which: np.ndarray, note: list[str]) -> None:
        self._memos["level"][which] = self._facts.numbers(note)

    def _screen(self, state: np.ndarray) -> np.ndarray:
        return Console(self._pair[state[ram.LOST_LEVELS] & 1]).screen(state, _PAIRS)

    @property
    def ram(self) -> np.ndarray:
        """(games, 2048) bytes. Writing to them changes the games."""
        return self.games["console"][:, : layout.RAM_SIZE]

    def get_action_meanings(self) -> list[str]:
        return list(self._meanings)


class ClassicMarioEnv(gymnasium.Env):
    """One game, with the arguments of `ClassicMarioVectorEnv`. Its info holds plain Python values."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 60}  # noqa: RUF012
    reward_range = (-15, 15)  # of each frame

    def __init__(
        self,
        level: str | Path = "1-1",
        actions: Actions = "simple",
        observation: str = "rgb",
        frame_skip: int = 1,
        **options: Any,
    ) -> None:
        self.vector = ClassicMarioVectorEnv(1, level, actions, observation, frame_skip, **options)
        self.observation_space = self.vector.single_observation_space
        self.action_space = self.vector.single_action_space
        self.render_mode = self.vector.render_mode
        self.metadata = self.metadata | {"render_fps": self.vector.metadata["render_fps"]}
        self.done = True

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[np.ndarray, dict]:
        super().reset(seed=checked_seed(seed))
        self.vector.np_random = self.np_random
        return self._seen(self.vector.begin(None, options))

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict]:
        if self.done:
            raise gymnasium.error.ResetNeeded("The episode has ended or not begun. Call reset() before step().")
        step = self.vector.advance([action])
        observation, info = self._seen(step)
        (terminated,), (truncated,) = step.ends.tolist()
        return observation, info["reward_total_clipped"], terminated, truncated, info

    def _seen(self, step: Step) -> tuple[np.ndarray, dict]:
        self.done = step.ends.tobytes() != b"\0\0"
        return step.observation[0], self.vector.infos(step.report)[0]

    def render(self) -> Any:
        return self.screen if self.render_mode else None

    def dump_state(self) -> bytes:
        return self.vector.dump_state()

    def load_state(self, snapshot: bytes) -> tuple[np.ndarray, dict]:
        return self._seen(self.vector.restore(snapshot))

    @property
    def ram(self) -> np.ndarray:
        return self.vector.ram[0]

    @property
    def screen(self) -> np.ndarray:
        return self.vector.render()[0]

    def get_action_meanings(self) -> list[str]:
        return self.vector.get_action_meanings()


def _buttons_of(actions: Actions) -> tuple[np.ndarray, list[str]]:
    """The pad's byte for each action, and its meaning."""
    if actions is None or isinstance(actions, str):
        name = (actions or "all").lower().replace("_", "-").removesuffix("-movement")
        if name not in _ACTION_LISTS:
            raise PicksetError(f"There are no {actions!r} actions. Use {', '.join(_ACTION_LISTS)}, or a list of lists.")
        actions = [[name for name, bit in _BUTTONS.items() if pad & bit] or ["NOOP"] for pad in _ACTION_LISTS[name]]
    bits = _BUTTONS | {"NOOP": 0}
    try:
        pads = [sum({bits[button] for button in action}) for action in actions]
    except KeyError, TypeError:
        pads = []
    if not pads:
        raise PicksetError(f"actions takes lists of {', '.join(bits)}, such as [['right'], ['right', 'A']].")
    return np.array(pads, np.int64), [" ".join(action) for action in actions]
