"""One cell of the match table, as people and spreadsheets write it, turned into its one stored spelling."""

import contextlib
import datetime
import re
import unicodedata
from collections.abc import Callable, Iterable

from pickset.buy.catalogue import spell
from pickset.buy.game.spelling import parse_items, parse_money
from pickset.buy.table.spreadsheet import column_key
from pickset.errors import PicksetError

MAX_ITEMS = 100
MAX_DOLLARS = 99_999
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null"}
_SPREADSHEET_EPOCH = datetime.date(1899, 12, 30)
_TIME_OF_DAY = re.compile(r"[T ,]+\d{1,2}:\d\d.*")
_PLAIN_DATES = ("%Y %m %d", "%Y%m%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y", "%Y %b %d")
_DAY_FIRST, _MONTH_FIRST = ("%d %m %Y", "%d %m %y"), ("%m %d %Y", "%m %d %y")


def tidy(cell: str) -> str | None:
    """A keyword or number without stray spaces or full-width forms, or None if the cell says that it is missing."""
    plain = unicodedata.normalize("NFKC", cell).strip()
    return None if plain.casefold() in _MISSING else plain


def text(cell: str) -> str | None:
    """Somebody's own words. A player may well be called `NA`."""
    return unicodedata.normalize("NFC", cell).strip() or None


def keyword(**meanings: str) -> Callable[[str], str]:
    """A reader for a column of keywords: each meaning is given with its other spellings, joined by spaces."""
    known = {word: meaning for meaning, others in meanings.items() for word in (meaning, *others.split())}

    def read(cell: str) -> str:
        if column_key(cell) not in known:
            raise PicksetError(f"{cell[:40]!r} is not one of {', '.join(meanings)}.")
        return known[column_key(cell)]

    return read


def whole(low: int, high: int) -> Callable[[str], int]:
    def read(cell: str) -> int:
        with contextlib.suppress(ValueError):
            number = float(cell.replace(",", "."))
            if number.is_integer() and low <= number <= high:
                return int(number)
        raise PicksetError(f"{cell[:40]!r} is not a whole number from {low} to {high}.")

    return read


def dollars(cell: str) -> int:
    """Cash is whole, so `4.300` and `4,300` both mean 4300, and `4300.00` does too."""
    if re.fullmatch(r"[\d.]+[eE][+-]?\d+", cell):
        return whole(0, MAX_DOLLARS)(cell)
    return parse_money(re.sub(r"[.,]00?(?=\s*\$?$)", "", cell))


_yes_or_no = keyword(yes="true y t", no="false n f")


def flag(cell: str) -> int:
    return whole(0, 1)(cell) if re.match(r"[-+\d]", cell) else int(_yes_or_no(cell) == "yes")


def _items(cell: str, *, held: bool) -> list[str]:
    names = parse_items(cell, held=held)
    if len(names) > MAX_ITEMS:
        raise PicksetError(f"it lists {len(names)} items, and the limit is {MAX_ITEMS}.")
    return names


def basket(cell: str) -> str:
    """A purchase. A dash could mean either nothing or unknown, which score differently, so it is refused."""
    if not re.search(r"\w", cell):
        raise PicksetError(f"{cell[:40]!r} names no item. Write none for nothing, or leave the cell empty if unknown.")
    return spell(_items(cell, held=False))


def inventory(cell: str) -> str:
    names = _items(cell, held=True)
    armour = {"kevlar", "helmet"}
    return ";".join(sorted([*(name for name in names if name not in armour), *armour.intersection(names)]))


def date_reader(column: Iterable[str]) -> Callable[[str], datetime.date]:
    """A reader for a column of dates. The column as a whole says whether 03/04/2026 has its day or its month first."""
    readings = [(cell, _date(cell, _DAY_FIRST), _date(cell, _MONTH_FIRST)) for cell in column]
    day_first = any(day and not month for _, day, month in readings)
    month_first = any(month and not day for _, day, month in readings)
    by_cell = {cell: (day, month) for cell, day, month in readings}

    def read(cell: str) -> datetime.date:
        day, month = by_cell[cell]
        if day and month and day != month:
            if day_first == month_first:
                raise PicksetError(f"{cell!r} could be {day} or {month}. Write dates year first, like {day}.")
            return day if day_first else month
        if date := day or month:
            return date
        raise PicksetError(f"{cell[:40]!r} is not a date. Write it like 2026-05-17.")

    return read


def _date(cell: str, order: tuple[str, ...]) -> datetime.date | None:
    if re.fullmatch(r"[3-6]\d{4}([.,]\d+)?", cell):
        return _SPREADSHEET_EPOCH + datetime.timedelta(days=int(cell[:5]))
    day = _TIME_OF_DAY.sub("", cell[:60])
    if re.fullmatch(r"\d\d?\. ?\d\d?\. ?\d+\.?", day):
        order = _DAY_FIRST  # No country writes month.day.year.
    words = re.findall(r"\d+|[a-z]{3,}", day.lower())
    plain = " ".join(word for word in words if not word.endswith("day"))
    for pattern in (*_PLAIN_DATES, *order):
        with contextlib.suppress(ValueError):
            return datetime.datetime.strptime(plain, pattern).date()
    return None
