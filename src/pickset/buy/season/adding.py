"""Add what files gave to a season. Only the few stored matches that could be the same are ever read."""

import dataclasses
import datetime
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import PurePath
from sqlite3 import Connection

import polars as pl

from pickset.buy.catalogue import Overrides
from pickset.buy.facts.listing import LETTERS, Listing, listings
from pickset.buy.importers.bulk import combine
from pickset.buy.importers.files import Reading
from pickset.buy.records.account import printable
from pickset.buy.season import queries, teams
from pickset.buy.table import season_file

_MOST_ALIKE = 20  # stored matches that one new match is compared with


@dataclass(frozen=True, kw_only=True)
class Added:
    new: list[Listing]
    extended: list[Listing]  # stored matches that gained rounds
    known: list[Listing]  # stored matches that were given again
    failed: dict[str, str]  # why each file that gave nothing did not

    def __str__(self) -> str:
        counts = {"Matches added": self.new, "Given more rounds": self.extended, "Already there": self.known}
        return " ".join(f"{what}: {len(these):,}." for what, these in counts.items() if these or these is self.new)


def add(database: Connection, readings: Sequence[tuple[str, Reading]], overrides: Overrides | None) -> Added:
    """`readings` are by file name."""
    sources, repeated, continued = dict[str, str](), set[int](), set[int]()
    for file, reading in readings:
        for match in (match for frame in reading.frames for match in frame.partition_by("match")):
            sources.setdefault(match["match"][0], printable(PurePath(file).name))
            repeated |= _repeated(database, match)
            continued |= _continued(database, match)
    stored = {listing.match: listing for listing in queries.by_number(database, sorted(repeated | continued))}
    earlier = [Reading([season_file.load(database, [one.number for one in stored.values()])])] if stored else []
    table, account = combine([*earlier, *(reading for _, reading in readings)], overrides, extending=bool(earlier))

    new, extended = [], []
    for listing, rows in zip(listings(table, overrides), table.partition_by("match"), strict=True):
        if not (old := stored.get(listing.match)):
            new.append(_insert(database, dataclasses.replace(listing, source=sources.get(listing.match)), rows))
        elif listing.rounds > old.rounds:
            _fill(database, old.number, listing, rows)
            extended.append(old.number)
    return Added(
        new=queries.by_number(database, new),
        extended=queries.by_number(database, extended),
        known=queries.by_number(database, sorted(repeated.difference(extended))),
        failed=account.failed,
    )


def _marks(match: pl.DataFrame) -> list[int]:
    """For each round, who spent what, which is how `combine` knows a repeat. Polars' own hashes change by release."""
    spending = pl.format("{} {} {}", "round", "player", pl.coalesce("spent", "money", -1)).sort().str.join("\n")
    rounds = match.group_by("round").agg(spending=spending)["spending"]
    return [int.from_bytes(hashlib.sha256(text.encode()).digest()[:7]) for text in rounds]


def _repeated(database: Connection, match: pl.DataFrame) -> set[int]:
    marks = _marks(match)
    query = f"""
        SELECT number FROM marks JOIN matches ON number = match WHERE mark IN ({", ".join("?" * len(marks))})
        GROUP BY number HAVING 2 * count(*) > min(rounds, ?) ORDER BY name = ? DESC, count(*) DESC LIMIT ?
    """
    return {number for (number,) in database.execute(query, [*marks, len(marks), match["match"][0], _MOST_ALIKE])}


def _continued(database: Connection, match: pl.DataFrame) -> set[int]:
    """Matches of the same players within two days, if either is only a part."""
    if not match["date"][0]:
        return set()
    players = match["player"].unique().to_list()
    query = f"""
        SELECT number FROM matches WHERE day BETWEEN date(?1, '-2 days') AND date(?1, '+2 days') AND (?2 OR lacks != '')
        AND 2 * (SELECT count(*) FROM players WHERE match = number AND player IN ({", ".join("?" * len(players))})) > ?
        ORDER BY number DESC LIMIT ?
    """
    regulars = match.filter(pl.col("round") == pl.col("round").min()).height
    values = [str(match["date"][0]), 1 not in match["round"], *players, regulars, _MOST_ALIKE]
    return {number for (number,) in database.execute(query, values)}


def _insert(database: Connection, listing: Listing, rows: pl.DataFrame) -> int:
    names = (f"{listing.match} ({copy})" if copy > 1 else listing.match for copy in count(1))
    name = next(
        name for name in names if not database.execute("SELECT 1 FROM matches WHERE name = ?", [name]).fetchone()
    )
    title = rows.get_column(season_file.TITLE, default=pl.Series([None])).first(ignore_nulls=True)
    team_a, team_b = _teams(database, listing, rows)
    values = {
        "name": name,
        "title": None if title is None else str(title),
        "source": listing.source,
        "date": listing.date and str(listing.date),
        "day": str(listing.date or datetime.date.today()),
        "map": listing.map,
        "team_a": team_a,
        "team_b": team_b,
        "rounds": 0,
        "lacks": "",
        "words": "",
    }
    query = f"INSERT INTO matches ({', '.join(values)}) VALUES ({', '.join('?' * len(values))}) RETURNING number"
    (number,) = database.execute(query, list(values.values())).fetchone()
    queries.index_words(database, number)
    _fill(database, number, listing, rows)
    return number


def _teams(database: Connection, listing: Listing, rows: pl.DataFrame) -> list[int]:
    """A team that the file does not name is the one that most of its players were last in."""
    found: list[int] = []
    for letter, name in zip(LETTERS, listing.teams, strict=True):
        own = rows.filter(team=letter)
        team = None if own["team_name"].count() else teams.by_players(database, _people(own))
        if team is None or team in found:
            team = teams.named(database, name[: teams.MAX_NAME])
        found.append(teams.named(database, f"{name[: teams.MAX_NAME - 4]} (2)") if team in found else team)
    return found


def _people(rows: pl.DataFrame) -> list[str]:
    return [player for player in rows["player"].unique() if not player.startswith("BOT ")]


def _fill(database: Connection, number: int, listing: Listing, rows: pl.DataFrame) -> None:
    """Store the rows, and all that is derived from them."""
    database.execute(
        "UPDATE matches SET rounds = ?, lacks = ?, score_a = ?, score_b = ? WHERE number = ?",
        [listing.rounds, listing.lacks, *(listing.score or (None, None)), number],
    )
    database.execute("REPLACE INTO contents VALUES (?, ?)", [number, season_file.pack(rows)])
    database.executemany("REPLACE INTO marks VALUES (?, ?)", [(number, mark) for mark in _marks(rows)])
    seats = rows.select(pl.lit(number), "player", "team").unique("player", keep="last")
    database.executemany("REPLACE INTO players VALUES (?, ?, ?)", seats.rows())
