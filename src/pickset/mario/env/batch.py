"""Many games stepped by one kernel call: resets, offers, presses and observations."""

import numba
import numpy as np

from pickset.compute.kernels import kernel, parallel_kernel
from pickset.mario.env import nearby, pixels, tiles
from pickset.mario.game import actions
from pickset.mario.game.chance import below
from pickset.mario.game.life import PLAYING, begin, press
from pickset.nes.memory import copy

READINGS = ("tiles", "nearby", "nearby+place")  # observations that are read from RAM
TILES, NEARBY, NEARBY_AND_PLACE = range(len(READINGS))
RULES = np.dtype(
    [
        ("code", np.int64),
        ("reading", np.int64),
        ("split", actions.SPLIT),
        ("part", np.int64),  # -1 for a fixed set of actions
        ("sufficient", np.bool_),
        ("noop", np.bool_),
        ("offer_each_step", np.bool_),
        ("one_episode", np.bool_),
        ("smallest_offer", np.int64),
        ("frames_per_press", np.int64),
        ("random_start", np.int64),
    ],
    align=True,
)
# Kernels take plain tuples of arrays, which Numba unpacks fastest. The first axis is the game.
Offers = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]  # ids, buttons, descriptions, mask
Inputs = tuple[np.ndarray, np.ndarray, np.ndarray]  # chosen slot, stickiness, state to start the next episode from
Drawing = tuple[np.ndarray, np.ndarray, np.ndarray]  # tile graphics, scratch for each thread, stack of frames
Outputs = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]  # tiles, frames, descriptions, reward


@kernel
def read(reading: int, game: np.void, out: np.ndarray) -> None:
    """Fill `out` with one of READINGS."""
    if reading == TILES:
        tiles.read_tiles(game["console"], game["earlier"], out)
    else:
        nearby.read_nearby(game["console"], game["earlier"], reading == NEARBY_AND_PLACE, out)


@kernel
def _draw_offer(rules: np.void, game: np.void, offers: Offers, index: int) -> None:
    ids, buttons, descriptions, mask = offers
    actions.draw_offer(game, rules["split"], rules["part"], rules["sufficient"], rules["noop"], ids[index])
    actions.spell_out(ids[index], buttons[index], descriptions[index])
    full, smallest = ids.shape[1], rules["smallest_offer"]
    size = round(smallest * (full / smallest) ** (below(game, 9) / 8))
    for slot in range(full):
        mask[index, slot] = slot < size


@kernel
def _push_frame(game: np.void, drawing: Drawing, thread: int, index: int) -> None:
    graphics, scratch, stacks = drawing
    if len(stacks):
        copy(stacks[index, :-1], stacks[index, 1:])
        pixels.draw_frame(game["console"], graphics, scratch[thread], stacks[index, -1])


@kernel
def step_games(
    rules: np.void, games: np.ndarray, offers: Offers, inputs: Inputs, drawing: Drawing, outputs: Outputs, thread: int
) -> None:
    """Step one thread's share of the games. A game whose episode has ended starts its next one instead."""
    chosen, sticky, starts = inputs
    readings, frames, descriptions, rewards = outputs
    buttons, stacks, threads = offers[1], drawing[2], len(drawing[1])
    for index in range(len(games) * thread // threads, len(games) * (thread + 1) // threads):
        game, reward = games[index], 0
        starting = game["outcome"] != PLAYING
        if starting and rules["one_episode"] and game["frames"]:
            starting = False
        elif starting:
            begin(game, starts[index])
            press(rules["code"], game, 0, below(game, rules["random_start"] + 1), 0.0)
            if game["outcome"] != PLAYING:  # the wait was fatal, which an agent could not have helped
                begin(game, starts[index])
            if len(stacks):
                stacks[index].fill(0)
            _push_frame(game, drawing, thread, index)
        else:
            copy(game["earlier"], game["console"])
            for held in buttons[index, chosen[index]]:
                reward += press(rules["code"], game, held, rules["frames_per_press"], sticky[index])
                _push_frame(game, drawing, thread, index)
        if rules["part"] >= 0 and (starting or rules["offer_each_step"]):
            _draw_offer(rules, game, offers, index)
        rewards[index] = reward
        copy(descriptions[index], offers[2][index])
        if len(readings):
            read(rules["reading"], game, readings[index])
        if len(frames):
            copy(frames[index], stacks[index])


@parallel_kernel
def step_games_in_parallel(
    rules: np.ndarray, games: np.ndarray, offers: Offers, inputs: Inputs, drawing: Drawing, outputs: Outputs
) -> None:
    for thread in numba.prange(len(drawing[1])):
        step_games(rules[0], games, offers, inputs, drawing, outputs, np.int64(thread))  # type: ignore[arg-type]
