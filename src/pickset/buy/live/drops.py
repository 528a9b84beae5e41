"""Guns on their way from one player to another. The feed does not show the floor, so only the cash tells of them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from pickset.buy.catalogue import Catalogue
from pickset.buy.live.buyer import Shopper
from pickset.buy.records.baskets import worth
from pickset.buy.records.plays import SLOT

type Team = Mapping[str, Shopper]  # by id


@dataclass(frozen=True, kw_only=True)
class Drop:
    item: str
    giver: str  # ids
    receiver: str
    held: bool  # the giver's old gun, which nobody pays for


class Drops:
    """One team's drops in one round: those `planned`, and those `bought` that have yet to arrive."""

    def __init__(self) -> None:
        self.bought: list[Drop] = []
        self._planned: Sequence[Drop] = ()
        self._to_buy: Mapping[str, Sequence[str]] = {}
        self._before: Team = {}
        self._own_guns: dict[str, str | None] = {}  # what each giver is to end up with

    def plan(self, drops: Sequence[Drop], baskets: Mapping[str, Sequence[str]]) -> None:
        """`baskets`, by id, hold the drops."""
        self._planned, self._to_buy = drops, baskets

    def follow(self, team: Team, shop: Catalogue) -> Team:
        """The team as it will stand once every gun that has been bought has arrived."""
        paid = {
            who: _on_primaries(self._before[who], now, shop) if who in self._before else 0 for who, now in team.items()
        }
        found = {who: now.primary for who, now in team.items() if self._has_new_gun(now)}
        unpaid = {who: gun for who, gun in found.items() if not paid[who]}
        self._own_guns = {who: unpaid.get(who, gun) for who, gun in self._own_guns.items() if who in self._givers()}
        for who, now in team.items():
            if paid[who] > 0:
                self._note_purchase(now, paid[who], shop)
        for drop in self._planned:
            if drop.held and drop.giver in team and team[drop.giver].primary != drop.item:
                self._own_guns.setdefault(drop.giver, team[drop.giver].primary)
                self.bought.append(drop)
        picked_up = Counter(gun for who, gun in unpaid.items() if who not in self._givers())
        waiting = []
        for drop in sorted(self.bought, key=lambda drop: drop.receiver not in found):
            taken, picked_up = picked_up[drop.item], picked_up - Counter([drop.item])
            gone = drop.giver not in team or drop.receiver not in team or paid[drop.giver] <= -shop.price(drop.item)
            if not (taken or gone or found.get(drop.receiver) == drop.item):
                waiting.append(drop)
        self.bought, self._before = waiting, team
        guns = {drop.giver: self._own_guns[drop.giver] for drop in waiting} | {d.receiver: d.item for d in waiting}
        return {who: now.holding(guns[who]) if who in guns else now for who, now in team.items()}

    def _givers(self) -> set[str]:
        return {drop.giver for drop in self.bought}

    def _has_new_gun(self, now: Shopper) -> bool:
        return now.id in self._before and now.primary not in (None, self._before[now.id].primary)

    def _note_purchase(self, now: Shopper, paid: int, shop: Catalogue) -> None:
        """Find the planned drops, and perhaps a gun of their own, that cost just what this player has paid."""
        planned = [drop for drop in self._planned if drop.giver == now.id and not drop.held]
        for_others = Counter(drop.item for drop in planned)
        kept = now.primary not in for_others or now.primary in Counter(self._to_buy[now.id]) - for_others
        for own in [*[now.primary] * (kept and self._has_new_gun(now)), None]:
            for drops in (drops for size in range(len(planned) + 1) for drops in combinations(planned, size)):
                if paid == worth(filter(None, [own, *(drop.item for drop in drops)]), shop):
                    self._own_guns[now.id] = own or self._own_guns.get(now.id, self._before[now.id].primary)
                    self.bought += drops
                    return


def _on_primaries(before: Shopper, now: Shopper, shop: Catalogue) -> int:
    """The dollars paid between two sights that nothing else in hand accounts for."""
    gained = Counter(now.items) - Counter(before.items)
    gained["kevlar"] = int(now.armour > before.armour)
    paid = before.cash - now.cash
    return paid and paid - worth((item for item in gained.elements() if SLOT[item] != "primary"), shop)
