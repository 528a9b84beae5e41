"""A question in the two forms that answer it: rows for the purchase model, and a position for the strategy."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from pickset.buy.catalogue import PRIMARY, SIDES, Catalogue, load_catalogue, to_names
from pickset.buy.game import schedule
from pickset.buy.game.economy import TEAM
from pickset.buy.game.legality import Gifts, Wallet
from pickset.buy.game.spelling import parse_side
from pickset.buy.question.given import Match, Player
from pickset.buy.question.possible import Buyer, read_losses, read_player, read_round
from pickset.buy.strategy.gear import gear_value
from pickset.buy.strategy.played import Played, to_played
from pickset.buy.table import Row, to_table
from pickset.buy.table.frames import in_schema
from pickset.buy.table.rounds import Rounds, to_rounds
from pickset.errors import PicksetError


@dataclass(frozen=True, kw_only=True)
class Question:
    catalogue: Catalogue
    side: int
    team: list[Buyer]
    number: int
    knows_round: bool  # if not, `number` is in mid-half, at a level score
    rounds: Rounds  # the team's players are its first rows
    played: Played  # this half so far, with the asking team first; the last entry is the round in question

    @property
    def pistol_round(self) -> bool:
        return bool(schedule.is_pistol_round(self.number, self.catalogue.rules))

    def wallets(self, gifts: Gifts) -> Wallet:
        return self.rounds.wallets(np.arange(len(self.team)), gifts, np.array([buyer.damaged for buyer in self.team]))


def pose(side: str, team: Sequence[Player], enemies: Sequence[Player], match: Match) -> Question:
    if not 1 <= len(team) <= TEAM or len(enemies) > TEAM:
        raise PicksetError(f"A team has 1 to {TEAM} players, not {max(len(team), len(enemies))}. Correct the list.")
    catalogue, ours = load_catalogue(match.game, match.date, match.overrides), SIDES.index(parse_side(side))
    buyers = _read_team("Player", team, ours, catalogue) + _read_team("Enemy", enemies, 1 - ours, catalogue)
    ids = [player.id or f"\0{place}" for place, player in enumerate([*team, *enemies])]
    if len(set(ids)) < len(ids):
        raise PicksetError("Two players have the same id. Give each their own, or none.")

    history, rules = _history(match), catalogue.rules
    known = read_round(match, rules) or _implied_round(match, history, buyers, catalogue)
    number, score = known or rules.half_rounds // 4 * 2 + 1, match.score or (None, None)
    losses = [
        read_losses(given, known, lost, rules)
        for given, lost in ((match.losses, score[1]), (match.enemy_losses, score[0]))
    ]
    enemy = [place >= len(team) for place in range(len(buyers))]
    now = [
        Row(
            round=number,
            player=player,
            side=SIDES[ours ^ theirs],
            team_score=score[theirs],
            enemy_score=score[not theirs],
            money=buyer.cash,
            start_items=";".join(to_names(buyer.held, held=True)),
        )
        for player, buyer, theirs in zip(ids, buyers, enemy, strict=True)
    ]
    earlier = [row for row in history if row["round"] < (known or 0)]
    table = to_table([*now, *earlier], match="now", game=match.game, date=match.date, price_date=None)
    rounds = to_rounds(table, match.overrides)
    rounds.losses[: len(team)] = np.where(np.isnan(losses), rounds.losses[: len(team)], losses)

    played = to_played(rounds, team=rounds.side ^ ours)
    played = played[played.number >= number - schedule.round_in_half(number, rules)[0]]
    if not known:
        played = replace(played, score=np.full((1, 2), number // 2))
    return Question(
        catalogue=catalogue,
        side=ours,
        team=buyers[: len(team)],
        number=number,
        knows_round=known is not None,
        rounds=rounds,
        played=played,
    )


def _read_team(title: str, players: Sequence[Player], side: int, catalogue: Catalogue) -> list[Buyer]:
    buyers = []
    for place, player in enumerate(players, 1):
        try:
            buyers.append(read_player(player, side, catalogue))
        except PicksetError as error:
            if title == "Player" and len(players) == 1:
                raise
            raise PicksetError(f"{title} {place}: {error}") from error
    return buyers


def _implied_round(
    match: Match, history: list[dict[str, Any]], buyers: list[Buyer], catalogue: Catalogue
) -> int | None:
    """The one after the history; or a pistol round, if everyone began with just what a half begins with."""
    rules = catalogue.rules
    if history:
        return max(row["round"] for row in history) + 1
    fresh = all(
        buyer.cash + buyer.spent == rules.start_money
        and not buyer.held[PRIMARY].any()
        and gear_value(buyer.held, catalogue.prices) <= buyer.spent
        for buyer in buyers
    )
    return 1 if fresh and match.losses in (None, 0, rules.first_loss_count) else None


def _history(match: Match) -> list[dict[str, Any]]:
    if match.history is None:
        return []
    try:
        history = in_schema(match.history) if isinstance(match.history, pl.DataFrame) else to_table(match.history)
    except (pl.exceptions.PolarsError, TypeError, AttributeError) as error:
        raise PicksetError("The history does not have a match table's types. Get it from `read_table`.") from error
    if any(history[name].has_nulls() for name in ("round", "player", "side")) or history["match"].n_unique() > 1:
        raise PicksetError("The history must be of one match, with round, player and side in every row. Filter it.")
    return history.to_dicts()
