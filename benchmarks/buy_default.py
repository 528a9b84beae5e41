"""Score the shipped model on the test split, for strangers and for known players, and show where its errors lie.

python benchmarks/buy_default.py TABLE [--plot docs/images/buy-calibration.png]
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl
from matplotlib.figure import Figure

from pickset.buy.catalogue import PRIMARY
from pickset.buy.evaluate import scored_rows, summarise
from pickset.buy.model.metrics import reliability
from pickset.buy.table.frames import item_counts
from pickset.buy.table.rounds import VIEWS
from pickset.runs.curves import save_figure


def errors(rows):
    armed, spent = pl.Series(item_counts(rows["start_items"])[:, PRIMARY].any(1)), pl.col("spent")
    situation = np.select(
        [armed, rows["spent"] <= 800, rows["spent"] <= 2500],
        ["kept a primary", "spent up to $800", "spent up to $2,500"],
        "spent more",
    )
    lost = 1 - pl.col("f1")
    groups = rows.with_columns(situation=situation).group_by("situation")
    shares = groups.agg(
        rows=spent.len() / len(rows), f1=pl.mean("f1"), loss=lost.sum() / rows.select(lost.sum()).item()
    )
    return shares.sort("situation")


def draw_reliability(scored, out):
    figure = Figure(figsize=(4.6, 4.4), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color="grey", linewidth=1)
    for view, rows in scored.items():
        forecast, observed, _ = reliability(rows["probability"].to_numpy(), rows["exact"].to_numpy())
        axes.plot(forecast, observed, marker="o", label=f"--view {view}")
    axes.set(xlabel="Probability of the likeliest basket", ylabel="How often it was bought")
    axes.legend()
    save_figure(figure, out)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    scored = {view: scored_rows(arguments.table, view=view, strangers=True) for view in VIEWS}
    for view in VIEWS:
        print(f"view {view}, strangers: {summarise(scored[view])}")
        print(f"view {view}, with habits: {summarise(scored_rows(arguments.table, view=view))}")
    print(errors(scored["all"]))
    if arguments.plot:
        draw_reliability(scored, arguments.plot)


if __name__ == "__main__":
    main()
