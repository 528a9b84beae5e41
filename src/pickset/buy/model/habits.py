"""What a player tends to buy, as sums over earlier rounds of the match and over the matches that a model trained on."""

import hashlib
from dataclasses import dataclass

import numpy as np
import polars as pl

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


def _keys(players: pl.Series) -> np.ndarray:
    """Hashes, so that a model which is passed around does not list anyone's Steam id."""
    return np.array([int.from_bytes(hashlib.sha256(name.encode()).digest()[:7]) for name in players], np.int64)


def _totals(rounds: Rounds, group: np.ndarray) -> np.ndarray:
    """The tallies summed by `group`, whose values run from 0 without gaps."""
    order = np.argsort(group)
    starts = np.searchsorted(group[order], np.arange(group.max() + 1))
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


@dataclass(frozen=True)
class Profiles:
    """The tallies of each player in a model's training matches. `keys` is sorted."""

    keys: np.ndarray
    tallies: np.ndarray  # (players, side, *TALLY)

    @staticmethod
    def empty() -> Profiles:
        return Profiles(np.zeros(0, np.int64), np.zeros((0, 2, *TALLY), np.float32))

    def including(self, rounds: Rounds) -> Profiles:
        added, group = np.unique(_keys(rounds.table["player"]), return_inverse=True)
        keys = np.union1d(self.keys, added)
        tallies = np.zeros((len(keys), 2, *TALLY), np.float32)
        tallies[np.searchsorted(keys, self.keys)] = self.tallies
        tallies[np.searchsorted(keys, added)] += _totals(rounds, group)
        return Profiles(keys, tallies)

    def of(self, rounds: Rounds, *, trained_on: bool = False) -> RowTallies:
        """Each row's player's profile, which is zeros for a stranger.

        If the rows were `trained_on`, their own series is taken out, as it would be absent for a new match.
        """
        series = pl.struct(pl.col("series").fill_null(pl.col("match")), "player").rank("dense")
        group = rounds.table.select(series).to_series().to_numpy() if trained_on else rounds.seat
        _, firsts, group = np.unique(group, return_index=True, return_inverse=True)
        keys = _keys(rounds.table["player"].gather(firsts))
        familiar = np.isin(keys, self.keys)
        tallies = np.zeros((len(keys), 2, *TALLY), np.float32)
        tallies[familiar] = self.tallies[np.searchsorted(self.keys, keys[familiar])]
        return RowTallies(group, tallies - _totals(rounds, group) if trained_on else tallies)
