"""A match table on its way through a command: read, taken in parts, its items counted, and a result written."""

import io
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path

import numpy as np
import polars as pl

from pickset.buy.catalogue import NAMES, to_counts
from pickset.buy.game.spelling import parse_items
from pickset.buy.table import SCHEMA, read_table, with_splits
from pickset.buy.table.checks import check_table
from pickset.buy.table.spreadsheet import check_csv_name, write_csv
from pickset.errors import PicksetError
from pickset.runs.outputs import check_output, writing

type Table = pl.DataFrame | Path | str
_PART = 20_000


def as_table(table: Table) -> pl.DataFrame:
    """Read a file; or give a frame, spelled as `read_table` spells it, any optional columns that it lacks."""
    if not isinstance(table, pl.DataFrame):
        return read_table(table)
    if missing := [name for name in ("match", "round", "team", "player", "side", "money") if name not in table]:
        raise PicksetError(f"The table has no column {', '.join(missing)}. Get a table from `read_table`.")
    table = in_schema(table)
    check_table(table)
    return with_splits(table)


def in_schema(table: pl.DataFrame) -> pl.DataFrame:
    if table.schema == SCHEMA:
        return table
    return table.select((pl.col(n) if n in table else pl.lit(None)).cast(kind).alias(n) for n, kind in SCHEMA.items())


@lru_cache(maxsize=2**15)
def _counts(items: str | None, held: bool) -> bytes:
    return to_counts(parse_items(items or "", held=held)).astype(np.int8).tobytes()


def item_counts(column: pl.Series) -> np.ndarray:
    """A column of baskets or inventories as counts (N, items). An unknown one is all zeros."""
    held = column.name != "bought"
    packed = bytearray().join([_counts(items, held) for items in column.to_list()])
    return np.frombuffer(packed, np.int8).reshape(-1, len(NAMES))


def in_parts(table: pl.DataFrame) -> Iterator[np.ndarray]:
    """Row numbers, a few whole matches at a time, so that memory does not grow with the table."""
    match = table["match"].rank("dense").to_numpy()
    part = (np.cumsum(np.bincount(match)) // _PART)[match]
    return (np.flatnonzero(part == index) for index in np.unique(part))


def write_result(out: Path | str, command: str, make: Callable[[], pl.DataFrame], *, force: bool = False) -> int:
    """Write the frame that `make` returns, as Parquet if `out` is named so or else as CSV, and count its rows."""
    check_csv_name(out)
    check_output(out, command, force=force)
    result = make()
    with writing(out, command, force=force) as scratch:
        if scratch.suffix.lower() in (".parquet", ".pq"):
            content = io.BytesIO()  # Polars would report a full disk as a fault of the Parquet format
            result.write_parquet(content)
            scratch.write_bytes(content.getvalue())
        else:
            write_csv(result, scratch)
    return len(result)
