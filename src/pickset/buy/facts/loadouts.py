"""What each player took into a round, once all that was paid for is counted.

A file's loadout is a snapshot. It misses a late purchase, and a gun that is still on its way to a team-mate. Nobody
should be told that they went without armour, or wasted a rifle, on the strength of that.
"""

from dataclasses import replace

import numpy as np

from pickset.buy.catalogue import GUN, NAMES, PRIMARY
from pickset.buy.strategy.gear import gear_value
from pickset.buy.table.rounds import Rounds, after_buying

_UNEXPLAINED = 1000  # dollars of a team's spending that renewed armour and a spare pistol can account for


def spare_guns(held: np.ndarray, basket: np.ndarray, prices: np.ndarray) -> np.ndarray:
    """(N, items): the guns in each basket that are for somebody else, if a player keeps the dearest of each slot."""
    primary, pistol = (_dearest(slot, held + basket, prices + (held > 0)) for slot in (PRIMARY, GUN & ~PRIMARY))
    return (basket * GUN - (primary | pistol) * (held == 0)).clip(0)


def with_loadouts(rounds: Rounds) -> Rounds:
    """Complete `carried`. It becomes unknown for a team whose loadouts still fall well short of what it spent."""
    held, bought = rounds.held, rounds.bought
    prices = np.array([catalogue.prices for catalogue in rounds.catalogues], np.int32)[rounds.shop]
    recorded = rounds.table["carried"].is_not_null().to_numpy()[:, None]
    own = _dearest(PRIMARY, held + bought, prices + (held > 0))
    carried = np.where(PRIMARY & ~recorded, own, np.maximum(rounds.carried, after_buying(held, bought) * ~GUN))

    team = np.unique(2 * (rounds.match * (rounds.number.max() + 1) + rounds.number) + rounds.side, False, True)[1]
    loose = np.zeros((team.max() + 1, len(NAMES)), np.int8)  # primaries that a team has, and nobody is seen with
    np.add.at(loose, team, (held + bought - carried) * PRIMARY)
    unarmed = np.flatnonzero(~carried[:, PRIMARY].any(1) & (loose > 0).any(1)[team])
    for row in unarmed[np.lexsort((rounds.money[unarmed], ~own[unarmed].any(1)))].tolist():
        paid_for = (bought[rounds.mates[row][rounds.mates[row] >= 0]] > 0).any(0)
        within_reach = (loose[team[row]] > 0) & (own[row] | paid_for)
        gun = _dearest(PRIMARY, within_reach[None], prices[row] + prices.max() * own[row])[0]
        carried[row] += gun
        loose[team[row]] -= gun

    gained = (carried - held).clip(0)
    worth = np.array([gear_value(gained, catalogue.prices) for catalogue in rounds.catalogues])
    unexplained = np.bincount(team, np.nan_to_num(rounds.spent) - worth[rounds.shop, np.arange(len(team))])
    doubtful = ~rounds.known & (unexplained > _UNEXPLAINED)[team]
    return replace(rounds, carried=carried, carried_known=rounds.carried_known & ~doubtful)


def _dearest(slot: np.ndarray, items: np.ndarray, prices: np.ndarray) -> np.ndarray:
    """(N, items), true in at most one place of each row."""
    among = slot & (items > 0)
    return among & (np.arange(len(NAMES)) == np.where(among, prices, -1).argmax(1)[:, None])
