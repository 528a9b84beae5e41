"""What stands out in a match's purchases: unusual buys, teams that did not buy together, and habits."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from pickset.buy.catalogue import SIDES
from pickset.buy.review.purchases import Purchase

UNUSUAL_BELOW = 0.4
COMMITTED = 2000  # dollars: whoever spends this much is not saving
_MOST_UNUSUAL = 3
_LEANING = 3  # purchases more or fewer than expected, from which a difference is worth a mention
_PISTOL_OR_ECO = ("pistol round", "eco")


@dataclass(frozen=True)
class Split:
    """Some of a team bought while others went in with next to nothing."""

    round: int
    team: str
    won: bool | None
    buyers: list[Purchase]
    savers: list[Purchase]


@dataclass(frozen=True)
class Habits:
    """A rate is None if no round shows it."""

    name: str
    team: str
    guns: dict[str, tuple[str, int, int]]  # by side: the usual primary, its rounds, and the rounds with any primary
    typicality: float | None
    spends: float | None  # the share of cash
    grenades: float | None  # in a round with a primary
    helmet: float | None  # the share of CT rounds with a primary
    kit: float | None
    more: list[tuple[str, int]]  # items bought more often than expected, and how many more
    less: list[tuple[str, int]]


def unusual_buys(purchases: Iterable[Purchase]) -> list[Purchase]:
    """Purchases unlike the model's, ranked by the dollars at stake so that a stray flashbang does not lead."""
    weighed = [
        ((1 - purchase.typicality) * purchase.at_stake, purchase)
        for purchase in purchases
        if purchase.typicality is not None and purchase.typicality < UNUSUAL_BELOW and purchase.at_stake
    ]
    return [purchase for _, purchase in sorted(weighed, key=lambda entry: -entry[0])[:_MOST_UNUSUAL]]


def split_buy(team: Sequence[Purchase]) -> Split | None:
    """A gun kept from the last round makes nobody a buyer, and one received makes nobody a saver."""
    buyers = [p for p in team if p.kind not in (None, *_PISTOL_OR_ECO) and (p.spent or 0) >= COMMITTED]
    savers = [p for p in team if p.kind == "eco" and not p.primary]
    return Split(team[0].round, team[0].team, team[0].won, buyers, savers) if buyers and savers else None


def habits(own: Sequence[Purchase]) -> Habits:
    """Of one player's purchases."""
    armed = [(purchase, gun) for purchase in own if (gun := purchase.primary)]
    guns = {side: Counter(gun for purchase, gun in armed if purchase.side == side) for side in SIDES}
    defending = [purchase.carried or [] for purchase, _ in armed if purchase.side == "CT"]
    surplus: Counter[str] = Counter()
    for purchase in own:
        if purchase.bought is not None and purchase.expected is not None:
            surplus.update(purchase.bought)
            surplus.subtract(purchase.expected)
    return Habits(
        name=own[0].name,
        team=own[0].team,
        guns={side: (*counts.most_common(1)[0], counts.total()) for side, counts in guns.items() if counts},
        typicality=_mean(purchase.typicality for purchase in own),
        spends=_mean(min(p.spent / p.money, 1) for p in own if p.money and p.spent is not None),
        grenades=_mean(purchase.grenades for purchase, _ in armed),
        helmet=_mean("helmet" in carried for carried in defending),
        kit=_mean("defuser" in carried for carried in defending),
        more=[(item, count) for item, count in surplus.most_common(2) if count >= _LEANING],
        less=[(item, count) for item, count in (-surplus).most_common(2) if count >= _LEANING],
    )


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
