"""An episode, which is one life in one level or else the whole game: its record, Eq. 1's reward, and its endings."""

import numpy as np

from pickset.compute.kernels import kernel
from pickset.mario.game import ram
from pickset.mario.game.chance import uniform
from pickset.nes import layout
from pickset.nes.console import run_frame
from pickset.nes.memory import copy

# CUT is a stop by a training rule. LEFT_LEVEL is a warp zone, or a crash of the game.
OUTCOMES = ("playing", "finished", "died", "left level", "out of time", "cut")
PLAYING, FINISHED, DIED, LEFT_LEVEL, OUT_OF_TIME, CUT = range(len(OUTCOMES))
LONGEST_STRIDE, DEATH_PENALTY, REWARD_LIMIT = 5, 25, 15
LONGEST_SCENE = 4000  # frames; from a flag to the next level takes up to 1,500
LAST_LEVEL = 31

GAME = np.dtype(
    [
        ("console", np.uint8, layout.STATE_SIZE),
        ("earlier", np.uint8, 256),  # the zero page before the last action, from which speeds are read
        ("random", np.uint64),
        ("level", np.int64),
        ("outcome", np.int64),
        ("x", np.int64),
        ("clock", np.int64),
        ("frames", np.int64),  # emulated in all episodes so far
    ],
    align=True,
)


def new_games(count: int, random: np.random.Generator) -> np.ndarray:
    games = np.zeros(count, GAME)
    games["random"] = random.integers(2**63, size=count)
    return games


@kernel
def begin(game: np.void, state: np.ndarray) -> None:
    """Take up play from a console's state."""
    copy(game["console"], state)
    _take_up(game)


@kernel
def _take_up(game: np.void) -> None:
    state = game["console"]
    copy(game["earlier"], state)
    game["level"], game["outcome"] = ram.level_of(state), PLAYING
    game["x"], game["clock"] = ram.x_of(state, 0), ram.clock(state)


@kernel
def outcome_of(memory: np.ndarray, level: int) -> int:
    routine = memory[ram.ROUTINE]
    if ram.level_of(memory) != level:
        return LEFT_LEVEL
    if memory[ram.MODE] == 2 or routine in (ram.ON_FLAGPOLE, ram.WALKING_TO_CASTLE):
        return FINISHED
    fell = ram.y_of(memory, 0) >= 256 and not memory[ram.IN_CLOUDS]  # from the clouds he lands back in the level
    if routine in (ram.DYING, ram.LOSING_LIFE) or (fell and routine >= ram.IN_CONTROL):
        return OUT_OF_TIME if memory[ram.CLOCK_RAN_OUT] else DIED
    return PLAYING


@kernel
def judge_frame(game: np.void) -> int:
    """Note what the frame just run did, and return its reward: Eq. 1 as gym-super-mario-bros 7.4.0 computes it."""
    memory = game["console"]
    x, clock = ram.x_of(memory, 0), ram.clock(memory)
    stride = x - game["x"]
    reward = (stride if abs(stride) <= LONGEST_STRIDE else 0) + min(clock - game["clock"], 0)
    game["x"], game["clock"] = x, clock
    game["outcome"] = LEFT_LEVEL if memory[layout.CRASHED] else outcome_of(memory, game["level"])
    if game["outcome"] in (DIED, OUT_OF_TIME):
        reward -= DEATH_PENALTY
    return max(-REWARD_LIMIT, min(reward, REWARD_LIMIT))


@kernel
def press(code: int, game: np.void, buttons: int, frames: int, sticky: float) -> int:
    """Hold buttons for some frames, or until the episode ends, and return the reward. Pipes and vines pass unseen.

    In each frame, with probability `sticky`, the pad keeps the previous frame's buttons instead.
    """
    state, reward = game["console"], 0
    for _ in range(frames):
        if game["outcome"] != PLAYING:
            break
        run_frame(code, state, state[layout.BUTTONS] if sticky > 0 and uniform(game) < sticky else buttons)
        game["frames"] += 1
        reward += judge_frame(game)
        if game["outcome"] == PLAYING:
            if state[ram.ROUTINE] < ram.IN_CONTROL:
                _watch_scene(code, game)
        elif state[ram.WHOLE_GAME]:
            _go_on(code, game)
            break  # what is left of the press was meant for the place that he has left
    return reward


@kernel
def _watch_scene(code: int, game: np.void) -> None:
    state = game["console"]
    for _ in range(LONGEST_SCENE):
        run_frame(code, state, 0)
        if state[layout.CRASHED]:
            break
        if state[ram.ROUTINE] >= ram.IN_CONTROL:
            return
    game["outcome"] = LEFT_LEVEL


@kernel
def _go_on(code: int, game: np.void) -> None:
    """In the whole game, after a flag, an axe or a death: on to the next level or life, if there is one."""
    state = game["console"]
    if game["outcome"] == LEFT_LEVEL:
        return
    if game["level"] == LAST_LEVEL if game["outcome"] == FINISHED else state[ram.LIVES] == 0:
        return
    loading = False
    for _ in range(LONGEST_SCENE):
        run_frame(code, state, 0)
        loading |= state[ram.MODE] == 1 and state[ram.TASK] == 0
        if loading and state[ram.TASK] == 3 and state[ram.ROUTINE] == ram.IN_CONTROL:
            _take_up(game)
            return
    game["outcome"] = LEFT_LEVEL
