"""The entry point, and the one place where errors become messages."""

import io
import sys

import typer

from pickset.cli import buy, buy_import, buy_live, buy_match, buy_season, mario, mario_sweep, serve
from pickset.cli.common import group
from pickset.errors import PicksetError

app = group(
    "Game agents that choose well from a changing set of options.\n\nExample: pickset buy advise --side CT --money 4300"
)
mario.app.add_typer(mario_sweep.app)
app.add_typer(mario.app, name="mario")
buy.app.add_typer(buy_import.app)
buy.app.add_typer(buy_live.app)
buy.app.add_typer(buy_match.app)
buy.app.add_typer(buy_season.app, name="season")
app.add_typer(buy.app, name="buy")
app.add_typer(serve.app)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows a pipe takes only the local code page
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except (PicksetError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(1)
