"""A grid of levels, seeds and presets, gathered into one table and one picture."""

import csv
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from pickset.mario.levels import parse_levels
from pickset.mario.trials import Result, Sweep, Trial, run_trials
from pickset.runs.curves import save_figure
from pickset.runs.files import replacing


def sweep(
    out: Path | str,
    level: str = "1-1",
    seeds: Sequence[int] = (0,),
    presets: Sequence[str] = ("default",),
    *,
    changes: Mapping[str, Any] | None = None,
    **options: Any,
) -> Sweep:
    """Train an agent for each level, seed and preset, and write results.csv and results.png beside their folders.

    `options` are those of `run_trials`.
    """
    grid = dict.fromkeys(itertools.product(presets, parse_levels(level), seeds))
    trials = [Trial(f"{preset}_{name}_{seed}", name, preset, seed, dict(changes or {})) for preset, name, seed in grid]
    done = run_trials(out, trials, **options)
    if done.results:
        write_table(Path(out) / "results.csv", done.results)
        draw_levels(Path(out) / "results.png", done.results)
    return done


def table_rows(results: Sequence[Result]) -> list[dict[str, Any]]:
    return [
        {name: value for name, value in asdict(result.trial).items() if name in ("preset", "level", "seed")}
        | {
            "steps": result.steps,
            "seconds": round(result.seconds),
            "validation": round(result.validation_completion, 3),
            "test": result.test.completion,
            "test_reward": round(result.test.reward_mean),
            "stuck": result.stuck,
        }
        for result in results
    ]


def write_table(path: Path, results: Sequence[Result]) -> None:
    rows = table_rows(results)
    with replacing(path) as scratch, scratch.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def draw_levels(path: Path, results: Sequence[Result]) -> None:
    """A bar for each level and preset at the mean over seeds, and a dot for each seed if there are several."""
    levels = list(dict.fromkeys(result.trial.level for result in results))
    presets = list(dict.fromkeys(result.trial.preset for result in results))
    figure = Figure(figsize=(max(4, 1 + 0.27 * len(levels) * len(presets)), 2.8), layout="constrained")
    axes, width = figure.subplots(), 0.8 / len(presets)
    for order, preset in enumerate(presets):
        for place, level in enumerate(levels):
            shares = [100 * r.test.completion for r in results if (r.trial.preset, r.trial.level) == (preset, level)]
            x = place - 0.4 + (order + 0.5) * width
            axes.bar(x, sum(shares) / max(len(shares), 1), width, color=f"C{order}", label=None if place else preset)
            if len(shares) > 1:
                axes.plot([x] * len(shares), shares, "k.")
    axes.set_xticks(range(len(levels)), levels, fontsize="small", rotation=90 * (len(levels) > 16))
    axes.set(ylim=(0, 104), xlim=(-0.7, len(levels) - 0.3), ylabel="Finished, %", title="Episodes with test actions")
    axes.grid(axis="y", alpha=0.3)
    if len(presets) > 1:
        axes.legend(fontsize="small")
    save_figure(figure, path)
