"""A match table as the cases that scouting counts: teams' calls, players' choices, and drops."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from pickset.buy.catalogue import CT, INDEX, KEVLAR, PRIMARY, SUIT, Overrides
from pickset.buy.facts.drops import find_drops
from pickset.buy.facts.loadouts import with_loadouts
from pickset.buy.facts.standard import unlike_the_game
from pickset.buy.game import schedule
from pickset.buy.strategy.calls import FULL_BUY
from pickset.buy.strategy.played import Played, to_played
from pickset.buy.table.links import NOBODY
from pickset.buy.table.rounds import Rounds, to_rounds

STEPS = (2800, 3600, 4400)  # dollars a player, in cash and kept gear: most teams save, half buy, waver, and buy
SITUATIONS = (
    "after a lost pistol round",
    "after a won pistol round",
    *(f"with under ${STEPS[0]:,}", f"with ${STEPS[0]:,} to ${STEPS[1]:,}", f"with ${STEPS[1]:,} to ${STEPS[2]:,}"),
    f"with ${STEPS[2]:,} or more",
    "with nothing to save for",
)
LOST_PISTOL, WON_PISTOL, POOREST, *_, RICHEST, LAST_CHANCE = range(len(SITUATIONS))
AWP, KIT = INDEX["awp"], INDEX["defuser"]


@dataclass(frozen=True, kw_only=True)
class Cases:
    """Every frame has `match` and `team`. A null is a case that did not arise, or that the table does not show."""

    calls: pl.DataFrame  # side, situation, call
    players: pl.DataFrame  # a row of the table: who, where, and each choice
    drops: pl.DataFrame  # giver, receiver
    left_out: dict[str, str]  # why, by match


def to_cases(table: pl.DataFrame, overrides: Overrides | None) -> Cases:
    rounds = with_loadouts(to_rounds(table, overrides))
    team = (table["team"] == "B").to_numpy().astype(int)
    played, left_out = to_played(rounds, team), unlike_the_game(rounds)
    call, situation = np.full((2, len(played), 2), -1)
    for shop, catalogue in enumerate(rounds.catalogues):
        here = played.shop == shop
        call[here], situation[here] = played[here].calls(catalogue), _situations(played[here], rounds, shop)

    seated = played.row != NOBODY
    calls = table.select("match", "team")[played.row[seated]].with_columns(
        side=played.side[seated], situation=situation[seated], call=call[seated]
    )
    entry = np.searchsorted(played.match * 2**16 + played.number, rounds.match * 2**16 + rounds.number)
    found = find_drops(rounds)
    givers, receivers = (np.array([getattr(drop, end) for drop in found], int) for end in ("giver", "receiver"))
    drops = table.select("match", "team", giver="player")[givers].with_columns(receiver=table["player"][receivers])
    players = _players(rounds, call[entry, team] == FULL_BUY, np.isin(np.arange(len(table)), givers))
    counted = ~pl.col("match").is_in(list(left_out))
    return Cases(
        calls=calls.filter(counted, pl.col("situation") >= 0, pl.col("call") >= 0),
        players=players.filter(counted),
        drops=drops.filter(counted),
        left_out=left_out,
    )


def _situations(played: Played, rounds: Rounds, shop: int) -> np.ndarray:
    """(N, 2) indices into `SITUATIONS`, or -1 in a pistol round and where it cannot be told."""
    rules, number = rounds.catalogues[shop].rules, played.number[:, None]
    follows_pistol = (number > 1) & schedule.is_pistol_round(np.maximum(number - 1, 1), rules)
    won = np.where(played.previous[:, None] == NOBODY, np.nan, played.won[played.previous])
    score, wealth = np.nan_to_num(played.score).astype(int), played.cash + played.held
    last = (schedule.round_in_half(number, rules)[1] == 0) | schedule.is_decided(score, score[:, ::-1] + 1, rules)
    unknown = schedule.is_pistol_round(number, rules) | np.isnan(wealth) | (follows_pistol & np.isnan(won))
    by_wealth = POOREST + np.searchsorted(STEPS, wealth, side="right")
    return np.select(
        [unknown, last, follows_pistol & (won == 0), follows_pistol & (won == 1)],
        [-1, LAST_CHANCE, LOST_PISTOL, WON_PISTOL],
        by_wealth,
    )


def _players(rounds: Rounds, full_buy: np.ndarray, gave: np.ndarray) -> pl.DataFrame:
    carried, shown = rounds.carried > 0, rounds.carried_known
    pistol_round, in_full = (rounds.before == 0) & ~rounds.overtime, shown & full_buy

    def among(cases: np.ndarray, values: np.ndarray | str) -> pl.Expr:
        return pl.when(pl.Series(cases)).then(values if isinstance(values, str) else pl.Series(values))

    return rounds.table.select(
        *("match", "team", "player", "name", "round"),
        side=pl.Series(rounds.side),
        awp=among(in_full, carried[:, AWP]),
        awp_cash=among(rounds.bought[:, AWP] > 0, "money"),
        awp_round=among(shown & carried[:, AWP] & ~rounds.overtime, rounds.before + 1),
        half=pl.Series(rounds.number - rounds.before),
        no_armour=among(shown & carried[:, PRIMARY].any(1), ~carried[:, KEVLAR]),
        no_helmet=among(in_full & (rounds.side == CT), ~carried[:, SUIT]),
        no_kit=among(in_full & (rounds.side == CT), ~carried[:, KIT]),
        drops=among(rounds.known & full_buy, gave),
        pistol_buy=among(pistol_round, "bought"),
    )
