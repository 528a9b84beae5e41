"""Advise whoever the feed shows buying, from what they hold and can pay now."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import batched
from typing import Any

from pickset.buy.advise import Advice, Basket, Gift, advise
from pickset.buy.catalogue import Catalogue, load_catalogue
from pickset.buy.game.economy import TEAM
from pickset.buy.live.answers import PlayerAdvice, SideAdvice, as_before, follows
from pickset.buy.live.buyer import Shopper
from pickset.buy.live.drops import Drop, Drops
from pickset.buy.live.questions import as_player, with_purchases, within_rules
from pickset.buy.live.tracker import Buyers, Situation
from pickset.buy.model.store import Model
from pickset.buy.question import Player
from pickset.buy.records.plays import OTHER_SIDE
from pickset.buy.team import TeamAdvice, advise_team
from pickset.errors import PicksetError

_OTHER_FORMAT = (
    "This score is not one of a usual match, so the advice is for a round in mid-half. "
    "Give this server's rules to `pickset serve --catalogue`."
)


@dataclass(frozen=True, kw_only=True)
class _Asked:
    buyers: Buyers
    observer: bool
    allow: Sequence[str] | None
    roles: Mapping[str, str]
    call: str | None


@dataclass
class _Buy:
    """What one side has been told in one round."""

    asked: _Asked | None = None
    advice: SideAdvice | None = None
    drops: Drops = field(default_factory=Drops)

    def standing_call(self, asked: _Asked) -> tuple[str | None, bool]:
        """The call to keep to, if any, and whether to do so against the odds: always, for a team that does as told."""
        if asked.call or self.advice is None or self.asked is None or self.asked.call:
            return asked.call, True
        team, before = asked.buyers.shoppers, self.asked.buyers
        same_facts = asked == replace(self.asked, buyers=replace(before, shoppers=team, enemies=asked.buyers.enemies))
        if same_facts and follows(self.advice, team):
            return self.advice.call, True
        buying = any(sorted(one.items) != sorted(one.start_items) for one in team)
        return self.advice.call if buying else None, False


class LiveAdvisor:
    """Turns a tracker's situations into advice. A team whose question has not changed is not asked about again."""

    def __init__(self, model: Model | None = None) -> None:
        self._model = model
        self._round: object = None
        self._buys: dict[str, _Buy] = {}

    def advise(
        self,
        situation: Situation,
        loadouts: Mapping[str, Sequence[str]] | None = None,
        *,
        roles: Mapping[str, str] | None = None,
        calls: Mapping[str, str] | None = None,
    ) -> list[SideAdvice]:
        """A call for each side in view, with up to three baskets for a playing client and one each for an observer.

        `loadouts` has the items on sale to each side, and `calls` overrule the odds by side. `roles` go by player id.
        """
        if self._round != (now := (situation.map, situation.round, situation.observer)):
            self._round, self._buys = now, {}
        found = []
        for buyers in situation.buyers:
            buy = self._buys.setdefault(buyers.side, _Buy())
            asked = _Asked(
                buyers=buyers,
                observer=situation.observer,
                allow=(loadouts or {}).get(buyers.side),
                roles=dict(roles or {}),
                call=(calls or {}).get(buyers.side),
            )
            if buy.advice is None or asked != buy.asked:
                buy.advice, buy.asked = self._advise(asked, buy), asked
            found.append(buy.advice)
        return found

    def _advise(self, asked: _Asked, buy: _Buy) -> SideAdvice:
        buyers, match = asked.buyers, asked.buyers.match
        shop, ids = load_catalogue(match.game, match.date, match.overrides), [one.id for one in buyers.shoppers]
        team = list(buy.drops.follow(dict(zip(ids, buyers.shoppers, strict=True)), shop).values())
        call, insist = buy.standing_call(asked)

        # A plan is for five. Any more follow the same call, in plans of their own.
        first, *more = batched(team, TEAM, strict=False)
        plans = [self._plan(asked, first, shop, call, insist=insist)]
        plans += [self._plan(asked, group, shop, plans[0].call, insist=True) for group in more]
        choices = [baskets for plan in plans for baskets in _choices(plan)]
        gifts = [
            replace(gift, giver=TEAM * at + gift.giver, receiver=TEAM * at + gift.receiver)
            for at, plan in enumerate(plans)
            for gift in plan.gifts
        ]
        buy.drops.plan(
            [Drop(item=g.item, giver=ids[g.giver], receiver=ids[g.receiver], held=g.held) for g in gifts],
            {who: baskets[0].items for who, baskets in zip(ids, choices, strict=True)},
        )
        called = as_before(plans[0], buy.advice) if buy.advice and insist and call == buy.advice.call else plans[0]
        return SideAdvice(
            call=called.call,
            reason=called.reason,
            options=called.options,
            enemy=called.enemy,
            side=buyers.side,
            players=[_for_player(*pair, asked.roles) for pair in zip(buyers.shoppers, choices, strict=True)],
            gifts=gifts,
            bought_gifts=[Gift(d.item, ids.index(d.giver), ids.index(d.receiver)) for d in buy.drops.bought],
            notes=[f"{name} has no cash or gear, and is taken for a coach." for name in buyers.coaches]
            + [_OTHER_FORMAT] * (within_rules(match, shop.rules).round is None),
        )

    def _plan(
        self, asked: _Asked, team: Sequence[Shopper], shop: Catalogue, call: str | None, *, insist: bool
    ) -> Advice | TeamAdvice:
        """The advice for what is in hand. If that is not `call`, it gives way to it in a near tie, or on `insist`."""
        side, buyers = asked.buyers.side, asked.buyers
        facts: dict[str, Any] = {
            "enemies": [as_player(enemy, OTHER_SIDE[side], shop) for enemy in buyers.enemies[:TEAM]],
            "match": within_rules(buyers.match, shop.rules),
            "model": self._model,
            "explain": False,
        }

        def ask(players: list[Player], call: str | None = None) -> Advice | TeamAdvice:
            if asked.observer:
                return advise_team(side, players, call=call, **facts)
            return advise(side, players[0], call=call, **facts)

        players = [replace(as_player(one, side, shop), allow=asked.allow, role=asked.roles.get(one.id)) for one in team]
        fresh = ask(players)
        if call not in (None, fresh.call):
            with contextlib.suppress(PicksetError):  # what has been bought rules that call out
                kept = ask([with_purchases(*pair, side, shop) for pair in zip(players, team, strict=True)], call)
                if insist or kept.options[0].near_tie or not kept.options[0].behind:
                    return kept
        return fresh


def _choices(plan: Advice | TeamAdvice) -> list[list[Basket]]:
    return [plan.advice] if isinstance(plan, Advice) else [[basket] for basket in plan.players]


def _for_player(shopper: Shopper, baskets: list[Basket], roles: Mapping[str, str]) -> PlayerAdvice:
    return PlayerAdvice(
        id=shopper.id,
        name=shopper.name,
        role=roles.get(shopper.id),
        cash=shopper.cash,
        items=shopper.items,
        armour=shopper.armour,
        advice=[replace(basket, cash_left=shopper.cash - basket.cost) for basket in baskets],  # cash may have been cut
    )
