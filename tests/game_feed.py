"""Write posts of the live feed as the game does, and read the recorded ones."""

import gzip
import json
from collections import Counter

from pickset.buy.catalogue import ITEMS, load_catalogue, lookup

ME = "76561198000000000"
TOKEN = "sample"


class Seat:
    def __init__(self, number, side):
        self.steamid, self.name, self.side = str(int(ME) + number), f"player{number}", side
        self.money, self.kills, self.health = 800, 0, 0
        self.spawn()

    def spawn(self):
        if not self.health:
            self.weapons, self.armor = ["glock" if self.side == "T" else "usp_silencer"], 0
            self.helmet = self.kit = False
        self.health, self.kills = 100, 0

    def die(self):
        self.health, self.weapons, self.armor, self.helmet, self.kit = 0, [], 0, False, False

    def get(self, item):
        if item in ("kevlar", "assaultsuit"):
            self.armor, self.helmet = 100, self.helmet or item == "assaultsuit"
        elif item == "defuser":
            self.kit = True
        else:
            self.weapons = [held for held in self.weapons if _slot(held) != _slot(item) or not _slot(item)] + [item]

    def buy(self, *items):
        for item in items:
            self.money -= 350 if item == "assaultsuit" and self.armor == 100 else load_catalogue().price(item)
            self.get(item)

    def json(self):
        counted = Counter(["knife_t", *self.weapons]).items()
        state = {"health": self.health, "armor": self.armor, "helmet": self.helmet, "money": self.money}
        return {
            "name": self.name,
            "team": self.side,
            "state": state | {"round_kills": self.kills} | ({"defusekit": True} if self.kit else {}),
            "weapons": {
                f"weapon_{at}": {"name": f"weapon_{w}", "ammo_reserve": n} for at, (w, n) in enumerate(counted)
            },
            "match_stats": {"score": 0},
        }


def _slot(item):
    return ITEMS[item].category == "gun" and ("pistol" if ITEMS[item].kind == "pistol" else "primary")


class Game:
    """Ten players in the first freeze time. The first, a CT, is the user. Change anything, and then `post`."""

    def __init__(self, observer=False):
        self.seats = [Seat(number, "CT" if number < 5 else "T") for number in range(10)]
        self.me = self.on_screen = self.seats[0]
        self.observer, self.mode, self.map, self.map_phase = observer, "competitive", "de_nuke", "live"
        self.phase, self.winner, self.clock = "freezetime", None, 1_790_000_000
        self.score, self.losses = {"T": 0, "CT": 0}, {"T": 1, "CT": 1}
        self.bomb, self.results = None, []

    def go(self):
        self.phase = "live"

    def end(self, winner):
        self.phase, self.winner = "over", winner
        self.score[winner] += 1
        self.results.append(f"{winner.lower()}_win_{'defuse' if self.bomb and winner == 'CT' else 'elimination'}")
        for seat in self.seats:
            seat.money = min(16000, seat.money + (3250 if seat.side == winner else 1400 + 500 * self.losses[seat.side]))
        self.losses = {side: min(4, max(0, n + (-1 if side == winner else 1))) for side, n in self.losses.items()}

    def freeze(self):
        self.phase, self.winner, self.on_screen, self.bomb = "freezetime", None, self.me, None
        for seat in self.seats:
            seat.spawn()

    def post(self, seconds=1):
        self.clock += seconds
        teams = {
            f"team_{side.lower()}": {"score": wins, "consecutive_round_losses": self.losses[side]}
            for side, wins in self.score.items()
        }
        body = {
            "provider": {"appid": 730, "version": 14108, "steamid": ME, "timestamp": self.clock},
            "map": {"mode": self.mode, "name": self.map, "phase": self.map_phase, "round": sum(self.score.values())},
            "round": {"phase": self.phase} | ({"win_team": self.winner} if self.winner else {}),
            "player": self.on_screen.json() | {"steamid": self.on_screen.steamid},
            "auth": {"token": TOKEN},
        }
        body["map"] |= teams | ({"round_wins": dict(enumerate(self.results, 1))} if self.results else {})
        body["round"] |= {"bomb": self.bomb} if self.bomb else {}
        return body | ({"allplayers": {seat.steamid: seat.json() for seat in self.seats}} if self.observer else {})


def recorded(shared_data, name):
    """The posts of `cs2-player.jsonl` or `csgo-observer.jsonl.gz`, all with the token."""
    with (gzip.open if name.endswith(".gz") else open)(shared_data / "samples/gsi" / name, "rb") as lines:
        return [json.loads(line) | {"auth": {"token": TOKEN}} for line in lines]


def illegal(items, person, shop, gifts=()):
    """Why the game would not sell these items to this person of a post, or None. Apart from pickset's own rules."""
    state, held = person["state"], Counter()
    for weapon in person["weapons"].values():
        if name := lookup(weapon["name"]):
            held[name] += weapon.get("ammo_reserve", 1) if ITEMS[name].kind == "grenade" else 1
    held["defuser"], own = int(state.get("defusekit", False)), Counter(items) - Counter(gifts)
    cost = sum(map(shop.price, items)) - 650 * ("assaultsuit" in items and state["armor"] == 100)
    after = held + own
    faults = {
        "too dear": cost > state["money"],
        "the other side's": any(ITEMS[item].side not in (None, person["team"]) for item in items),
        "one too many": any(after[item] > ITEMS[item].carry for item in own),
        "five grenades": sum(count for item, count in after.items() if ITEMS[item].kind == "grenade") > 4,
        "two fires": after["molotov"] + after["incgrenade"] > 1,
        "two guns for a slot": any(n > 1 for slot, n in Counter(map(_slot, own.elements())).items() if slot),
        "whole kevlar": "kevlar" in own and state["armor"] == 100,
        "a second helmet": "assaultsuit" in own and state["helmet"],
    }
    return next((fault for fault, found in faults.items() if found), None)


def buying_posts(rng, observer):
    """Matches of 24 rounds without end. Each post changes the advice: a new freeze time, or one more purchase."""
    shop = load_catalogue()
    while True:
        game = Game(observer)
        for _ in range(24):
            yield game.post()
            for item in ("ak47", "m4a1", "assaultsuit", "smokegrenade", "flashbang"):
                buyers = [seat for seat in game.seats if not illegal([item], seat.json(), shop)]
                for seat in buyers:
                    seat.buy(item)
                if game.me in buyers or (observer and buyers):
                    yield game.post()
            game.go()
            yield game.post()
            for seat in rng.sample(game.seats, 7):
                seat.die()
            game.end(rng.choice(["T", "CT"]))
            game.freeze()
