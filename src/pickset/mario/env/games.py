"""What the two vector environments share: levels and their cartridges, threads, resets, and snapshots."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from pickset.compute.crew import Crew
from pickset.compute.kernels import kernel
from pickset.compute.workers import cores
from pickset.errors import PicksetError
from pickset.mario.env import snapshots
from pickset.mario.game import life, ram
from pickset.mario.levels import LEVELS, LOST_LEVELS, WHOLE_GAME, cartridge_for, level_start, parse_levels
from pickset.nes import shrink
from pickset.nes.cartridge import Cartridge
from pickset.nes.console import Console
from pickset.runs.numbers import whole

LOOK = -1  # in place of an action: leave the game as it is, and observe it
MOST_GAMES = 65_536
_AUTORESET_MODES = (AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP)


class Step(NamedTuple):
    """What some games gave, a row for each."""

    observation: Any  # an array, or a dict of them
    rewards: np.ndarray
    ends: np.ndarray  # (2, games): terminated, truncated
    report: np.ndarray  # records, from which the info is made


class Games(VectorEnv):
    """A batch of consoles. A subclass says how they are played and what is seen of them."""

    def __init__(
        self,
        num_envs: int,
        level: str | Path,
        threads: int | None,
        rom: Path | str | None,
        render_mode: str | None,
        autoreset_mode: AutoresetMode | str,
    ) -> None:
        self.num_envs = whole("num_envs", num_envs, 1, MOST_GAMES)
        threads = self.num_envs // 8 or 1 if threads is None else whole("threads", threads, 1)
        if render_mode not in (None, "rgb_array"):
            raise PicksetError(f"There is no render_mode {render_mode!r}. Use rgb_array.")
        modes = [mode for mode in _AUTORESET_MODES if autoreset_mode in (mode, mode.value, mode.name)]
        if not modes:
            raise PicksetError(f"autoreset_mode is NextStep or SameStep, not {autoreset_mode!r}.")
        self.render_mode, self.metadata = render_mode, self.metadata | {"autoreset_mode": modes[0]}
        self._same_step = modes[0] == AutoresetMode.SAME_STEP
        self.crew = Crew(min(threads, self.num_envs, cores()))
        self._scratch = np.zeros(self.crew.threads, shrink.SCRATCH)
        self._rows, self._everyone = np.arange(self.num_envs), np.ones(self.num_envs, bool)
        self._rom, self._began = rom, False
        self._cartridges: dict[int, Cartridge] = {}  # by a state's ram.LOST_LEVELS
        self.games = np.zeros(self.num_envs, life.GAME)
        self._own_levels = parse_levels(level)
        self._set_levels(self._own_levels)

    # What a subclass fills in.

    def _play(self, which: np.ndarray, chosen: np.ndarray) -> Step:
        """Give these games these actions. A game whose episode has ended starts its next one instead."""
        raise NotImplementedError

    def _info(self, report: np.ndarray) -> dict[str, Any]:
        raise NotImplementedError

    def _saved(self) -> dict[str, np.ndarray]:
        """Views of all that decides how the games go on. The first axis is the game."""
        return snapshots.fields("game", self.games)

    def _start_of(self, cartridge: Cartridge, name: str) -> np.ndarray:
        return level_start(cartridge, name)

    def _set_spaces(self, observation: spaces.Space, actions: int) -> None:
        self.single_observation_space, self.single_action_space = observation, spaces.Discrete(actions)
        self.observation_space = batch_space(observation, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._action_count = actions

    # Levels and cartridges.

    def _set_levels(self, names: tuple[str, ...]) -> None:
        starts = np.stack([self._start_of(self._cartridge(name in LOST_LEVELS), name) for name in names])
        starts[:, ram.LOST_LEVELS] = [name in LOST_LEVELS for name in names]
        starts[:, ram.WHOLE_GAME] = [name == WHOLE_GAME for name in names]
        self.levels, self.level_starts = names, starts
        self.console = Console(self._cartridge(names[0] in LOST_LEVELS))

    def _cartridge(self, lost: int) -> Cartridge:
        if lost not in self._cartridges:
            self._cartridges[lost] = cartridge_for(LOST_LEVELS if lost else LEVELS, self._rom)
            self._plug_in()
        return self._cartridges[lost]

    def _plug_in(self) -> None:
        """Make what kernels look up by a state's ram.LOST_LEVELS. It holds addresses, so it is never pickled."""
        either = next(iter(self._cartridges.values()))
        self._pair = tuple(self._cartridges.get(lost, either) for lost in range(2))
        self._codes = np.array([Console(cartridge).frame_code for cartridge in self._pair])

    def frame_code(self, state: np.ndarray) -> int:
        """The address of the code that plays a frame from this console's state."""
        return int(self._codes[state[ram.LOST_LEVELS] & 1])

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._plug_in()

    # Gymnasium's interface.

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict]:
        first = self.begin(seed, options)
        return first.observation, self._info(first.report)

    def step(self, actions: Any) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray, dict]:
        step = self.advance(actions)
        last = self.restart_ended(step) if self._same_step else None
        info = self._info(step.report)
        if last is not None:
            ended, observations, report = last
            final = np.full(self.num_envs, None)
            for row, observation in zip(np.flatnonzero(ended), observations, strict=True):
                final[row] = observation
            final_info = _only_for(ended, self._info(report))
            info |= {"final_obs": final, "_final_obs": ended, "final_info": final_info, "_final_info": ended}
        return step.observation, step.rewards, step.ends[0], step.ends[1], info

    def render(self) -> tuple[np.ndarray, ...]:
        return tuple(map(self._screen, self.games["console"]))

    def _screen(self, state: np.ndarray) -> np.ndarray:
        return Console(self._pair[state[ram.LOST_LEVELS] & 1]).screen(state)

    # The same before any info is made, for the single environments and other libraries' interfaces.

    def begin(self, seed: int | None, options: dict[str, Any] | None) -> Step:
        """Start every game anew. The option `level` holds until the next reset."""
        self.choose_levels(options)
        super().reset(seed=checked_seed(seed))
        self.games[:] = life.new_games(self.num_envs, self.np_random)
        self.games["outcome"], self._began = life.CUT, True
        return self._play(self._rows, np.zeros(self.num_envs, np.int64))

    def choose_levels(self, options: dict[str, Any] | None) -> None:
        if unknown := set(options or ()) - {"level"}:
            raise PicksetError(f"reset() takes the option level, not {unknown.pop()!r}. Ended games reset themselves.")
        names = parse_levels(options["level"]) if options else self._own_levels
        if names != self.levels:
            self._set_levels(names)

    def advance(self, actions: Any) -> Step:
        if not self._began:
            raise gymnasium.error.ResetNeeded("Call reset() before step().")
        given = np.asarray(actions)
        if given.dtype.kind == "f" and np.all(np.isin(given, np.arange(self._action_count))):
            given = given.astype(np.int64)
        if given.dtype.kind in "iub" and given.shape == self._rows.shape:
            chosen = np.array(given, np.int64)
            if _all_below(chosen, self._action_count):
                return self._play(self._rows, chosen)
        raise PicksetError(self._bad_action())

    def _bad_action(self) -> str:
        return f"step() takes an index from 0 to {self._action_count - 1} for each of {self.num_envs} games."

    def restart_ended(self, step: Step) -> tuple[np.ndarray, list[Any], np.ndarray] | None:
        """Start the next episode of each game that ended in `step`, and put its first observation and report there.

        Returns a mask of those games, their last observations, and all games' reports as they were.
        """
        ended = step.ends[0] | step.ends[1]
        which = ended.nonzero()[0]
        if not len(which):
            return None
        fresh, report = self._play(which, np.zeros(len(which), np.int64)), _raw(step.report).copy()
        last = [each_part(step.observation, lambda part, row=row: part[row].copy()) for row in which]
        for name, part in step.observation.items() if isinstance(step.observation, dict) else [(..., step.observation)]:
            part[which] = fresh.observation[name]
        _raw(step.report)[which] = _raw(fresh.report)
        return ended, last, report.view(step.report.dtype)

    # Snapshots.

    def dump_state(self, games: Any = None) -> bytes:
        """A snapshot of some games, given by index or mask; by default, of all."""
        if not self._began:
            raise gymnasium.error.ResetNeeded("Call reset() before dump_state().")
        which = self._picked(games)
        return snapshots.pack({name: part[which] for name, part in self._saved().items()}, self._note(which))

    def load_state(self, snapshot: bytes, games: Any = None) -> tuple[Any, dict]:
        """Put a snapshot into as many games as it holds, or its one game into each. Returns what `reset` does."""
        seen = self.restore(snapshot, games)
        return seen.observation, self._info(seen.report)

    def restore(self, snapshot: bytes, games: Any = None) -> Step:
        which, saved = self._picked(games), self._saved()
        parts, note = snapshots.unpack(snapshot, saved, len(which))
        for lost in np.unique([part[:, ram.LOST_LEVELS] & 1 for part in map(parts.get, _STATES) if part is not None]):
            self._cartridge(int(lost))
        if not self._began:
            self.begin(None, None)
        for name, part in parts.items():
            saved[name][which] = part
        self._read_note(which, note)
        return self._play(self._rows, np.full(self.num_envs, LOOK))

    def _note(self, which: np.ndarray) -> list[str]:
        """Text that a snapshot of these games must carry."""
        return []

    def _read_note(self, which: np.ndarray, note: list[str]) -> None:
        pass

    def _picked(self, games: Any) -> np.ndarray:
        try:
            return self._rows if games is None else np.atleast_1d(self._rows[np.asarray(games)])
        except IndexError as error:
            raise PicksetError(f"games takes indices from 0 to {self.num_envs - 1}, or a mask of them all.") from error


