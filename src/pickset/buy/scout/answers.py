"""What to call against a team: the strategy's choice, with the enemy buying at that team's rates."""

from dataclasses import dataclass, fields, replace

import numpy as np

from pickset.buy.catalogue import Catalogue
from pickset.buy.scout.cases import LAST_CHANCE, LOST_PISTOL, POOREST, SITUATIONS, STEPS, WON_PISTOL
from pickset.buy.scout.rates import Rate
from pickset.buy.strategy.beliefs import believe
from pickset.buy.strategy.calls import CALLS
from pickset.buy.strategy.choice import choose, usual_plans
from pickset.buy.strategy.played import Played
from pickset.buy.strategy.position import Position
from pickset.buy.strategy.store import load_strategy
from pickset.buy.strategy.tendencies import Tendencies

OUR_CASH = (2400, 3200, 5000)
_THEIR_CASH = dict(enumerate((STEPS[0] - 400, STEPS[0] + 400, STEPS[1] + 400, 6000, STEPS[2]), POOREST))


@dataclass(frozen=True, kw_only=True)
class Answer:
    cash: int | None  # ours, a player; None for whatever a pistol round usually leaves
    call: str
    round_win: float


@dataclass(frozen=True, kw_only=True)
class Situation:
    side: str
    when: str  # one of `cases.SITUATIONS`
    rounds: int
    calls: dict[str, Rate]
    answers: list[Answer]  # what to call against it


@dataclass(frozen=True, kw_only=True)
class _Scouted(Tendencies):
    enemy: np.ndarray  # (N, calls): the chance of each

    def of(self, catalogue: Catalogue, position: Position, level: float) -> tuple[np.ndarray, np.ndarray]:
        chance, spending = super().of(catalogue, position, level)
        chance[:, :, 1] = self.enemy[:, None]
        return chance, spending


def answers(catalogue: Catalogue, rates: np.ndarray) -> dict[tuple[int, int], list[Answer]]:
    """By their side and situation, given their `rates` (sides, situations, calls)."""
    asked = [
        (side, situation, cash)
        for side in range(2)
        for situation in range(len(SITUATIONS))
        for cash in (OUR_CASH if situation in _THEIR_CASH else [None])
    ]
    strategy = load_strategy(catalogue)
    belief = believe(strategy, _typical(catalogue, asked))
    scouted = _Scouted(**vars(strategy.fitted.tendencies), enemy=np.array([rates[at[:2]] for at in asked]))
    strategy = replace(strategy, fitted=replace(strategy.fitted, tendencies=scouted))
    choice, found = choose(strategy, belief, usual_plans(strategy, belief)), dict[tuple[int, int], list[Answer]]()
    for place, ((side, situation, cash), call) in enumerate(zip(asked, choice.call, strict=True)):
        answer = Answer(cash=cash, call=CALLS[call], round_win=round(float(choice.round_win[place, call, 0]), 3))
        found.setdefault((side, situation), []).append(answer)
    return found


def _typical(catalogue: Catalogue, asked: list[tuple[int, int, int | None]]) -> Played:
    """A round for each, with us first: at a level score in mid-half, unless the situation says otherwise."""
    half, count = catalogue.rules.half_rounds, len(asked)
    scores = {LOST_PISTOL: (1, 0), WON_PISTOL: (0, 1), LAST_CHANCE: (half // 2, (half - 1) // 2)}
    score = np.array([scores.get(situation, (half // 4, half // 4)) for _, situation, _ in asked])
    cash = np.array([(ours, _THEIR_CASH.get(situation)) for _, situation, ours in asked], np.float32)
    unknown = {field.name: np.full((count, 2), np.nan, np.float32) for field in fields(Played)}
    known = {
        "match": np.arange(count),
        "number": score.sum(1) + 1,
        "side": np.array([(1 - side, side) for side, _, _ in asked]),
        "score": score.astype(np.float32),
        "cash": cash,
        "held": 0 * cash,
    }
    return Played(**unknown | known)
