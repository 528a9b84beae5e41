"""The purchase model's part in advice: what players like, where the odds leave a choice."""

from dataclasses import replace

import numpy as np

from pickset.buy.advise.plans import Plan, Planner
from pickset.buy.catalogue import GRENADE, GUN
from pickset.buy.game.kinds import BUY_KINDS, buy_kind
from pickset.buy.game.legality import Gifts
from pickset.buy.model import search
from pickset.buy.model.features import Hidden
from pickset.buy.model.network import Chooser, Paths
from pickset.buy.model.outcomes import carry_logits
from pickset.buy.model.store import Model
from pickset.buy.question.posed import Question
from pickset.buy.strategy import gear
from pickset.buy.strategy.calls import FULL_BUY

_AS_GOOD = 0.15  # a basket is as good as the planned one if it is at least level by this share of the fits
_TRIFLE = 60  # firepower, less than any item adds
_SMALL_CHANGE = 200  # dollars: a basket that is this much cheaper has left something out
_CONSIDERED, _BEAM = 12, 16


class Liking:
    """The model, having read the question. `items` (P, items) is each player's log odds of carrying each."""

    def __init__(self, model: Model, question: Question, popularity: np.ndarray) -> None:
        self._network, self._question, players = model.network.eval(), question, np.arange(len(question.team))
        hidden = replace(Hidden.nothing(len(players)), clock=np.full(len(players), not question.knows_round))
        self._state, self._gates = self._network.encode(model.observer(question.rounds).batch(players, hidden))
        self.items = carry_logits(self._network, self._state)
        if not self.items.any():  # a paper model forecasts no loadout, so everyone likes what is popular
            self.items = self.items + np.log(popularity / (1 - popularity))
        # Only the decoders see a player's habits gun by gun, and whoever buys a gun carries it.
        self._likely = likely = self._decode(players, "none", search.beam(_BEAM))
        buys = (likely.row == players[:, None]) * likely.log_prob.exp().numpy() @ (likely.basket * GUN > 0)
        self.items = np.maximum(self.items, np.log(buys.clip(1e-9) / (1 - buys).clip(0.01)))

    def rank(self, planner: Planner, plan: Plan) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each player, the choices that carry out the plan, and their probabilities: likeliest first."""
        choices = [self._as_good(planner, plan, place) for place in range(len(plan.choice))]
        who = np.repeat(np.arange(len(choices)), list(map(len, choices)))
        baskets = np.vstack([shelf.baskets[rows] for shelf, rows in zip(planner.shelves, choices, strict=True)])
        baskets += plan.shared[who]
        paths = self._decode(who, "guns" if plan.gifts else "none", search.follow(baskets))
        log_prob = paths.log_prob.double().numpy()
        probability = np.exp(log_prob) * (paths.basket == baskets).all(1)  # the model knows no basket with three guns
        orders = (np.argsort(-log_prob[who == place], kind="stable") for place in range(len(choices)))
        return [(choices[place][order], probability[who == place][order]) for place, order in enumerate(orders)]

    def kinds(self) -> dict[str, float]:
        """How often a player in the first one's situation makes each kind of buy."""
        question, buyer, own = self._question, self._question.team[0], self._likely.row == 0
        kind = buy_kind(question.catalogue, question.pistol_round, buyer.held, self._likely.basket[own] + buyer.bought)
        shares = np.bincount(kind, self._likely.log_prob[own].double().softmax(0), len(BUY_KINDS))
        return dict(zip(BUY_KINDS, shares.round(4).tolist(), strict=True))

    def _decode(self, who: np.ndarray, gifts: Gifts, chooser: Chooser) -> Paths:
        gates = None if self._gates is None else self._gates[:, who]
        return self._network.decode(self._state[who], gates, self._question.wallets(gifts)[who], chooser)

    def _as_good(self, planner: Planner, plan: Plan, place: int) -> np.ndarray:
        """The best liked of the choices that fit the plan, and that the odds cannot tell from the planned one."""
        shelf, planned = planner.shelves[place], plan.choice[place]
        fits = planner.open_to(place, rifles=plan.instruction.rifles) & (shelf.receives == shelf.receives[planned])
        fits &= (shelf.cost <= plan.budget[place]) & (shelf.cost > shelf.cost[planned] - _SMALL_CHANGE)
        if plan.instruction.call == FULL_BUY:  # with cash in the bank, no grenade is given up for anything
            fits &= shelf.carried[:, GRENADE].sum(1) >= shelf.carried[planned, GRENADE].sum()
        if not self._question.pistol_round:  # there, armour or utility is a matter of taste
            fits &= (shelf.features >= shelf.features[planned])[:, gear.GUN_AND_ARMOUR].all(1)
        rows = np.flatnonzero(fits)
        merit = shelf.merit(planner.odds, slice(None), rows)
        rows = rows[(merit >= merit[:, rows == planned] - _TRIFLE).mean(0) >= _AS_GOOD]
        return rows[np.argsort(-(shelf.baskets[rows] @ self.items[place]), kind="stable")[:_CONSIDERED]]
