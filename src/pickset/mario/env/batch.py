"""One step of `Mario-v0` for one game of many: its reset, offer, presses and observation."""

import numpy as np

from pickset.compute.crew import shared
from pickset.compute.kernels import kernel
from pickset.mario.env import nearby, tiles
from pickset.mario.env.games import LOOK
from pickset.mario.game import actions, ram
from pickset.mario.game.chance import below
from pickset.mario.game.life import FINISHED, OUT_OF_TIME, PLAYING, begin, press
from pickset.nes import layout, shrink
from pickset.nes.memory import copy, prefetch

READINGS = ("tiles", "nearby", "nearby+place")  # observations that are read from RAM
TILES, NEARBY, NEARBY_AND_PLACE = range(len(READINGS))
RULES = np.dtype(
    [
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
REPORT = np.dtype(
    [("x", np.int64), ("outcome", np.int64), ("level", np.int64), ("lives", np.int64), ("success", np.bool_)],
    align=True,
)
# Kernels take plain tuples of arrays, which Numba unpacks fastest. The first axis is the game, or else named.
Offers = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]  # ids, buttons, descriptions, mask
# For each row of the outputs, its game and chosen slot; stickiness; the state to start the next episode from.
Inputs = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]
Drawing = tuple[np.ndarray, np.ndarray, np.ndarray]  # plan for each cartridge, scratch for each thread, stack of frames
Seen = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]  # reading, frames, descriptions, mask
Results = tuple[np.ndarray, np.ndarray, np.ndarray]  # as in `games.Step`: rewards, ends, report


@kernel
def read(reading: int, game: np.void, out: np.ndarray) -> None:
    """Fill `out` with one of READINGS."""
    if reading == TILES:
        tiles.read_tiles(game["console"], game["earlier"], out)
    else:
        nearby.read_nearby(game["console"], game["earlier"], reading == NEARBY_AND_PLACE, out)


@kernel
def warm_next(games: np.ndarray, which: np.ndarray, row: int, drawn: bool) -> None:
    """Have the next game's memory fetched while this one is played. A batch does not fit the nearest cache."""
    game = games[which[min(row + 1, len(which) - 1)]]
    for line in range(0, layout.SPRITES if drawn else layout.RAM_SIZE + 64, 64):
        prefetch(game["console"], line)
    for line in range(layout.SPRITES, layout.CARTRIDGE_RAM + 64, 64):
        prefetch(game["console"], line)
    for line in range(0, len(game["earlier"]) + 128, 64):  # and the fields after it
        prefetch(game["earlier"], line)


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
    plans, scratch, stacks = drawing
    if stacks.shape[1]:
        copy(stacks[index, :-1], stacks[index, 1:])
        shrink.draw(game["console"], plans[ram.cartridge_of(game["console"])], scratch[thread], stacks[index, -1])


@kernel
def _restart(code: int, rules: np.void, game: np.void, start: np.ndarray) -> None:
    begin(game, start)
    press(code, game, 0, below(game, rules["random_start"] + 1), 0.0)
    if game["outcome"] != PLAYING or game["console"][ram.LIVES] != start[ram.LIVES]:
        begin(game, start)  # the wait was fatal, which an agent could not have helped


@shared
def step_game(
    row: int,
    thread: int,
    settings: np.ndarray,
    codes: np.ndarray,
    games: np.ndarray,
    offers: Offers,
    inputs: Inputs,
    drawing: Drawing,
    seen: Seen,
    results: Results,
) -> None:
    which, chosen, sticky, starts = inputs
    rules, index, stacks = settings[0], which[row], drawing[2]
    game, reward = games[index], 0
    warm_next(games, which, row, stacks.shape[1] > 0)
    starting = game["outcome"] != PLAYING
    if chosen[row] != LOOK:
        if starting and rules["one_episode"] and game["frames"]:
            starting = False
        elif starting:
            _restart(codes[ram.cartridge_of(starts[index])], rules, game, starts[index])
            stacks[index].fill(0)
            _push_frame(game, drawing, thread, index)
        else:
            code = codes[ram.cartridge_of(game["console"])]
            copy(game["earlier"], game["console"])
            for held in offers[1][index, chosen[row]]:
                reward += press(code, game, held, rules["frames_per_press"], sticky[index])
                _push_frame(game, drawing, thread, index)
        if rules["part"] >= 0 and (starting or rules["offer_each_step"]):
            _draw_offer(rules, game, offers, index)

    readings, frames, descriptions, mask = seen
    if readings.shape[1]:
        read(rules["reading"], game, readings[row])
    copy(frames[row], stacks[index])
    copy(descriptions[row], offers[2][index])
    copy(mask[row], offers[3][index])
    rewards, ends, reports = results
    outcome, report = game["outcome"], reports[row]
    rewards[row], ends[0, row], ends[1, row] = reward, PLAYING < outcome < OUT_OF_TIME, outcome >= OUT_OF_TIME
    report["x"], report["outcome"], report["success"] = game["x"], outcome, outcome == FINISHED
    report["level"], report["lives"] = game["level"], ram.signed(game["console"], ram.LIVES) + 1
