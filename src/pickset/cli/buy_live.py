"""`pickset buy live-config`: connect the game."""

from pathlib import Path
from typing import Annotated

import typer

from pickset.cli.common import Force, group

app = group()


@app.command()
def live_config(
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="The game's cfg folder. By default CS2's.")] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="That of pickset serve. By default 8730.")] = None,
    host: Annotated[str, typer.Option(help="Where pickset serve runs, as the game's machine sees it.")] = "127.0.0.1",
    force: Force = False,
) -> None:
    """Make the game send its live feed to pickset serve.

    Writes a Game State Integration cfg with a fresh token. Earlier tokens stop working.

    Example: pickset buy live-config
    """
    from pickset.buy.live.config import PORT, address, write_config

    path = write_config(out, host=host, port=port or PORT, force=force)
    command = "pickset serve" + (f" --port {port}" if port else "")
    command += "" if host in ("127.0.0.1", "localhost") else f" --host {host}"
    typer.echo(f"Wrote {path}\nRestart the game, run `{command}` and open {address(host, port or PORT)}/live")
