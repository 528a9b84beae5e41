"""Write a match table, or add to one, without losing anything that the file held."""

import contextlib
import io
from dataclasses import replace
from functools import partial
from pathlib import Path

import polars as pl

from pickset.buy.table.reading import KNOWN, PARQUET_MAGIC, parse_table, read_bytes
from pickset.buy.table.schema import FORMAT, FORMAT_KEY, KEY, SCHEMA
from pickset.buy.table.spreadsheet import LINE, Sheet, as_text, check_csv_name, find_header, read_sheet
from pickset.errors import PicksetError
from pickset.runs.outputs import check_output, writing

_COMMAND = "buy import"
_WRITTEN = "pickset team"


def write_table(table: pl.DataFrame, path: Path | str, *, force: bool = False) -> None:
    """Write a match table, whole or not at all: Parquet if `path` ends in .parquet, and otherwise CSV.

    Without `force`, a file that is there is replaced only if `table` has all that it holds.
    """
    check_csv_name(path)
    with writing(path, _COMMAND, force=force, loss=partial(loss, table=table)) as scratch:
        if _is_parquet(path):
            content = io.BytesIO()  # Polars would report a full disk as a fault of the Parquet format.
            table.write_parquet(content, metadata={FORMAT_KEY: str(FORMAT)})
            scratch.write_bytes(content.getvalue())
        else:
            rows = _as_text(table)
            Sheet(rows, rows.columns).save(scratch)


def extend_table(table: pl.DataFrame, path: Path, content: bytes, *, force: bool = False) -> None:
    """Write `table`, which begins with the rows that `content` gave, over the file that they came from.

    In CSV those rows stay cell for cell as the user saved them, under the same title and headings. They gain a split.
    """
    if _is_parquet(path) or content.startswith(PARQUET_MAGIC):
        return write_table(table, path, force=force)
    sheet, ours = read_sheet(content, KNOWN), _as_text(table)
    theirs = sheet.rows.drop(LINE)
    earlier, added = ours.head(theirs.height), ours.slice(theirs.height)
    # Later rounds of a match must call its teams what its earlier rounds do.
    teams = earlier.select("match", "team", theirs["team"].alias(_WRITTEN)).unique(["match", "team"], keep="first")
    added = added.join(teams, ["match", "team"], "left", maintain_order="left")
    added = added.with_columns(team=pl.coalesce(_WRITTEN, "team")).select(ours.columns).cast(pl.String)
    rows = pl.concat([theirs.with_columns(earlier.select("split", FORMAT_KEY).cast(pl.String)), added], how="diagonal")

    def changed(_: Path) -> str | None:
        return None if read_bytes(path) == content else "what was saved in it during this import"

    with writing(path, _COMMAND, force=force, loss=changed) as scratch:
        replace(sheet, rows=rows, headings=sheet.headings + rows.columns[len(sheet.headings) :]).save(scratch)


def check_destination(path: Path, *, force: bool = False) -> None:
    """Before slow work, refuse a place where no table could be written."""
    check_csv_name(path)
    check_output(path, _COMMAND, force=force, loss=loss)


def with_earlier_splits(table: pl.DataFrame, path: Path) -> pl.DataFrame:
    """A match that the table at `path` already has keeps its split."""
    with contextlib.suppress(PicksetError):
        earlier = dict(parse_table(read_bytes(path)).select("match", "split").drop_nulls().unique().iter_rows())
        known = pl.col("match").replace_strict(earlier, default=None, return_dtype=pl.String)
        table = table.with_columns(pl.col("split").fill_null(known))
    return table


def loss(path: Path, table: pl.DataFrame | None = None) -> str | None:
    """What the file holds that `table` does not. Before there is a table, only whether the file is one at all."""
    try:
        content = read_bytes(path)
        old = parse_table(content, own_columns=True)
    except PicksetError as error:
        cause = str(error).split(". ")[0].rstrip(".")
        return f"a table that cannot be read ({cause})" if _names_columns(path) else "a file that is not a match table"
    if table is None:
        return None
    advice = " (to keep all that it holds, give it to `buy import` as an input too)"
    if not content.startswith(PARQUET_MAGIC) and read_sheet(content, KNOWN).above.strip():
        return f"the rows above its headings{advice}"
    if not set(KEY) <= set(table.columns):
        return "all its matches"
    if gone := len(set(old["match"].unique()) - set(table["match"].unique())):
        return (
            f"{gone:,} of its {old['match'].n_unique():,} matches{advice}"
            if old["match"].n_unique() > 1
            else f"its match{advice}"
        )
    keys = {name: SCHEMA[name] for name in KEY}
    new = old.select(KEY).join(table.cast(keys).unique(KEY), KEY, "left", maintain_order="left")  # type: ignore[arg-type]
    for column in old.drop(KEY):
        was, now = _texts(column), _texts(new[column.name]) if column.name in new else None
        if len(places := (was.is_not_null() & was.ne_missing(now)).arg_true()):
            match, number, _ = old.select(KEY).row(places[0])
            return f"what its column {column.name} says, as in round {number} of {match}{advice}"
    return None


def _names_columns(path: Path) -> bool:
    with contextlib.suppress(OSError), path.open(encoding="utf-8-sig", errors="replace") as file:
        return find_header(file.read(65536), KNOWN) is not None
    return False


def _is_parquet(path: Path | str) -> bool:
    return Path(path).suffix.lower() in (".parquet", ".pq")


def _texts(column: pl.Series) -> pl.Series:
    """A column as text, with null for what is empty."""
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration):
        return pl.Series(column.name, [None if value is None else str(value) for value in column.to_list()], pl.String)
    return column.cast(pl.String).replace("", None)


def _as_text(table: pl.DataFrame) -> pl.DataFrame:
    own = [column for column in table if column.name not in KNOWN]
    table = table.with_columns(*map(_texts, own), pl.lit(FORMAT).alias(FORMAT_KEY))
    return as_text(table, numbers=[column.name for column in own])
