"""Follow one player through a server log: the cash, and an inventory that the log shows only in glimpses."""

from dataclasses import dataclass, field
from functools import lru_cache, reduce

from pickset.buy.catalogue import DEFAULT_PISTOL
from pickset.buy.records.plays import FIRE, SLOT, Payment, Turn, item_name, with_item

# Pick-up and drop lines call these guns by the name of the gun that they replace in the loadout.
BASE_GUN = {
    "usp_silencer": "hkp2000",
    "m4a1_silencer": "m4a1",
    "mp5sd": "mp7",
    "revolver": "deagle",
    "cz75a": "p250",
}
_ALIKE = {base: [gun] for gun, base in BASE_GUN.items()} | {fire: list(FIRE - {fire}) for fire in FIRE}
_TWINS = frozenset([*BASE_GUN, *BASE_GUN.values()])
_STARTING_PISTOLS = ("glock", "hkp2000", "usp_silencer")


@lru_cache(maxsize=4096)
def _listed(listing: str) -> tuple[str, ...]:
    names = filter(None, (item_name(word.partition("(")[0]) for word in listing.split()))
    return tuple(reduce(with_item, names, list[str]()))


@dataclass(slots=True)
class Player:
    """`turn` is this round's record. The flags below it also last one round."""

    id: str
    name: str
    side: str | None = None
    items: list[str] = field(default_factory=list)
    true_name: dict[str, str] = field(default_factory=lambda: {"hkp2000": "usp_silencer"})
    balance: int | None = None
    respawns: bool = True
    last_seen: int = 0
    armour: int = 0
    tag: str = ""  # at the last purchase
    turn: Turn | None = None
    opened: bool = False
    spawning: bool = False
    shopping: bool = True
    lined_up: bool = False
    opened_wallet: bool = False
    shortfall: int = 0
    stated_cash: int | None = None
    bot: Player | None = None  # taken over after death; it gets what is earned from then on

    def respawn(self) -> None:
        pistol = DEFAULT_PISTOL.get(self.side or "")
        self.items = [self.true_name["hkp2000"] if self.side == "CT" else pistol] if pistol else []
        self.respawns = False

    def begin(self) -> None:
        """A round begins, or the player joins one."""
        if self.respawns:
            self.respawn()
        self.turn = Turn(self.id, self.name, self.side, payments=[], spent=0) if self.side else None
        self.opened = self.opened_wallet = self.spawning = self.lined_up = False
        self.shopping, self.shortfall, self.stated_cash = True, 0, None
        self.bot = None

    def open(self) -> None:
        """The player is about to act, so what is held now is what the round began with."""
        if not self.opened and self.turn:
            self.turn.start_items, self.turn.armour = self.items.copy(), self.armour
        self.opened, self.spawning = True, False

    def lose(self, item: str) -> None:
        if item in ("kevlar", "assaultsuit"):
            self.items = [held for held in self.items if held not in ("kevlar", "helmet")]
            return
        for held in (item, *_ALIKE.get(item, ())):
            if held in self.items:
                self.items.remove(held)
                return

    def pick_up(self, item: str) -> None:
        if not (self.opened or (self.spawning and item in _STARTING_PISTOLS)):
            self.open()
        self.items = with_item(self.items, self.true_name.get(item, item))

    def learn(self, item: str) -> None:
        """A purchase, kill or buy-zone line gave a gun's true name."""
        if item in _TWINS:
            self.true_name[BASE_GUN.get(item, item)] = item

    def leave_buy_zone(self, listing: str, *, buying: bool) -> None:
        """The one full view of an inventory, except that it shows two flashbangs as one."""
        self.open()
        names = _listed(listing)
        self.items = [*names, *["flashbang"] * (names.count("flashbang") == 1 and self.items.count("flashbang") == 2)]
        for name in names:
            self.learn(name)
        if buying and self.shopping and self.turn:
            self.turn.carried, self.turn.seen, self.shopping = self.items.copy(), self.items.copy(), False

    def buy(self, text: str, *, pickups_logged: bool) -> None:
        self.open()
        if item := item_name(text):
            self.learn(item)
            if not pickups_logged:
                self.items = with_item(self.items, item)
            if item in ("kevlar", "assaultsuit"):
                self.armour = 100

    def pay(self, payment: Payment, *, pickups_logged: bool) -> None:
        """Update the inventory for a purchase or a refund."""
        if payment.items:
            self.buy(payment.items[0], pickups_logged=pickups_logged)
        elif self.turn:
            self.open()
            same_price = [paid for paid in self.turn.payments or () if paid.dollars == -payment.dollars and paid.items]
            held = (name for paid in reversed(same_price) if (name := item_name(paid.items[0])))
            if item := next((name for name in held if name in self.items or name == "assaultsuit"), None):
                self._return(item, self.turn.start_items)

    def _return(self, item: str, start_items: list[str]) -> None:
        """A refund gives back the armour or the pistol that the purchase replaced."""
        self.lose(item)
        armour = item in ("kevlar", "assaultsuit")
        for earlier in start_items:
            if earlier in ("kevlar", "helmet") if armour else SLOT[earlier] == SLOT[item] == "pistol":
                self.items = with_item(self.items, earlier)
