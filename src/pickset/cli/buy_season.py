"""`pickset buy season`: keep matches, and find them again."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pickset.cli.buy_import import SOME_FILES_FAILED, Out, Workers
from pickset.cli.buy_options import CatalogueFile, overrides
from pickset.cli.common import AsJson, Force, group, print_json, print_table

if TYPE_CHECKING:
    from pickset.buy.facts.listing import Listing
    from pickset.buy.season import Season

app = group("Keep your matches in one file.\n\nExample: pickset buy season add demos/")
SeasonFile = Annotated[Path | None, typer.Option(metavar="FILE", help="By default the season in your data folder.")]
Team = Annotated[str | None, typer.Option(metavar="NAME", help="Only this team's matches.")]
Map = Annotated[str | None, typer.Option("--map", metavar="MAP", help="Only matches on this map.")]
Since = Annotated[str | None, typer.Option(metavar="YYYY-MM-DD", help="Only matches from this day on.")]
Until = Annotated[str | None, typer.Option(metavar="YYYY-MM-DD", help="Only matches up to this day.")]
Search = Annotated[str | None, typer.Option(metavar="WORDS", help="In team, map, date, title or file name.")]


@app.command()
def add(
    paths: Annotated[list[Path], typer.Argument(metavar="FILE_OR_FOLDER...", readable=False, help="What to add.")],
    season: SeasonFile = None,
    catalogue: CatalogueFile = None,
    workers: Workers = None,
    as_json: AsJson = False,
) -> None:
    """Add whatever `pickset buy import` reads.

    A match that is already there is left alone, or gains the rounds that it lacked. If some files cannot be read, each
    is named, the rest are added and the exit code is 3.

    Example: pickset buy season add demos/ server.log.gz
    """
    added = _open(season).add(paths, overrides=overrides(catalogue), workers=workers, quiet=False)
    if as_json:
        print_json(added)
    else:
        _print_matches(added.new + added.extended)
        typer.echo(added)
    if added.failed:
        failures = [f"{name}: {cause}" for name, cause in added.failed.items()]
        typer.echo("\n  ".join(["These files were not added:", *failures]), err=True)
        raise typer.Exit(SOME_FILES_FAILED if added.new + added.extended + added.known else 1)


@app.command("list")
def list_(
    team: Team = None,
    map_: Map = None,
    since: Since = None,
    until: Until = None,
    search: Search = None,
    limit: Annotated[int, typer.Option(min=1, help="The most matches to show.")] = 100,
    season: SeasonFile = None,
    as_json: AsJson = False,
) -> None:
    """List matches, newest first.

    Example: pickset buy season list --team "Red Foxes" --map mirage
    """
    from pickset.buy.season.queries import Filter

    stored, only = _open(season), Filter(team=team, map=map_, since=since, until=until, search=search)
    matches, total = stored.matches(limit=limit, **only), stored.count(**only)
    if as_json:
        return print_json({"season": stored.path, "total": total, "matches": matches})
    _print_matches(matches)
    typer.echo(f"Showing {len(matches):,} of {total:,} matches in {stored.path}")


@app.command()
def teams(season: SeasonFile = None, as_json: AsJson = False) -> None:
    """List the teams, and how many matches each has.

    Example: pickset buy season teams
    """
    from pickset.buy.records.account import printable

    found = _open(season).teams()
    if as_json:
        return print_json({"teams": found})
    print_table([{"team": printable(name), "matches": count} for name, count in found.items()])


@app.command()
def rename(
    match: Annotated[str, typer.Argument(metavar="MATCH", help="Its number in the list.")],
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="What to call the match.")] = None,
    team_a: Annotated[str | None, typer.Option(metavar="NAME", help="Who the first team was.")] = None,
    team_b: Annotated[str | None, typer.Option(metavar="NAME", help="Who the second team was.")] = None,
    season: SeasonFile = None,
) -> None:
    """Name one match, or the teams in it.

    Example: pickset buy season rename 7 --title "Cup final" --team-a "Red Foxes"
    """
    _print_matches([_open(season).rename(match, title=title, team_a=team_a, team_b=team_b)])


@app.command()
def merge(
    names: Annotated[list[str], typer.Argument(metavar="NAME...", help="The names that a team has had.")],
    into: Annotated[str, typer.Option(metavar="NAME", help="The name to keep, old or new.")],
    season: SeasonFile = None,
) -> None:
    """Give a team one name in every match, now and later.

    Example: pickset buy season merge RedFoxes "RF Academy" --into "Red Foxes"
    """
    stored = _open(season)
    stored.merge(names, into)
    typer.echo(f"Matches of {stored.team(into)}: {stored.count(team=into):,}.")


@app.command()
def remove(
    matches: Annotated[list[str], typer.Argument(metavar="MATCH...", help="Their numbers in the list.")],
    season: SeasonFile = None,
) -> None:
    """Remove matches from the season.

    Example: pickset buy season remove 7 8
    """
    removed = _open(season).remove(*matches)
    _print_matches(removed)
    typer.echo(f"Matches removed: {len(removed):,}.")


@app.command()
def export(
    out: Out,
    team: Team = None,
    map_: Map = None,
    since: Since = None,
    until: Until = None,
    search: Search = None,
    season: SeasonFile = None,
    force: Force = False,
) -> None:
    """Write matches as a match table.

    Example: pickset buy season export --out season.csv
    """
    count = _open(season).export(out, force=force, team=team, map=map_, since=since, until=until, search=search)
    typer.echo(f"Wrote {out}. Matches: {count:,}.")


def _open(path: Path | None) -> Season:
    from pickset.buy.season import Season

    return Season(path)


def _print_matches(matches: Sequence[Listing]) -> None:
    from pickset.buy.records.account import printable

    rows = [
        {
            "match": listing.number,
            "date": listing.date or "",
            "map": listing.map or "",
            "team A": listing.teams[0],
            "score": "{}:{}".format(*listing.score) if listing.score else "",
            "team B": listing.teams[1],
            "notes": " ".join(filter(None, (listing.label or listing.source, listing.lacks))),
        }
        for listing in matches
    ]
    if rows:
        print_table([{name: printable(str(cell)) for name, cell in row.items()} for row in rows])
