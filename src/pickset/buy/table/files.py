"""The match table: one row for each player in each round, read from CSV or Parquet and validated.

`read_table` returns the columns of `SCHEMA`, with the rows in the file's order. Item lists are the game's
names, sorted and joined by `;`. An empty inventory is "". `bought` is "none" for nothing and null for unknown.
docs/data-formats.md describes each column.
"""

import hashlib
import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import polars as pl

from pickset.buy.game.limits import MAX_ROUND, MAX_TEAM
from pickset.buy.game.spelling import parse_side
from pickset.buy.table import columns
from pickset.buy.table.spreadsheet import LINE, pick_columns, read_cells, write_csv
from pickset.errors import PicksetError
from pickset.runs.files import write_whole

FORMAT = 1
FORMAT_KEY = "pickset_format"
MAX_BYTES = 1_000_000_000
MAX_ROWS = 5_000_000
PARQUET_MAGIC = b"PAR1"
REQUIRED = ("match", "round", "team", "player", "side", "money", "start_items")

_count = columns.whole(0, MAX_ROUND)
_COLUMNS: dict[str, tuple[type[pl.DataType], Callable[[str], Any] | None]] = {
    "match": (pl.String, columns.text),
    "series": (pl.String, columns.text),
    "split": (pl.String, columns.keyword(train="training", validation="val valid dev", test="testing")),
    "game": (pl.String, columns.keyword(cs2="counterstrike2", csgo="counterstrikeglobaloffensive")),
    "date": (pl.Date, None),
    "tier": (pl.String, str.casefold),
    "map": (pl.String, str.casefold),
    "round": (pl.Int64, columns.whole(1, MAX_ROUND)),
    "team": (pl.String, columns.text),
    "player": (pl.String, columns.text),
    "side": (pl.String, parse_side),
    "team_score": (pl.Int64, _count),
    "enemy_score": (pl.Int64, _count),
    "money": (pl.Int64, columns.dollars),
    "start_items": (pl.String, columns.inventory),
    "bought": (pl.String, columns.basket),
    "spent": (pl.Int64, columns.dollars),
    "carried": (pl.String, columns.inventory),
    "kills": (pl.Int64, columns.whole(-100, 1000)),
    "points": (pl.Int64, columns.whole(-1000, 10_000)),
    "died": (pl.Int64, columns.flag),
    "won": (pl.Int64, columns.flag),
    "bomb_planted": (pl.Int64, columns.flag),
    "name": (pl.String, columns.text),
}
SCHEMA = pl.Schema({name: kind for name, (kind, _) in _COLUMNS.items()})


def read_table(path: Path | str) -> pl.DataFrame:
    """Read and validate a CSV or Parquet match table. Absent columns are null, except `split`, which is filled in."""
    path = Path(path)
    try:
        if path.is_dir():
            raise PicksetError("It is a folder. `pickset buy import` makes a table from a folder of matches.")
        if path.stat().st_size > MAX_BYTES:
            raise PicksetError(f"It is over the limit of {MAX_BYTES:,} bytes. Save it as Parquet, or split it.")
        return with_splits(parse_table(path.read_bytes()))
    except OSError as error:
        raise PicksetError(f"Cannot read the table {path}: {error.strerror or error}. Check the path.") from error
    except PicksetError as error:
        raise PicksetError(f"Cannot use the table {path}. {error}") from error


def parse_table(content: bytes) -> pl.DataFrame:
    """`read_table` for a file's bytes, leaving `split` as the file has it."""
    if not content or content.isspace():
        raise PicksetError("It is empty. Save or export it again.")
    if content.startswith(b"PK\x03\x04"):
        raise PicksetError('It is a workbook or a zip. Save a workbook as "CSV UTF-8"; give a zip to `buy import`.')
    found = _read_parquet(content) if content.startswith(PARQUET_MAGIC) else read_cells(content, [*SCHEMA, FORMAT_KEY])
    versions = (
        _read_column(found, FORMAT_KEY, pl.Int64, columns.whole(1, 10**6)) if FORMAT_KEY in found else pl.Series([1])
    )
    _check_format(str(versions.min() or 1))
    if missing := [name for name in REQUIRED if name not in found]:
        raise PicksetError(
            f"It has no column {', '.join(missing)}. A table needs {', '.join(REQUIRED)}. "
            "`pickset buy import` makes one from logs and demos."
        )
    if found.is_empty():
        raise PicksetError("It has headings but no rows. Save or export it again.")
    _check_size(found.height)
    table = pl.DataFrame([found[LINE], *(_read_column(found, name, *how) for name, how in _COLUMNS.items())])
    table = _letter_teams(table.with_columns(pl.col("start_items").fill_null("")))
    _check_rows(table)
    _check_format(str(versions.max() or 1))  # only now, since a spreadsheet's total row adds the versions up
    return table.drop(LINE)


