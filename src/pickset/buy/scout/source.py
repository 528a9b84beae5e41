"""Pick a team's latest matches, and the league's, from a season or a table. However many there are, few are read."""

import datetime
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from pickset.buy.catalogue import Overrides
from pickset.buy.facts.listing import LETTERS, Listing, listings, name_key
from pickset.buy.season import Season
from pickset.buy.season.teams import no_such_team
from pickset.buy.table.frames import Table, as_table
from pickset.buy.table.season_file import season_at
from pickset.errors import PicksetError

LEAGUE = 100  # matches


@dataclass(frozen=True, kw_only=True)
class Picked:
    name: str
    matches: list[Listing]  # the team's, newest first
    letters: dict[str, str]  # the team's, in every match of `table` that it plays in
    table: pl.DataFrame  # those matches and the league's


def pick(source: Season | Table | None, team: str, last: int, map_: str | None, overrides: Overrides | None) -> Picked:
    if isinstance(source, Path | str) and (path := season_at(Path(source))):
        source = Season(path)
    if source is None or isinstance(source, Season):
        season = source or Season()
        name = season.team(team)
        matches, league = season.matches(team=name, map=map_, limit=last), season.matches(limit=LEAGUE)
        table = as_table(season.table(listing.number for listing in matches + league))
        letters = _letters(matches + league, name)
    else:
        table = as_table(source)
        league = sorted(listings(table, overrides), key=lambda one: (one.date or datetime.date.max, one.number))[::-1]
        name, letters = _find(table, league, team)
        maps = map_ and (name_key(map_), f"de_{name_key(map_)}")
        matches = [one for one in league if one.match in letters and (not maps or one.map in maps)][:last]
        table = table.filter(pl.col("match").is_in([listing.match for listing in matches + league[:LEAGUE]]))
    if not matches:
        raise PicksetError(f"{name} has no match on {map_!r}. Give another map, or none.")
    return Picked(name=name, matches=matches, letters=letters, table=table)


def _letters(matches: list[Listing], name: str) -> dict[str, str]:
    return {
        listing.match: letter
        for listing in matches
        for letter, team in zip(LETTERS, listing.teams, strict=True)
        if name_key(team) == name_key(name)
    }


def _find(table: pl.DataFrame, matches: list[Listing], team: str) -> tuple[str, dict[str, str]]:
    """A table need not name its teams, so a player's name or id stands for whichever team they play in."""
    names, wanted = {name_key(name): name for listing in matches[::-1] for name in listing.teams}, name_key(team)
    seats = table.select("match", "team", "player", "name").unique(maintain_order=True).rows()
    player = wanted.removeprefix("team of ")
    letters = {match: letter for match, letter, *known in seats if player in map(name_key, filter(None, known))}
    if wanted in names and (player == wanted or not letters):
        return names[wanted], _letters(matches, team)
    if letters:
        return names.get(wanted, f"Team of {team.strip()}"), letters
    if team.upper() in LETTERS and len(matches) == 1:
        return matches[0].teams[LETTERS.index(team.upper())], {matches[0].match: team.upper()}
    raise no_such_team(team, names.values())
