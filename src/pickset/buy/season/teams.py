"""The season's teams. Each has one name to show, and every spelling that has meant it."""

import difflib
from collections import Counter
from collections.abc import Collection, Iterable
from sqlite3 import Connection

from pickset.buy.facts.listing import name_key
from pickset.errors import PicksetError

MAX_NAME = 100
_LATEST = 20  # of a player's matches, which say what team they are in


def tidy(name: str) -> str:
    """A name or title that a user gives."""
    tidied = " ".join(str(name).split())
    if not 0 < len(tidied) <= MAX_NAME or tidied.encode(errors="ignore").decode() != tidied or "\0" in tidied:
        raise PicksetError(f"A name is text of 1 to {MAX_NAME} characters. Give another.")
    return tidied


def look_up(database: Connection, name: str) -> int | None:
    row = database.execute("SELECT team FROM spellings WHERE key = ?", [searchable(name)]).fetchone()
    return row and row["team"]


def searchable(text: str) -> str:
    return name_key(text.encode(errors="replace").decode())  # a shell can pass bytes that are not text


def find(database: Connection, name: str) -> int:
    if team := look_up(database, name):
        return team
    raise no_such_team(name, [known for (known,) in database.execute("SELECT name FROM teams")])


def no_such_team(name: str, known: Iterable[str]) -> PicksetError:
    keys, wanted = {name_key(team): team for team in known}, name_key(name[:MAX_NAME])
    close = [key for key in keys if wanted in key] or difflib.get_close_matches(wanted, keys, 5) or list(keys)
    hint = "Try " + ", ".join(repr(keys[key]) for key in close[:5]) if keys else "Add its matches first"
    return PicksetError(f"There is no team {name[:MAX_NAME]!r}. {hint}.")


def named(database: Connection, name: str) -> int:
    """The team that goes by this name, which is new if none does."""
    if team := look_up(database, name):
        return team
    (team,) = database.execute("INSERT INTO teams (name) VALUES (?) RETURNING id", [name]).fetchone()
    database.execute("INSERT INTO spellings VALUES (?, ?)", [searchable(name), team])
    return team


def by_players(database: Connection, players: Collection[str]) -> int | None:
    """The team for which most of these players have played together, most recently."""
    query = "SELECT match, letter FROM players WHERE player = ? ORDER BY match DESC LIMIT ?"
    together = Counter(tuple(row) for player in players for row in database.execute(query, [player, _LATEST]))
    if not (seats := [seat for seat, count in together.items() if 2 * count > len(players)]):
        return None
    query = "SELECT iif(?2 = 'A', team_a, team_b) FROM matches WHERE number = ?1"
    return database.execute(query, max(seats)).fetchone()[0]


def merge(database: Connection, names: Iterable[str], into: str) -> None:
    merged, kept = {find(database, name) for name in names}, named(database, into)
    for team in merged - {kept}:
        for table, column in (("matches", "team_a"), ("matches", "team_b"), ("spellings", "team")):
            database.execute(f"UPDATE {table} SET {column} = ? WHERE {column} = ?", [kept, team])
        database.execute("DELETE FROM teams WHERE id = ?", [team])
    database.execute("UPDATE teams SET name = ? WHERE id = ?", [into, kept])
    check_opponents(database, kept)


def check_opponents(database: Connection, team: int) -> None:
    if row := database.execute("SELECT number FROM matches WHERE team_a = ?1 AND team_b = ?1", [team]).fetchone():
        raise PicksetError(f"A team would play itself in match {row[0]}. Rename one side of that match first.")


def forget_idle(database: Connection, teams: Iterable[int]) -> None:
    """Drop those of `teams` that are left without a match."""
    for team in set(teams):
        if not database.execute("SELECT 1 FROM matches WHERE team_a = ?1 OR team_b = ?1", [team]).fetchone():
            database.execute("DELETE FROM spellings WHERE team = ?", [team])
            database.execute("DELETE FROM teams WHERE id = ?", [team])
