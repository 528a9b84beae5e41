"""One player's round. The feed has no purchase event, so buying is read from changes in cash and inventory."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pickset.buy.catalogue import DEFAULT_PISTOL
from pickset.buy.live.feed import Person, State
from pickset.buy.records.plays import SLOT, Turn

ISSUED = Counter([*DEFAULT_PISTOL.values(), "hkp2000"])


@dataclass(frozen=True, kw_only=True)
class Shopper:
    """A player as one post shows them."""

    id: str
    name: str
    cash: int
    items: list[str]  # in hand
    armour: int  # points
    start_items: list[str]  # in hand when first seen this round

    @property
    def primary(self) -> str | None:
        return next((item for item in self.items if SLOT[item] == "primary"), None)

    def holding(self, primary: str | None) -> Shopper:
        others = [item for item in self.items if SLOT[item] != "primary"]
        return replace(self, items=[primary, *others] if primary else others)


@dataclass(kw_only=True)
class PlayerRound:
    turn: Turn  # `money` and `start_items` are as first seen
    state: State  # when last seen buying
    items: Counter[str]
    first_score: int | None
    from_start: bool  # nothing had been bought when the player was first seen
    to_end: bool = False  # the player was still being seen when freeze time ended
    thrown: Counter[str] = field(default_factory=Counter)

    @classmethod
    def open(cls, player: str, person: Person, last_held: Sequence[str], *, frozen: bool) -> PlayerRound:
        """`last_held` is the inventory at the last sight of this player, before this round."""
        assert person.state is not None
        items, money = person.items(), person.state.money
        turn = Turn(player, person.name, person.team, money=money, start_items=items, spent=0, points=None, died=None)
        return cls(
            turn=turn,
            state=person.state,
            items=Counter(items),
            first_score=person.match_stats.score,
            from_start=frozen and not Counter(items) - Counter(last_held) - ISSUED,
        )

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
        self.turn.name, self.turn.carried = person.name, list((items + self.thrown).elements())

    def follow_fighting(self, person: Person) -> None:
        assert person.state is not None
        self.turn.kills, self.turn.died = person.state.round_kills, self.turn.died or person.state.health <= 0
        if self.first_score is not None and person.match_stats.score is not None:
            self.turn.points = person.match_stats.score - self.first_score

    def shopper(self) -> Shopper:
        return Shopper(
            id=self.turn.player,
            name=self.turn.name,
            cash=self.state.money,
            items=list(self.items.elements()),
            armour=self.state.armor,
            start_items=self.turn.start_items,
        )

    def as_seen(self) -> Turn:
        """The turn, with whatever the feed did not show whole left unknown."""
        return replace(
            self.turn,
            money=self.turn.money if self.from_start else None,
            spent=self.turn.spent if self.from_start and self.to_end else None,
            carried=self.turn.carried if self.to_end else None,
        )
