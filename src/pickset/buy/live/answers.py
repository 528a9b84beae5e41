"""What live advice is made of, and how it carries over from one post to the next."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pickset.buy.advise.answers import Basket, Called, Gift
from pickset.buy.live.buyer import Shopper
from pickset.buy.records.plays import with_item


@dataclass(frozen=True, kw_only=True)
class PlayerAdvice:
    id: str
    name: str
    role: str | None
    cash: int
    items: list[str]  # in hand
    armour: int
    advice: list[Basket]  # still to buy, best first


@dataclass(frozen=True, kw_only=True)
class SideAdvice(Called):
    side: str
    players: list[PlayerAdvice]
    gifts: list[Gift]  # still to hand over; those that are not `held` are in the giver's basket
    bought_gifts: list[Gift]  # paid for, and not yet in the receiver's hands
    notes: list[str]


def follows(advice: SideAdvice, team: Sequence[Shopper]) -> bool:
    """Whether all that has changed since `advice` is that players took what it told them to."""
    if [player.id for player in advice.players] != [now.id for now in team]:
        return False
    for place, (before, now) in enumerate(zip(advice.players, team, strict=True)):
        gifts = [gift.item for gift in advice.gifts + advice.bought_gifts if gift.receiver == place]
        told = Counter(held for item in before.advice[0].items + gifts for held in with_item([], item))
        unasked = Counter(now.items) - Counter(before.items) - told
        if unasked or len(now.items) < len(before.items) or now.cash > before.cash:
            return False
    return True


def as_before(now: Called, before: Called) -> Called:
    """`now` in the words of `before`, whose call the team is carrying out."""
    own = now.options[0]
    # Spending everything is a force or a full buy by what it comes to, which one cheaper grenade can tip.
    if {now.call, before.call} == {"force", "full buy"} and all(one.call != before.call for one in now.options):
        options = [replace(own, call=before.call), *now.options[1:]]
        return replace(now, call=before.call, reason=before.reason, options=options)
    # Halfway through a buy the odds may favour another call, but the team did not overrule them.
    against_odds = now.call == before.call and own.behind and not own.near_tie
    return replace(now, reason=before.reason) if against_odds else now
