"""Every basket that is worth a look for one player, with the firepower that it would give."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from pickset.buy.catalogue import INDEX, KEVLAR, NAMES, PISTOL, PRIMARY, SUIT, to_counts
from pickset.buy.game.legality import Wallet
from pickset.buy.question.possible import Buyer
from pickset.buy.strategy import gear
from pickset.buy.strategy.gear import GUN_CLASS
from pickset.buy.strategy.round_odds import RoundOdds
from pickset.buy.table.rounds import after_buying

AWP, KIT = INDEX["awp"], INDEX["defuser"]
SINGLE = np.eye(len(NAMES) + 1, len(NAMES), dtype=np.int8)  # a row for each item; row -1 is nothing
NOTHING = -1
WORN = 0.5  # of its worth, at which kevlar needs buying again
# The guns that one player buys for another come from these groups. An index into them says what a player receives.
DROPS = np.array(
    [
        GUN_CLASS == gear.CHEAP_PRIMARY,
        GUN_CLASS == gear.CHEAP_RIFLE,
        (GUN_CLASS == gear.RIFLE) & ~SINGLE[AWP].astype(bool),
        SINGLE[AWP] > 0,
    ]
)
RIFLE_DROP = 2
_PISTOLS = np.array([GUN_CLASS == gear.BOUGHT_PISTOL, GUN_CLASS == gear.STRONG_PISTOL])
_DROPPED = DROPS.argmax(1)  # one gun of each group, to stand for it

# In units of firepower, which a well-spent dollar buys about one of.
_THRIFT = 0.03  # for a dollar: of two baskets that are as good, the cheaper wins
_LIKING = 150  # for a unit of log odds that a gun is less liked than the best of its class
_OWN_ROLE = 1000  # for the AWP in the hands of a player whose role it is


def _grenade_sets(fire: str) -> np.ndarray:
    singles = [[[], [name]] for name in ("smokegrenade", fire, "hegrenade")]
    picks = product(*singles, ([], ["flashbang"], ["flashbang"] * 2))
    return np.array([to_counts(name for pick in parts for name in pick) for parts in picks], np.int8)


_GRENADES = _grenade_sets("molotov"), _grenade_sets("incgrenade")  # by side


@dataclass(frozen=True, kw_only=True)
class Shelf:
    """C choices, legal but for their cost. None holds a kit or a gift: those are for the team's plan to settle."""

    baskets: np.ndarray  # (C, items)
    receives: np.ndarray  # (C,): an index into `DROPS`, or `NOTHING`
    cost: np.ndarray
    carried: np.ndarray  # (C, items), afterwards
    features: np.ndarray  # (C, features)
    bonus: np.ndarray  # (C,): what counts besides firepower

    def merit(self, odds: RoundOdds, fits: int | slice = 0, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """(C,), or (fits, C). A kit counts for the team, not here."""
        return odds.worth[fits, : gear.KIT] @ self.features[rows, : gear.KIT].T + self.bonus[rows]


def stock(buyer: Buyer, side: int, wallet: Wallet, likes: np.ndarray, *, sniper: bool) -> Shelf:
    """`wallet` is the player's own, and `likes` (items,) their log odds of carrying each item."""
    held, wallet = buyer.held, replace(wallet, cash=np.array([np.inf])).only(buyer.allowed)
    on_sale = wallet.can_buy(SINGLE[:-1, None])[:, 0] & ((GUN_CLASS * (held > 0)).max() < GUN_CLASS)
    groups = [*DROPS[: None if sniper else -1], *_PISTOLS]
    on_sale[AWP] = wallet.can_buy(SINGLE[AWP][None])[0]
    for slot in (PRIMARY, PISTOL):  # nobody replaces what they have only just bought
        on_sale &= ~(slot & buyer.bought[slot].any())

    guns, dislike = [NOTHING], [0.0]
    for group in groups:
        liked = [item for item in np.argsort(-likes).tolist() if group[item] and on_sale[item]][:2]
        guns, dislike = guns + liked, dislike + [likes[liked[0]] - likes[item] for item in liked]
    drops = [drop for drop in range(len(DROPS) - (not sniper)) if not held[DROPS[drop:].any(0)].any()]
    drops *= not buyer.bought[PRIMARY].any()
    receives = np.array([NOTHING] * len(guns) + drops)

    gun, armour, grenades = np.indices((len(receives), 3, len(_GRENADES[side]))).reshape(3, -1)
    baskets = (
        SINGLE[guns + [NOTHING] * len(drops)][gun] + SINGLE[[NOTHING, KEVLAR, SUIT]][armour] + _GRENADES[side][grenades]
    )
    legal = wallet.can_buy(baskets[:, None])[:, 0]
    if buyer.allowed[KEVLAR] and buyer.armour * held[KEVLAR] <= WORN:  # nobody buys a primary ahead of armour
        legal &= (armour > 0) | ~baskets[:, PRIMARY].any(1)
    gun, armour, baskets = gun[legal], armour[legal], baskets[legal]
    received = SINGLE[np.where(receives == NOTHING, NOTHING, _DROPPED[receives])][gun]
    carried, cost = after_buying(held[None].astype(np.int8), baskets + received), baskets @ wallet.prices[0]
    features = gear.player_features(carried, side, np.where(armour > 0, 1, buyer.armour))
    dislikes = np.array(dislike + [0] * len(drops))[gun]
    return Shelf(
        baskets=baskets,
        receives=receives[gun],
        cost=cost.astype(int),
        carried=carried,
        features=features,
        bonus=_OWN_ROLE * (buyer.role == "awp") * features[:, gear.AWP] - _LIKING * dislikes - _THRIFT * cost,
    )
