"""The agents on offer, and the curves and results of training runs. This runs in Mario's worker process."""

import itertools
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pickset.errors import PicksetError
from pickset.mario.agents import store
from pickset.mario.levels import LEVELS, LOST_LEVELS, parse_levels
from pickset.mario.training.validation import PANELS
from pickset.mario.trials import stored_result
from pickset.rl.agent import WEIGHTS
from pickset.rl.sitting import kept_row
from pickset.runs.directory import MANIFEST, open_run

MAX_RUNS = 1000
_MAX_DEPTH = 3
_MAX_POINTS = 300


def list_agents(runs: Path) -> dict[str, Any]:
    def summaries(named: Iterator[tuple[str, Path]]) -> list[dict[str, Any]]:
        return list(filter(None, itertools.starmap(_summary, itertools.islice(named, MAX_RUNS))))

    found = {"shipped": summaries(_shipped()), "runs": summaries(_runs(runs))}
    return {"levels": LEVELS, "lost": LOST_LEVELS, "folder": str(runs)} | found


def run_folder(runs: Path, name: str) -> Path:
    """Only a name from the listing opens anything, so none can lead out of `runs`."""
    for listed, folder in itertools.chain(_shipped(), _runs(runs)):
        if listed == name:
            return folder
    raise PicksetError(
        f"There is no run {name[:80]!r} in {runs}. Choose one from the list, or serve with other --runs."
    )


def curves(runs: Path, name: str) -> dict[str, dict[str, list[tuple[int, float]]]]:
    """For each panel and each of its metrics, the points (steps, value)."""
    rows = open_run(run_folder(runs, name), store.KIND).metrics()

    def points(metric: str) -> list[tuple[int, float]]:
        known = [(row["steps"], row[metric]) for row in rows if row.get(metric) is not None and "steps" in row]
        return known[:: -(1 + len(known) // _MAX_POINTS)][::-1]

    return {title: {metric: points(metric) for metric in metrics} for title, metrics in PANELS.items()}


def _shipped() -> Iterator[tuple[str, Path]]:
    return ((f"Shipped: {name}", store.SHIPPED / name) for name in store.AGENTS)


def _runs(runs: Path) -> Iterator[tuple[str, Path]]:
    """Each run's name and folder. Links are not followed."""
    for folder, inner, files in os.walk(runs):
        within = Path(folder).relative_to(runs)
        deep = len(within.parts) >= _MAX_DEPTH
        inner[:] = [] if deep or MANIFEST in files else sorted(name for name in inner if not name.startswith("."))
        if MANIFEST in files:
            yield within.as_posix(), Path(folder)


def _summary(name: str, folder: Path) -> dict[str, Any] | None:
    summary: dict[str, Any] = {"name": name}
    try:
        run = open_run(folder)
        if run.kind != store.KIND:
            return None
        rows, level = run.metrics() or [{}], str(run.stored_settings.get("level", LEVELS[0]))
        summary |= {"level": level, "levels": parse_levels(level), "playable": (folder / WEIGHTS).is_file()}
    except (PicksetError, OSError) as error:
        return summary | {"error": str(error)}
    summary |= {
        "steps": rows[-1].get("steps"),
        "seconds": rows[-1].get("seconds"),
        "validation": kept_row(rows).get("completion"),
    }
    if result := stored_result(folder):  # only a sweep scores its runs on test actions
        summary["test"] = result.test.completion
    return summary
