"""`pickset mario`: train, score and watch agents."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from pickset.cli.common import AsJson, Device, Force, Seed, group, print_json, print_table
from pickset.errors import PicksetError

app = group("Play Super Mario Bros. with actions never trained on.\n\nExample: pickset mario evaluate")

Folder = Annotated[Path | None, Argument(metavar="[DIR]", help="A run folder. Without it, the shipped agent plays.")]
Out = Annotated[Path, Option(metavar="DIR", help="Where the work is kept. The same command goes on from there.")]
Levels = Annotated[str, Option(help="1-1 to 8-4, several with commas between, or all.")]
_LEVEL_NAMES = (
    "1-1 to 8-4 or all, lost-1-1 to lost-4-4 or lost, generated:SEED, game (1-1 to 8-4 in one run) or a level file. "
)
PlayedLevel = Annotated[str | None, Option(help=f"{_LEVEL_NAMES}By default the agent's own, or 1-1.")]
ShippedAgent = Annotated[
    str | None, Option(metavar="all-levels|zero-shot", help="By default zero-shot, or all-levels on its own 32.")
]
LookAhead = Annotated[bool, Option("--look-ahead", help="Try futures on snapshots before each move.")]
Minutes = Annotated[float | None, Option(help="Budget of a run in minutes, its earlier sittings included.")]
Steps = Annotated[int | None, Option(help="Budget in steps instead, which makes a run repeatable.")]
Changes = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change a setting of the preset, as in presses=3.")
]
Actions = Annotated[str, Option(metavar="train|validation|test", help="Which actions are on offer.")]
Offer = Annotated[int, Option(help="How many actions an episode offers.")]
Rom = Annotated[Path | None, Option(metavar="FILE", help="The game. By default, gym-super-mario-bros's file.")]
PRESET_NAMES = "default, zero-shot, all-levels, pixels, paper-baseline, paper-ff, paper-rnn or paper-rnn-long."


@app.command()
def train(
    out: Out,
    level: Annotated[str | None, Option(help="Levels with commas between, or all. By default the preset's.")] = None,
    preset: Annotated[str, Option(help=PRESET_NAMES)] = "default",
    seed: Seed = 0,
    split_seed: Annotated[int, Option(min=0, max=2**31 - 1, help="Seed of the split of the actions.")] = 0,
    minutes: Minutes = None,
    steps: Steps = None,
    start_from: Annotated[str | None, Option(metavar="AGENT|DIR", help="Begin with this agent's weights.")] = None,
    changes: Changes = None,
    threads: Annotated[int | None, Option(min=1, help="By default one for each core, up to 8.")] = None,
    rom: Rom = None,
    device: Device = "cpu",
    force: Force = False,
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
        start_from=start_from,
        changes=parse_changes(changes),
        threads=threads,
        force=force,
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
    agent: ShippedAgent = None,
    look_ahead: LookAhead = False,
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
    options |= {"agent": agent, "look_ahead": look_ahead, "quiet": False}
    score = evaluation.evaluate(folder, level, policy=policy, **options)
    if as_json:
        return print_json(score)
    if len(score.completion_by_level) > 1:
        print_table([{"level": name, "finished": f"{share:.0%}"} for name, share in score.completion_by_level.items()])
    names = {"agent": "Agent, looking ahead", "random": "Looking ahead with no network"} if look_ahead else {}
    typer.echo(f"{names.get(policy, policy.capitalize())}: {score.summary()}")
    if score.ended_in:
        typer.echo(f"Ended in: {', '.join(f'{name} ({count})' for name, count in score.ended_in.items())}.")
    if policy == "agent":
        control = evaluation.evaluate(folder, level, policy="random", **options)
        typer.echo(f"{names.get('random', 'Random')}: {control.summary()}")
    typer.echo(f"Of the {score.actions} actions on offer, {score.train_actions_offered} were seen in training.")


@app.command()
def play(
    out: Annotated[Path, Option(metavar="FILE", help="A .gif or .mp4 file.")],
    folder: Folder = None,
    level: PlayedLevel = None,
    actions: Actions = "test",
    offer: Offer = 64,
    seed: Seed = 0,
    agent: ShippedAgent = None,
    look_ahead: LookAhead = False,
    rom: Rom = None,
    device: Device = "cpu",
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Record one episode, with the buttons pressed.

    Example: pickset mario play --agent zero-shot --level generated:7 --out mario.gif
    """
    from pickset.mario import video

    options: dict[str, Any] = {"actions": actions, "offer": offer, "seed": seed, "rom": rom, "device": device}
    made = video.play(folder, level, out=out, agent=agent, look_ahead=look_ahead, force=force, **options)
    print_json(made) if as_json else typer.echo(f"Wrote {out}: {made.level}, {made.outcome} at x = {made.x}.")


@app.command()
def levels(
    out: Annotated[Path, Option(metavar="FILE", help="A .png file to draw, or a .json level file.")],
    seed: Annotated[int | None, Option(help="Which generated level; 0 by default.")] = None,
    difficulty: Annotated[float | None, Option(help="From 0 to 1. By default the seed draws one.")] = None,
    level: Annotated[Path | None, Option(metavar="FILE", help="A level file, in place of a generated level.")] = None,
    rom: Rom = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Draw or save a generated level, or draw a level file.

    Example: pickset mario levels --seed 7 --out level.png
    """
    from pickset.mario.levels import draw_level, generate, read_level, write_level

    if out.suffix.lower() not in (".png", ".json"):
        raise PicksetError(f"Cannot write {out.name}. Give a name that ends in .png or .json.")
    if level and (seed, difficulty) != (None, None):
        raise PicksetError("--seed and --difficulty make a level, and --level reads one. Give one or the other.")
    made = read_level(level) if level else generate(seed or 0, difficulty)
    if out.suffix.lower() == ".png":
        draw_level(made, out, force=force, rom=rom)
    else:
        write_level(made, out, force=force)
    if as_json:
        return print_json({"path": out, "kind": made.kind, "world": made.world, "columns": made.columns})
    typer.echo(f"Wrote {out}: {made.kind}, world {made.world}, {made.columns} blocks long.")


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
