"""`pickset buy`: train, score and ask the purchase model."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pickset.cli import buy_advice, buy_paper
from pickset.cli.buy_options import CatalogueFile, ModelFolder, TableFile, overrides
from pickset.cli.common import AsJson, Force, Seed, group, print_json

if TYPE_CHECKING:
    from pickset.buy.train.loop import Training

app = group("Predict and advise Counter-Strike purchases.\n\nExample: pickset buy advise --side CT --money 4300")
app.add_typer(buy_advice.app)
app.add_typer(buy_paper.app)

RunFolder = Annotated[Path, typer.Option(metavar="DIR", help="The run's folder. The same command resumes it.")]
Steps = Annotated[int | None, typer.Option(min=1, help="Training steps. By default they follow the table's size.")]
View = Annotated[str, typer.Option(metavar="all|own", help="Show all ten players, or only the buyer.")]


def _matches(count: int) -> str:
    return "1 match" if count == 1 else f"{count} matches"


def _report(training: Training, as_json: bool) -> None:
    if as_json:
        return print_json(training)
    score = "" if training.validation_f1 is None else f", with a validation F1 of {training.validation_f1:.3f}"
    typer.echo(f"{training.folder} holds the model from step {training.best_step} of {training.steps}{score}.")


@app.command()
def train(
    table: TableFile,
    out: RunFolder,
    preset: Annotated[str, typer.Option(metavar="NAME", help="default, or a paper-* row of Table 3.")] = "default",
    seed: Seed = 0,
    steps: Steps = None,
    catalogue: CatalogueFile = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Train a model on a table's train split.

    Example: pickset buy train rounds.csv --out runs/buy
    """
    from pickset.buy.train import train

    training = train(table, out, preset=preset, seed=seed, steps=steps, overrides=overrides(catalogue), force=force)
    _report(training, as_json)


@app.command()
def fine_tune(
    table: TableFile,
    out: RunFolder,
    model: ModelFolder = None,
    seed: Seed = 0,
    steps: Steps = None,
    catalogue: CatalogueFile = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Teach a model your own team's players and style.

    Example: pickset buy fine-tune our-matches.csv --out runs/ours
    """
    from pickset.buy.train import fine_tune

    _report(fine_tune(table, out, model, seed=seed, steps=steps, overrides=overrides(catalogue), force=force), as_json)


@app.command()
def evaluate(
    table: TableFile,
    model: ModelFolder = None,
    split: Annotated[str, typer.Option(metavar="train|validation|test|all", help="The rows to score.")] = "test",
    view: View = "all",
    adapt: Annotated[bool, typer.Option(help="Let a paper-* model adapt to each match (K = 5, or else 0).")] = True,
    strangers: Annotated[bool, typer.Option("--strangers", help="Score as if the model knew no player.")] = False,
    include_trained: Annotated[
        bool, typer.Option("--include-trained", help="Also score matches that the model learned from.")
    ] = False,
    catalogue: CatalogueFile = None,
    as_json: AsJson = False,
) -> None:
    """Score a model beside the baselines.

    Example: pickset buy evaluate rounds.csv --view own
    """
    from pickset.buy.evaluate import evaluate

    result = evaluate(
        table,
        model,
        split=split,
        view=view,
        adapt=adapt,
        strangers=strangers,
        include_trained=include_trained,
        overrides=overrides(catalogue),
    )
    if as_json:
        return print_json(result)
    low, high = result.f1_interval
    typer.echo(f"F1 {result.f1:.3f} ({low:.3f} to {high:.3f}) on {result.rows:,} rows of {_matches(result.matches)}")
    if result.left_out:
        typer.echo(f"Left out {_matches(result.left_out)} that the model learned from.")
    if result.trained_matches is None:
        typer.echo("This model has no full record of its training matches, so these may not be held out.")
    elif result.trained_matches:
        typer.echo(f"Not a held-out score: the model learned from {_matches(result.trained_matches)} of these.")
    if result.familiar:
        typer.echo(f"The model knows the player's habits in {result.familiar:.0%} of the rows.")
    parts = {
        "Measures": {"precision": result.precision, "recall": result.recall, "exact basket": result.exact},
        "F1 by category": {"gun": result.f1_gun, "grenade": result.f1_grenade, "equipment": result.f1_equipment},
        "F1 by tier": result.tiers,
        "Baselines": result.baselines,
    }
    for title, scores in parts.items():
        if scores:
            typer.echo(f"{title + ':':16}" + ", ".join(f"{name} {score:.3f}" for name, score in scores.items()))


@app.command()
def predict(
    table: TableFile,
    out: Annotated[Path, typer.Option(metavar="FILE.csv", help="Where the predictions go, as CSV or .parquet.")],
    model: ModelFolder = None,
    view: View = "all",
    details: Annotated[bool, typer.Option("--details", help="Add the likeliest basket and probabilities.")] = False,
    catalogue: CatalogueFile = None,
    force: Force = False,
) -> None:
    """Predict the purchase in every row that has money.

    Example: pickset buy predict rounds.csv --out predicted.csv
    """
    from pickset.buy.predict import write_predictions

    rows = write_predictions(table, out, model, view=view, details=details, overrides=overrides(catalogue), force=force)
    typer.echo(f"Wrote {rows:,} predictions to {out}.")
