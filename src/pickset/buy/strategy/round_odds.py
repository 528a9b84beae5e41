"""The chance to win a round, from both teams' gear and sides.

A team's firepower is a sum of features with positive worths. The log odds of the round are a multiple of the log of
the ratio of the two firepowers, plus an edge for one side, plus the difference in the teams' strength.
"""

from dataclasses import dataclass

import numpy as np

from pickset.buy.catalogue import CT


def sigmoid(x: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(x / 2)) / 2


@dataclass(frozen=True, kw_only=True)
class RoundOdds:
    """Every array has a first axis of K fits: the best, then others that the data allow."""

    worth: np.ndarray  # (K, features)
    bare: np.ndarray  # (K,): the firepower of a player with nothing but the free pistol
    slope: np.ndarray  # (K,)
    ct_edge: np.ndarray  # (K,)
    spread: np.ndarray  # (K,): the standard deviation of the difference in strength between two teams that meet

    def rating(self, features: np.ndarray, side: np.ndarray) -> np.ndarray:
        """(..., K). Between equally strong teams, the log odds of a round are the difference of their ratings."""
        return self.slope * np.log(features @ self.worth.T + self.bare) + self.ct_edge * (side == CT)[..., None]

    def best_rating(self, features: np.ndarray, side: np.ndarray) -> np.ndarray:
        """(...): by the best fit alone."""
        return self.slope[0] * np.log(features @ self.worth[0] + self.bare[0]) + self.ct_edge[0] * (side == CT)

    def edge(self, features: np.ndarray, side: np.ndarray) -> np.ndarray:
        """(..., 2): each team's log odds, from both teams' features (..., 2, features)."""
        rating = self.best_rating(features, side)
        return rating - rating[..., ::-1]
