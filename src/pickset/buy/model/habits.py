"""What a player tends to buy, as sums over rounds."""

from dataclasses import dataclass

import numpy as np

from pickset.buy.catalogue import INDEX, KIND, NAMES, PRIMARY
from pickset.buy.table.rounds import Rounds

# A tally is (3, items + 1): what was bought, what was carried along with a primary, and what was carried when the
# cash ran out, which shows what the player gives up last. The final place counts the rounds that each sum covers.
TALLY = (3, len(NAMES) + 1)
_TIGHT = 300
_SAME_KIND = (KIND[:, None] == KIND).astype(np.float32)
_COUNTERPARTS = (("molotov", "incgrenade"), ("tec9", "fiveseven"), ("mac10", "mp9"), ("galilar", "famas"))
_ACROSS = np.arange(TALLY[1])
for _t, _ct in _COUNTERPARTS:
    _ACROSS[[INDEX[_t], INDEX[_ct]]] = INDEX[_ct], INDEX[_t]


def _tallies(rounds: Rounds) -> np.ndarray:
    """(N, side, *TALLY): each row's own contribution."""
    armed = rounds.carried_known & rounds.carried[:, PRIMARY].any(1)
    tight = armed & (rounds.money - rounds.spent < _TIGHT)
    tallies = np.zeros((len(rounds), 2, *TALLY), np.int16)
    parts = (rounds.bought, rounds.known), (rounds.carried, armed), (rounds.carried, tight)
    for part, (counts, counted) in enumerate(parts):
        rows = np.flatnonzero(counted)
        tallies[rows, rounds.side[rows], part, :-1] = counts[rows]
        tallies[rows, rounds.side[rows], part, -1] = 1
    return tallies


def match_tallies(rounds: Rounds) -> np.ndarray:
    """(N, side, *TALLY): the sums over each player's earlier rounds of the match."""
    order = np.lexsort((rounds.number, rounds.seat))
    tallies = _tallies(rounds)[order]
    running = np.cumsum(tallies, axis=0, dtype=np.int16)  # may wrap around, which the differences below undo
    running -= tallies
    running -= running[np.searchsorted(rounds.seat[order], rounds.seat[order])]
    tallies[order] = running
    return tallies


def from_other_side(tallies: np.ndarray) -> np.ndarray:
    """A liking for the Molotov is a liking for the incendiary."""
    return tallies[..., _ACROSS]


def habit_facts(tallies: np.ndarray) -> np.ndarray:
    """(..., *TALLY) sums as (..., 4, items): three rates, and each item's share of the purchases of its kind."""
    sums, counted = tallies[..., :-1].astype(np.float32), tallies[..., -1:].astype(np.float32)
    bought = sums[..., :1, :]
    of_kind = (bought.reshape(-1, len(NAMES)) @ _SAME_KIND).reshape(bought.shape)
    return np.concatenate([sums / (counted + 0.5), bought / (of_kind + 0.5)], axis=-2)


def seat_totals(rounds: Rounds) -> np.ndarray:
    """(seats, side, *TALLY): each player's sums over a whole match."""
    order = np.argsort(rounds.seat)
    starts = np.searchsorted(rounds.seat[order], np.arange(rounds.seat.max() + 1))
    return np.add.reduceat(_tallies(rounds)[order], starts, dtype=np.float32)


@dataclass(frozen=True)
class RowTallies:
    """A profile for each row of a table, stored once for all the rows that share it."""

    group: np.ndarray
    tallies: np.ndarray

    def of(self, rows: np.ndarray, side: np.ndarray) -> np.ndarray:
        return self.tallies[self.group[rows], side]

    def carried(self, rows: np.ndarray, side: np.ndarray, item: int) -> np.ndarray:
        """How often each row's player carried `item`, shrunk towards 0."""
        return self.tallies[self.group[rows], side, 1, item] / (self.tallies[self.group[rows], side, 1, -1] + 3)
