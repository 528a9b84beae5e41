"""The habits of the players in a model's training matches, filed so that the model gives away no ids.

A Steam id has 32 bits, so anyone can try them all against a hash, and a salt that travels with the hash changes
nothing. Players are therefore filed under an HMAC whose secret stays in the user's settings, outside every model.
"""

import hashlib
import hmac
import os
import secrets
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import filelock
import numpy as np
import platformdirs
import polars as pl

from pickset.buy.model.habits import TALLY, RowTallies, seat_totals
from pickset.buy.records.plays import player_id
from pickset.buy.table.links import NOBODY
from pickset.buy.table.rounds import Rounds
from pickset.errors import PicksetError

_KEY_BYTES = 7


def secret_file() -> Path:
    return Path(os.environ.get("PICKSET_CONFIG") or platformdirs.user_config_dir("pickset")) / "players.key"


def own_secret() -> bytes:
    """This user's secret, which is made on first use."""
    file = secret_file()
    try:
        if not (file.is_file() and file.stat().st_size):
            file.parent.mkdir(parents=True, exist_ok=True)
            with filelock.FileLock(file.with_suffix(".lock")):
                file.touch(0o600)
                if not file.stat().st_size:
                    file.write_text(secrets.token_hex(32))
        return file.read_bytes().strip()
    except OSError as error:
        raise PicksetError(
            f"Cannot use {file}: {error.strerror}. Set PICKSET_CONFIG to a folder that you can write to."
        ) from error


def _locked(key: int, secret: bytes) -> int:
    return int.from_bytes(hmac.digest(secret, key.to_bytes(_KEY_BYTES), "sha256")[:_KEY_BYTES]) if secret else key


def secret_mark(secret: bytes) -> int:
    """Stored with a model, to tell whether the secret on this computer is the one that it was filed under."""
    return _locked(0, secret)


@dataclass(frozen=True)
class Profiles:
    """An entry for each player in each training match, so that a match can be left out or replaced exactly."""

    keys: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))  # sorted
    match: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))  # as `KnownMatches` numbers it
    tallies: np.ndarray = field(default_factory=lambda: np.zeros((0, 2, *TALLY), np.float32))  # (entries, side, *TALLY)
    secret: bytes = field(default=b"", repr=False)  # none in format 1, or for the shipped model's pseudonyms

    @cached_property
    def _careers(self) -> dict[int, np.ndarray]:
        keys, starts = np.unique(self.keys, return_index=True)
        return dict(zip(keys.tolist(), np.add.reduceat(self.tallies, starts), strict=True))

    def _key(self, player: str) -> int:
        """Every spelling of a Steam id has one key, unless a model of format 1 filed it as it was spelled."""
        as_spelled, usual = (
            _locked(int.from_bytes(hashlib.sha256(name.encode()).digest()[:_KEY_BYTES]), self.secret)
            for name in (player, player_id(player.strip(), player))
        )
        return as_spelled if as_spelled in self._careers else usual

    def _seat_keys(self, rounds: Rounds) -> tuple[list[int], np.ndarray]:
        """Each seat's key, and its first row."""
        firsts = np.unique(rounds.seat, return_index=True)[1]
        return [self._key(player) for player in rounds.table["player"].gather(firsts)], firsts

    def knows(self, player: str) -> bool:
        return self._key(player) in self._careers

    def under(self, secret: bytes) -> Profiles:
        """These habits filed under `secret`, if they are under none yet."""
        if self.secret:
            return self
        keys = np.array([_locked(key, secret) for key in self.keys.tolist()], np.int64)
        order = np.argsort(keys, kind="stable")
        return Profiles(keys[order], self.match[order], self.tallies[order], secret)

    def including(self, rounds: Rounds, match: np.ndarray) -> Profiles:
        """Add these rows, whose matches have the numbers `match` (N,). A match given again replaces its entries."""
        keys, firsts = self._seat_keys(rounds)
        new = match[firsts] != NOBODY
        entries = np.concatenate(
            [np.column_stack([keys, match[firsts]])[new], np.column_stack([self.keys, self.match])]
        )
        entries, kept = np.unique(entries, axis=0, return_index=True)
        tallies = np.concatenate([seat_totals(rounds)[new], self.tallies])[kept]
        return replace(self, keys=entries[:, 0], match=entries[:, 1], tallies=tallies)

    def of(self, rounds: Rounds, match: np.ndarray | None = None) -> RowTallies:
        """Each row's player's profile, which is zeros for a stranger.

        Training gives each row's `match`. The row's own series is then left out, as it would be for a new match.
        """
        keys, firsts = self._seat_keys(rounds)
        stranger = np.zeros((2, *TALLY), np.float32)
        tallies = np.stack([self._careers.get(key, stranger) for key in keys])
        if match is not None:
            seats = rounds.table[firsts].select(series=pl.coalesce("series", "match"), match=match[firsts])
            own = dict(seats.filter(pl.col("match") != NOBODY).group_by("series").agg(pl.col("match").unique()).rows())
            for seat, (key, series) in enumerate(zip(keys, seats["series"], strict=True)):
                entries = slice(*np.searchsorted(self.keys, [key, key + 1]))
                tallies[seat] = self.tallies[entries][~np.isin(self.match[entries], own.get(series, []))].sum(0)
        return RowTallies(rounds.seat, tallies)
