"""A match table as one entry for each round, with both teams' means."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from pickset.buy.catalogue import Catalogue
from pickset.buy.strategy import gear
from pickset.buy.strategy.calls import call_of
from pickset.buy.table.links import NOBODY
from pickset.buy.table.rounds import Rounds


@dataclass(frozen=True, kw_only=True)
class Played:
    """Rounds in order of match and number. Arrays are (N,) or, by team, (N, 2). What the table does not say is NaN."""

    row: np.ndarray  # (N, 2): one of each team's rows in the table, or `NOBODY`
    match: np.ndarray
    number: np.ndarray
    shop: np.ndarray

    # Known before anyone buys.
    side: np.ndarray
    score: np.ndarray
    losses: np.ndarray
    cash: np.ndarray
    held: np.ndarray  # dollars of gear

    # Known afterwards.
    spent: np.ndarray
    gear: np.ndarray
    features: np.ndarray  # (N, 2, features)
    won: np.ndarray
    died: np.ndarray  # a share of the team
    planted: np.ndarray

    def __len__(self) -> int:
        return len(self.number)

    def __getitem__(self, index: Any) -> Played:
        return Played(**{field.name: getattr(self, field.name)[index] for field in fields(self)})

    @property
    def previous(self) -> np.ndarray:
        """The entry of the round before each, or `NOBODY`."""
        follows = (np.diff(self.match, prepend=-1) == 0) & (np.diff(self.number, prepend=0) == 1)
        return np.where(follows, np.arange(len(self)) - 1, NOBODY)

    def seen_by(self, team: int, view: str = "all") -> Played:
        """With `team` first. In its `own` view, all that is left of the enemy is what the scoreboard shows."""
        arrays = {name: array[:, [team, 1 - team]] if array.ndim > 1 else array for name, array in vars(self).items()}
        if view == "own":
            for name in ("cash", "held", "spent", "gear", "features"):
                arrays[name][:, 1] = np.nan
        return Played(**arrays)

    def calls(self, catalogue: Catalogue) -> np.ndarray:
        """(N, 2): what each team did, as an index into `CALLS`, or -1 if unknown."""
        left = self.cash - self.spent
        called = call_of(catalogue, gear=self.gear, armed=self.features[..., gear.ARMED], spent=self.spent, left=left)
        return np.where(np.isnan(left + self.gear), -1, called)


def to_played(rounds: Rounds, team: np.ndarray | None = None) -> Played:
    """`team` is 0 or 1 for each row; by default the order of the table's `team` within each match."""
    if team is None:
        names = rounds.table["team"].rank("dense").to_numpy()
        first = np.full(rounds.match.max() + 1, names.max())
        np.minimum.at(first, rounds.match, names)
        team = (names != first[rounds.match]).astype(int)
    _, firsts, entry = np.unique(rounds.match * (rounds.number.max() + 1) + rounds.number, True, True)
    place, count = 2 * entry + team, 2 * len(firsts)

    def mean(values: np.ndarray, known: np.ndarray | bool = True) -> np.ndarray:
        known = known & ~np.isnan(values)
        sums, counts = (np.bincount(place, weights, count) for weights in (np.where(known, values, 0), known))
        return np.divide(sums, counts, out=np.full(count, np.nan), where=counts > 0).reshape(-1, 2).astype(np.float32)

    def own_or_told(own: np.ndarray, told: np.ndarray) -> np.ndarray:
        """A team without rows is known from what the other team's rows say of it."""
        return np.where(np.isnan(own), told[:, ::-1], own)

    def value(items: np.ndarray) -> np.ndarray:
        by_shop = np.array([gear.gear_value(items, catalogue.prices) for catalogue in rounds.catalogues])
        return by_shop[rounds.shop, np.arange(len(items))]

    row = np.full(count, NOBODY)
    row[place] = np.arange(len(place))
    side, won, features = mean(rounds.side), mean(rounds.won), gear.player_features(rounds.carried, rounds.side)
    several = np.bincount(place, minlength=count)[place] > 1  # one player's death says little of the team's
    planted = mean(rounds.table["bomb_planted"].to_numpy().astype(np.float32))
    return Played(
        row=row.reshape(-1, 2),
        match=rounds.match[firsts],
        number=rounds.number[firsts],
        shop=rounds.shop[firsts],
        side=own_or_told(side, 1 - side).round().astype(int),
        score=own_or_told(mean(rounds.score[:, 0]), mean(rounds.score[:, 1])),
        losses=own_or_told(mean(rounds.losses[:, 0]), mean(rounds.losses[:, 1])),
        cash=mean(rounds.money),
        held=mean(value(rounds.held), rounds.has_money),
        spent=mean(rounds.spent),
        gear=mean(value(rounds.carried), rounds.carried_known),
        features=gear.team_features(np.stack([mean(column, rounds.carried_known) for column in features.T], axis=-1)),
        won=own_or_told(won, 1 - won),
        died=mean(rounds.died, several),
        planted=np.fmax(*planted.T),
    )
