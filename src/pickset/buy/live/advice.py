"""Ask the model about whoever the feed shows buying."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pickset.buy.advise import Basket, Gift, advise
from pickset.buy.live.tracker import Buyers, Situation
from pickset.buy.model.store import Model
from pickset.buy.team import advise_team


@dataclass(frozen=True)
class PlayerAdvice:
    name: str
    cash: int
    items: list[str]  # in hand
    advice: list[Basket]  # still to buy, best first


@dataclass(frozen=True)
class SideAdvice:
    side: str
    players: list[PlayerAdvice]
    gifts: list[Gift]


class LiveAdvisor:
    """Turns a tracker's situations into advice. A team whose question has not changed is not asked about again."""

    def __init__(self, model: Model | None = None) -> None:
        self._model = model
        self._last: dict[str, tuple[object, SideAdvice]] = {}

    def advise(self, situation: Situation, loadouts: Mapping[str, Sequence[str]] | None = None) -> list[SideAdvice]:
        """Three baskets for a playing client, held to its side's entry in `loadouts`; a plan a team for an observer."""
        found = []
        for buyers in situation.buyers:
            allow = (loadouts or {}).get(buyers.side)
            question = buyers, situation.observer, allow
            if buyers.side not in self._last or self._last[buyers.side][0] != question:
                self._last[buyers.side] = question, self._ask(*question)
            found.append(self._last[buyers.side][1])
        return found

    def _ask(self, buyers: Buyers, observer: bool, allow: Sequence[str] | None) -> SideAdvice:
        team = [shopper.player for shopper in buyers.shoppers]
        options: dict[str, Any] = {"match": buyers.match, "model": self._model, "explain": False}
        if observer:
            plan = advise_team(buyers.side, team, enemies=buyers.enemies, **options)
            advice, gifts = [[basket] for basket in plan.players], plan.gifts
        else:
            own = advise(buyers.side, replace(team[0], allow=allow), **options)
            advice, gifts = [own.advice], []
        pairs = zip(buyers.shoppers, advice, strict=True)
        return SideAdvice(buyers.side, [PlayerAdvice(s.name, s.cash, s.items, baskets) for s, baskets in pairs], gifts)
