"""CSV as spreadsheets save it, and CSV that a spreadsheet can open without running anyone's name as a formula."""

import csv
import io
import itertools
import re
import unicodedata
from collections.abc import Collection, Iterator
from pathlib import Path

import polars as pl

from pickset.errors import PicksetError
from pickset.runs.files import replacing

LINE = "line"
"""The column in which `read_cells` says where each row stands in the file."""

_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 50
_BATCH = 20_000
# Names that already start with apostrophes get one more, so that taking one off always gives the name back.
_FORMULA = r"'*[=+\-@\t\r]"


def column_key(heading: str) -> str:
    """`Start Items`, `startItems` and `start_items` are one heading."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading).casefold())


def find_header(text: str, columns: Collection[str]) -> tuple[int, str] | None:
    """The index and separator of the early line that names most of `columns`, if one names at least three."""
    keys = {column_key(name) for name in columns}
    best, found = 2, None
    for index, line in enumerate(itertools.islice(io.StringIO(text[:65536], newline=""), _HEADER_WITHIN)):
        for separator in _SEPARATORS:
            named = len(keys & {column_key(cell) for cell in line.split(separator)})
            if named > best:
                best, found = named, (index, separator)
    return found


def pick_columns(headings: list[str], columns: Collection[str]) -> dict[str, int]:
    """Where each of `columns` stands among `headings`."""
    names = {column_key(name): name for name in columns}
    places: dict[str, int] = {}
    for place, heading in enumerate(headings):
        name = names.get(column_key(heading))
        if name and places.setdefault(name, place) != place:
            raise PicksetError(f"Two columns are called {name}. Delete or rename one.")
    return places


def read_cells(content: bytes, columns: Collection[str]) -> pl.DataFrame:
    """Those of `columns` that the file has, as text, plus `LINE`. Title rows and empty rows are skipped."""
    header = find_header(content[:65536].decode("utf-8-sig", "replace"), columns)
    lines = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig", newline="")
    try:
        if header is None:
            lines.read(4096)
            raise PicksetError(
                f"No row among the first {_HEADER_WITHIN} names the columns (match, round, team, player, ...). "
                "Give a match table; `pickset buy import` makes one from logs and demos."
            )
        reader = csv.reader(itertools.islice(lines, header[0], None), delimiter=header[1], skipinitialspace=True)
        headings = next(reader)
        places = pick_columns(headings, columns)
        numbered = ((header[0] + reader.line_num, row) for row in reader)
        rows = _full_rows(numbered, len(headings), ends_cleanly=content.endswith((b"\n", b"\r")))
        schema = pl.Schema({LINE: pl.Int64} | dict.fromkeys(places, pl.String))
        parts = [schema.to_frame()]
        while batch := list(itertools.islice(rows, _BATCH)):
            numbers, cells = zip(*batch, strict=True)
            by_place = list(zip(*cells, strict=False))
            parts.append(pl.DataFrame({LINE: numbers} | {name: by_place[at] for name, at in places.items()}, schema))
    except UnicodeDecodeError as error:
        raise PicksetError('It is not UTF-8 text. In your spreadsheet, save it as "CSV UTF-8".') from error
    except csv.Error as error:
        raise PicksetError(f"It is not valid CSV: {error}. Look for a quote that is never closed.") from error
    return pl.concat(parts).with_columns(pl.exclude(LINE).str.replace(f"^'({_FORMULA})", "$1"))


def _full_rows(
    rows: Iterator[tuple[int, list[str]]], width: int, *, ends_cleanly: bool
) -> Iterator[tuple[int, list[str]]]:
    """Rows that hold something, each at least `width` long: Excel leaves out empty cells at the end of a row."""
    line, short = 0, False
    for line, row in rows:
        if not (row and row[0].strip()) and not "".join(row).strip():
            continue
        if len(row) > width and "".join(row[width:]).strip():
            raise PicksetError(
                f"Row {line} has {len(row)} cells under {width} headings. Quote the cells that hold the separator."
            )
        short = len(row) < width
        yield line, row + [""] * (width - len(row)) if short else row
    if short and not ends_cleanly:
        raise PicksetError(f"It stops in the middle of row {line}. Copy or save the file again.")


def check_csv_name(path: Path | str) -> None:
    if Path(path).suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise PicksetError(f"pickset writes no workbook such as {path}. Give a .csv name, which spreadsheets open.")


def write_csv(frame: pl.DataFrame, path: Path | str) -> None:
    """Write any frame as CSV, whole or not at all.

    Text that a spreadsheet would run (`=1+1`) gets the leading apostrophe that marks text there, and `read_cells` takes
    it off again. A byte-order mark is written only if there is non-ASCII text, which Excel would garble without one.
    """
    check_csv_name(path)
    text = pl.col(pl.String)
    safe = frame.with_columns(text.str.replace(f"^({_FORMULA})", "'$1").replace("", None))
    beyond_ascii = any(column.str.contains(r"[^\x00-\x7f]").any() for column in safe.select(text))
    with replacing(Path(path)) as scratch, scratch.open("wb") as file:
        safe.write_csv(file, include_bom=beyond_ascii)
