"""A grid of levels, seeds and presets, gathered into one table and one picture."""

import contextlib
import csv
import itertools
import re
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from pickset.errors import PicksetError
from pickset.mario.levels.names import parse_levels
from pickset.mario.trials import Result, Sweep, Trial, run_trials
from pickset.runs.curves import save_figure
from pickset.runs.numbers import whole
from pickset.runs.outputs import check_output, writing

_COMMAND = "mario sweep"
_KEY = ("level", "preset", "seed")
_COLUMNS = (*_KEY, "steps", "seconds", "validation", "test", "test_reward", "stuck")
_MOST_RUNS = 10_000

type Row = dict[str, Any]


def sweep(
    out: Path | str,
    level: str = "1-1",
    seeds: Sequence[int] = (0,),
    presets: Sequence[str] = ("default",),
    *,
    changes: Mapping[str, Any] | None = None,
    force: bool = False,
    **options: Any,
) -> Sweep:
    """Train an agent for each level, seed and preset, and add them to results.csv and results.png beside their folders.

    `options` are those of `run_trials`.
    """
    table, picture, levels = Path(out) / "results.csv", Path(out) / "results.png", parse_levels(level)
    if not 0 < (count := len(presets) * len(levels) * len(seeds)) <= _MOST_RUNS:
        raise PicksetError(f"A sweep has from 1 to {_MOST_RUNS:,} runs, not {count:,}. Change its levels or seeds.")
    check_output(table, _COMMAND, force=force, loss=_loss)
    check_output(picture, _COMMAND, force=force)
    grid = dict.fromkeys(itertools.product(presets, levels, [whole("A seed", seed) for seed in seeds]))
    changes = dict(changes or {})
    trials = [Trial(_folder(preset, name, seed), name, preset, seed, changes) for preset, name, seed in grid]
    done = run_trials(out, trials, **options)
    if done.results:
        with writing(table, _COMMAND, force=force, loss=_loss) as scratch:
            rows = _merged(_read_table(table) or [], table_rows(done.results))
            _write_table(scratch, rows)
        with writing(picture, _COMMAND, force=force) as scratch:
            draw_levels(scratch, rows)
    return done


def _folder(preset: str, level: str, seed: int) -> str:
    """A level's name may be a path, or hold characters that no folder's can."""
    if not re.fullmatch(r"[\w-]+", level):
        level = f"{re.sub(r'\W+', '-', level)[-40:].strip('-')}-{zlib.crc32(level.encode()):08x}"
    return f"{preset}_{level}_{seed}"


def table_rows(results: Sequence[Result]) -> list[Row]:
    return [
        {name: value for name, value in asdict(result.trial).items() if name in _KEY}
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


def _read_table(path: Path) -> list[Row] | None:
    """The rows of an earlier sweep, with any columns that were added since. None if the file is something else."""
    try:
        with path.open(newline="", encoding="utf-8-sig") as file:
            rows = list(reader := csv.DictReader(file))
            names = reader.fieldnames or []
    except OSError, UnicodeError, csv.Error:
        return None
    regular = len(set(names)) == len(names) and not any(None in row for row in rows)  # every cell has its own column
    return rows if regular and set(names) >= set(_COLUMNS) else None


def _loss(path: Path) -> str | None:
    if _read_table(path) is None:
        return f"what it holds: it is not UTF-8 with commas between and a first line that names {', '.join(_COLUMNS)}"
    return None


def _merged(earlier: list[Row], rows: list[Row]) -> list[Row]:
    """The earlier rows, with the new figures of runs that they list, and then the other runs."""

    def key(row: Row) -> tuple[str, ...]:
        return tuple(str(row[name]) for name in _KEY)

    new = {key(row): row for row in rows}
    return [row | new.pop(key(row), {}) for row in earlier] + list(new.values())


def _write_table(path: Path, rows: list[Row]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def draw_levels(path: Path, rows: Sequence[Row]) -> None:
    """A bar for each level and preset at the mean over seeds, and a dot for each seed if there are several."""
    finished: dict[tuple[str, str], list[float]] = defaultdict(list)
    for row in rows:
        with contextlib.suppress(TypeError, ValueError):  # a row that someone added as a note
            share = 100 * float(row["test"])
            finished[row["level"], row["preset"]].append(share)
    levels, presets = (list(dict.fromkeys(names)) for names in zip(*finished, strict=True))
    figure = Figure(figsize=(min(max(4, 1 + 0.27 * len(levels) * len(presets)), 60), 2.8), layout="constrained")
    axes, width = figure.subplots(), 0.8 / len(presets)
    for order, preset in enumerate(presets):
        for place, level in enumerate(levels):
            shares = finished[level, preset]
            x = place - 0.4 + (order + 0.5) * width
            axes.bar(x, sum(shares) / max(len(shares), 1), width, color=f"C{order}", label=None if place else preset)
            if len(shares) > 1:
                axes.plot([x] * len(shares), shares, "k.")
    crowded = len(levels) > 16 or max(map(len, levels)) > 4
    axes.set_xticks(range(len(levels)), levels, fontsize="small", rotation=90 * crowded)
    axes.set(ylim=(0, 104), xlim=(-0.7, len(levels) - 0.3), ylabel="Finished, %", title="Episodes with test actions")
    axes.grid(axis="y", alpha=0.3)
    if len(presets) > 1:
        axes.legend(fontsize="small")
    save_figure(figure, path)
