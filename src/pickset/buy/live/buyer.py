"""One player's round. The feed has no purchase event, so buying is read from changes in cash and inventory."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from pickset.buy.catalogue import DEFAULT_PISTOL, SIDES, Catalogue, to_counts
from pickset.buy.game.legality import open_wallets
from pickset.buy.live.feed import Person, State
from pickset.buy.question import Player
from pickset.buy.records.plays import SLOT, Turn

_ISSUED = Counter([*DEFAULT_PISTOL.values(), "hkp2000"])
_ARMOUR = Counter(["kevlar", "helmet"])


@dataclass
class Purse:
    turn: Turn  # `money` and `start_items` are as first seen in freeze time
    opening: State
    state: State  # when last seen buying
    items: Counter[str]
    from_start: bool  # nothing had been bought when the player was first seen
    first_score: int | None
    to_end: bool = False  # the player was still being seen when freeze time ended
    thrown: Counter[str] = field(default_factory=Counter)

    @classmethod
    def open(cls, player: str, person: Person, last_held: Sequence[str]) -> Purse:
        """`last_held` is the inventory at the last sight of this player, before this round."""
        assert person.state is not None
        items = person.items()
        turn = Turn(player, person.name, person.team, person.state.money, items, 0, items, points=None, died=None)
        nothing_new = not Counter(items) - Counter(last_held) - _ISSUED
        return cls(turn, person.state, person.state, Counter(items), nothing_new, person.match_stats.score)

    def follow_buying(self, person: Person, *, frozen: bool) -> None:
        assert person.state is not None and self.turn.spent is not None and self.turn.money is not None
        state, items = person.state, Counter(person.items())
        paid, lost = self.state.money - state.money, self.items - items
        shopping = state.round_kills == self.state.round_kills  # a kill is paid for, and a team kill fined
        refunded = shopping and paid < 0 and (bool(lost) or state.armor < self.state.armor)
        if frozen or refunded or (shopping and paid > 0):
            # A refund of what was bought unseen, or a late award, means that the round began with more.
            self.turn.money += max(0, -paid - self.turn.spent) * frozen
            self.turn.spent = max(0, self.turn.spent + paid)
        if not frozen and not refunded:
            self.thrown += Counter(item for item in lost.elements() if SLOT[item] == "grenade")
        self.state, self.items, self.to_end = state, items, not frozen
        self.turn.carried = list((items + self.thrown).elements())

    def follow_fighting(self, person: Person) -> None:
        assert person.state is not None
        self.turn.kills, self.turn.died = person.state.round_kills, self.turn.died or person.state.health <= 0
        if self.first_score is not None and person.match_stats.score is not None:
            self.turn.points = person.match_stats.score - self.first_score

    def as_it_began(self) -> Player:
        return Player(self.opening.money, tuple(self.turn.start_items), id=self.turn.player)

    def as_it_stands(self, basket: Sequence[str] | None, shop: Catalogue) -> Player:
        """The player as the model must be asked about them, given the `basket` that accounts for their spending.

        Whatever the basket, `money` less `bought` is the cash in hand and `have` plus `bought` is the inventory, so
        advice is legal. Gifts, given or received, and spending that no basket explains count as part of the start.
        """
        carried, began = Counter(self.turn.carried), Counter(self.turn.start_items)
        bought = Counter(basket) & (carried - _ARMOUR)
        have, armour = carried - bought, self.state.armor
        if worn := [item for item in basket or () if item in ("kevlar", "assaultsuit")]:
            bought, have, armour = bought + Counter(worn), (have - _ARMOUR) + (began & _ARMOUR), self.opening.armor
        damaged = 0 < armour < 100
        shopper = (
            np.zeros(1, int),
            np.array([SIDES.index(self.turn.side)]),
            np.zeros(1),
            to_counts(have.elements())[None],
        )
        cost = open_wallets([shop], *shopper, gifts="none", damaged=np.array([damaged])).cost(
            to_counts(bought.elements())
        )
        held, paid_for = tuple(sorted(have.elements())), tuple(sorted(bought.elements()))
        return Player(self.state.money + int(cost[0]), held, paid_for, damaged=damaged, id=self.turn.player)
