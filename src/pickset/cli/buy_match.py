"""`pickset buy review` and `scout`: after a match, and before the next."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pickset.cli.buy_options import CatalogueFile, ModelFolder, overrides
from pickset.cli.buy_season import Map, SeasonFile
from pickset.cli.common import AsJson, Force, group, print_json, print_table
from pickset.errors import PicksetError

if TYPE_CHECKING:
    from pickset.buy.season import Season

app = group()


@app.command()
def review(
    out: Annotated[Path, typer.Option(metavar="REPORT.html", help="Where the report goes.")],
    match_file: Annotated[
        Path | None,
        typer.Argument(metavar="[MATCH_FILE]", help="A demo, log, export, table or folder. By default your season."),
    ] = None,
    match: Annotated[
        str | None, typer.Option(metavar="NAME|N", help="By default a file's first, or the season's newest.")
    ] = None,
    team: Annotated[
        str | None, typer.Option(metavar="NAME|A|B", help="By default the one with more matches, or else the loser.")
    ] = None,
    season: SeasonFile = None,
    model: ModelFolder = None,
    catalogue: CatalogueFile = None,
    force: Force = False,
) -> None:
    """Write a report on what a team's buying cost it in a match, as one HTML file.

    Example: pickset buy review match.dem --team "Red Foxes" --out report.html
    """
    from pickset.buy.records.account import printable
    from pickset.web.report import write_report

    source = _source(match_file, season)
    done = write_report(source, out, match=match, team=team, model=model, overrides=overrides(catalogue), force=force)
    listing, costs = done.match, done.verdict.costliest if done.verdict else []
    teams = " against ".join(listing.teams[:: 1 if done.team == "A" else -1])
    typer.echo(printable(f"Wrote {out}: {listing.rounds} rounds of {teams}. {listing.lacks}".strip()))
    for cost in (cost for cost in costs if cost.clear):
        better = "other baskets" if cost.calls[0] == cost.calls[1] else f"a {cost.calls[1]}"
        typer.echo(f"Round {cost.round} cost {100 * cost.cost:.1f} points: a {cost.calls[0]}. Better: {better}.")
    if done.verdict and done.verdict.judged and not any(cost.clear for cost in costs):
        typer.echo("No buy clearly cost anything.")
    if match is None and done.among > 1:
        typer.echo(f"This is match {listing.number}, one of {done.among:,}. Choose another with --match N.")
    if done.failed:
        failures = [f"{name}: {cause}" for name, cause in done.failed.items()]
        typer.echo("\n  ".join(["These parts were not read:", *failures]), err=True)


@app.command()
def scout(
    team: Annotated[str, typer.Option(metavar="NAME", help="In a table without team names, one of its players.")],
    table: Annotated[Path | None, typer.Argument(metavar="[TABLE]", help="By default your season.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="REPORT.html", help="Write the one-page report.")] = None,
    last: Annotated[int, typer.Option(min=1, help="How many of the team's latest matches to count.")] = 30,
    map_: Map = None,
    season: SeasonFile = None,
    catalogue: CatalogueFile = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Say how a team buys, and what to call against it.

    Example: pickset buy scout --team "Blue Owls" --out owls.html
    """
    from pickset.buy.records.account import printable
    from pickset.buy.scout import scout

    source, prices = _source(table, season), overrides(catalogue)
    if out:
        from pickset.web.report import write_scouting

        report = write_scouting(team, source, out, last=last, map=map_, overrides=prices, force=force)
    else:
        report = scout(team, source, last=last, map=map_, overrides=prices)
    if as_json:
        return print_json(report)
    for line in (f"{report.team}. Matches: {len(report.matches):,}.", *report.headlines, ""):
        typer.echo(printable(line))
    print_table(
        [
            {"side": one.side, "when": one.when}
            | {call: f"{rate.rate:.0%} ({rate.count}/{rate.of})" for call, rate in one.calls.items()}
            | {"your call": ", ".join(f"${a.cash:,} {a.call}" if a.cash else a.call for a in one.answers)}
            for one in report.situations
        ]
    )
    typer.echo(f"\nWrote {out}" if out else "\n--out REPORT.html adds each player's habits and the league's rates.")


def _source(file: Path | None, season: Path | None) -> Path | Season:
    from pickset.buy.season import Season

    if file and season:
        raise PicksetError("There is both a file and --season. Give one.")
    return file or Season(season)