_STATES = ("game.console", "starts")  # parts of a snapshot that hold a console's state


def checked_seed(seed: Any) -> int | None:
    return None if seed is None else whole("seed", seed, 0, 2**128)


def each_part(observation: Any, change: Callable[..., Any]) -> Any:
    if isinstance(observation, dict):
        return {name: change(part) for name, part in observation.items()}
    return change(observation)


@functools.cache
def plans(cartridges: tuple[Cartridge, ...], make: Callable[[np.ndarray], np.ndarray] | None) -> np.ndarray:
    """A `shrink.PLAN` for each cartridge, made from its tiles; or none, where no grey frame is drawn."""
    if make is None:
        return np.zeros(0, shrink.PLAN)
    return np.concatenate([make(Console(cartridge).tiles) for cartridge in cartridges])


def _raw(records: np.ndarray) -> np.ndarray:
    """NumPy copies records a field at a time, and these whole."""
    return records.view(f"V{records.itemsize}")


def _only_for(games: np.ndarray, info: dict[str, Any]) -> dict[str, Any]:
    return {
        name: games if name[0] == "_" else _only_for(games, value) if isinstance(value, dict) else value
        for name, value in info.items()
    }


@kernel
def _all_below(chosen: np.ndarray, limit: int) -> bool:
    for action in chosen:  # noqa: SIM110
        if not 0 <= action < limit:
            return False
    return True
