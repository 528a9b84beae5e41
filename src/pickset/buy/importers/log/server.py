"""Read CS:GO and CS2 server logs, which record each purchase and its price."""

import contextlib
import datetime
import re
from collections.abc import Callable, Iterator
from typing import IO

from pickset.buy.catalogue import load_catalogue
from pickset.buy.importers.log.lines import TAG, lines
from pickset.buy.importers.log.players import Player
from pickset.buy.records.plays import SLOT, Payment, Play, Setting, item_name, player_id
from pickset.errors import PicksetError

MAX_PLAYERS = 128
_AGE_OF_A_RESULT, _GONE_AFTER = 10, 21
"""A player with no line for two whole rounds, or through some twenty restarts, has left unannounced."""
_SIDES = {"CT": "CT", "TERRORIST": "T"}
_CS2_RELEASE = datetime.date(2023, 9, 27)
Line = re.Match[str]


def read_log(stream: IO[bytes]) -> Iterator[Play]:
    """Yield every play of a round in the log, warm-up and replays included."""
    server = _Server()
    handlers: dict[str | None, Callable[..., None]] = {}
    for line in lines(stream):
        kind, who = line.lastgroup, line["who"]
        handle = handlers.get(kind) or handlers.setdefault(kind, getattr(server, str(kind)))
        if who is None:
            handle(line)
            if server.closed:
                yield server.closed.pop()
        elif player := server.player(who):
            handle(line, player)
    server.close()
    yield from server.closed
    if server.results and not server.money_logged:
        raise PicksetError("This log has no money lines. Set mp_logmoney 1 on the server, or import the demo.")


