"""Review one team's buying in one match."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from pickset.buy.catalogue import Overrides
from pickset.buy.facts.drops import find_drops
from pickset.buy.facts.listing import LETTERS, Listing
from pickset.buy.facts.loadouts import with_loadouts
from pickset.buy.facts.standard import unlike_the_game
from pickset.buy.model.store import Model, load_model
from pickset.buy.review import findings
from pickset.buy.review.costs import Verdict, judge
from pickset.buy.review.purchases import Purchase, read_purchases
from pickset.buy.review.source import Source, pick
from pickset.buy.strategy.beliefs import believe
from pickset.buy.strategy.calls import CALLS
from pickset.buy.strategy.gear import gear_value
from pickset.buy.strategy.played import to_played
from pickset.buy.strategy.store import load_strategy
from pickset.buy.table.rounds import Rounds, to_rounds
from pickset.compute import threads
from pickset.errors import PicksetError

MAX_ROWS = 5000


@dataclass(frozen=True, kw_only=True)
class TeamRound:
    """Dollars are of the whole team, and None if anyone's are unknown."""

    team: str
    side: str
    score: tuple[int, int] | None  # before the round, the team's own first
    match_win: float | None  # before anyone buys, between equally strong teams
    cash: int | None
    spent: int | None
    loadout: int | None  # what all that it carried into the round costs
    call: str | None  # what its buy amounts to, or "pistol round"
    won: bool | None
    split: findings.Split | None
    purchases: list[Purchase]


@dataclass(frozen=True, kw_only=True)
class Review:
    match: Listing
    team: str  # A or B
    verdict: Verdict | None
    why_no_odds: str | None  # if there is no verdict
    rounds: dict[int, dict[str, TeamRound]]
    unusual: list[Purchase]  # the reviewed team's, as are the splits
    splits: list[findings.Split]
    habits: list[findings.Habits]  # the reviewed team's players first
    known: int  # purchases whose basket is known
    rows: int
    among: int  # how many matches the source has
    failed: dict[str, str]  # why parts of the source could not be read

    @property
    def names(self) -> dict[str, str]:
        return dict(zip(LETTERS, self.match.teams, strict=True))

    @property
    def score(self) -> dict[str, int] | None:
        return self.match.score and dict(zip(LETTERS, self.match.score, strict=True))


@threads.limited(1)
def review_match(
    source: Source = None,
    *,
    match: int | str | None = None,
    team: str | None = None,
    model: Model | Path | str | None = None,
    overrides: Overrides | None = None,
) -> Review:
    """Review a match of a season, by default the user's, or of anything that `pickset buy import` reads.

    `match` is its name, or its number in the season or place in the file; by default the season's newest, or the
    file's first. `team` is a name, or A or B; by default the one with more matches in the season, or else the loser.
    """
    picked, model = pick(source, match, team, overrides), load_model(model)
    table = _with_scores(picked.table.sort("round", "team", maintain_order=True))
    if len(table) > MAX_ROWS:
        raise PicksetError(f"The match has {len(table):,} rows, over the limit of {MAX_ROWS:,}. Give each map its own.")
    rounds = with_loadouts(to_rounds(table, overrides))
    played = to_played(rounds, team=(table["team"] == "B").to_numpy().astype(int))
    why_no_odds = unlike_the_game(rounds).get(picked.listing.match)
    calls = np.full((len(played), 2), -1) if why_no_odds else played.calls(rounds.catalogues[0])
    if np.isnan(played.score).all():
        why_no_odds = why_no_odds or "its table has no scores"
    verdict, match_win = None, np.full(len(played), np.nan)
    if not why_no_odds:
        strategy = load_strategy(rounds.catalogues[0])
        verdict = judge(strategy, rounds, played, LETTERS.index(picked.team), model)
        match_win = strategy.solution.match_win(believe(strategy, played)).mean(1) + 0 * played.score.sum(1)

    purchases, by_round = read_purchases(rounds, find_drops(rounds), model), dict[int, dict[str, TeamRound]]()
    for (number, letter), rows in _grouped(
        range(len(table)), lambda at: (purchases[at].round, purchases[at].team)
    ).items():
        entry, place = np.searchsorted(played.number, number), LETTERS.index(letter)
        chance = 1 - match_win[entry] if place else match_win[entry]
        team_round = _team_round(rounds, rows, [purchases[at] for at in rows], chance, calls[entry, place])
        by_round.setdefault(number, {})[letter] = team_round
    habits = [findings.habits(own) for own in _grouped(purchases, lambda p: (p.team, p.player)).values()]
    return Review(
        match=picked.listing,
        team=picked.team,
        verdict=verdict,
        why_no_odds=why_no_odds,
        rounds=by_round,
        unusual=findings.unusual_buys(purchase for purchase in purchases if purchase.team == picked.team),
        splits=[split for teams in by_round.values() if picked.team in teams and (split := teams[picked.team].split)],
        habits=sorted(habits, key=lambda player: player.team != picked.team),
        known=table["bought"].count(),
        rows=len(table),
        among=picked.among,
        failed=picked.failed,
    )


def _with_scores(table: pl.DataFrame) -> pl.DataFrame:
    """Count the scores from the winners, as far as every round before is there. The table is in order of round."""
    results = table.group_by("round", "team", maintain_order=True).agg(pl.max("won"))
    before = pl.int_range(pl.len())
    told = (pl.col("round") == before + 1) & (pl.col("won").shift(fill_value=0).is_null().cum_sum() == 0)
    wins = pl.when(told).then(pl.col("won").shift(fill_value=0).cum_sum()).over("team")
    wins_of = table.join(results.select("round", "team", wins=wins), ["round", "team"], maintain_order="left")["wins"]
    return table.with_columns(
        pl.col("team_score").fill_null(wins_of), pl.col("enemy_score").fill_null(pl.col("round") - 1 - wins_of)
    )


def _grouped[T, K: Hashable](things: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = {}
    for thing in things:
        groups.setdefault(key(thing), []).append(thing)
    return groups


def _team_round(rounds: Rounds, rows: list[int], team: list[Purchase], match_win: float, call: int) -> TeamRound:
    def total(dollars: np.ndarray) -> int | None:
        return None if np.isnan(dollars).any() else int(dollars.sum())

    first, score = team[0], rounds.score[rows[0]]
    worth = gear_value(rounds.carried[rows], rounds.catalogues[0].prices)
    return TeamRound(
        team=first.team,
        side=first.side,
        score=None if np.isnan(score).any() else (int(score[0]), int(score[1])),
        match_win=None if np.isnan(match_win) else float(match_win),
        cash=total(rounds.money[rows]),
        spent=total(rounds.spent[rows]),
        loadout=total(np.where(rounds.carried_known[rows], worth, np.nan)),
        call=_name(rounds, rows, call),
        won=first.won,
        split=findings.split_buy(team),
        purchases=team,
    )


def _name(rounds: Rounds, rows: list[int], call: int) -> str | None:
    if call < 0 or not rounds.carried_known[rows].all():
        return None
    return CALLS[call] if rounds.before[rows[0]] or rounds.overtime[rows[0]] else "pistol round"