def write_table(table: pl.DataFrame, path: Path | str) -> None:
    """Write a match table, whole or not at all: Parquet if `path` ends in .parquet, and otherwise CSV."""
    path = Path(path)
    if path.suffix.lower() in (".parquet", ".pq"):
        content = io.BytesIO()  # Polars would report a full disk as a fault of the Parquet format.
        table.write_parquet(content, metadata={FORMAT_KEY: str(FORMAT)})
        write_whole(path, content.getvalue())
    else:
        write_csv(table.with_columns(pl.lit(FORMAT).alias(FORMAT_KEY)), path)


def with_splits(table: pl.DataFrame) -> pl.DataFrame:
    """Fill in a missing `split`, 8:1:1 by whole series, or by whole matches where there is no series.

    The order is a hash of the names, so the row order plays no part. A lone match goes to `test`, so that it can be
    scored, two go to `train` and `test`, and three or more leave no split empty.
    """
    if not table["split"].has_nulls():
        return table
    group = pl.col("series").drop_nulls().first().over("match").fill_null(pl.col("match")).alias("group")
    table = table.with_columns(group).with_columns(
        pl.col("split").fill_null(pl.col("split").drop_nulls().first().over("group"))
    )
    groups = table.filter(pl.col("split").is_null())["group"].unique().to_list()
    groups.sort(key=lambda name: hashlib.sha256(name.encode()).digest())
    tenth = max(1, round(len(groups) / 10))
    held_out = ["test"] * tenth + ["validation"] * tenth * (len(groups) > 2)
    if groups and table["split"].eq("test").any() and len(groups) < 3:
        held_out = []  # A stray match or two beside a table that is already split must not change its test set.
    chosen = pl.col("group").replace_strict(dict(zip(groups, held_out, strict=False)), default="train")
    return table.with_columns(pl.col("split").fill_null(chosen)).drop("group")


def _check_format(version: str) -> None:
    if not version.isdecimal() or int(version) > FORMAT:
        raise PicksetError(f"It has format {version[:10]}, and this pickset reads up to {FORMAT}. Upgrade pickset.")


def _check_size(rows: int) -> None:
    if rows > MAX_ROWS:
        raise PicksetError(f"It has {rows:,} rows, and the limit is {MAX_ROWS:,}. Split it.")


def _read_parquet(content: bytes) -> pl.DataFrame:
    """The known columns as text, so that both formats go through the same readers."""
    try:
        _check_format(pl.read_parquet_metadata(io.BytesIO(content)).get(FORMAT_KEY, "1"))
        scan = pl.scan_parquet(io.BytesIO(content))
        _check_size(scan.select(pl.len()).collect().item())
        stored = scan.collect_schema()
        picked = []
        for name, place in pick_columns(stored.names(), [*SCHEMA, FORMAT_KEY]).items():
            column = pl.nth(place)
            if isinstance(stored.dtypes()[place], pl.List):
                column = column.cast(pl.List(pl.String)).list.join(";").replace("", "none")
            picked.append(column.cast(pl.String).alias(name))
        return scan.select(picked).collect().with_row_index(LINE, offset=1)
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
    """Teams become A and B. Any other two names will do, and are lettered in alphabetical order."""
    team = pl.col("team").str.to_uppercase()
    if table.select(team.is_in(["A", "B"]).all()).item():
        return table.with_columns(team)
    _refuse(table, team.rank("dense").over("match") > 2, "its match has more than two teams. Use A and B.")
    lettered = pl.when(team == team.min().over("match")).then(pl.lit("A")).when(team.is_not_null()).then(pl.lit("B"))
    return table.with_columns(lettered.alias("team"))


def _check_rows(table: pl.DataFrame) -> None:
    for name in ("match", "round", "team", "player", "side"):
        _refuse(table, pl.col(name).is_null(), f"{name} is empty. Fill it in, or delete the row.")
    repeated = ~pl.struct("match", "round", "player").is_first_distinct()
    _refuse(table, repeated, "an earlier row has the same match, round and player. Delete or rename one.")
    team = ("match", "round", "team")
    _refuse(
        table, pl.len().over(team) > MAX_TEAM, f"its team has over {MAX_TEAM} players. Give each map its own match."
    )
    two_sides = pl.col("side") != pl.col("side").first().over(team)
    _refuse(table, two_sides, "its team is on both sides in this round. Correct team or side.")


def _refuse(table: pl.DataFrame, wrong: pl.Expr, reason: str) -> None:
    lines = table.select(pl.col(LINE).filter(wrong))[LINE]
    if len(lines):
        raise PicksetError(f"Row {lines[0]}: {reason}")
