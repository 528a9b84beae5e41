"""`pickset buy counts`, `embeddings` and `reproduce`: the paper's tables and figure, on any match table."""

from pathlib import Path
from typing import Annotated

import typer

from pickset.cli.buy_options import TableFile
from pickset.cli.common import AsJson, Force, Seed, group, print_json

app = group()


def _line(*entries: object) -> None:
    typer.echo("| " + " | ".join(map(str, entries)) + " |")


def _head(*entries: object) -> None:
    _line(*entries)
    typer.echo("|---" * len(entries) + "|")


def _number(value: float | None, sign: str = "") -> str:
    return "" if value is None else f"{value:{sign}.3f}"


@app.command()
def counts(table: TableFile, as_json: AsJson = False) -> None:
    """Count the guns, grenades and equipment in each purchase (Table 2).

    Example: pickset buy counts rounds.csv
    """
    from pickset.buy.purchases import purchase_counts

    result = purchase_counts(table)
    if as_json:
        return print_json(result)
    _head("Items", 0, 1, 2, 3, "4+")
    for category, shares in result.items():
        _line(category, *(f"{share:.1%}" for share in shares))


@app.command()
def embeddings(
    table: TableFile,
    out: Annotated[Path, typer.Option(metavar="FILE.png", help="The picture.")],
    seed: Seed = 0,
    force: Force = False,
) -> None:
    """Draw the CBOW item embeddings by t-SNE (Figure 2).

    Example: pickset buy embeddings rounds.csv --out items.png
    """
    from pickset.buy.purchases import draw_embeddings

    draw_embeddings(table, out, seed=seed, force=force)
    typer.echo(f"Wrote {out}.")


@app.command()
def reproduce(
    table: TableFile,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Holds a folder for each run. The same command resumes.")],
    seeds: Annotated[int, typer.Option(min=1, help="Runs of each preset.")] = 3,
    steps: Annotated[
        int | None, typer.Option(min=1, help="Steps a run. By default they follow the table's size.")
    ] = None,
    workers: Annotated[int, typer.Option(min=1, help="Runs at once.")] = 1,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Train every paper-* preset and print Table 3 beside the published one.

    Example: pickset buy reproduce rounds.csv --out runs/table3 --workers 2
    """
    from pickset.buy.evaluate import MEASURES
    from pickset.buy.reproduce import reproduce

    result = reproduce(table, out, seeds=seeds, steps=steps, workers=workers, force=force)
    if as_json:
        return print_json(result)
    typer.echo(f"{result.scored_rows:,} test rows, {result.steps} steps a run. The paper's data differ from these.\n")
    _head(
        "Method",
        "Paper",
        "K = 0",
        "K = 5",
        "Precision",
        "Recall",
        "Gun",
        "Grenade",
        "Equipment",
        "95% interval",
        "Seeds",
    )
    for row in result.rows:
        scores = row.published, row.f1_unadapted, *map(row.scores.get, MEASURES)
        _line(
            row.method,
            *map(_number, scores),
            " to ".join(map(_number, row.f1_interval)),
            " ".join(map(_number, row.seeds)),
        )
    typer.echo()
    _head("Gain in F1 from", "Paper", "Here", "95% interval", "Seeds", "Holds")
    for effect in result.effects:
        paper, here, low, high, *each = (
            _number(v, "+") for v in (effect.published, effect.gain, *effect.interval, *effect.seeds)
        )
        _line(effect.part, paper, here, f"{low} to {high}", " ".join(each), "yes" if effect.holds else "no")
