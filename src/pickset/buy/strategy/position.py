"""A match as strategy sees it: the economy's standing for each team's mean player, plus the gear in hand."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from pickset.buy.game.economy import Losses, Standing


@dataclass(frozen=True, kw_only=True)
class Position(Standing):
    """`cash` is (..., 2, 1). To index a position, every array must have the same leading axes."""

    gear: np.ndarray  # (..., 2): dollars a player

    @property
    def wealth(self) -> np.ndarray:
        return self.cash[..., 0] + self.gear

    def packed(self) -> np.ndarray:
        """(..., 2, 6), for `unpack`."""
        parts = self.score, self.side, self.losses.count, self.losses.if_won, self.cash[..., 0], self.gear
        return np.stack(np.broadcast_arrays(*parts), axis=-1, dtype=np.float32)

    @staticmethod
    def unpack(packed: np.ndarray) -> Position:
        score, side, count, if_won = np.moveaxis(packed[..., :4].astype(int), -1, 0)
        cash, gear = packed[..., 4:5].astype(np.float32), packed[..., 5].astype(np.float32)
        return Position(score=score, side=side, losses=Losses(count=count, if_won=if_won), cash=cash, gear=gear)

    def each(self, change: Callable[[np.ndarray], np.ndarray]) -> Position:
        """Apply one change of the leading axes or the team axis to every array."""
        return Position.unpack(change(self.packed()))

    def __getitem__(self, index: Any) -> Position:
        return self.each(lambda packed: packed[index])


@dataclass(frozen=True, kw_only=True)
class Buys:
    """Teams once they have bought, as means a player."""

    spent: np.ndarray  # (...)
    gear: np.ndarray  # (...): dollars
    features: np.ndarray  # (..., features)
