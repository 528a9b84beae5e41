"""The match, solved: the chance to win it from any position, if both teams buy well from there on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pickset.buy.catalogue import Rules, T
from pickset.buy.game import schedule
from pickset.buy.game.economy import Losses
from pickset.buy.strategy.position import Position
from pickset.buy.strategy.round_odds import sigmoid

LOGIT_UNIT = 2048  # odds are stored as whole log odds, which keeps a near-lost match as precise as a level one


@dataclass(frozen=True, kw_only=True)
class Grid:
    """The states at one score, with the T side first: both teams' loss counts, and each one's wealth a player."""

    losses: np.ndarray  # (L, 2, 2): for each team, `count` and `if_won`
    wealth: np.ndarray  # (W,), rising

    @cached_property
    def _nearest(self) -> np.ndarray:
        size = self.losses.max() + 1
        asked = np.indices((size,) * 4).reshape(4, -1).T
        distance = np.abs(asked[:, None] - self.losses.reshape(-1, 4)) @ [4, 1, 4, 1]
        return distance.argmin(1).reshape((size,) * 4)

    def corners(self, losses: Losses, wealth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The four states around each position, as indices into (L * W * W), and their weights: both (..., 4)."""
        size, most = len(self.wealth), len(self._nearest) - 1
        count, if_won = np.minimum(losses.count, most), np.minimum(losses.if_won, most)
        state = self._nearest[count[..., 0], if_won[..., 0], count[..., 1], if_won[..., 1]]
        place = np.interp(wealth, self.wealth, np.arange(size))
        low = np.minimum(place.astype(int), size - 2)
        t, ct = np.moveaxis(place - low, -1, 0).astype(np.float32)
        first = (state * size + low[..., 0]) * size + low[..., 1]
        weights = np.stack([(1 - t) * (1 - ct), (1 - t) * ct, t * (1 - ct), t * ct], axis=-1)
        return first[..., None] + [0, 1, size, size + 1], weights


@dataclass(frozen=True, kw_only=True)
class Solution:
    rules: Rules
    grid: Grid
    logits: (
        np.ndarray
    )  # (T's score, CT's score, L * W * W): the T side's, in `LOGIT_UNIT`s, to the first overtime's end
    samples: np.ndarray  # (rounds of a half and of an overtime half, S, 2, 6): packed positions that teams really reach

    def match_win(self, position: Position) -> np.ndarray:
        """(...): the first team's chance."""
        rules, attacks = self.rules, position.side[..., :1] == T

        def t_first(pair: np.ndarray) -> np.ndarray:
            return np.where(attacks, pair, pair[..., ::-1])

        losses = Losses(count=t_first(position.losses.count), if_won=t_first(position.losses.if_won))
        states, weights = self.grid.corners(losses, t_first(position.wealth))
        later_overtimes = np.maximum(schedule.overtime(position.number, rules) - 1, 0)
        score = (t_first(position.score) - rules.overtime_half_rounds * later_overtimes[..., None]).clip(
            0, len(self.logits) - 1
        )
        chance = (sigmoid(self.logits[score[..., :1], score[..., 1:], states] / np.float32(LOGIT_UNIT)) * weights).sum(
            -1
        )
        ours, theirs = position.score[..., 0], position.score[..., 1]
        return np.where(
            schedule.is_decided(ours, theirs, rules), ours > theirs, np.where(attacks[..., 0], chance, 1 - chance)
        )

    def usual(self, number: int) -> Position:
        """(S,): positions at this round's place in its half, with the T side first and the score of that half alone."""
        before = schedule.round_in_half(number, self.rules)[0]
        return Position.unpack(
            self.samples[before + self.rules.half_rounds * (schedule.overtime(number, self.rules) > 0)]
        )
