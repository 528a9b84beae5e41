"""`pickset buy live-config` and `review`: before a match, and after it."""

from pathlib import Path
from typing import Annotated

import typer

from pickset.cli.buy_options import CatalogueFile, ModelFolder, overrides
from pickset.cli.common import group

app = group()


@app.command()
def live_config(
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="The game's cfg folder. By default CS2's.")] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="That of pickset serve. By default 8730.")] = None,
    host: Annotated[str, typer.Option(help="Where pickset serve runs, as the game's machine sees it.")] = "127.0.0.1",
) -> None:
    """Make the game send its live feed to pickset serve.

    Writes a Game State Integration cfg with a fresh token. Earlier tokens stop working.

    Example: pickset buy live-config
    """
    from pickset.buy.live.config import PORT, address, write_config

    path = write_config(out, host=host, port=port or PORT)
    command = "pickset serve" + (f" --port {port}" if port else "")
    command += "" if host in ("127.0.0.1", "localhost") else f" --host {host}"
    typer.echo(f"Wrote {path}\nRestart the game, run `{command}` and open {address(host, port or PORT)}/live")


@app.command()
def review(
    match_file: Annotated[Path, typer.Argument(metavar="MATCH_FILE", help="A demo, log, export, table or folder.")],
    out: Annotated[Path, typer.Option(metavar="REPORT.html", help="Where the report goes.")],
    match: Annotated[str | None, typer.Option(metavar="NAME|N", help="Which of several. By default the first.")] = None,
    model: ModelFolder = None,
    catalogue: CatalogueFile = None,
) -> None:
    """Write a report on a match's buying, as one HTML file.

    Example: pickset buy review match.dem --out report.html
    """
    from pickset.buy.records.account import printable
    from pickset.web.report import write_report

    done = write_report(match_file, out, match=match, model=model, overrides=overrides(catalogue))
    typer.echo(f"Wrote {out}: {done.match.rounds} rounds of {printable(done.match.match)}.")
    if match is None and len(done.matches) > 1:
        typer.echo(f"This is the first of {len(done.matches)} matches. Choose another with --match 2.")
    if done.failures:
        typer.echo("\n  ".join(["These parts were not read:", *done.failures]), err=True)
