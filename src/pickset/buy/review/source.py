"""Pick the match and the team to review, from a season, a file, a folder or a table."""

from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from pickset.buy.catalogue import Overrides
from pickset.buy.facts.listing import LETTERS, Listing, listings, name_key
from pickset.buy.importers.bulk import read_matches
from pickset.buy.season import Season
from pickset.buy.table.frames import as_table
from pickset.buy.table.season_file import season_at
from pickset.errors import PicksetError

type Source = Season | Path | str | pl.DataFrame | None


@dataclass(frozen=True, kw_only=True)
class Picked:
    listing: Listing
    table: pl.DataFrame
    team: str  # A or B
    among: int  # how many matches the source has
    failed: dict[str, str]  # why parts of the source could not be read


def pick(source: Source, match: int | str | None, team: str | None, overrides: Overrides | None) -> Picked:
    if isinstance(source, Path | str) and (path := season_at(Path(source))):
        source = Season(path)
    if source is None or isinstance(source, Season):
        return _from_season(source or Season(), match, team)
    if isinstance(source, pl.DataFrame):
        table, failed, file = as_table(source), {}, None
    else:
        table, account = read_matches(source, overrides=overrides, workers=1)
        failed, file = account.failed, Path(source).name
    matches = [replace(listing, source=file) for listing in listings(table, overrides)]
    if match is None:
        playing = [listing for listing in matches if team and name_key(team) in map(name_key, listing.teams)]
        chosen = next(iter(playing or matches), None)
    else:
        chosen = ({str(one.number): one for one in matches} | {one.match: one for one in matches}).get(str(match))
    if not chosen:
        raise PicksetError(f"There is no match {match!r}. Give a match's name, or its place from 1 to {len(matches)}.")
    table = table.filter(match=chosen.match)
    return Picked(listing=chosen, table=table, team=_team(chosen, team, (0, 0)), among=len(matches), failed=failed)


def _from_season(season: Season, match: int | str | None, team: str | None) -> Picked:
    team = team if team is None or team.upper() in LETTERS else season.team(team)
    if match is not None:
        chosen = season.match(match)
    elif newest := season.matches(limit=1, team=None if team is None or team.upper() in LETTERS else team):
        chosen = newest[0]
    else:
        raise PicksetError("The season has no match yet. Give a match's file, or run `pickset buy season add`.")
    seen = season.count(team=chosen.teams[0]), season.count(team=chosen.teams[1])
    table = as_table(season.table([chosen.number]))
    return Picked(listing=chosen, table=table, team=_team(chosen, team, seen), among=season.count(), failed={})


def _team(listing: Listing, wanted: str | None, seen: tuple[int, int]) -> str:
    """By default the one with more matches, which is likely the user's own; then the loser, who has more to learn."""
    if wanted is None:
        score = listing.score or (0, 0)
        return LETTERS[(seen[1], -score[1]) > (seen[0], -score[0])]
    known = {"a": "A", "b": "B"} | dict(zip(map(name_key, listing.teams), LETTERS, strict=True))
    if name_key(wanted) not in known:
        raise PicksetError("{!r} did not play in this match. Give {!r} or {!r}.".format(wanted[:100], *listing.teams))
    return known[name_key(wanted)]
