"""`pickset buy review`: after a match."""

from pathlib import Path
from typing import Annotated

import typer

from pickset.cli.buy_options import CatalogueFile, ModelFolder, overrides
from pickset.cli.common import Force, group

app = group()


@app.command()
def review(
    match_file: Annotated[Path, typer.Argument(metavar="MATCH_FILE", help="A demo, log, export, table or folder.")],
    out: Annotated[Path, typer.Option(metavar="REPORT.html", help="Where the report goes.")],
    match: Annotated[str | None, typer.Option(metavar="NAME|N", help="Which of several. By default the first.")] = None,
    model: ModelFolder = None,
    catalogue: CatalogueFile = None,
    force: Force = False,
) -> None:
    """Write a report on a match's buying, as one HTML file.

    Example: pickset buy review match.dem --out report.html
    """
    from pickset.buy.records.account import printable
    from pickset.web.report import write_report

    done = write_report(match_file, out, match=match, model=model, overrides=overrides(catalogue), force=force)
    typer.echo(f"Wrote {out}: {done.match.rounds} rounds of {printable(done.match.match)}.")
    if match is None and len(done.matches) > 1:
        typer.echo(f"This is the first of {len(done.matches)} matches. Choose another with --match 2.")
    if done.failures:
        typer.echo("\n  ".join(["These parts were not read:", *done.failures]), err=True)
