"""Whether a level can be finished: a beam search over snapshots, with no network.

The beam keeps the games that are furthest on, one to a cell of the level. Those that wait behind stay in it, which is
how it catches a lift.
"""

import numpy as np

from pickset.compute.kernels import kernel
from pickset.mario.game import life, ram
from pickset.nes.layout import LEFT, RIGHT, A, B

_MOVES = np.array([RIGHT | B, RIGHT | B | A, RIGHT, A, 0, LEFT, LEFT | A], np.uint8)
_MOVE_FRAMES = 8
_WIDTHS = (24, 120, 600)  # the next is tried when one fails
_PATIENCE = 120  # moves without getting further
_NEW_AREA = 100_000  # pixels that a pipe counts for


@kernel
def _play_moves(code: int, games: np.ndarray, first_area: int, progress: np.ndarray, cells: np.ndarray) -> None:
    for index in range(len(games)):
        game = games[index]
        life.press(code, game, _MOVES[index % len(_MOVES)], _MOVE_FRAMES, 0.0)
        memory = game["console"]
        progress[index] = ram.x_of(memory, 0) + _NEW_AREA * (ram.area_of(memory) != first_area)
        cell = (progress[index] >> 3) * 64 + ((ram.y_of(memory, 0) + 256) >> 4 & 63)
        cell = cell * 4 + (memory[ram.STANCE] == 0) * 2 + (ram.signed(memory, ram.SPEED_Y) < 0)
        cells[index] = cell * 2 + (ram.signed(memory, ram.SPEED_X) > 24)


def can_finish(code: int, start: np.ndarray) -> bool:
    """Whether the search finds a way from the state `start` to the finish. `code` is the console's `frame_code`."""
    return any(_search(code, start, width) for width in _WIDTHS)


def _search(code: int, start: np.ndarray, width: int) -> bool:
    random = np.random.default_rng(width)
    beam = life.new_games(1, random)
    life.begin(beam[0], start)
    furthest = idle = 0
    while len(beam) and idle < _PATIENCE:
        games = beam.view(f"V{beam.itemsize}").repeat(len(_MOVES)).view(beam.dtype)  # as bytes, they copy faster
        progress, cells = np.empty((2, len(games)), np.int64)
        _play_moves(code, games, ram.area_of(start), progress, cells)
        if (games["outcome"] == life.FINISHED).any():
            return True
        alive = random.permutation(np.flatnonzero(games["outcome"] == life.PLAYING))
        distinct = alive[np.unique(cells[alive], return_index=True)[1]][::-1]  # furthest first
        # Games in mid-fall can fill the front, so a third of the beam is kept for those with a footing.
        standing = distinct[cells[distinct] & 4 > 0]
        kept = np.union1d(distinct[: width * 2 // 3], standing[: width // 3])
        beam = games.take(kept)
        idle = 0 if progress.max() > furthest else idle + 1
        furthest = max(furthest, int(progress.max()))
    return False
