"""How much of each match a table holds."""

from dataclasses import dataclass
from itertools import groupby

import polars as pl

from pickset.buy.catalogue import Overrides, load_catalogue
from pickset.buy.game.schedule import is_decided


@dataclass(frozen=True)
class Coverage:
    """As text it says what is missing, and is empty for a whole match."""

    missing: tuple[int, ...]  # the rounds before `last` that have no row
    last: int
    score: tuple[int, int] | None  # of teams A and B, after `last`
    finished: bool | None  # None if the table has too little of the results to tell

    @property
    def whole(self) -> bool:
        return not self.missing and self.finished is not False

    def __str__(self) -> str:
        runs = [[number for _, number in run] for _, run in groupby(enumerate(self.missing), lambda at: at[1] - at[0])]
        spans = ", ".join(f"{run[0]} to {run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
        said = [f"Rounds {spans} are missing." if len(self.missing) > 1 else f"Round {spans} is missing."] * bool(runs)
        if self.finished is False and self.score:
            said.append(
                f"The end is missing: it stops after round {self.last}, unfinished at {self.score[0]}:{self.score[1]}."
            )
        return " ".join(said)


def coverage(table: pl.DataFrame, overrides: Overrides | None = None) -> dict[str, Coverage]:
    """For each match, in order. It is finished if `match_over` says so, or if its score wins under the game's rules."""
    last = pl.col("round").arg_max()
    matches = table.group_by("match", maintain_order=True).agg(
        pl.col("round").unique(),
        pl.max("match_over"),
        pl.col("game", "price_date", "date", "team", "team_score", "enemy_score", "won").get(last),
    )
    found = {}
    for match, rounds, over, game, priced_on, date, team, ours, theirs, won in matches.iter_rows():
        score = decided = None
        if None not in (ours, theirs, won):
            score = (ours + won, theirs + 1 - won) if team == "A" else (theirs + 1 - won, ours + won)
            decided = bool(is_decided(*score, load_catalogue(game or "cs2", priced_on or date, overrides).rules))
        missing = tuple(sorted(set(range(1, max(rounds))).difference(rounds)))
        found[match] = Coverage(missing, max(rounds), score, True if over else decided)
    return found
