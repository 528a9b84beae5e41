"""CSV as spreadsheets save it, and CSV that a spreadsheet can open without running anyone's name as a formula."""

import csv
import io
import itertools
import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from pickset.errors import PicksetError
from pickset.runs.files import replacing

LINE = "pickset line"
"""The column in which `read_sheet` says where each row stands in the file."""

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
            headings = line.split(separator)
            named = len(keys.intersection(map(column_key, headings))) if len(headings) > best else 0
            if named > best:
                best, found = named, (index, separator)
    return found


def name_columns(headings: list[str], columns: Collection[str]) -> list[str]:
    """A distinct name for each heading: its name among `columns`, or else its own, or else one from its place."""
    known = {column_key(name): name for name in columns}
    names: dict[str, None] = {}
    for place, heading in enumerate(headings, 1):
        name = known.get(column_key(heading), heading)
        if name in names and name in columns:
            raise PicksetError(f"Two columns are called {name}. Delete or rename one.")
        while not name or name in names:
            name = f"{name} column {place}".strip()
        names[name] = None
    return list(names)


@dataclass(frozen=True)
class Sheet:
    """A CSV file as it stands. `rows` has `LINE`, and then the text under each of `headings`, by `name_columns`."""

    rows: pl.DataFrame
    headings: list[str]
    above: str = ""  # title rows
    separator: str = ","

    def plain(self) -> pl.DataFrame:
        """The rows, without the apostrophes that `as_text` adds."""
        return self.rows.with_columns(pl.exclude(LINE).str.replace(f"^'({_FORMULA})", "$1"))

    def save(self, path: Path) -> None:
        """A byte-order mark is written only if there is non-ASCII text, which Excel would garble without one."""
        head = io.StringIO()
        head.write(self.above)
        csv.writer(head, delimiter=self.separator, lineterminator="\n").writerow(self.headings)
        rows = self.rows.drop(LINE, strict=False).with_columns(pl.col(pl.String).replace("", None))
        text = head.getvalue() + rows.write_csv(include_header=False, separator=self.separator)
        path.write_bytes(text.encode("ascii" if text.isascii() else "utf-8-sig"))


def read_sheet(content: bytes, columns: Collection[str]) -> Sheet:
    """The headings are the early row that names most of `columns`. Empty rows are skipped."""
    header = find_header(content[:65536].decode("utf-8-sig", "replace"), columns)
    lines = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig", newline="")
    try:
        if header is None:
            lines.read(4096)
            raise PicksetError(
                f"No row among the first {_HEADER_WITHIN} names the columns (match, round, team, player, ...). "
                "Give a match table; `pickset buy import` makes one from logs and demos."
            )
        above = "".join(itertools.islice(lines, header[0]))
        reader = csv.reader(lines, delimiter=header[1], skipinitialspace=True)
        headings = next(reader)
        names = name_columns(headings, columns)
        numbered = ((header[0] + reader.line_num, row) for row in reader)
        rows = _full_rows(numbered, len(headings), ends_cleanly=content.endswith((b"\n", b"\r")))
        schema = pl.Schema({LINE: pl.Int64} | dict.fromkeys(names, pl.String))
        parts = [schema.to_frame()]
        while batch := list(itertools.islice(rows, _BATCH)):
            numbers, texts = zip(*batch, strict=True)
            by_name = dict(zip(names, zip(*texts, strict=False), strict=False))
            parts.append(pl.DataFrame({LINE: numbers} | by_name, schema))
    except UnicodeDecodeError as error:
        raise PicksetError('It is not UTF-8 text. In your spreadsheet, save it as "CSV UTF-8".') from error
    except csv.Error as error:
        raise PicksetError(f"It is not valid CSV: {error}. Look for a quote that is never closed.") from error
    return Sheet(pl.concat(parts), headings, above, header[1])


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


def as_text(frame: pl.DataFrame, *, numbers: Collection[str] = ()) -> pl.DataFrame:
    """Text that a spreadsheet would run (`=1+1`) gets the leading apostrophe that marks text there.

    In the columns `numbers`, `-0.5` is left as the number that it is.
    """

    def marked(column: pl.Series) -> pl.Series:
        safe = column.str.replace(f"^({_FORMULA})", "'$1")
        return column.zip_with(column.str.contains(r"^[-+][\d.,]*%?$"), safe) if column.name in numbers else safe

    return frame.with_columns(marked(column) for column in frame if column.dtype == pl.String)


def write_csv(frame: pl.DataFrame, path: Path | str) -> None:
    """Write any frame as CSV that is safe to open in a spreadsheet, whole or not at all."""
    check_csv_name(path)
    with replacing(Path(path)) as scratch:
        Sheet(as_text(frame), frame.columns).save(scratch)
