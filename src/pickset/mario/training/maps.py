"""Map a level by random play from an archive of snapshots, in the manner of Go-Explore, with no network.

A cell is a 16-pixel square of an area. Play goes on from rarely seen cells until the level has been finished. The
moves seen between cells then give each cell its distance from the finish, which is the measure of progress that
training rewards: it holds through pipes and mazes, and a circle adds up to nothing. Only training actions are played.
"""

from typing import NamedTuple

import numpy as np

from pickset.compute.kernels import kernel
from pickset.errors import PicksetError
from pickset.mario.game import actions, ram
from pickset.mario.game.chance import below, scramble, uniform
from pickset.mario.game.life import FINISHED, PLAYING, begin, new_games, press
from pickset.nes import layout
from pickset.nes.memory import copy

WARP = 10_000  # the cost of a pipe or a loop: more than any walk, so a route takes only those that it must
_UNREACHED = 2**30
_MOST_CELLS, _SLOTS = 60_000, 2**17
_ROLLOUTS, _ROLLOUT_STEPS = 128, 30
_LEAST_STEPS, _MOST_STEPS = 600_000, 60_000_000
_STARTS_KEPT = 400

_CELL = np.dtype(
    [
        ("key", np.int64),
        ("x", np.int64),
        ("area", np.int64),
        ("clock", np.int64),
        ("settled", np.bool_),
        ("visits", np.int64),
        ("distance", np.int64),
        ("source_count", np.int64),
        ("sources", np.int32, 48),  # cells from which one action has led here
    ],
    align=True,
)


class LevelMap(NamedTuple):
    keys: np.ndarray  # of the cells from which the finish has been reached, sorted
    distances: np.ndarray  # in pixels
    starts: np.ndarray  # snapshots along the way

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> LevelMap:
        """Snapshots of version 1 end before the cartridge RAM, which a level on the cartridge leaves at zero."""
        starts = np.pad(arrays["starts"], ((0, 0), (0, layout.STATE_SIZE - arrays["starts"].shape[1])))
        return cls(arrays["keys"], arrays["distances"], starts)

    def distances_of_starts(self) -> np.ndarray:
        places = np.searchsorted(self.keys, [cell_key(start) for start in self.starts])
        return self.distances.take(places, mode="clip")


@kernel
def cell_key(memory: np.ndarray) -> int:
    # Mazes test Mario as each new page is unpacked, so cells before and after a test must differ. A loop changes his x
    # but not what is on the screen, so two pipes can stand at one x, and only their destinations tell them apart.
    failed = memory[ram.LOOP_CHECKS_MADE] != memory[ram.LOOP_CHECKS_PASSED]  # a loop is now certain
    key = (failed * 256 + ram.level_of(memory)) * 128 + ram.area_of(memory)
    key = (key * 256 + memory[ram.PIPE_AREA]) * 256 + memory[ram.PIPE_PAGE]
    key = key * 512 + (ram.x_of(memory, 0) >> 4 & 511)
    key = key * 32 + max(0, min((ram.y_of(memory, 0) + 72) >> 4, 31))
    key = key * 2 + (memory[ram.DRAWN_PAGE] & 1)
    key = key * 4 + (memory[ram.LOOP_CHECKS_PASSED] & 3)
    return key * 2 + (memory[ram.STANCE] == 0)


@kernel
def _visit(game: np.void, cells: np.ndarray, snapshots: np.ndarray, numbers: np.ndarray) -> int:
    """Count a visit, and return the cell's number. `numbers` is a hash table of numbers plus one, then the count."""
    memory = game["console"]
    key = cell_key(memory)
    slot = scramble(key) % _SLOTS
    while numbers[slot] and cells[numbers[slot] - 1]["key"] != key:
        slot = (slot + 1) % _SLOTS
    if numbers[slot] == 0:
        numbers[-1] += 1
        numbers[slot] = numbers[-1]
    number = numbers[slot] - 1
    cell = cells[number]
    cell["key"] = key
    cell["visits"] += 1
    # Keep a quick arrival, but not always the quickest: its lifts and enemies may be badly timed.
    if game["clock"] > cell["clock"] or (game["clock"] > cell["clock"] - 4 and uniform(game) < 0.05):
        cell["x"], cell["area"] = game["x"] & ~15, ram.area_of(memory)
        cell["clock"] = max(cell["clock"], game["clock"])
        cell["settled"] = memory[ram.STANCE] == 0 or memory[ram.AREA_KIND] == 0  # standing or swimming
        copy(snapshots[number], memory)
    return number


