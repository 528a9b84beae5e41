"""What more data is worth: validation F1 for strangers after training on fewer matches, more baskets or more matches.

python benchmarks/buy_more_data.py TABLE FOLDER MATCHES...

MATCHES are files or folders that `buy import` reads. The runs are kept in FOLDER, and the test split is never read.
"""

import sys
from pathlib import Path

import polars as pl

from pickset.buy.catalogue import load_catalogue
from pickset.buy.evaluate import scored_rows
from pickset.buy.importers.bulk import read_matches
from pickset.buy.records.baskets import team_baskets
from pickset.buy.records.plays import Turn
from pickset.buy.table import read_table
from pickset.buy.table.rounds import VIEWS
from pickset.buy.train import train

STEPS = 800


def items(cell):
    return [] if cell in (None, "none") else cell.split(";")


def turn_of(row):
    turn = Turn(row["player"], "", row["side"], start_items=items(row["start_items"]))
    turn.money, turn.spent, turn.carried = row["money"], row["spent"], row["carried"] and items(row["carried"])
    return turn


def with_rebuilt_baskets(table):
    """Training rows with no basket get the one that their team's spending and loadouts imply, if there is one."""
    rows, teams = table.to_dicts(), {}
    for row in rows:
        if row["split"] == "train":
            teams.setdefault((row["match"], row["round"], row["side"]), []).append(row)
    for team in teams.values():
        shop = load_catalogue(team[0]["game"], team[0]["date"])
        for row, basket in zip(team, team_baskets([turn_of(row) for row in team], shop), strict=True):
            if row["bought"] is None and basket is not None:
                row["bought"] = ";".join(basket) or "none"
    return pl.DataFrame(rows, schema=table.schema)


def main(path, folder, *matches):
    table = read_table(path).filter(pl.col("split") != "test")
    every_other = table.filter(split="train")["match"].unique().sort()[::2]
    tables = {
        "half": table.filter(~pl.col("match").is_in(every_other.to_list())),
        "whole": table,
        "rebuilt": with_rebuilt_baskets(table),
        "more": pl.concat([table, read_matches(matches).table.with_columns(split=pl.lit("train"))]),
    }
    print(f"| Trained on | Maps | Known baskets | {' | '.join(VIEWS)} |\n|---|---|---|---|---|")
    for name, changed in tables.items():
        train(changed, model := Path(folder, name), steps=STEPS, quiet=True)
        scores = (scored_rows(table, model=model, split="validation", strangers=True, view=view) for view in VIEWS)
        taught = changed.filter(split="train")
        cells = taught["match"].n_unique(), f"{taught['bought'].count():,}", *(f"{s['f1'].mean():.3f}" for s in scores)
        print("", name, *cells, "", sep=" | ", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
