"""Follow a game server through its log: who is playing, and where each round begins and ends."""

import datetime
import re
from collections import deque

from pickset.buy.catalogue import Overrides, load_catalogue
from pickset.buy.game import schedule
from pickset.buy.importers.log.lines import TAG, Line, day_of
from pickset.buy.importers.log.players import Player
from pickset.buy.records.plays import SIDE_OF_TEAM_NUMBER, Play, Setting, Turn, player_id
from pickset.errors import PicksetError

MAX_PLAYERS = 128
_AGE_OF_A_RESULT, _GONE_AFTER = 10, 21
"""A player with no line for two whole rounds, or through some twenty restarts, has left unannounced."""
_CROWD = 14
_SLOT = re.compile(r"<(-?\d+)><[^<>]*><\w*>$")
SIDES = {"CT": "CT", "TERRORIST": "T"}
_CS2_RELEASE = datetime.date(2023, 9, 27)


class Server:
    """The state of a game server, with one method for each kind of line that names no player.

    A play lasts from one freeze period to the next. Purchases count until its result, and kills until its very end.
    """

    def __init__(self, overrides: Overrides | None) -> None:
        self.overrides = overrides
        self.closed: list[Play] = []
        self.play: Play | None = None
        self.age = 0
        self.money_logged = self.pickups_logged = self.drops_logged = self.damage_logged = False
        self.results: deque[int] = deque(maxlen=6)
        self._new_map(None)

    def _new_map(self, name: str | None) -> None:
        self.map = name
        self.players: dict[str, Player] = {}
        self.tags: dict[str, tuple[Player, str, str | None]] = {}
        self.game: str | None = None
        self.team_names: dict[str, str | None] = {}
        self.defuser: Player | None = None
        self.revived: tuple[Player, str] | None = None  # a dead player who was handed a knife, and when
        self.played = 0
        self.warm = self.frozen = self.buying = self.number_stated = self.paid = False

    def player(self, who: str) -> Player | None:
        """Whoever this tag names. Slots and names change, so players go by account."""
        known = self.tags.get(who) or self._meet(who)
        if known is None:
            return None
        player, name, side = known
        player.name, player.last_seen = name, self.age
        if side != player.side and side and (self.buying or not self.play):
            self.join(player, side)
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
        self.tags[who] = self.players.setdefault(key, Player(key, name)), name, SIDES.get(tag["team"])
        return self.tags[who]

    def join(self, player: Player, side: str | None) -> None:
        player.side, player.respawns = side, True
        committed = player.turn and (player.turn.payments or player.turn.receipts or player.lined_up)
        if self.buying and not committed:
            player.begin()

    def close(self) -> None:
        play, self.play = self.play, None
        if play is None:
            return
        if self.buying:
            self._take_turns(play)
        self.buying = self.frozen = False
        date = day_of(str(play.clock)[:10])
        game = self.game or ("cs2" if date and date >= _CS2_RELEASE else "csgo")
        play.setting = Setting(game, self.map, date)
        self.closed.append(play)

    def _take_turns(self, play: Play) -> None:
        """Buying is over: write down who played, and how much each one's cash really fell."""
        if self.frozen:
            self.line_up()
        self.buying = False
        present = [p for p in self.players.values() if p.turn and (p.lined_up or p.turn.payments or p.turn.receipts)]
        # Cash also jumps without a line when a half begins or a backup is loaded, but then everyone's does, and when
        # somebody takes over a bot. Otherwise a jump down between two rounds is a purchase whose lines are lost.
        steady = 2 * sum(p.shortfall != 0 for p in present) < len(present)
        bots = any(p.id.startswith("BOT") for p in present)
        # A round in which things are bought and no money changes is from a server without `mp_logmoney`.
        self.money_logged = self.paid or (self.money_logged and not any(p.turn and p.turn.receipts for p in present))
        play.cash_logged, play.team_names = self.money_logged, self.team_names.copy()
        for player in present:
            player.open()
            turn = player.turn
            assert turn and turn.spent is not None and turn.payments is not None
            turn.name = player.name
            turn.armour = turn.armour if self.damage_logged else None
            if turn.money is None and player.stated_cash is not None:
                turn.money = player.stated_cash
            elif turn.money is None:  # Cash that stays at the cap has no line all round.
                turn.money = player.balance if steady and play.number > 1 else None
            elif steady and not bots and player.shortfall > 0:
                turn.money, turn.spent = turn.money + player.shortfall, turn.spent + player.shortfall
            if len(turn.receipts) > sum(bool(payment.items) for payment in turn.payments):
                turn.spent = None
            play.turns.append(turn)

    def freeze(self, line: Line) -> None:
        self.close()
        self.age += 1
        self.frozen = self.buying = True
        self.number_stated = self.paid = False
        self.defuser = self.revived = None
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
        winner = SIDES[line["winner"]]
        expected, self.played = self.played + 1, sum(scores.values())
        self._check_one_server()
        self.age += _AGE_OF_A_RESULT
        if not (self.play and self.buying):
            self.close()
            self.play = Play(Setting(""), self.played, [], winner=winner, clock=line["clock"])
            self.play.state = "damaged" if self.played > 1 else "unfinished"
            return
        scores[winner] -= 1
        self.play.number, self.play.winner, self.play.scores = self.played, winner, scores
        self.play.state = "warm-up" if self.warm else "finished"
        self.play.bomb_exploded = line["how"] == "Target_Bombed"
        if line["how"] == "Bomb_Defused" and self.defuser:  # CS2 has no line for the defusal itself.
            self.credit_bomb(self.defuser)
        # After a hole, this result may close a round that began before it. If so, everyone's cash was still in step.
        in_step = not any(player.shortfall for player in self.players.values())
        if self.played > expected and (self.number_stated or (expected > 1 and in_step)):
            self.play.state = "damaged"
        self._take_turns(self.play)
        if line["ct"] == line["result"]:
            rules = load_catalogue(self.game or "cs2", day_of(line["clock"][:10]), self.overrides).rules
            if schedule.begins_overtime(self.played + 1, rules):  # No change of sides shows it.
                for player in self.players.values():
                    player.respawns = True

    def _check_one_server(self) -> None:
        """Two servers' results keep going back to an earlier count, and their players share slots or are too many."""
        self.results.append(self.played)
        counts = list(self.results)
        returns = sum(
            counts[at] - 1 != counts[at - 1] and counts[at] - 1 in counts[:at] for at in range(1, len(counts))
        )
        if returns:
            slots = [tag[1] for player in self.players.values() if (tag := _SLOT.search(player.tag))]
            if 3 * len(set(slots)) < 2 * len(slots) or (returns > 1 and len(slots) > _CROWD):
                raise PicksetError(
                    "It mixes the lines of two servers that were playing at the same time. Give each server's log in a "
                    "file of its own."
                )

    def status(self, line: Line) -> None:
        played = int(line["status"])
        self.map, self.warm, self.played = line["map"], played < 0, max(played, 0)
        self.number_stated = self.frozen and played >= 0
        self._renumber()

    def warm_up(self, _: Line) -> None:
        self.warm, self.played = True, 0
        self._renumber()

    def restart(self, line: Line) -> None:
        self.warm, self.played, self.number_stated = False, 0, False
        self.results.clear()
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

    def standing(self, line: Line) -> None:
        """A row of the table that CS2 prints as a round begins. It lists those who have no other line too."""
        if self.frozen and int(line["account"]) and len(self.players) < MAX_PLAYERS:
            key = player_id(f"[U:1:{line['account']}]", "")
            player = self.players.get(key) or self.players.setdefault(key, Player(key, ""))
            if player.side is None:
                self.join(player, SIDE_OF_TEAM_NUMBER[int(line["team"])])
            player.last_seen, player.stated_cash = self.age, int(line["standing"])

    def head_count(self, line: Line) -> None:
        """If the server counts everyone who is known on this side, the silent ones have not left."""
        team = [player for player in self.players.values() if player.side == SIDES[line["counted"]]]
        if len(team) <= int(line["head_count"]):
            for player in team:
                player.last_seen = self.age

    def team_name(self, line: Line) -> None:
        self.team_names[SIDES[line["named"]]] = line["team_name"]

    def earner(self, player: Player, *, in_person: bool = True) -> Turn:
        """Who is paid for what this player does. The dead act only through a bot, and the log may not show which."""
        assert player.turn
        if player.bot and player.bot.turn:
            return player.bot.turn
        if player.turn.died and in_person:
            bots = [one for one in self.players.values() if one.side == player.side and one.id.startswith("BOT")]
            for turn in (one.turn for one in (player, *bots) if bots and one.turn):
                turn.earnings_known = False
        return player.turn

    def credit_bomb(self, player: Player) -> None:
        if self.play:
            self.play.bomb(player.turn, player.turn and self.earner(player))
        self.defuser = None
