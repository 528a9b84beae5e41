"""Measure a game against its level's map, and search a short way along it."""

from collections.abc import Sequence

import numpy as np

from pickset.compute.crew import shared
from pickset.compute.kernels import kernel
from pickset.mario.env import MarioVectorEnv
from pickset.mario.game import life
from pickset.mario.game.actions import TRAIN, draw_action, press_of
from pickset.mario.game.chance import uniform
from pickset.mario.training.maps import LevelMap, cell_key

GENERATED = -1  # in place of a mapped level's number
_FAR = 2**16  # pixels: beyond the end of any level
_TRIES, _PRESSES = 48, 48  # of a search, and in each of its tries
_CHANGE = 0.06  # the chance of another action at each press

type Routes = tuple[np.ndarray, np.ndarray, np.ndarray]  # all maps' keys, their distances, and where each map begins


def join_routes(maps: Sequence[LevelMap]) -> Routes:
    nothing = np.zeros(0, np.int64)
    return (
        np.concatenate([nothing, *(level.keys for level in maps)]),
        np.concatenate([nothing, *(level.distances for level in maps)]),
        np.cumsum([0, *(len(level.keys) for level in maps)]),
    )


@kernel
def distance_left(game: np.void, level: int, routes: Routes) -> int:
    """Pixels to the finish along the mapped route, or -1 off the map. A generated level's way is to the right."""
    if level == GENERATED:
        return _FAR - game["x"]
    keys, distances, firsts = routes
    key = cell_key(game["console"])
    index = firsts[level] + np.searchsorted(keys[firsts[level] : firsts[level + 1]], key)
    return distances[index] + 15 - (game["x"] & 15) if index < firsts[level + 1] and keys[index] == key else -1


@kernel
def _wander(code: int, split: np.void, game: np.void, state: np.ndarray, presses: int) -> None:
    """From `state`, hold random training actions, each for a while. The same `random` plays the same ones."""
    life.begin(game, state)
    action = 0
    for turn in range(presses):
        if turn == 0 or uniform(game) < _CHANGE:
            action = draw_action(game, split, TRAIN, 0)
        life.press(code, game, press_of(action, turn % split["presses"]), 2, 0.0)


@shared
def _try(
    index: int,
    thread: int,
    code: int,
    split: np.ndarray,
    games: np.ndarray,
    state: np.ndarray,
    level: int,
    routes: Routes,
    left: np.ndarray,
) -> None:
    """Note how near to the finish a game's wandering ends, if it ends alive and on the map."""
    game = games[index]
    _wander(code, split[0], game, state, _PRESSES)
    distance = distance_left(game, level, routes)
    if game["outcome"] == life.PLAYING and distance >= 0:
        left[index] = distance


def lead_in(
    env: MarioVectorEnv, state: np.ndarray, level: int, routes: Routes, random: np.random.Generator
) -> np.ndarray:
    """A state somewhere along the best way on from `state` that a short search finds.

    A move that chance would never make whole, such as a step back, can be learned from its end in such states.
    """
    code, games, left = env.frame_code(state), life.new_games(_TRIES, random), np.full(_TRIES, np.inf)
    seeds = games["random"].copy()
    env.crew.run(_try, _TRIES, code, np.array([env.split]), games, state, level, routes, left)
    game = games[left.argmin()]
    game["random"] = seeds[left.argmin()]
    _wander(code, env.split, game, state, int(random.integers(_PRESSES)))
    return game["console"] if game["outcome"] == life.PLAYING else state
