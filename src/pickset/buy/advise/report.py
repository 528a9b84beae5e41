"""A decision in the terms that advice is given in."""

from typing import Any

import numpy as np

from pickset.buy.advise import reasons
from pickset.buy.advise.answers import Basket, Enemy, Option
from pickset.buy.advise.decision import Decision
from pickset.buy.catalogue import Rules, to_names
from pickset.buy.game import schedule
from pickset.buy.game.economy import Outcome, team_award
from pickset.buy.game.kinds import BUY_KINDS, ECO, FORCE, FULL, PISTOL_ROUND
from pickset.buy.strategy.calls import CALLS
from pickset.buy.strategy.choice import is_last_chance, margin
from pickset.buy.strategy.outlook import outlook
from pickset.buy.strategy.position import Position

_CONSOLE_NAMES = {"kevlar": "vest", "assaultsuit": "vesthelm"}
_KIND_OF_CALL = (ECO, FORCE, FORCE, FULL)


class Report:
    def __init__(self, decision: Decision, *, explain: bool) -> None:
        self.decision, self.explain = decision, explain
        belief, question = decision.belief, decision.question
        self._position = belief[0, belief.losses.count[0, :, 0].argmin()]  # the world that promises least
        self._losses_known = not np.ptp(belief.losses.count[0, :, 0])
        self._award = {won: _award(self._position, won, question.catalogue.rules) for won in (True, False)}

    def called(self) -> dict[str, Any]:
        """The fields of `Called`."""
        decision = self.decision
        order = sorted(decision.plans, key=lambda call: (call != decision.call, -decision.choice.match_win[0, call, 0]))
        options, ahead = list(map(self._option, order)), outlook(decision.strategy, decision.belief)
        low, cash, high = (round(amount / 50) * 50 for amount in ahead.enemy_cash[0].tolist())
        chances = dict(zip(CALLS, map(_rounded, ahead.enemy_calls[0]), strict=True))
        last_chance = bool(is_last_chance(decision.strategy, self._position))
        return {
            "call": options[0].call,
            "reason": reasons.about_call(options, decision.question, last_chance=last_chance),
            "options": options,
            "enemy": Enemy(cash=cash, cash_interval=(low, high), calls=chances),
        }

    def basket(self, place: int, rank: int = 0) -> Basket:
        decision = self.decision
        question, plan, shelf = decision.question, decision.plans[decision.call], decision.planner.shelves[place]
        buyer, (row, probability) = question.team[place], (part[rank] for part in decision.ranked[place])
        items = to_names(shelf.baskets[row] + plan.shared[place])
        cost = int(shelf.cost[row] + plan.shared[place] @ decision.planner.prices)
        left = buyer.cash - cost
        after_loss = self._cash_after(np.array([left]), won=False)
        why = [reasons.about_loadout(buyer.held, shelf.carried[row], place, plan.gifts)]
        if self.explain:
            why.append(reasons.about_next_round(question, left, after_loss, losses_known=self._losses_known))
        return Basket(
            items=items,
            cost=cost,
            cash_left=left,
            probability=float(f"{probability:.3g}"),
            kind=BUY_KINDS[PISTOL_ROUND if question.pistol_round else _KIND_OF_CALL[decision.call]],
            cash_after_loss=after_loss,
            command="; ".join(f"buy {_CONSOLE_NAMES.get(item, item)}" for item in items),
            reasons=why,
        )

    def _option(self, call: int) -> Option:
        choice, planner = self.decision.choice, self.decision.planner
        spent, round_win, match_win = (
            planner.totals(self.decision.plans[call])[0],
            choice.round_win[0, call],
            choice.match_win[0],
        )
        behind = match_win[choice.best[0]] - match_win[call]
        return Option(
            call=CALLS[call],
            round_win=_rounded(round_win[0]),
            round_win_interval=_interval(round_win, 0),
            match_win=_rounded(match_win[call, 0]),
            behind=_rounded(behind[0]),
            behind_interval=_interval(behind, -1),
            near_tie=bool(choice.tied[0, call] and choice.tied[0].sum() > 1),
            usual=_rounded(choice.usual[0, call]),
            spent=round(spent.mean()),
            cash_after_win=self._cash_after(planner.cash - spent, won=True),
            cash_after_loss=self._cash_after(planner.cash - spent, won=False),
        )

    def _cash_after(self, left: np.ndarray, *, won: bool) -> int | None:
        """The mean over players who have this much `left`."""
        award, cap = self._award[won], self.decision.question.catalogue.rules.max_money
        return None if award is None else round(np.minimum(left + award, cap).mean())


def _award(position: Position, won: bool, rules: Rules) -> int | None:
    """What the first team's players are paid if they kill nobody, and die if they lose. None if no round follows on."""
    results = np.array([won, not won])
    ours, theirs = position.score + results
    if schedule.round_in_half(position.number, rules)[1] == 0 or schedule.is_decided(ours, theirs, rules):
        return None
    return int(team_award(position, Outcome(won=results, died=np.array([[not won], [False]])), rules)[0, 0])


def _rounded(chance: float) -> float:
    return round(float(chance), 5)


def _interval(fits: np.ndarray, lowest: float) -> tuple[float, float]:
    return _rounded(max(fits[0] - margin(fits), lowest)), _rounded(min(fits[0] + margin(fits), 1))
