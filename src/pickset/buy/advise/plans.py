"""The ways that a team can buy together, from saving to spending everything.

Each is one instruction that all five follow: keep so much in the bank, and buy rifles or not. Within it every player
gets the most firepower that they can, and whoever has cash to spare buys guns and kits for the rest.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pickset.buy.advise.answers import Gift
from pickset.buy.advise.shelf import AWP, DROPS, KIT, NOTHING, RIFLE_DROP, SINGLE, WORN, stock
from pickset.buy.catalogue import INDEX, KEVLAR, NAMES, PRIMARY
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
_WORTH_A_DROP = 140  # firepower
_DEARER_DROP = 0.04  # firepower for a dollar of its price: of two guns, the buyer keeps the better
_RICHEST = 1e-4  # firepower for a dollar of budget: of two buyers who lose as little, the richer pays
_RIFLES = gear.GUN_CLASS >= gear.CHEAP_RIFLE


@dataclass(frozen=True, kw_only=True)
class Plan:
    """Arrays have a first axis of players."""

    instruction: Instruction
    budget: np.ndarray  # what each may spend on themselves
    receives: np.ndarray  # an index into `DROPS`, or `NOTHING`
    shared: np.ndarray  # (P, items): what each buys for the team
    gifts: list[Gift]
    choice: np.ndarray  # from each one's shelf


class Planner:
    """`likes` (P, items) is each player's log odds of carrying each item. Only `givers` (P,) buy guns for others."""

    def __init__(self, question: Question, odds: RoundOdds, likes: np.ndarray, givers: np.ndarray) -> None:
        self.question, self.odds, team = question, odds, question.team
        wallets, self._sniper = question.wallets("none"), _sniper(question, likes)
        self.shelves = [
            stock(buyer, question.side, wallets[np.array([place])], likes[place], sniper=place == self._sniper)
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
        self._armed = np.array([buyer.held[PRIMARY].any() for buyer in team])
        self._basics = self._vest * self._armed  # even a save buys armour for a gun that is already in hand

    def plan(self, instruction: Instruction) -> Plan:
        """Start with everyone for themselves, then keep making the drop or buying the kit that adds the most."""
        spare = (self.cash - instruction.keep * full_price(self.question.catalogue)).clip(instruction.pocket_money)
        plan = Plan(
            instruction=instruction,
            budget=np.maximum(spare, self._basics).clip(max=self.cash).astype(int),
            receives=np.full(len(self.cash), NOTHING),
            shared=np.zeros((len(self.cash), len(NAMES)), np.int8),
            gifts=[],
            choice=np.zeros(len(self.cash), int),
        )
        self._settle(plan, self._basics)
        self._hand_down(plan)
        return plan

    def _settle(self, plan: Plan, reserved: np.ndarray) -> None:
        """Share out all but each player's `reserved` dollars, then give everyone the best that their budget buys."""
        while plan.instruction.call != SAVE and self._share(plan, reserved):
            pass
        choice = self._best[plan.instruction.rifles][1]
        steps = (plan.budget // _STEP).clip(max=choice.shape[2] - 1)
        plan.choice[:] = choice[np.arange(len(steps)), plan.receives, steps]

    def _share(self, plan: Plan, reserved: np.ndarray) -> bool:
        """Add the best drop or kit to the plan, if any gains something."""
        everyone, budget, receives = np.arange(len(self.cash)), plan.budget, plan.receives
        merit = self._best[plan.instruction.rifles][0]
        least = np.maximum(reserved, self._vest * (receives != NOTHING)).clip(max=budget)

        def best(players: np.ndarray, drop: np.ndarray, dollars: np.ndarray) -> np.ndarray:
            found = merit[players, drop, (dollars // _STEP).clip(0, merit.shape[2] - 1)]
            return np.where(dollars >= least[players], found, -np.inf)

        # Whoever is handed a gun buys armour for it, even out of the cash that they were to keep.
        armed = np.maximum(budget, np.minimum(self._vest, self.cash - plan.shared @ self.prices))
        now, giver = best(everyone, receives, budget), everyone[:, None, None]
        left = budget[giver] - self.prices[self._gun]
        lost = now[giver] - best(giver, receives[giver], left)
        gained = best(everyone[:, None], np.arange(len(DROPS)), armed[:, None]) - now[:, None]
        bother = _WORTH_A_DROP + _DEARER_DROP * self.prices[self._gun]
        # Nobody gives up their armour for a drop, or both gives and gets one class of gun.
        gives, gets = plan.shared @ DROPS.T > 0, receives[:, None] == np.arange(len(DROPS))
        sound = (left >= self._vest[giver]) & ~gets[:, None] & ~gives & (receives == NOTHING)[:, None]
        drops = np.where(self._can_give & sound, gained - lost - bother, -np.inf)
        kit = best(everyone, receives, budget - self.prices[KIT]) - now
        may_buy = self._sells_kit & (plan.shared[:, KIT] == 0) & self._can_spare_kit(plan)
        kits = np.where(may_buy, kit + self._kit_worth(plan), -np.inf)
        if max(drops.max(), kits.max()) <= 0:
            return False
        if drops.max() > kits.max():
            buyer, receiver, drop = map(int, np.unravel_index((drops + _RICHEST * budget[giver]).argmax(), drops.shape))
            item, receives[receiver], budget[receiver] = self._gun[buyer, receiver, drop], drop, armed[receiver]
            plan.gifts.append(Gift(NAMES[item], buyer, receiver))
        else:
            buyer, item = int((kits + _RICHEST * budget).argmax()), KIT
        plan.shared[buyer, item] += 1
        budget[buyer] -= self.prices[item]
        return True

    def _hand_down(self, plan: Plan) -> None:
        """A sniper who changes a rifle for the AWP gives the rifle to a team-mate who was to get a new gun."""
        if self._sniper is None or not (spare := self.question.team[self._sniper].held * DROPS[RIFLE_DROP]).any():
            return
        carried = self.totals(plan)[1]
        new_gun = (carried > [buyer.held for buyer in self.question.team])[:, PRIMARY].any(1)
        takers = np.flatnonzero(new_gun & (carried[:, AWP] == 0))
        if not (carried[self._sniper, AWP] and len(takers)):
            return
        taker = int(takers[self.cash[takers].argmin()])
        for gift in [gift for gift in plan.gifts if gift.receiver == taker]:
            plan.gifts.remove(gift)
            plan.shared[gift.giver, INDEX[gift.item]] -= 1
            plan.budget[gift.giver] += self.prices[INDEX[gift.item]]
        plan.gifts.append(Gift(NAMES[spare.argmax()], self._sniper, taker, held=True))
        plan.receives[taker], reserved = RIFLE_DROP, self._basics.copy()
        reserved[self._sniper] = self.shelves[self._sniper].cost[plan.choice[self._sniper]]
        self._settle(plan, reserved)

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

    def _can_spare_kit(self, plan: Plan) -> np.ndarray:
        """(P,). A team-mate who is not named may bring the kit, so in part of a team nobody goes unarmed for one."""
        gun = self.prices[INDEX["mp9"]] * (~self._armed & (plan.receives == NOTHING))
        return (plan.budget >= self.prices[KIT] + self._vest + gun) | (len(self.cash) == TEAM)

    def _kit_worth(self, plan: Plan) -> float:
        """As likely as not, a team-mate who is not named has one, and the first kit here is the team's second."""
        worth = np.append(self.odds.worth[0, gear.KIT :], [0, 0])[min(self._kits + plan.shared[:, KIT].sum(), 2) :]
        return float(worth[0] if len(self.cash) == TEAM else worth[:2].mean())


def _sniper(question: Question, likes: np.ndarray) -> int | None:
    """Who may have the team's one AWP: by role, else whoever holds one, else the likeliest of those without a rifle."""
    team = question.team
    claims = np.array(
        [
            [buyer.role == "awp", buyer.held[AWP], buyer.role is None and not buyer.held[DROPS[RIFLE_DROP]].any()]
            for buyer in team
        ]
    )
    if not claims.any():
        return None
    place = int(np.lexsort((likes[:, AWP], *claims.T[::-1]))[-1])
    # With part of a team named, the AWP is taken to be somebody else's, unless it is this player's habit.
    return place if len(team) == TEAM or claims[place, :2].any() or likes[place, AWP] > 0 else None
