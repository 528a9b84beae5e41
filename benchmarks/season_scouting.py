"""Do a team's scouted rates foretell its calls, and its players' choices, better than the league's rates do?

    python benchmarks/season_scouting.py rounds.csv            # choose the pull, without the test split
    python benchmarks/season_scouting.py rounds.csv --test     # report

Each series is foretold from the other series of train and validation. A team is the same in two matches if three of
its players are. Intervals are 95%, from resampling series.
"""

import sys

import numpy as np
import polars as pl

from pickset.buy.scout import rates
from pickset.buy.scout.cases import to_cases
from pickset.buy.table import read_table

PULLS = (1, 2, 4, 8, 16, 32, 64)


def held_out_calls(calls, lineups, asked, known):
    """For each team of each asked series: the series, its calls there, its calls elsewhere, and the league's rates."""
    for (series,), here in calls.filter(asked).group_by("series", maintain_order=True):
        elsewhere = calls.filter(known, pl.col("series") != series)
        for (seat,), own in here.group_by("seat", maintain_order=True):
            same = pl.col("seat").is_in([other for other in lineups if len(lineups[other] & lineups[seat]) >= 3])
            if (earlier := elsewhere.filter(same)).height:
                league = rates.league_rates(rates.tally(elsewhere.filter(~same)))
                yield series, rates.tally(own), rates.tally(earlier), league


def held_out_choices(players, choice, asked, known, pull):
    """For each asked series: its cases, and their summed log loss by each player's rate and by the league's."""
    players = players.drop_nulls(choice)
    for (series,), here in players.filter(asked).group_by("series", maintain_order=True):
        elsewhere, sums = players.filter(known, pl.col("series") != series), np.zeros(3)
        for (player,), own in here.group_by("player"):
            same = elsewhere["player"] == player
            if same.any():
                rate = rates.rate_of(elsewhere[choice].filter(same), elsewhere[choice].filter(~same), pull)
                yes, chances = own[choice].sum(), np.array([rate.rate, rate.league])
                sums += [own.height, *-(yes * np.log(chances) + (own.height - yes) * np.log(1 - chances))]
        yield sums


def compared(sums):
    """From (series, 3): cases, the scouted loss and the league's."""
    sums = np.array([row for row in sums if row[0]])
    cases, ours, league = sums.sum(0)
    drawn = sums[np.random.default_rng(0).integers(len(sums), size=(5000, len(sums)))].sum(1)
    low, high = np.quantile((drawn[:, 2] - drawn[:, 1]) / drawn[:, 0], [0.025, 0.975])
    gain = f"gain {(league - ours) / cases:+.4f} ({low:+.4f} to {high:+.4f})"
    return f"{cases:5.0f} cases of {len(sums)} series, log loss {ours / cases:.4f} against {league / cases:.4f}, {gain}"


def main(path, test):
    table = read_table(path) if test else read_table(path).filter(pl.col("split") != "test")
    cases, about = to_cases(table, None), table.select("match", "series", "split").unique()
    seat = pl.format("{} {}", "match", "team").alias("seat")
    lineups = {name: set(players) for name, players in table.group_by(seat).agg("player").rows()}
    calls, players = (frame.join(about, "match", maintain_order="left") for frame in (cases.calls, cases.players))
    known = pl.col("split") != "test"
    asked = ~known if test else known
    print("Calls of the train split, for rates.PUBLIC:", rates.tally(calls.filter(split="train")).sum(0).tolist())
    held_out = list(held_out_calls(calls.with_columns(seat), lineups, asked, known))
    for pull in [rates.CALL_PULL] if test else PULLS:
        by_series = {}
        for series, counts, earlier, league in held_out:
            by_series.setdefault(series, []).append((counts, rates.team_rates(earlier, league, pull), league))
        checks = [rates.check(teams) for teams in by_series.values()]
        right = np.sum([check.right for check in checks], axis=0)
        sums = [check.calls * np.array([1, *check.log_loss]) for check in checks]
        print(f"calls      pull {pull:2}: {compared(sums)}; likeliest right {right[0]} against {right[1]}")
    for choice, chosen in rates.CHOICE_PULLS.items():
        for pull in [chosen] if test else PULLS:
            print(f"{choice:10} pull {pull:2}: {compared(held_out_choices(players, choice, asked, known, pull))}")


if __name__ == "__main__":
    main(sys.argv[1], "--test" in sys.argv)
