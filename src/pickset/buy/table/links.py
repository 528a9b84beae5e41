"""How the rows of a match table lead to each other: to team-mates, to enemies and to a player's earlier rounds."""

import numpy as np

from pickset.buy.catalogue import Rules
from pickset.buy.game import economy

NOBODY = -1
MEMORY = 30


def earlier_rounds(seat: np.ndarray, number: np.ndarray) -> np.ndarray:
    """(N, MEMORY): the rows of the same player in the same match, latest first."""
    order = np.lexsort((number, seat))
    earlier = np.arange(len(order))[:, None] - np.arange(1, MEMORY + 1)
    first = np.searchsorted(seat[order], seat[order])
    past = np.empty(earlier.shape, np.int32)
    past[order] = np.where(earlier >= first[:, None], order[earlier.clip(0)], NOBODY)
    return past


def other_players(
    round_id: np.ndarray, side: np.ndarray, money: np.ndarray, player: np.ndarray
) -> tuple[np.ndarray, ...]:
    """The rows of each row's team-mates (N, 4) and enemies (N, 5), richest first."""
    team = 2 * round_id + side
    order = np.lexsort((player, -np.nan_to_num(money, nan=-1), team))
    ordered, place = team[order], np.argsort(order)

    def members(of: np.ndarray, places: np.ndarray) -> np.ndarray:
        inside = places < np.searchsorted(ordered, of, side="right")[:, None]
        return np.where(inside, order[places.clip(max=len(order) - 1)], NOBODY)

    ours = np.searchsorted(ordered, team)[:, None] + np.arange(4)
    theirs = np.searchsorted(ordered, team ^ 1)[:, None] + np.arange(5)
    return members(team, ours + (ours >= place[:, None])), members(team ^ 1, theirs)


def previous_result(last: np.ndarray, number: np.ndarray, score: np.ndarray, won: np.ndarray) -> np.ndarray:
    """Whether each row's team won the round before, by the player's own rows: from the score, or else from `won`."""
    gained = score - score[last]
    result = np.where(gained.sum(1) == 1, gained[:, 0], won[last])
    return np.where((last != NOBODY) & (number[last] == number - 1), result, np.nan)


def loss_counts(
    rows: np.ndarray, past: np.ndarray, number: np.ndarray, before: np.ndarray, results: np.ndarray, rules: Rules
) -> np.ndarray:
    """Both teams' loss counts. A count is NaN if it depends on a round whose result is unknown."""
    chain = np.column_stack([rows, past[rows]])
    ago = number[rows, None] - number[chain]
    row, link = np.nonzero((chain != NOBODY) & (ago < before[rows, None]))
    half = np.full((len(rows), before[rows].max()), np.nan, np.float32)
    half[row, before[rows][row] - 1 - ago[row, link]] = results[chain[row, link]]
    teams = np.stack([half, 1 - half], axis=1)
    unknown = np.isnan(teams) & (np.arange(half.shape[1]) < before[rows, None, None])
    most, least = economy.loss_count(np.stack([np.where(unknown, guess, teams) for guess in (0, 1)]), rules)
    return np.where(most == least, most, np.nan)
