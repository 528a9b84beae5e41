"""Read a match table from CSV or Parquet."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import polars as pl

from pickset.buy.table import columns
from pickset.buy.table.checks import check_table, refuse
from pickset.buy.table.schema import COLUMNS, FORMAT, FORMAT_KEY, REQUIRED, SCHEMA
from pickset.buy.table.season_file import read_season, season_at
from pickset.buy.table.splits import with_first_splits, with_splits
from pickset.buy.table.spreadsheet import LINE, name_columns, read_sheet
from pickset.errors import PicksetError

MAX_BYTES = 1_000_000_000
MAX_ROWS = 5_000_000
PARQUET_MAGIC = b"PAR1"
KNOWN = (*SCHEMA, FORMAT_KEY)


def read_table(path: Path | str) -> pl.DataFrame:
    """Read and validate a CSV or Parquet match table, as the columns of `SCHEMA` and with the rows in the file's order.

    Absent columns are null, except `split`, which is filled in. A season's file, or `season` for the user's own, gives
    all its matches.
    """
    path = Path(path)
    if season := season_at(path):
        return with_splits(read_season(season).select(SCHEMA.names()))
    try:
        return with_splits(parse_table(read_bytes(path)))
    except PicksetError as error:
        raise PicksetError(f"Cannot use the table {path}. {error}") from error


def read_bytes(path: Path) -> bytes:
    try:
        if path.is_dir():
            raise PicksetError("It is a folder. `pickset buy import` makes a table from a folder of matches.")
        if path.stat().st_size > MAX_BYTES:
            raise PicksetError(f"It is over the limit of {MAX_BYTES:,} bytes. Save it as Parquet, or split it.")
        return path.read_bytes()
    except OSError as error:
        raise PicksetError(f"Cannot read it: {error.strerror or error}. Check the path.") from error


def parse_table(content: bytes, *, own_columns: bool = False) -> pl.DataFrame:
    """`read_table` for a file's bytes, leaving `split` open. `own_columns` keeps those that the user added."""
    if not content or content.isspace():
        raise PicksetError("It is empty. Save or export it again.")
    if content.startswith(b"PK\x03\x04"):
        raise PicksetError('It is a workbook or a zip. Save a workbook as "CSV UTF-8"; give a zip to `buy import`.')
    found = (
        _read_parquet(content, own_columns) if content.startswith(PARQUET_MAGIC) else read_sheet(content, KNOWN).plain()
    )
    versions = _read_column(found, FORMAT_KEY, pl.Int64, columns.whole(1, 10**6))
    _check_format(str(versions.min() or 1))
    if missing := [name for name in REQUIRED if name not in found]:
        raise PicksetError(
            f"It has no column {', '.join(missing)}. A table needs {', '.join(REQUIRED)}. "
            "`pickset buy import` makes one from logs and demos."
        )
    if found.is_empty():
        raise PicksetError("It has headings but no rows. Save or export it again.")
    _check_size(found.height)
    table = pl.DataFrame([found[LINE], *(_read_column(found, name, *how) for name, how in COLUMNS.items())])
    table = _letter_teams(table.with_columns(pl.col("start_items").fill_null("")))
    check_table(table)
    _check_format(str(versions.max() or 1))  # only now, since a spreadsheet's total row adds the versions up
    if "team_name" not in found:  # Only version 0.1 wrote a format's number without this column.
        table = with_first_splits(table, versions.is_not_null())
    own = [column for column in found if own_columns and column.name not in (*KNOWN, LINE)]
    return table.drop(LINE).hstack(own)


def _check_format(version: str) -> None:
    if not version.isdecimal() or int(version) > FORMAT:
        raise PicksetError(f"It has format {version[:10]}, and this pickset reads up to {FORMAT}. Upgrade pickset.")


def _check_size(rows: int) -> None:
    if rows > MAX_ROWS:
        raise PicksetError(f"It has {rows:,} rows, and the limit is {MAX_ROWS:,}. Split it.")


def _read_parquet(content: bytes, own_columns: bool) -> pl.DataFrame:
    """The known columns as text, so that both formats go through the same readers."""
    try:
        version = pl.read_parquet_metadata(io.BytesIO(content)).get(FORMAT_KEY)
        _check_format(version or "1")
        scan = pl.scan_parquet(io.BytesIO(content))
        _check_size(scan.select(pl.len()).collect().item())
        stored = scan.collect_schema()
        picked = {FORMAT_KEY: pl.lit(version, pl.String)}
        for place, (name, kind) in enumerate(zip(name_columns(stored.names(), KNOWN), stored.dtypes(), strict=True)):
            column = pl.nth(place)
            if name in KNOWN and isinstance(kind, pl.List):
                column = column.cast(pl.List(pl.String)).list.join(";").replace("", "none")
            if name in KNOWN or own_columns:
                picked[name] = column.cast(pl.String) if name in KNOWN else column
        return scan.select(**picked).collect().with_row_index(LINE, offset=1)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise PicksetError("It is a damaged or unusual Parquet file. Write or copy it again.") from error


def _read_column(
    found: pl.DataFrame, name: str, kind: type[pl.DataType], read: Callable[[str], Any] | None
) -> pl.Series:
    """Read each distinct cell once; a table of a million rows has only thousands."""
    if name not in found:
        return pl.repeat(None, found.height, dtype=kind, eager=True).alias(name)
    distinct = found[name].drop_nulls().unique(maintain_order=True)
    tidied = [cell if read is columns.text else columns.tidy(cell) for cell in distinct]
    read = read or columns.date_reader(cell for cell in tidied if cell)
    values = []
    for cell, plain in zip(distinct, tidied, strict=True):
        try:
            values.append(None if plain is None else read(plain))
        except PicksetError as error:
            line = found.filter(pl.col(name) == cell)[LINE][0]
            raise PicksetError(f"Row {line}, column {name}: {error}") from error
    return found[name].replace_strict(distinct, pl.Series(values, dtype=kind), default=None, return_dtype=kind)


def _letter_teams(table: pl.DataFrame) -> pl.DataFrame:
    """Teams become A and B. Any other two names are lettered in alphabetical order, and kept as `team_name`."""
    team = pl.col("team").str.to_uppercase()
    lettered = team.is_in(["A", "B"]).all()
    if table.select(lettered).item():
        return table.with_columns(team)
    refuse(table, team.rank("dense").over("match") > 2, "its match has more than two teams. Use A and B.")
    named = ~lettered.over("match") & team.is_not_null()
    letter = pl.when(team == team.min().over("match")).then(pl.lit("A")).otherwise(pl.lit("B"))
    return table.with_columns(
        team=pl.when(named).then(letter).otherwise(team),
        team_name=pl.coalesce("team_name", pl.when(named).then("team")),
    )
