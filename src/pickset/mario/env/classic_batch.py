"""One step of `ClassicMario-v0` for one game of many: its reset, frames, report and observation."""

import numpy as np

from pickset.compute.crew import shared
from pickset.compute.kernels import kernel
from pickset.mario.env import batch
from pickset.mario.env.games import LOOK
from pickset.mario.game import classic, ram
from pickset.mario.game.chance import below
from pickset.mario.game.life import CUT, PLAYING
from pickset.nes import ppu, shrink
from pickset.nes.memory import copy

OBSERVATIONS = (*batch.READINGS, "ram", "grey", "rgb")
RAM, GREY, RGB = range(len(batch.READINGS), len(OBSERVATIONS))
RULES = np.dtype([("observation", np.int64), ("reward", np.int64), ("frame_skip", np.int64)], align=True)
# For each row of the outputs, its game and action; each action's buttons; each level's start, and its name's number.
Inputs = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]
# Each cartridge's plan and tiles, each thread's scratch and canvas, and the colours.
Drawing = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]


@kernel
def _observe(kind: int, game: np.void, drawing: Drawing, thread: int, out: np.ndarray) -> None:
    plans, tiles, scratch, canvases, colours = drawing
    state = game["console"]
    if kind == GREY:
        shrink.draw(state, plans[ram.cartridge_of(state)], scratch[thread], out)
    elif kind == RGB:
        ppu.colour_in(state, tiles[ram.cartridge_of(state)], colours, canvases[thread], out)
    elif kind == RAM:
        copy(out, state)
    else:
        batch.read(kind, game, out.view(np.int8))


@shared
def step_game(
    row: int,
    thread: int,
    settings: np.ndarray,
    codes: np.ndarray,
    played: tuple[np.ndarray, np.ndarray, np.ndarray],
    inputs: Inputs,
    drawing: Drawing,
    seen: np.ndarray,
    results: batch.Results,
) -> None:
    """`seen` is (rows, stack, bytes). `played` has each game's record, its memo, and its stack if that is over 1."""
    (games, memos, stacks), (which, chosen, buttons, starts, names) = played, inputs
    rewards, ends, reports = results
    rules, index, report = settings[0], which[row], reports[row]
    game, memo = games[index], memos[index]
    starting = chosen[row] != LOOK and game["outcome"] != PLAYING
    batch.warm_next(games, which, row, rules["observation"] >= GREY)
    classic.clear_reward(report)
    if starting:
        level = below(game, len(starts))
        classic.begin(game, memo, starts[level])
        memo["level"] = names[level]
    if starting or chosen[row] == LOOK:
        classic.fill_report(game["console"], memo, report)
    else:
        code = codes[ram.cartridge_of(game["console"])]
        copy(game["earlier"], game["console"])
        for frame in range(rules["frame_skip"]):
            classic.play_frame(code, game, memo, buttons[chosen[row]], rules["reward"], report)
            if frame == rules["frame_skip"] - 1 or game["outcome"] != PLAYING or classic.is_scene(game["console"]):
                classic.fill_report(game["console"], memo, report)  # before the scene, as that package does
                if game["outcome"] == PLAYING:
                    classic.skip_scenes(code, game, memo)
                if game["outcome"] != PLAYING:
                    break
    rewards[row] = report["reward_total_clipped"]
    ends[0, row], ends[1, row] = PLAYING < game["outcome"] < CUT, game["outcome"] == CUT

    out, stack = seen[row], stacks[index]
    if not len(stack):
        _observe(rules["observation"], game, drawing, thread, out[0])
        return
    if chosen[row] != LOOK:
        copy(stack[:-1], stack[1:])
        _observe(rules["observation"], game, drawing, thread, stack[-1])
        for earlier in range(len(stack) - 1 if starting else 0):
            copy(stack[earlier], stack[-1])
    copy(out, stack)
