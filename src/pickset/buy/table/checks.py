"""Refuse a table whose rows could not have come from a match."""

import polars as pl

from pickset.buy.game.limits import MAX_TEAM
from pickset.buy.table.schema import KEY
from pickset.buy.table.spreadsheet import LINE
from pickset.errors import PicksetError

_ROUND, _TEAM = ("match", "round"), ("match", "round", "team")


def check_table(table: pl.DataFrame) -> None:
    """For a frame with the columns of `SCHEMA`. Limits that a server can change, such as on cash, are not checked."""
    for name in (*_TEAM, "player", "side"):
        refuse(table, pl.col(name).is_null(), f"{name} is empty. Fill it in, or delete the row.")
    team_a, t_side = pl.col("team") == "A", pl.col("side") == "T"
    score_a, score_b = (pl.when(own).then("team_score").otherwise("enemy_score") for own in (team_a, ~team_a))
    faults = {
        "an earlier row has the same match, round and player. Delete or rename one.": ~pl.struct(
            KEY
        ).is_first_distinct(),
        f"its team has over {MAX_TEAM} players. Give each map its own match.": pl.len().over(_TEAM) > MAX_TEAM,
        "its team is on both sides in this round. Correct team or side.": _differs(t_side, _TEAM),
        "both teams are on the same side in this round. Correct team or side.": _differs(team_a == t_side, _ROUND),
        "an earlier row gives this round to the other team. Correct won.": _differs(
            team_a == (pl.col("won") == 1), _ROUND
        ),
        "an earlier row gives this round another score. Correct team_score or enemy_score.": (
            _differs(score_a, _ROUND) | _differs(score_b, _ROUND)
        ),
        "its scores add up to more rounds than came before it. Give the score from before the round.": (
            score_a + score_b >= pl.col("round")
        ),
        "a T cannot buy a defuse kit. Correct side or bought.": t_side & pl.col("bought").str.contains("defuser"),
    }
    for reason, wrong in faults.items():
        refuse(table, wrong, reason)


def _differs(value: pl.Expr, group: tuple[str, ...]) -> pl.Expr:
    return value != value.first(ignore_nulls=True).over(group)


def refuse(table: pl.DataFrame, wrong: pl.Expr, reason: str) -> None:
    """Name the first row that is `wrong`, by its line in the file if the table has those."""
    places = table.select(wrong).to_series().arg_true()
    if len(places):
        raise PicksetError(f"Row {table[LINE][places[0]] if LINE in table else places[0] + 1}: {reason}")
