"""Give each series its split: `train`, `validation` or `test`."""

import hashlib

import polars as pl

_SERIES = pl.col("series").first(ignore_nulls=True).over("match").fill_null(pl.col("match"))
_KEY = "pickset series"
_TENTH = 2**256 // 10


def with_splits(table: pl.DataFrame) -> pl.DataFrame:
    """Fill in a missing `split`, 8:1:1 by whole series, or by whole matches where there is no series.

    A series' own name decides, by its hash, so no other series can move it. The exception is a table so small that
    `test` or `train` would stay empty: the series with the lowest hash then stands in for the one, and that with the
    highest for the other.
    """
    if not table["split"].has_nulls():
        return table
    given = set(table["split"].unique()) - {None}
    table = table.with_columns(_SERIES.alias(_KEY))
    if given:
        table = table.with_columns(pl.col("split").fill_null(pl.col("split").first(ignore_nulls=True).over(_KEY)))
    names = _by_hash(table[_KEY].filter(table["split"].is_null()))
    chosen = {name: {0: "test", 1: "validation"}.get(_hash(name) // _TENTH, "train") for name in names}
    if names and not given and "test" not in chosen.values():
        chosen[names[0]] = "test"
    if names and "train" not in {*given, *chosen.values()} and (len(names) > 1 or given):
        chosen[names[-1]] = "train"
    filled = pl.col(_KEY).replace_strict(chosen, default=None, return_dtype=pl.String)
    return table.with_columns(pl.col("split").fill_null(filled)).drop(_KEY)


def with_first_splits(table: pl.DataFrame, written: pl.Series) -> pl.DataFrame:
    """Version 0.1 left `split` empty, and ranked the series on reading. The rows that it wrote keep that split."""
    if not written.any() or table["split"].filter(written).count():
        return table
    names = _by_hash(table.filter(written).select(_SERIES).to_series())
    tenth = max(1, round(len(names) / 10))
    splits = ["test"] * tenth + ["validation"] * tenth * (len(names) > 2) + ["train"] * len(names)
    chosen = _SERIES.replace_strict(dict(zip(names, splits, strict=False)), default=None)
    return table.with_columns(pl.col("split").fill_null(chosen))


def _hash(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest())


def _by_hash(names: pl.Series) -> list[str]:
    return sorted(names.unique(), key=_hash)
