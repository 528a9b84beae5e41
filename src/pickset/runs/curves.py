"""Learning curves as a picture."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from pickset.runs.files import replacing

Rows = Sequence[Mapping[str, Any]]


def save_figure(figure: Figure, path: Path) -> None:
    with replacing(path) as scratch:
        figure.savefig(scratch, dpi=110)


def draw_curves(path: Path, runs: Mapping[str, Rows], x: str, panels: Mapping[str, Sequence[str]]) -> None:
    """One panel for each title in `panels`, with a line for each of its metrics in each named run."""
    figure = Figure(figsize=(4.6 * len(panels), 3.4), layout="constrained")
    for axes, (title, metrics) in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels.items(), strict=True):
        for name, rows in runs.items():
            for metric in metrics:
                if points := [(row[x], row[metric]) for row in rows if row.get(metric) is not None]:
                    label = name if name and len(metrics) == 1 else f"{name} {metric.replace('_', ' ')}".strip()
                    axes.plot(*zip(*points, strict=True), marker=".", label=label)
        axes.set(title=title, xlabel=x)
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.grid(alpha=0.3)
        if axes.lines and len(runs) == 1:
            axes.legend(fontsize="small")
    if len(runs) > 1:  # inside a panel, so many names would hide the lines
        figure.legend(handles=figure.axes[0].lines, loc="outside lower center", ncols=len(runs), fontsize="small")
    save_figure(figure, path)
