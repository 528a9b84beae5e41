"""What can be done with a season. Each call is one transaction, and nothing stays open between calls."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Unpack

import polars as pl

from pickset.buy.catalogue import Overrides
from pickset.buy.facts.listing import Listing
from pickset.buy.importers.bulk import Paths, find_files, read_files
from pickset.buy.importers.files import Reading
from pickset.buy.season import adding, queries, teams
from pickset.buy.season.adding import Added
from pickset.buy.season.queries import Filter
from pickset.buy.table import season_file, with_splits, write_table
from pickset.buy.table.season_file import default_season, transaction
from pickset.errors import PicksetError


class Season:
    """The season in `path`, by default the one in the user's data folder. A match is given by its number or name."""

    def __init__(self, path: Path | str | None = None) -> None:
        self.path = default_season() if path is None else Path(path)

    def __fspath__(self) -> str:
        return str(self.path)

    def add(
        self, paths: Paths, *, overrides: Overrides | None = None, workers: int | None = None, quiet: bool = True
    ) -> Added:
        """Add the matches in files and folders, as `read_matches` reads them. Adding one again changes nothing."""
        self.count()  # a file that is no season is refused before the slow part
        files = [file for file in find_files(paths) if file.resolve() != self.path.resolve()]
        readings = read_files(files, overrides, workers, None, quiet)
        return self.add_readings(list(zip(map(str, files), readings, strict=True)), overrides)

    def add_readings(self, readings: Sequence[tuple[str, Reading]], overrides: Overrides | None = None) -> Added:
        """`add` for files that `read_file` has read, each with its name."""
        if not any(reading.frames for _, reading in readings):
            failed = {name: why for _, reading in readings for name, why in reading.account.failed.items()}
            return Added(new=[], extended=[], known=[], failed=failed)
        with transaction(self.path, write=True) as database:
            return adding.add(database, readings, overrides)

    def matches(self, *, limit: int | None = None, skip: int = 0, **only: Unpack[Filter]) -> list[Listing]:
        """Newest first, filtered by any of `team`, `map`, `since`, `until` and `search`."""
        with transaction(self.path) as database:
            return queries.newest(database, limit, skip, **only)

    def count(self, **only: Unpack[Filter]) -> int:
        with transaction(self.path) as database:
            return queries.count(database, **only)

    def match(self, match: int | str) -> Listing:
        with transaction(self.path) as database:
            return queries.by_number(database, [queries.find(database, match)])[0]

    def team(self, name: str) -> str:
        """Today's name of a team that is given by any of its spellings."""
        with transaction(self.path) as database:
            return database.execute("SELECT name FROM teams WHERE id = ?", [teams.find(database, name)]).fetchone()[0]

    def teams(self) -> dict[str, int]:
        """How many matches each team has, most first."""
        query = """
            SELECT name, (SELECT count(*) FROM matches WHERE team_a = id)
            + (SELECT count(*) FROM matches WHERE team_b = id) FROM teams ORDER BY 2 DESC, 1
        """
        with transaction(self.path) as database:
            return dict(map(tuple, database.execute(query)))

    def table(self, matches: Iterable[int | str] | None = None, **only: Unpack[Filter]) -> pl.DataFrame:
        """These matches, or all that pass the filter in the order of adding, as a match table."""
        with transaction(self.path) as database:
            if matches is None:
                numbers = sorted(listing.number for listing in queries.newest(database, **only))
            else:
                numbers = [queries.find(database, match) for match in matches]
            if not numbers:
                raise PicksetError(f"The season {self.path} has no such match. Add some, or filter less.")
            return with_splits(season_file.load(database, dict.fromkeys(numbers)))

    def export(self, out: Path | str, *, force: bool = False, **only: Unpack[Filter]) -> int:
        """Write `table` as CSV or Parquet, and say how many matches that is."""
        if Path(out).resolve() == self.path.resolve():
            raise PicksetError(f"{out} is the season itself. Name another file.")
        table = self.table(**only)
        write_table(table, out, force=force)
        return table["match"].n_unique()

    def rename(
        self, match: int | str, *, title: str | None = None, team_a: str | None = None, team_b: str | None = None
    ) -> Listing:
        """Give one match a title, which "" takes away, or say who played in it. Other matches stay as they are."""
        number = self.match(match).number
        with transaction(self.path, write=True) as database:
            playing = "SELECT team_a, team_b FROM matches WHERE number = ?"
            before = database.execute(playing, [queries.find(database, number)]).fetchone()
            for column, name in (("team_a", team_a), ("team_b", team_b)):
                if name is not None:
                    team = teams.named(database, teams.tidy(name))
                    database.execute(f"UPDATE matches SET {column} = ? WHERE number = ?", [team, number])
            if title is not None:
                tidied = teams.tidy(title) if title.strip() else None
                database.execute("UPDATE matches SET title = ? WHERE number = ?", [tidied, number])
                queries.index_words(database, number)
            teams.check_opponents(database, database.execute(playing, [number]).fetchone()["team_a"])
            teams.forget_idle(database, before)
            return queries.by_number(database, [number])[0]

    def merge(self, names: str | Iterable[str], into: str) -> None:
        """Make these teams one, called `into`, in every match stored or added later. With one name, it renames."""
        known = [self.team(name) for name in ([names] if isinstance(names, str) else names)]
        if not known:
            raise PicksetError("There is no team to merge. Name at least one.")
        with transaction(self.path, write=True) as database:
            teams.merge(database, known, teams.tidy(into))

    def remove(self, *matches: int | str) -> list[Listing]:
        """Remove all of these matches, or none. Their numbers are never used again."""
        numbers = {self.match(match).number for match in matches}
        with transaction(self.path, write=True) as database:
            removed = queries.by_number(database, sorted(numbers))
            query = "DELETE FROM matches WHERE number = ? RETURNING team_a, team_b"
            played = [team for number in numbers for row in database.execute(query, [number]) for team in row]
            teams.forget_idle(database, played)
            return removed
