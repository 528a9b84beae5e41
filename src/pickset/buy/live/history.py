"""The earlier rounds as rows of a match table: those that the feed showed, and those that only its scoreboard tells."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from pickset.buy.catalogue import SIDES, Catalogue
from pickset.buy.game import schedule
from pickset.buy.ledger import turn_row
from pickset.buy.live.buyer import PlayerRound
from pickset.buy.live.feed import Map
from pickset.buy.records.baskets import ItemNames, team_baskets
from pickset.buy.records.plays import Play, Setting, Turn
from pickset.buy.table import Row


@dataclass(kw_only=True)
class SeenRound:
    score: dict[str, int]  # by side, before it
    buying_ends: int | None = None  # by the feed's clock; None in freeze time
    last_frozen: int | None = None  # the time of the last post from freeze time
    winner: str | None = None
    planted: bool | None = None
    players: dict[str, PlayerRound] = field(default_factory=dict)
    settled: list[tuple[Turn, ItemNames | None]] | None = None  # kept, since baskets are slow to work out

    def turns(self, shop: Catalogue) -> list[tuple[Turn, ItemNames | None]]:
        if self.settled is None:
            self.settled = []
            for side in SIDES:
                team = [player for player in self.players.values() if player.turn.side == side]
                baskets = team_baskets([player.turn for player in team], shop)
                self.settled += zip(map(PlayerRound.as_seen, team), baskets, strict=True)
        return self.settled


def earlier_rows(seen: Mapping[int, SeenRound], number: int, board: Map, shop: Catalogue) -> list[Row]:
    """The rows before round `number`. Whoever plays it is taken to have played all of this half."""
    told = {play.number: play for play in _this_half(seen, number, board, shop)}
    present, rows = [player.turn for player in seen[number].players.values()], []
    for earlier in sorted(told.keys() | seen.keys() - {number}):
        played = seen.get(earlier)
        play = told.get(earlier) or _as_seen(earlier, seen[earlier], shop)
        turns = played.turns(shop) if played else []
        turns = turns or [(Turn(t.player, t.name, t.side, kills=None, points=None, died=None), None) for t in present]
        rows += [turn_row(play, turn, basket) for turn, basket in turns]
    return rows


def _as_seen(number: int, played: SeenRound, shop: Catalogue) -> Play:
    return Play(Setting(shop.game), number, [], winner=played.winner, scores=played.score, bomb_planted=played.planted)


def _this_half(seen: Mapping[int, SeenRound], number: int, board: Map, shop: Catalogue) -> Iterator[Play]:
    """Its results, latest first, for as far back as the scoreboard's list or the scores that were seen give them."""
    score, listed = board.score(), board.results()
    for earlier in range(number - 1, number - 1 - schedule.round_in_half(number, shop.rules)[0], -1):
        winner, planted = listed.pop() if listed else (None, None)
        if played := seen.get(earlier):
            gained = [side for side in SIDES if score[side] == played.score[side] + 1]
            winner = played.winner or winner or (gained[0] if len(gained) == 1 else None)
            planted = played.planted if planted is None else planted
        if winner not in score or not score[winner]:
            return
        score = score | {winner: score[winner] - 1}
        yield Play(Setting(shop.game), earlier, [], winner=winner, scores=score, bomb_planted=planted)
