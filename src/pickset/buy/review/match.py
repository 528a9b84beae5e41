"""Review one match of a demo, log, export or table."""

import datetime
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from pickset.buy.catalogue import Overrides
from pickset.buy.importers.bulk import combine, read_matches
from pickset.buy.importers.files import read_file
from pickset.buy.model.store import Model, load_model
from pickset.buy.records.account import Account
from pickset.buy.review import findings
from pickset.buy.review.purchases import Purchase, read_purchases
from pickset.buy.table import coverage
from pickset.buy.table.frames import as_table
from pickset.errors import PicksetError

MAX_ROWS = 5000


@dataclass(frozen=True)
class TeamRound:
    team: str
    side: str
    cash: int | None  # of the whole team; None if anyone's is unknown
    spent: int | None
    kind: str | None  # the commonest among its players
    won: bool | None
    split: findings.Split | None
    purchases: list[Purchase]


@dataclass(frozen=True)
class Listing:
    match: str
    map: str | None
    date: datetime.date | None
    rounds: int


@dataclass(frozen=True)
class Review:
    match: Listing
    matches: list[Listing]  # all that the file holds
    score: dict[str, int] | None  # by team
    rounds: dict[int, dict[str, TeamRound]]
    unusual: list[Purchase]
    splits: list[findings.Split]
    habits: list[findings.Habits]
    known: int  # purchases whose basket is known
    rows: int
    lacks: str  # what is missing of the match, or nothing
    failures: list[str]  # members of an archive that could not be read


def review_match(
    source: Path | str | pl.DataFrame,
    *,
    match: str | None = None,
    name: str | None = None,
    model: Model | Path | str | None = None,
    overrides: Overrides | None = None,
) -> Review:
    """Review a file or folder that `pickset buy import` reads, or a match table.

    Of several matches, `match` picks one by its name or its place from 1, and the default is the first. `name` stands
    for the file's own in messages, and may give the date.
    """
    if isinstance(source, pl.DataFrame):
        table, account = as_table(source), Account()
    elif Path(source).is_dir():
        table, account = read_matches(source, overrides=overrides, workers=1)
    else:
        table, account = combine([read_file(Path(source), name or str(source), overrides)])
    listed = table.group_by("match", maintain_order=True).agg(pl.first("map", "date"), pl.n_unique("round"))
    matches = [Listing(*row) for row in listed.iter_rows()]
    chosen = _choose(matches, match)
    table = table.filter(match=chosen.match).sort("round", "team", maintain_order=True)
    if len(table) > MAX_ROWS:
        raise PicksetError(f"The match has {len(table):,} rows, over the limit of {MAX_ROWS:,}. Give each map its own.")
    purchases = read_purchases(table, load_model(model), overrides)
    rounds = {
        number: {team: _team_round(members) for team, members in _grouped(played, lambda p: p.team).items()}
        for number, played in _grouped(purchases, lambda p: p.round).items()
    }
    habits = [findings.habits(own) for own in _grouped(purchases, lambda p: (p.team, p.player)).values()]
    return Review(
        match=chosen,
        matches=matches,
        score=_final_score(table),
        rounds=rounds,
        unusual=findings.unusual_buys(purchases),
        splits=[team.split for teams in rounds.values() for team in teams.values() if team.split],
        habits=sorted(habits, key=lambda player: player.team),
        known=table["bought"].count(),
        rows=len(table),
        lacks=str(coverage(table, overrides)[chosen.match]),
        failures=account.failures(),
    )


def _choose(matches: list[Listing], wanted: str | None) -> Listing:
    by_text = {str(place): listing for place, listing in enumerate(matches, 1)} | {m.match: m for m in matches}
    if not matches or (wanted is not None and wanted not in by_text):
        raise PicksetError(f"There is no match {wanted!r}. Give a match's name, or its place from 1 to {len(matches)}.")
    return matches[0] if wanted is None else by_text[wanted]


def _grouped[K: Hashable](purchases: Iterable[Purchase], key: Callable[[Purchase], K]) -> dict[K, list[Purchase]]:
    groups: dict[K, list[Purchase]] = {}
    for purchase in purchases:
        groups.setdefault(key(purchase), []).append(purchase)
    return groups


def _team_round(team: list[Purchase]) -> TeamRound:
    def total(amounts: list[int | None]) -> int | None:
        return None if None in amounts else sum(filter(None, amounts))

    kinds, first = Counter(purchase.kind for purchase in team if purchase.kind), team[0]
    cash, spent = total([p.money for p in team]), total([p.spent for p in team])
    kind = kinds.most_common(1)[0][0] if kinds else None
    return TeamRound(first.team, first.side, cash, spent, kind, first.won, findings.split_buy(team), team)


def _final_score(table: pl.DataFrame) -> dict[str, int] | None:
    """From the last round's score where there is one, since a recording may have missed rounds."""
    teams = table.group_by("team", "round", maintain_order=True).first().group_by("team", maintain_order=True)
    counted = pl.when(~pl.col("won").has_nulls()).then(pl.sum("won"))
    score = dict(teams.agg((pl.last("team_score") + pl.last("won")).fill_null(counted)).iter_rows())
    return None if None in score.values() or len(score) < 2 else score
