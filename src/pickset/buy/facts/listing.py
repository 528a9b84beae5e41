"""A match in one line: who played, where, when, and how it ended."""

import datetime
import re
import unicodedata
from dataclasses import dataclass

import polars as pl

from pickset.buy.catalogue import Overrides
from pickset.buy.table import coverage

LETTERS = ("A", "B")


@dataclass(frozen=True, kw_only=True)
class Listing:
    number: int  # in the season, or else its place in the file, from 1
    match: str
    teams: tuple[str, str]  # A and B
    score: tuple[int, int] | None
    map: str | None
    date: datetime.date | None
    rounds: int
    lacks: str  # what is missing of it; empty for a whole match
    title: str | None = None
    source: str | None = None  # the file that it came from

    @property
    def label(self) -> str | None:
        """What a person called it: its title, or a name that no importer made up."""
        return self.title or (None if re.fullmatch(r"m-.*[0-9a-f]{10}", self.match) else self.match)


def name_key(name: str) -> str:
    """Names that differ only in letter case or spacing are one."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def listings(table: pl.DataFrame, overrides: Overrides | None = None) -> list[Listing]:
    """In the table's order. A team that the table does not name is called after one of its players."""
    held = coverage(table, overrides)
    nameless = pl.format("Team of {}", pl.coalesce("name", "player").sort_by("player").first())
    names = pl.coalesce(pl.col("team_name").first(ignore_nulls=True), nameless)
    teams = {(match, team): name for match, team, name in table.group_by("match", "team").agg(names).iter_rows()}
    wins = {
        letter: pl.col("round").filter((pl.col("team") == letter) == (pl.col("won") == 1)).n_unique()
        for letter in LETTERS
    }
    matches = table.group_by("match", maintain_order=True).agg(
        pl.first("map", "date"), rounds=pl.n_unique("round"), told=~pl.col("won").has_nulls(), **wins
    )
    return [
        Listing(
            number=place,
            match=(match := row["match"]),
            teams=(teams.get((match, "A"), "Team A"), teams.get((match, "B"), "Team B")),
            score=held[match].score or ((row["A"], row["B"]) if row["told"] else None),
            map=row["map"],
            date=row["date"],
            rounds=row["rounds"],
            lacks=str(held[match]),
        )
        for place, row in enumerate(matches.iter_rows(named=True), 1)
    ]
