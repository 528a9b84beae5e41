"""Gather a scouting report."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from pickset.buy.catalogue import SIDES, Overrides, load_catalogue
from pickset.buy.facts.listing import Listing
from pickset.buy.scout import headlines, players, rates
from pickset.buy.scout.answers import Situation, answers
from pickset.buy.scout.cases import SITUATIONS, to_cases
from pickset.buy.scout.rates import Check, Rate
from pickset.buy.scout.source import pick
from pickset.buy.season import Season
from pickset.buy.strategy.calls import CALLS
from pickset.buy.table.frames import Table
from pickset.compute import threads
from pickset.errors import PicksetError
from pickset.runs.numbers import whole

LAST = 30


@dataclass(frozen=True, kw_only=True)
class Scouting:
    team: str
    headlines: list[str]
    situations: list[Situation]
    awp: dict[str, players.Awp]  # by side
    players: list[players.Habits]
    check: Check | None  # each match foretold from the others; None with only one
    matches: list[Listing]  # those counted, newest first
    map: str | None  # if only that one's are
    left_out: dict[str, str]  # why, by match
    league_calls: int  # of other teams


@threads.numpy_limited()
def scout(
    team: str,
    source: Season | Table | None = None,
    *,
    last: int = LAST,
    map: str | None = None,
    overrides: Overrides | None = None,
) -> Scouting:
    """Scout a team from its `last` matches in a season, by default the user's, or in a match table.

    In a table, a player's name or id also stands for their team.
    """
    picked = pick(source, team, whole("last", last, least=1), map, overrides)
    cases = to_cases(picked.table, overrides)
    matches = [listing for listing in picked.matches if listing.match not in cases.left_out]
    if not matches:
        why = cases.left_out[picked.matches[0].match]
        raise PicksetError(f"No match of {picked.name} can be scouted: {why}. Add another.")
    theirs = pl.col("team").eq_missing(pl.col("match").replace_strict(picked.letters, default=None))
    counted = theirs & pl.col("match").is_in([listing.match for listing in matches])

    calls, others = cases.calls.filter(counted), cases.calls.filter(~theirs)
    counts, league = rates.tally(calls), rates.league_rates(rates.tally(others))
    by_match = [rates.tally(one) for one in calls.partition_by("match")]
    held_out = [(one, rates.team_rates(counts - one, league), league) for one in by_match]
    game = picked.table.filter(match=matches[0].match)["game"][0] or "cs2"
    own_rates = rates.team_rates(counts, league)
    against = answers(load_catalogue(game, None, overrides), own_rates)
    situations = [
        Situation(
            side=SIDES[at[0]],
            when=SITUATIONS[at[1]],
            rounds=int(counts[at].sum()),
            calls=_by_call(counts[at], league[at], own_rates[at]),
            answers=answered,
        )
        for at, answered in against.items()
    ]
    own, rest = cases.players.filter(counted), cases.players.filter(~theirs)
    habits = players.habits(own, rest, cases.drops.filter(counted), matches[0].match)
    return Scouting(
        team=picked.name,
        headlines=headlines.about_calls(situations) + headlines.about_players(habits),
        situations=situations,
        awp=players.awp_by_side(own, rest),
        players=habits,
        check=rates.check(held_out) if len(held_out) > 1 else None,
        matches=matches,
        map=matches[0].map if map else None,
        left_out={one.match: cases.left_out[one.match] for one in picked.matches if one.match in cases.left_out},
        league_calls=others.height,
    )


def _by_call(counts: np.ndarray, league: np.ndarray, own: np.ndarray) -> dict[str, Rate]:
    return {
        call: Rate(count=int(counts[at]), of=int(counts.sum()), league=float(league[at]), rate=float(own[at]))
        for at, call in enumerate(CALLS)
    }
