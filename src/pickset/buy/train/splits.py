"""The rows that a run learns from and is checked on."""

import hashlib

import polars as pl

from pickset.buy.catalogue import Overrides, to_counts
from pickset.buy.table.frames import item_counts
from pickset.buy.table.rounds import Rounds, to_rounds
from pickset.errors import PicksetError

_VALIDATION_MATCHES = 40  # more would slow every check and hardly change the choice


def without_items(table: pl.DataFrame, items: tuple[str, ...]) -> pl.DataFrame:
    """Drop every row in which one of `items` is held, bought or carried."""
    if not items:
        return table
    seen = sum(item_counts(table[column]) for column in ("start_items", "bought", "carried")) @ to_counts(items)
    return table.filter(pl.Series(seen == 0))


def split_rounds(table: pl.DataFrame, overrides: Overrides | None) -> tuple[Rounds, Rounds | None]:
    table = table.sort("match", "round", "player")
    training, checking = (table.filter(pl.col("split") == split) for split in ("train", "validation"))
    if not training.select((pl.col("bought").is_not_null() & pl.col("money").is_not_null()).any()).item():
        raise PicksetError(
            "The table has no training row with `money` and `bought`. Fill those columns in; and give at least two "
            "matches of different series, or a `split` column that says train."
        )
    checking = checking.filter(pl.col("match").rank("dense") <= _VALIDATION_MATCHES)
    validation = to_rounds(checking, overrides) if len(checking) else None
    return to_rounds(training, overrides), validation if validation and validation.scored.any() else None


def table_digest(table: pl.DataFrame) -> str:
    return hashlib.sha256(table.write_csv().encode()).hexdigest()[:16]


def rounds_digest(*splits: Rounds | None) -> str:
    described = [(table_digest(rounds.table), rounds.catalogues) for rounds in filter(None, splits)]
    return hashlib.sha256(repr(described).encode()).hexdigest()[:16]
