"""`pickset mario`: train, score and watch agents."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from pickset.cli.common import AsJson, Device, Seed, group, print_json, print_table
from pickset.errors import PicksetError

app = group("Play Super Mario Bros. with actions never trained on.\n\nExample: pickset mario evaluate")

Folder = Annotated[Path | None, Argument(metavar="[DIR]", help="A run folder. Without it, the shipped agent plays.")]
Out = Annotated[Path, Option(metavar="DIR", help="Where the work is kept. The same command goes on from there.")]
Levels = Annotated[str, Option(help="1-1 to 8-4, several with commas between, or all.")]
PlayedLevel = Annotated[str | None, Option(help="By default the agent's own; 1-1 for the shipped agent.")]
Minutes = Annotated[float | None, Option(help="Budget of a run in minutes, its earlier sittings included.")]
Steps = Annotated[int | None, Option(help="Budget in steps instead, which makes a run repeatable.")]
Changes = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change a setting of the preset, as in presses=3.")
]
Actions = Annotated[str, Option(metavar="train|validation|test", help="Which actions are on offer.")]
Offer = Annotated[int, Option(help="How many actions an episode offers.")]
Rom = Annotated[Path | None, Option(metavar="FILE", help="The game. By default, gym-super-mario-bros's file.")]
PRESET_NAMES = "default, pixels, paper-baseline, paper-ff or paper-rnn."


@app.command()
def train(
    out: Out,
    level: Levels = "1-1",
    preset: Annotated[str, Option(help=PRESET_NAMES)] = "default",
    seed: Seed = 0,
    split_seed: Annotated[int, Option(min=0, max=2**31 - 1, help="Seed of the split of the actions.")] = 0,
    minutes: Minutes = None,
    steps: Steps = None,
    changes: Changes = None,
    threads: Annotated[int | None, Option(min=1, help="By default one for each core, up to 8.")] = None,
    rom: Rom = None,
    device: Device = "cpu",
    as_json: AsJson = False,
) -> None:
    """Train until validation is solved or the budget, ten minutes by default, is used. Ctrl-C saves.

    Example: pickset mario train --out runs/first --minutes 3
    """
    from pickset.mario import training

    outcome = training.train(
        out,
        level,
        preset,
        seed=seed,
        split_seed=split_seed,
        minutes=minutes,
        steps=steps,
        changes=parse_changes(changes),
        threads=threads,
        rom=rom,
        device=device,
    )
    print_json(outcome) if as_json else typer.echo(outcome.summary)


@app.command()
def evaluate(
    folder: Folder = None,
    level: PlayedLevel = None,
    actions: Actions = "test",
    offer: Offer = 64,
    episodes: Annotated[int, Option(help="Episodes on each level.")] = 100,
    seed: Seed = 0,
    sticky: Annotated[float, Option(help="Chance in each frame that the pad keeps its last buttons.")] = 0.0,
    random_start: Annotated[int, Option(help="Wait up to this many frames before an episode.")] = 0,
    policy: Annotated[str, Option(metavar="agent|random|nearest-seen", help="Who chooses.")] = "agent",
    rom: Rom = None,
    device: Device = "cpu",
    as_json: AsJson = False,
) -> None:
    """Score an agent: greedy, one life, a fresh offer in each episode.

    Example: pickset mario evaluate runs/first --offer 16
    """
    from pickset.mario import evaluation

    options: dict[str, Any] = {"actions": actions, "offer": offer, "episodes": episodes, "seed": seed, "rom": rom}
    options |= {"sticky": sticky, "random_start": random_start, "device": device}
    score = evaluation.evaluate(folder, level, policy=policy, **options)
    if as_json:
        return print_json(score)
    if len(score.completion_by_level) > 1:
        print_table([{"level": name, "finished": f"{share:.0%}"} for name, share in score.completion_by_level.items()])
    typer.echo(f"{policy.capitalize()}: {score.summary()}")
    if policy == "agent":
        typer.echo(f"Random: {evaluation.evaluate(folder, level, policy='random', **options).summary()}")
    typer.echo(f"Of the {score.actions} actions on offer, {score.train_actions_offered} were seen in training.")


@app.command()
def play(
    out: Annotated[Path, Option(metavar="FILE", help="A .gif or .mp4 file.")],
    folder: Folder = None,
    level: PlayedLevel = None,
    actions: Actions = "test",
    offer: Offer = 64,
    seed: Seed = 0,
    rom: Rom = None,
    device: Device = "cpu",
    as_json: AsJson = False,
) -> None:
    """Record one episode, with the buttons pressed.

    Example: pickset mario play --level 4-1 --out mario.gif
    """
    from pickset.mario import video

    made = video.play(folder, level, out=out, actions=actions, offer=offer, seed=seed, rom=rom, device=device)
    print_json(made) if as_json else typer.echo(f"Wrote {out}: {made.level}, {made.outcome} at x = {made.x}.")


def parse_changes(changes: list[str] | None) -> dict[str, Any]:
    parsed = {}
    for change in changes or []:
        name, equals, text = change.partition("=")
        if not equals:
            raise PicksetError(f"--set takes NAME=VALUE, such as presses=3; not {change!r}.")
        try:
            parsed[name] = json.loads(text)
        except ValueError:
            parsed[name] = text
    return parsed
