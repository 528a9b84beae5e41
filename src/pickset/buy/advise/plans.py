"""The ways that a team can buy together, from saving to spending everything.

Each is one instruction that all five follow: keep so much in the bank, and buy rifles or not. Within it every player
gets the most firepower that they can, and whoever has cash to spare buys guns and kits for the rest.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pickset.buy.advise.answers import Gift
from pickset.buy.advise.shelf import AWP, DROPS, KIT, NOTHING, SINGLE, WORN, stock
from pickset.buy.catalogue import KEVLAR, NAMES, PRIMARY
from pickset.buy.game.economy import TEAM
from pickset.buy.question.posed import Question
from pickset.buy.strategy import gear
from pickset.buy.strategy.calls import FULL_BUY, HALF_BUY, SAVE, full_price
from pickset.buy.strategy.round_odds import RoundOdds


class Instruction(NamedTuple):
    call: int | None  # the one that it is meant to carry out; all in is a force or a full buy, as cash allows
    keep: float  # in the bank, in full buys
    pocket_money: int = 0  # dollars that may be spent all the same

    @property
    def rifles(self) -> bool:
        return self.call in (FULL_BUY, None)


INSTRUCTIONS = (
    Instruction(SAVE, np.inf),
    Instruction(SAVE, np.inf, pocket_money=300),
    *(Instruction(HALF_BUY, keep) for keep in (0.8, 0.6, 0.4)),
    *(Instruction(FULL_BUY, keep) for keep in (0.6, 0.25)),
    Instruction(None, 0),
)

_STEP = 50  # dollars: budgets are rounded down to it, and costs up
_WORTH_A_DROP = 250  # firepower
_RIFLES = gear.GUN_CLASS >= gear.CHEAP_RIFLE


@dataclass(frozen=True, kw_only=True)
class Plan:
    """Arrays have a first axis of players."""

    choice: np.ndarray  # from each one's shelf
    budget: np.ndarray  # what that choice may cost
    shared: np.ndarray  # (P, items): what each buys besides, for the team
    gifts: list[Gift]
    instruction: Instruction


class Planner:
    """`likes` (P, items) is each player's log odds of carrying each item. Only `givers` (P,) buy guns for others."""

    def __init__(self, question: Question, odds: RoundOdds, likes: np.ndarray, givers: np.ndarray) -> None:
        self.question, self.odds, team = question, odds, question.team
        wallets, sniper = question.wallets("none"), _sniper(question, likes)
        self.shelves = [
            stock(buyer, question.side, wallets[np.array([place])], likes[place], sniper=place == sniper)
            for place, buyer in enumerate(team)
        ]
        self.cash, self.prices = np.array([buyer.cash for buyer in team]), np.array(question.catalogue.prices)
        on_sale = (question.wallets("guns").room[:, : len(NAMES)] > 0) & [buyer.allowed for buyer in team]
        offered = DROPS & (on_sale & givers[:, None])[:, None]  # (giver, drop, items)
        # The receiver's favourite among the guns of each group that the giver can buy: (giver, receiver, drop).
        self._gun = np.where(offered[:, None], likes[None, :, None], -np.inf).argmax(-1)
        self._can_give = offered.any(-1)[:, None] & ~np.eye(len(team), dtype=bool)[..., None]
        self._sells_kit, self._kits = on_sale[:, KIT], sum(buyer.held[KIT] for buyer in team)
        self._best = {rifles: self._tabulate(rifles) for rifles in (False, True)}
        self._vest = self.prices[KEVLAR] * np.array([buyer.armour * buyer.held[KEVLAR] <= WORN for buyer in team])
        # Even a save buys armour for a gun that is already in hand.
        self._basics = self._vest * [buyer.held[PRIMARY].any() for buyer in team]

    def plan(self, instruction: Instruction) -> Plan:
        """Start with everyone for themselves, then keep making the drop or buying the kit that adds the most."""
        (merit, choice), everyone = self._best[instruction.rifles], np.arange(len(self.cash))
        spare = (self.cash - instruction.keep * full_price(self.question.catalogue)).clip(instruction.pocket_money)
        budget, receives = (
            np.maximum(spare, self._basics).clip(max=self.cash).astype(int),
            np.full(len(everyone), NOTHING),
        )
        shared, gifts, kits = np.zeros((len(everyone), len(NAMES)), np.int8), [], self._kits

        least = np.minimum(self._basics, budget)

        def given(players: np.ndarray, drop: np.ndarray, dollars: np.ndarray) -> np.ndarray:
            return np.where(
                dollars >= least[players], merit[players, drop, (dollars // _STEP).clip(0, merit.shape[2] - 1)], -np.inf
            )

        while instruction.call != SAVE:
            now = given(everyone, receives, budget)
            giver = everyone[:, None, None]
            lost = now[giver] - given(giver, receives[giver], budget[giver] - self.prices[self._gun])
            # Whoever is handed a gun buys armour for it, even out of the cash that they were to keep.
            armed = np.maximum(budget, np.minimum(self._vest, self.cash - shared @ self.prices))
            gained = given(everyone[:, None], np.arange(len(DROPS)), armed[:, None]) - now[:, None]
            free = self._can_give & (receives == NOTHING)[:, None]
            drops = np.where(free, gained - lost - _WORTH_A_DROP, -np.inf) + 1e-4 * budget[giver]
            kit = self._kit_worth(kits) + given(everyone, receives, budget - self.prices[KIT]) - now
            kit = np.where(self._sells_kit & (shared[:, KIT] == 0), kit, -np.inf) + 1e-4 * budget
            if max(drops.max(), kit.max()) <= 2:
                break
            if drops.max() > kit.max():
                buyer, receiver, drop = map(int, np.unravel_index(drops.argmax(), drops.shape))
                item, receives[receiver], budget[receiver] = self._gun[buyer, receiver, drop], drop, armed[receiver]
                gifts.append(Gift(NAMES[item], buyer, receiver))
            else:
                buyer, item, kits = int(kit.argmax()), KIT, kits + 1
            shared[buyer, item] += 1
            budget[buyer] -= self.prices[item]
        picked = choice[everyone, receives, (budget // _STEP).clip(max=merit.shape[2] - 1)]
        return Plan(choice=picked, budget=budget, shared=shared, gifts=gifts, instruction=instruction)

    def totals(self, plan: Plan) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """What each player spends (P,), carries (P, items) and has in features (P, features)."""
        picks = list(zip(self.shelves, plan.choice, strict=True))
        spent = np.array([shelf.cost[row] for shelf, row in picks]) + plan.shared @ self.prices
        carried = np.array([shelf.carried[row] for shelf, row in picks]) + plan.shared * SINGLE[KIT]
        features = np.array([shelf.features[row] for shelf, row in picks])
        features[:, gear.KIT :] = carried[:, KIT, None]
        for gift in plan.gifts:
            carried[gift.receiver] = np.where(PRIMARY, SINGLE[NAMES.index(gift.item)], carried[gift.receiver])
        return spent, carried, features

    def open_to(self, place: int, *, rifles: bool) -> np.ndarray:
        """(C,): a player's choices under an instruction."""
        shelf = self.shelves[place]
        new_rifle = (shelf.carried > self.question.team[place].held)[:, _RIFLES].any(1)
        return rifles | ~new_rifle

    def _tabulate(self, rifles: bool) -> tuple[np.ndarray, np.ndarray]:
        """The best merit and its choice, by player, gun received (the last is none) and budget in `_STEP`s."""
        steps = [-(-shelf.cost // _STEP) for shelf in self.shelves]
        shape = len(self.shelves), len(DROPS) + 1, max(cost.max() for cost in steps) + 1
        merit, choice = np.full(shape, -np.inf), np.zeros(shape, int)
        for place, (shelf, cost) in enumerate(zip(self.shelves, steps, strict=True)):
            own = np.where(self.open_to(place, rifles=rifles), shelf.merit(self.odds), -np.inf)
            order = np.argsort(own)  # so that the best is written last
            at = place, shelf.receives[order], cost[order]
            merit[at], choice[at] = own[order], order
        best = np.maximum.accumulate(merit, axis=2)
        where = np.maximum.accumulate(np.where(merit == best, np.arange(shape[2]), 0), axis=2)
        return best, np.take_along_axis(choice, where, axis=2)

    def _kit_worth(self, kits: int) -> float:
        """As likely as not, a team-mate who is not named has one, and the first kit here is the team's second."""
        worth = np.append(self.odds.worth[0, gear.KIT :], [0, 0])[min(kits, 2) :]
        return float(worth[0] if len(self.cash) == TEAM else worth[:2].mean())


def _sniper(question: Question, likes: np.ndarray) -> int | None:
    """Who may have the team's one AWP: by role, else whoever holds one, else by habit or by cash."""
    team = question.team
    claims = np.array([[buyer.role == "awp", buyer.held[AWP], buyer.role is None] for buyer in team])
    if not claims.any():
        return None
    place = int(np.lexsort((likes[:, AWP], *claims.T[::-1]))[-1])
    # With part of a team named, the AWP is taken to be somebody else's, unless it is this player's habit.
    return place if len(team) == TEAM or claims[place, :2].any() or likes[place, AWP] > 0 else None
