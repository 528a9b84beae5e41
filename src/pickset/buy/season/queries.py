"""Find a season's matches without reading their rows."""

import datetime
from collections.abc import Iterable
from sqlite3 import Connection, Row
from typing import Any, TypedDict, Unpack

from pickset.buy.facts.listing import Listing
from pickset.buy.season import teams
from pickset.errors import PicksetError
from pickset.runs.numbers import LARGEST, whole

MAX_WORDS = 20
_LISTED = """
    SELECT matches.*, a.name AS a, b.name AS b FROM matches JOIN teams a ON a.id = team_a JOIN teams b ON b.id = team_b
"""


class Filter(TypedDict, total=False):
    """Whatever is given must hold."""

    team: str | None
    map: str | None  # with or without its `de_`
    since: datetime.date | str | None  # a match without a date is in no range
    until: datetime.date | str | None
    search: str | None  # words, each found in a team's name, the map, the date, the title or the file's name


def newest(database: Connection, limit: int | None = None, skip: int = 0, **only: Unpack[Filter]) -> list[Listing]:
    """A match without a date counts as played on the day that it was added."""
    where, values = _where(database, only)
    page = {"limit": -1 if limit is None else whole("The limit", limit), "skip": whole("skip", skip)}
    query = f"{_LISTED} WHERE {where} ORDER BY day DESC, number DESC LIMIT :limit OFFSET :skip"
    return [_listing(row) for row in database.execute(query, values | page)]


def count(database: Connection, **only: Unpack[Filter]) -> int:
    where, values = _where(database, only)
    return database.execute(f"SELECT count(*) FROM matches WHERE {where}", values).fetchone()[0]


def by_number(database: Connection, numbers: Iterable[int]) -> list[Listing]:
    return [_listing(row) for number in numbers for row in database.execute(f"{_LISTED} WHERE number = ?", [number])]


def find(database: Connection, match: int | str) -> int:
    """The number of a match that is given by its number or by its name in the table."""
    text = match.encode(errors="replace").decode() if isinstance(match, str) else str(whole("A match's number", match))
    number = int(text) if text.isdecimal() and len(text) < len(str(LARGEST)) else None
    query = "SELECT number FROM matches WHERE number = ?1 OR name = ?2 ORDER BY number IS NOT ?1"
    if row := database.execute(query, [number, text]).fetchone():
        return row["number"]
    raise PicksetError(f"The season has no match {text[:60]!r}. `pickset buy season list` gives their numbers.")


def index_words(database: Connection, number: int) -> None:
    """Keep what `search` looks in, since SQLite folds the case of ASCII alone."""
    (listing,) = by_number(database, [number])
    words = " ".join(str(part) for part in (listing.map, listing.date, listing.label, listing.source) if part)
    database.execute("UPDATE matches SET words = ? WHERE number = ?", [teams.searchable(words), number])


def _where(database: Connection, only: Filter) -> tuple[str, dict[str, Any]]:
    if unknown := only.keys() - Filter.__optional_keys__:
        raise PicksetError(f"There is no filter {min(unknown)!r}. Use {', '.join(Filter.__annotations__)}.")
    clauses, values = ["true"], dict[str, Any]()
    if (team := only.get("team")) is not None:
        clauses.append("(team_a = :team OR team_b = :team)")
        values["team"] = teams.find(database, team)
    if played_on := only.get("map"):
        clauses.append("map IN (:map, 'de_' || :map)")
        values["map"] = teams.searchable(played_on)
    for name, sign, day in (("since", ">=", only.get("since")), ("until", "<=", only.get("until"))):
        if day:
            clauses.append(f"date {sign} :{name}")
            values[name] = _day(day)
    for place, word in enumerate(teams.searchable(only.get("search") or "").split()[:MAX_WORDS]):
        spelled = f"(SELECT team FROM spellings WHERE instr(key, :word{place}))"
        clauses.append(f"(instr(words, :word{place}) OR team_a IN {spelled} OR team_b IN {spelled})")
        values[f"word{place}"] = word
    return " AND ".join(clauses), values


def _day(given: datetime.date | str) -> str:
    try:
        return str(datetime.datetime.fromisoformat(str(given)).date())
    except ValueError as error:
        raise PicksetError(f"{str(given)[:40]!r} is not a date. Write it like 2026-05-17.") from error


def _listing(row: Row) -> Listing:
    return Listing(
        number=row["number"],
        match=row["name"],
        teams=(row["a"], row["b"]),
        score=None if row["score_a"] is None else (row["score_a"], row["score_b"]),
        map=row["map"],
        date=row["date"] and datetime.date.fromisoformat(row["date"]),
        rounds=row["rounds"],
        lacks=row["lacks"],
        title=row["title"],
        source=row["source"],
    )
