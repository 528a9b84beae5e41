"""Options and output that every command group shares."""

import json
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Force = Annotated[bool, typer.Option("--force", help="Replace the output even if something in it would be lost.")]
Seed = Annotated[int, typer.Option(min=0, max=2**31 - 1, help="Seed of all randomness.")]
Device = Annotated[str, typer.Option(metavar="cpu|cuda", help="Where the network runs.")]


def group(summary: str | None = None) -> typer.Typer:
    # Plain help: importing Rich's formatter would double the time that --help takes.
    return typer.Typer(
        help=summary, no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
    )


def print_table(rows: Sequence[Mapping[str, Any]]) -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table(*(rows[0] if rows else ()), box=None)
    for row in rows:
        table.add_row(*map(str, row.values()))
    Console(markup=False, width=160).print(table)


def print_json(result: Any) -> None:
    """Print dataclasses, dicts and lists as one JSON object."""
    import msgspec

    typer.echo(json.dumps(msgspec.to_builtins(result, enc_hook=str)))