class _Server:
    """The state of a game server, with one method for each kind of line.

    A play lasts from one freeze period to the next. Purchases count until its result, and kills until its very end.
    """

    def __init__(self) -> None:
        self.closed: list[Play] = []
        self.play: Play | None = None
        self.age = self.results = 0
        self.money_logged = self.pickups_logged = self.drops_logged = False
        self._new_map(None)

    def _new_map(self, name: str | None) -> None:
        self.map = name
        self.players: dict[str, Player] = {}
        self.tags: dict[str, tuple[Player, str, str | None]] = {}
        self.game: str | None = None
        self.played = 0
        self.warm = self.frozen = self.buying = False

    def player(self, who: str) -> Player | None:
        """Whoever this tag names. Slots and names change, so players go by account."""
        known = self.tags.get(who) or self._meet(who)
        if known is None:
            return None
        player, name, side = known
        player.name, player.last_seen = name, self.age
        if side and side != player.side and (self.buying or not self.play):
            self._join(player, side)
        return player

    def _meet(self, who: str) -> tuple[Player, str, str | None] | None:
        tag = TAG.fullmatch(who)
        if tag is None:
            return None
        name, account = re.sub(r"[\x00-\x1f\x7f]", "", tag["name"]), tag["account"]
        if account == "STEAM_ID_PENDING":
            same_name = (player for player in self.players.values() if player.name == name)
            return next(((player, name, None) for player in same_name), None)
        if account.startswith("[U:") or (account.startswith("STEAM_") and not self.game):
            self.game = "cs2" if account[0] == "[" else "csgo"
        if len(self.players) >= MAX_PLAYERS or len(self.tags) > 100 * MAX_PLAYERS:
            self.players = {key: player for key, player in self.players.items() if player.side}
            self.tags = {}
            if len(self.players) >= MAX_PLAYERS:
                raise PicksetError(f"It has over {MAX_PLAYERS} players at once, so it is damaged or is not a match.")
        key = player_id(account, name)
        self.tags[who] = self.players.setdefault(key, Player(key, name)), name, _SIDES.get(tag["team"])
        return self.tags[who]

    def _join(self, player: Player, side: str | None) -> None:
        player.side, player.respawns = side, True
        committed = player.turn and (player.turn.payments or player.lined_up)
        if self.buying and not committed:
            player.begin()

    def close(self) -> None:
        play, self.play = self.play, None
        if play is None:
            return
        if self.buying:
            self._take_turns(play)
        self.buying = self.frozen = False
        date = _date(str(play.clock))
        game = self.game or ("cs2" if date and date >= _CS2_RELEASE else "csgo")
        play.setting = Setting(game, self.map, date)
        self.closed.append(play)

    def _take_turns(self, play: Play) -> None:
        """Buying is over: write down who played, and how much each one's cash really fell."""
        if self.frozen:
            self.line_up()
        self.buying = False
        present = [p for p in self.players.values() if p.turn and (p.lined_up or p.turn.payments)]
        # Cash also jumps without a line when a half begins or a backup is loaded, but then everyone's does, and when
        # somebody takes over a bot. Otherwise a jump down between two rounds is a purchase whose lines are lost.
        steady = 2 * sum(p.shortfall != 0 for p in present) < len(present)
        bots = any(p.id.startswith("BOT") for p in present)
        for player in present:
            player.open()
            turn = player.turn
            assert turn and turn.spent is not None and turn.payments is not None
            turn.name = player.name
            if turn.money is None:  # Cash that stays at the cap has no line all round.
                turn.money = player.balance if steady and play.number > 1 else None
            elif steady and not bots and player.shortfall > 0:
                turn.money, turn.spent = turn.money + player.shortfall, turn.spent + player.shortfall
            if player.receipts > sum(bool(payment.items) for payment in turn.payments):
                turn.spent = None
            play.turns.append(turn)

    def freeze(self, line: Line) -> None:
        self.close()
        self.age += 1
        self.frozen = self.buying = True
        self.play = Play(Setting(""), 0, [], bomb_planted=False, clock=line["clock"])
        self._renumber()
        for player in list(self.players.values()):
            if self.age - player.last_seen > _GONE_AFTER:
                del self.players[player.id]
                self.tags = {}
            else:
                player.begin()

    def line_up(self, _: Line | None = None) -> None:
        if self.frozen:
            self.frozen = False
            for player in self.players.values():
                if player.turn and player.side:
                    player.open()
                    player.lined_up = True
                    player.turn.carried = player.items.copy() if player.shopping else player.turn.carried

    def result(self, line: Line) -> None:
        scores = {"CT": int(line["ct"]), "T": int(line["result"])}
        winner = _SIDES[line["winner"]]
        self.played = sum(scores.values())
        self.results += 1
        self.age += _AGE_OF_A_RESULT
        if not (self.play and self.buying):
            self.close()
            self.play = Play(Setting(""), self.played, [], state="unfinished", clock=line["clock"])
            self.play.state = "damaged" if self.played > 1 else "unfinished"
            return
        scores[winner] -= 1
        self.play.number, self.play.winner, self.play.scores = self.played, winner, scores
        self.play.state = "warm-up" if self.warm else "finished"
        self._take_turns(self.play)
        rules = load_catalogue(self.game or "cs2").rules
        beyond = self.played // 2 - rules.half_rounds
        if line["ct"] == line["result"] and beyond >= 0 and beyond % rules.overtime_half_rounds == 0:
            for player in self.players.values():  # An overtime begins, with no change of sides to show it.
                player.respawns = True

    def status(self, line: Line) -> None:
        played = int(line["status"])
        self.map, self.warm, self.played = line["map"], played < 0, max(played, 0)
        self._renumber()

    def warm_up(self, _: Line) -> None:
        self.warm, self.played = True, 0
        self._renumber()

    def restart(self, line: Line) -> None:
        self.warm, self.played = False, 0
        if line["on"]:
            if self.buying:
                self.map = line["on"]
                self._renumber()
            else:
                self.close()
                self.map = line["on"]
        for player in self.players.values():
            player.balance = None
            if not self.frozen or player.opened or not line["on"]:
                player.respawns = True
            elif not player.spawning:
                player.respawn()

    def _renumber(self) -> None:
        if self.play and self.frozen:
            self.play.number, self.play.state = self.played + 1, "warm-up" if self.warm else "unfinished"

    def load(self, line: Line) -> None:
        self.close()
        self._new_map(line["load"])

    def game_over(self, _: Line) -> None:
        if self.play:
            self.play.ends_match = True
        self.close()
        self._new_map(self.map)

    def round_table(self, _: Line) -> None:
        self.game = "cs2"

    def money(self, line: Line, player: Player) -> None:
        self.money_logged = True
        old, change, item = int(line["old"]), int(line["change"]), line["item"]
        expected, player.balance = player.balance, int(line["new"])
        payment = Payment((item,) if item else (), -change) if item or line["sellback"] else None
        if payment:
            player.pay(payment, pickups_logged=self.pickups_logged)
        turn = player.turn
        if not (turn and self.play) or turn.payments is None:
            return
        if not self.buying:
            turn.money = old if turn.money is None or not player.opened_wallet else turn.money
            player.opened_wallet = True
            return
        if turn.money is None:
            turn.money, player.opened_wallet = old, True
            player.shortfall = 0 if expected is None else expected - old
        elif expected is not None and turn.spent is not None and not turn.died:
            in_step = expected == old or (not payment and (expected < old or player.id.startswith("BOT")))
            turn.spent += 0 if in_step else expected - old
        if payment:
            turn.payments.append(payment)
            turn.spent = None if turn.spent is None else turn.spent - change
            turn.seen, player.shopping = [], True
            self._note_loadout(player)
        elif self.frozen and not turn.payments:
            turn.money = player.balance

    def _note_loadout(self, player: Player) -> None:
        """Buying goes on after freeze time, so the loadout is read again with each late purchase."""
        if player.turn and self.buying and not player.turn.died:
            player.turn.carried = player.items.copy()

    def receipt(self, _: Line, player: Player) -> None:
        if self.buying:
            player.receipts += 1
            self._note_loadout(player)

    def pick_up(self, line: Line, player: Player) -> None:
        self.pickups_logged = True
        player.pick_up(line["pick_up"], at_spawn=self.play is not None and line["clock"] == self.play.clock)

    def drop(self, line: Line, player: Player) -> None:
        self.drops_logged = True
        if item := item_name(line["drop"]):
            player.open()
            player.lose(item)

    def throw(self, line: Line, player: Player) -> None:
        if item := item_name(line["throw"]):
            if player.turn and player.shopping:
                player.turn.seen.append(item)
            if not self.drops_logged:  # CS:GO prints a drop at the throw, and this line when the grenade goes off.
                player.lose(item)

    def leave_buy_zone(self, line: Line, player: Player) -> None:
        player.leave_buy_zone(line["leave_buy_zone"], buying=self.buying)

    def kill(self, line: Line, player: Player) -> None:
        victim = self.player(line["victim"])
        if victim:
            self.die(line, victim)
        if player.turn and victim and victim.side != player.side:
            player.turn.score(2, kills=1)
        gun = item_name(line["kill"])
        if gun and SLOT[gun] in ("primary", "pistol") and not player.respawns:
            player.open()
            player.take(gun)

    def die(self, _: Line, player: Player) -> None:
        if self.frozen:
            player.open()
        player.respawns = True
        if player.turn:
            player.turn.died = True

    def assist(self, line: Line, player: Player) -> None:
        victim = self.player(line["assist"])
        if player.turn and victim and victim.side != player.side:
            player.turn.score(1)

    def bomb(self, line: Line, player: Player) -> None:
        if self.play:
            self.play.bomb(player.turn)

    def switch(self, line: Line, player: Player) -> None:
        side = _SIDES.get(line["switch"])
        if side != player.side:
            player.balance = None
            self._join(player, side)

    def leave(self, _: Line, player: Player) -> None:
        player.balance = None
        self._join(player, None)


def _date(clock: str) -> datetime.date | None:
    with contextlib.suppress(ValueError):
        return datetime.date(int(clock[6:10]), int(clock[:2]), int(clock[3:5]))
    return None
