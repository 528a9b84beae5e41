"""`pickset serve`: the web app."""

from pathlib import Path
from typing import Annotated

import typer

from pickset.cli.buy_options import CatalogueFile, ModelFolder, overrides
from pickset.cli.buy_season import SeasonFile
from pickset.cli.common import group

app = group()


@app.command()
def serve(
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="By default 8730. 0 is any free one.")] = None,
    host: Annotated[str, typer.Option(help="0.0.0.0 lets in your whole network, such as your phone.")] = "127.0.0.1",
    runs: Annotated[Path | None, typer.Option(metavar="DIR", help="Mario runs to show. By default ./runs.")] = None,
    model: ModelFolder = None,
    catalogue: CatalogueFile = None,
    rom: Annotated[Path | None, typer.Option(metavar="PATH", help="super-mario-bros.nes, if not installed.")] = None,
    token: Annotated[str | None, typer.Option(help="The feed's token, for a cfg that was written elsewhere.")] = None,
    season: SeasonFile = None,
) -> None:
    """Serve the buy advisor, live advice, match review and Mario.

    Example: pickset serve --port 8730
    """
    from pickset.errors import PicksetError
    from pickset.web.server import serve
    from pickset.web.settings import Settings

    if runs and not runs.is_dir():
        raise PicksetError(f"{runs} is not a folder. Give the folder that holds your training runs.")
    port = Settings.port if port is None else port
    settings = Settings(
        host=host,
        port=port,
        token=token,
        model=model,
        overrides=overrides(catalogue),
        runs=runs or Settings.runs,
        rom=rom,
        season=season,
    )
    serve(settings, lambda address: typer.echo(f"pickset is at {address} (Ctrl-C stops it)"))
