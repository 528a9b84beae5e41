"""`pickset mario sweep` and `paper`: many runs at once."""

import re
from typing import Annotated, Any

from typer import Option

from pickset.cli.common import AsJson, Device, Force, Seed, group, print_json, print_table
from pickset.cli.mario import PRESET_NAMES, Changes, Levels, Minutes, Out, Rom, Steps, parse_changes
from pickset.errors import PicksetError

app = group()

Workers = Annotated[int | None, Option(help="Local processes. By default one for each core.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster instead.")]


@app.command()
def sweep(
    out: Out,
    level: Levels = "1-1",
    seeds: Annotated[str, Option(help="Seeds with commas between.")] = "0",
    preset: Annotated[str, Option(help=f"One or several of {PRESET_NAMES}")] = "default",
    minutes: Minutes = None,
    steps: Steps = None,
    changes: Changes = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    rom: Rom = None,
    device: Device = "cpu",
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Train and score an agent for each level, seed and preset, into one table and one picture.

    Example: pickset mario sweep --out runs/world1 --level 1-1,1-2,1-3,1-4 --seeds 0,1 --minutes 3
    """
    from pickset.mario import sweep as sweeps

    if not all(re.fullmatch(r"[0-9]{1,10}", seed.strip()) for seed in seeds.split(",")):
        raise PicksetError(f"--seeds takes whole numbers with commas between, such as 0,1,2; not {seeds!r}.")
    done = sweeps.sweep(
        out,
        level,
        [int(seed) for seed in seeds.split(",")],
        [name.strip() for name in preset.split(",")],
        changes=parse_changes(changes),
        minutes=minutes,
        steps=steps,
        workers=workers,
        scheduler=scheduler,
        rom=rom,
        device=device,
        force=force,
    )
    print_json(done) if as_json else print_table(sweeps.table_rows(done.results))
    if done.failures:
        raise PicksetError("\n".join(f"{name}: {cause}" for name, cause in done.failures.items()))


@app.command()
def paper(
    out: Out,
    minutes: Minutes = None,
    steps: Steps = None,
    seed: Seed = 0,
    exact: Annotated[bool, Option("--exact", help="Use the paper's own schedule, which needs a GPU.")] = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    rom: Rom = None,
    device: Device = "cpu",
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Train the paper's agents, 40 minutes each by default. Print its Figure 2 and draw its Figures 3 and 4.

    Example: pickset mario paper --out runs/paper
    """
    from pickset.mario.paper import reproduce

    machine: dict[str, Any] = {"workers": workers, "scheduler": scheduler, "rom": rom, "device": device}
    rows = reproduce(out, minutes=minutes, steps=steps, seed=seed, exact=exact, force=force, **machine)
    print_json({"rows": rows}) if as_json else print_table([row.cells() for row in rows])