@kernel
def _link(cell: np.void, source: int) -> None:
    sources = cell["sources"]
    for index in range(cell["source_count"]):
        if sources[index] == source:
            return
    if cell["source_count"] < len(sources):
        sources[cell["source_count"]] = source
        cell["source_count"] += 1


@kernel
def _roll_out(
    code: int, split: np.void, game: np.void, chosen: np.ndarray, archive: tuple[np.ndarray, np.ndarray, np.ndarray]
) -> int:
    """Play at random from each chosen cell, and return how many of the tries finished the level."""
    cells, snapshots, numbers = archive
    finishes = 0
    for here in chosen:
        begin(game, snapshots[here])
        cells[here]["visits"] += 1
        forward, change = uniform(game), 0.1 + 0.4 * uniform(game)  # each try has its own temperament
        action = actions.NOOP
        for step in range(_ROLLOUT_STEPS * (1 + below(game, 3))):
            if step == 0 or uniform(game) < change:
                sets = (actions.JUMP_SET | actions.RIGHT_SET) * (uniform(game) < forward)
                action = actions.draw_action(game, split, actions.TRAIN, sets)
            for position in range(split["presses"]):
                press(code, game, actions.press_of(action, position), 2, 0.0)
            if game["outcome"] == FINISHED:
                cells[here]["distance"] = max(0, game["x"] - cells[here]["x"])
                finishes += 1
            if game["outcome"] != PLAYING or numbers[-1] == len(cells):
                break
            there = _visit(game, cells, snapshots, numbers)
            if there != here:
                _link(cells[there], here)
            here = there
    return finishes


@kernel
def _spread_distances(cells: np.ndarray) -> None:
    """Shortest paths to the finish (Bellman-Ford), counting only pixels across."""
    changed = True
    while changed:
        changed = False
        for number in range(len(cells) - 1, -1, -1):
            cell = cells[number]
            for index in range(cell["source_count"]):
                source = cells[cell["sources"][index]]
                across = abs(cell["x"] - source["x"])
                distance = cell["distance"] + (across if across <= 48 and cell["area"] == source["area"] else WARP)
                if distance < source["distance"]:
                    source["distance"], changed = distance, True


def explore(code: int, split: np.void, start: np.ndarray, random: np.random.Generator) -> LevelMap:
    """Map the level that begins at `start`."""
    cells, snapshots = np.zeros(_MOST_CELLS, _CELL), np.zeros((_MOST_CELLS, layout.STATE_SIZE), np.uint8)
    numbers = np.zeros(_SLOTS + 1, np.int32)
    cells["distance"] = _UNREACHED
    game = new_games(1, random)[0]
    begin(game, start)
    _visit(game, cells, snapshots, numbers)

    enough = None
    while (steps := game["frames"] // 4) < (enough or _MOST_STEPS):
        known = cells[: numbers[-1]]
        # Many rarely seen cells are in mid-fall, so those where Mario has a footing count for more.
        weights = (1 + 4 * known["settled"]) / (known["visits"] + 5.0) ** 1.5
        chosen = random.choice(len(known), _ROLLOUTS, p=weights / weights.sum())
        if _roll_out(code, split, game, chosen, (cells, snapshots, numbers)) and enough is None:
            enough = steps * 3 // 2 + _LEAST_STEPS  # go on, to fill in the moves between the cells
    known = cells[: numbers[-1]]
    if enough is None:
        raise PicksetError(f"Exploration found no finish; it got as far as x = {known['x'].max()}. Try another --seed.")

    _spread_distances(known)
    mapped = np.sort(known[known["distance"] < _UNREACHED], order="key")
    on_route = np.flatnonzero(known["settled"] & (known["distance"] <= known["distance"][0]))
    # Evenly along the route: where play was long, or a maze repeats, there are many more cells.
    _, stretch, sizes = np.unique(known["distance"][on_route] // 64, return_inverse=True, return_counts=True)
    starts = random.choice(on_route, _STARTS_KEPT, p=1 / sizes[stretch] / len(sizes))
    return LevelMap(mapped["key"].copy(), mapped["distance"].copy(), snapshots[starts])
