"""With no model: the rounds that poor teams went on to win after a save, and after a force.

python benchmarks/buy_saves.py economy-2024.csv
"""

import sys

import polars as pl

FREE_PISTOL, TEAM = 200, ("match", "team")
won, place = pl.col("won"), (pl.col("round") - 1) % 12
teams = (
    pl.read_csv(sys.argv[1])
    .drop_nulls("won")
    .group_by(*TEAM, "round")
    .agg(won.first(), gear=pl.mean("equipment") - FREE_PISTOL, left=pl.mean("cash_left"))
    .sort(*TEAM, "round")
    .with_columns(next_five=sum(won.shift(-ahead).over(TEAM) for ahead in range(5)), lost=won.shift().over(TEAM) == 0)
    .filter(
        "lost", pl.col("round") <= 24, place.is_between(1, 7), (pl.col("gear") + pl.col("left")).is_between(1900, 3400)
    )
)
call = pl.when(pl.col("left") <= 800).then(pl.lit("force")).when(pl.col("gear") < 1000).then(pl.lit("save"))
print(
    teams.with_columns(after_pistol=place == 1, call=call)
    .drop_nulls()
    .group_by("after_pistol", "call")
    .agg(pl.len(), won.mean(), pl.mean("next_five"), margin=1.96 * pl.std("next_five") / pl.len().sqrt())
    .sort("after_pistol", "call")
)
