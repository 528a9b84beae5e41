"""Write small server logs, line for line as the games do."""

import datetime

from pickset.buy.catalogue import load_catalogue, lookup

TEAMS = {"T": "TERRORIST", "CT": "CT"}
GEAR = ("kevlar", "assaultsuit", "helmet", "defuser")


class Log:
    """Players are numbered from 0, and the first half of them begin as T."""

    def __init__(self, players=10, game="cs2", start="2026-03-01 18:00", first_account=100):
        self.game, self.now, self.lines = game, datetime.datetime.fromisoformat(start), []
        self.shop = load_catalogue(game, self.now.date())
        self.names = {who: f"player{who}" for who in range(players)}
        self.sides = {who: "T" if 2 * who < players else "CT" for who in range(players)}
        self.slots = {who: who + 2 for who in range(players)}
        self.first_account, self.bots = first_account, set()
        self.cash = dict.fromkeys(range(players), 800)
        self.score = {"T": 0, "CT": 0}
        self.say('Loading map "de_nuke"')

    def id(self, who):
        return f"BOT {self.names[who]}" if who in self.bots else f"[U:1:{self.first_account + who}]"

    def tag(self, who):
        number = self.first_account + who
        account = f"[U:1:{number}]" if self.game == "cs2" else f"STEAM_1:{number % 2}:{number // 2}"
        account = "BOT" if who in self.bots else account
        return f'"{self.names[who]}<{self.slots[who]}><{account}><{TEAMS[self.sides[who]]}>"'

    def say(self, text):
        self.now += datetime.timedelta(seconds=1)
        self.lines.append(f"L {self.now:%m/%d/%Y - %H:%M:%S}: {text}")

    def by(self, who, text):
        self.say(f"{self.tag(who)} {text}")

    def pay(self, who, change, note=""):
        old, self.cash[who] = self.cash[who], min(16000, self.cash[who] + change)
        self.by(who, f"money change {old}{change:+} = ${self.cash[who]} (tracked){note}")

    def buy(self, who, *items, price=None):
        for item in items:
            name = f"item_{item}" if item in GEAR else f"weapon_{item}"
            self.pay(who, -(price or self.shop.price(lookup(item) or item)), f" (purchase: {name})")
            self.by(who, f'picked up "{item}"')
            self.by(who, f'purchased "{name.removeprefix("weapon_")}"')

    def refund(self, who, dollars):
        self.pay(who, dollars, " (acquire: sellback)")

    def leave_zone(self, who, *items):
        self.by(who, f"left buyzone with [ weapon_knife {''.join(f'{item} ' for item in items)}]")

    def kill(self, who, victim):
        self.by(who, f'[1 2 3] killed {self.tag(victim)} [4 5 6] with "knife"')

    def freeze(self):
        self.say("Starting Freeze period")
        for who in self.sides:
            self.by(who, 'picked up "c4"')

    def go(self):
        self.say('World triggered "Round_Start"')

    def win(self, side="CT"):
        self.score[side] += 1
        notice = "CTs_Win" if side == "CT" else "Terrorists_Win"
        self.say(
            f'Team "{TEAMS[side]}" triggered "SFUI_Notice_{notice}" (CT "{self.score["CT"]}") (T "{self.score["T"]}")'
        )
        self.say('World triggered "Round_End"')
        for who, own in self.sides.items():
            self.pay(who, 3250 if own == side else 1900)

    def round(self, winner="CT", buys=None):
        """By default everyone buys a flashbang."""
        self.freeze()
        for who, items in (dict.fromkeys(self.sides, "flashbang") if buys is None else buys).items():
            self.buy(who, *items.split())
        self.go()
        self.win(winner)
        return self

    def reset_cash(self, dollars=800):
        self.cash = dict.fromkeys(self.cash, dollars)

    def restart(self):
        self.say('World triggered "Restart_Round_(1_second)"')
        self.score = {"T": 0, "CT": 0}
        self.reset_cash()

    def swap(self, dollars=800):
        for who, old in self.sides.items():
            self.sides[who] = new = "T" if old == "CT" else "CT"
            self.say(f'{self.tag(who).rpartition("<")[0]}" switched from team <{TEAMS[old]}> to <{TEAMS[new]}>')
        self.score = {"T": self.score["CT"], "CT": self.score["T"]}
        self.reset_cash(dollars)

    def bytes(self):
        return "".join(f"{line}\n" for line in self.lines).encode()


def played_match(rounds=10, **options):
    """A match that the teams win in turn."""
    log = Log(**options)
    for number in range(rounds):
        if number == log.shop.rules.half_rounds:
            log.swap()
        log.round(
            log.sides[number % 2 * (len(log.sides) - 1)],
            {who: "kevlar" if who % 2 else "p250 flashbang" for who in log.sides},
        )
    return log
