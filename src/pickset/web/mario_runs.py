"""The agents on offer, and the curves and results of training runs. This runs in Mario's worker process."""

import contextlib
import itertools
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from pickset.errors import PicksetError
from pickset.mario import agents
from pickset.mario.levels import LEVELS
from pickset.mario.validation import PANELS
from pickset.rl.agent import WEIGHTS
from pickset.runs.directory import MANIFEST, open_run

MAX_RUNS = 1000
_MAX_DEPTH = 3
_MAX_POINTS = 300


def list_agents(runs: Path) -> dict[str, Any]:
    found = (_summary(folder, runs) for folder in itertools.islice(_folders(runs), MAX_RUNS))
    shipped = [level for level in LEVELS if (agents.SHIPPED / level).is_dir()]
    return {"levels": LEVELS, "shipped": shipped, "folder": str(runs), "runs": [run for run in found if run]}


def run_folder(runs: Path, name: str) -> Path:
    """Only a name from the listing opens anything, so none can lead out of `runs`."""
    for folder in _folders(runs):
        if folder.relative_to(runs).as_posix() == name:
            return folder
    raise PicksetError(
        f"There is no run {name[:80]!r} in {runs}. Choose one from the list, or serve with other --runs."
    )


def curves(runs: Path, name: str) -> dict[str, dict[str, list[tuple[int, float]]]]:
    """For each panel and each of its metrics, the points (steps, value)."""
    rows = open_run(run_folder(runs, name), agents.KIND).metrics()

    def points(metric: str) -> list[tuple[int, float]]:
        known = [(row["steps"], row[metric]) for row in rows if row.get(metric) is not None and "steps" in row]
        return known[:: -(1 + len(known) // _MAX_POINTS)][::-1]

    return {title: {metric: points(metric) for metric in metrics} for title, metrics in PANELS.items()}


def _folders(runs: Path) -> Iterator[Path]:
    """Links are not followed."""
    for folder, inner, files in os.walk(runs):
        deep = len(Path(folder).relative_to(runs).parts) >= _MAX_DEPTH
        inner[:] = [] if deep or MANIFEST in files else sorted(name for name in inner if not name.startswith("."))
        if MANIFEST in files:
            yield Path(folder)


def _summary(folder: Path, runs: Path) -> dict[str, Any] | None:
    summary: dict[str, Any] = {"name": folder.relative_to(runs).as_posix()}
    try:
        run = open_run(folder)
        if run.kind != agents.KIND:
            return None
        rows = run.metrics() or [{}]
    except (PicksetError, OSError) as error:
        return summary | {"error": str(error)}
    kept = max(reversed(rows), key=lambda row: row.get("score") or 0)
    summary |= {"level": run.stored_settings.get("level"), "playable": (folder / WEIGHTS).is_file()}
    summary |= {
        "steps": rows[-1].get("steps"),
        "seconds": rows[-1].get("seconds"),
        "validation": kept.get("completion"),
    }
    with contextlib.suppress(
        OSError, msgspec.DecodeError, KeyError, TypeError
    ):  # only a sweep scores its runs on test actions
        summary["test"] = msgspec.json.decode((folder / "result.json").read_bytes())["result"]["test"]["completion"]
    return summary
