"""Follow a match through the feed's posts, and say who is buying now and what came before."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from pickset.buy.catalogue import SIDES, Catalogue, Overrides, load_catalogue, spell
from pickset.buy.game.economy import TEAM
from pickset.buy.game.limits import MAX_TEAM
from pickset.buy.live.buyer import Purse
from pickset.buy.live.feed import Post
from pickset.buy.question import Match, Player
from pickset.buy.records.baskets import ItemNames, team_baskets
from pickset.buy.records.plays import OTHER_SIDE, player_id

BUY_SECONDS = 20  # for which the shop stays open after freeze time
Status = Literal[
    "waiting", "menu", "other mode", "warm-up", "watching", "buying", "playing", "round over", "match over"
]


@dataclass(frozen=True)
class Shopper:
    name: str
    cash: int
    items: list[str]  # in hand now
    player: Player


@dataclass(frozen=True)
class Buyers:
    """One team, or for a playing client one player, with all that the model is told about them."""

    side: str
    shoppers: list[Shopper]
    enemies: list[Player]
    match: Match


@dataclass(frozen=True)
class Situation:
    status: Status
    mode: str = ""
    map: str = ""
    round: int | None = None
    score: dict[str, int] = field(default_factory=dict)  # by side
    observer: bool = False
    frozen: bool = False
    buyers: list[Buyers] = field(default_factory=list)  # only while the status is `buying`


@dataclass
class _Round:
    score: dict[str, int]
    last_frozen: int  # the time of the last post from freeze time
    went_live: int | None = None
    winner: str | None = None
    purses: dict[str, Purse] = field(default_factory=dict)
    rows: list[dict[str, Any]] | None = None  # of the match table, once a later round has begun


class Tracker:
    """Give it every post, in order, and ask for the `situation` when needed. Posts may be missing."""

    def __init__(self, overrides: Overrides | None = None) -> None:
        self._overrides = overrides
        self._post: Post | None = None
        self._match: tuple[str, str] | None = None
        self._rounds: dict[int, _Round] = {}
        self._last_held: dict[str, list[str]] = {}

    def update(self, post: Post) -> None:
        if post.map and post.map.round is None:
            return  # not from pickset's cfg, and too bare to place in the match
        self._post = post
        if post.map is None:
            return  # the rounds are kept through the menu, for a player who reconnects
        match = post.provider.steamid, post.map.name
        if match != self._match or post.map.mode != "competitive" or post.map.phase in ("warmup", "gameover"):
            self._match, self._rounds, self._last_held = match, {}, {}
        if _pause(post) is None:
            self._follow(post)

    def situation(self) -> Situation:
        post = self._post
        if post is None or post.map is None:
            return Situation("waiting" if post is None else "menu")
        if paused := _pause(post):
            return Situation(paused, post.map.mode, post.map.name)
        number, frozen = _number(post), post.round.phase == "freezetime"
        buyers = self._buyers(post, number) if self._shop_is_open(post) else []
        watching = frozen or not _living(post)
        status: Status = "buying" if buyers else "watching" if watching and not post.allplayers else "playing"
        if post.round.phase == "over":
            status = "round over"
        where = post.map.mode, post.map.name, number, _score(post)
        return Situation(status, *where, bool(post.allplayers), frozen, buyers)

    def _follow(self, post: Post) -> None:
        number, now, frozen = _number(post), post.provider.timestamp, post.round.phase == "freezetime"
        # A restart or a restored backup plays a round again, and voids it and all after it.
        self._rounds = {
            earlier: played
            for earlier, played in self._rounds.items()
            if earlier < number or (earlier == number and not (frozen and played.went_live is not None))
        }
        players = {player_id(steamid, person.name): person for steamid, person in post.players().items()}
        if frozen:
            self._rounds.setdefault(number, _Round(_score(post), now)).last_frozen = now
        if current := self._rounds.get(number):
            current.rows = None
            if not frozen and current.went_live is None:
                current.went_live = min(now, current.last_frozen + BUY_SECONDS)
            if post.round.phase == "over":
                current.winner = post.round.win_team
            for player, person in players.items():
                assert person.state is not None
                purse, alive = current.purses.get(player), person.state.health > 0
                if purse is None or purse.turn.side != person.team or (frozen and purse.turn.died):
                    if not (frozen and alive and len(current.purses) < 2 * MAX_TEAM):
                        continue
                    purse = current.purses[player] = Purse.open(player, person, self._last_held.get(player, ()))
                if alive and not purse.turn.died and self._shop_is_open(post):
                    purse.follow_buying(person, frozen=frozen)
                if not frozen:
                    purse.follow_fighting(person)
        if players:
            self._last_held = {player: person.items() for player, person in players.items()}

    def _shop_is_open(self, post: Post) -> bool:
        current = self._rounds.get(_number(post))
        if current is None or post.round.phase == "over":
            return False
        return current.went_live is None or post.provider.timestamp < current.went_live + BUY_SECONDS

    def _shop(self, post: Post) -> Catalogue:
        return load_catalogue(post.provider.game, post.provider.date, self._overrides)

    def _buyers(self, post: Post, number: int) -> list[Buyers]:
        assert post.map is not None
        shop, living, score = self._shop(post), _living(post), _score(post)
        present = [p for player, p in self._rounds[number].purses.items() if player in living and not p.turn.died]
        teams = {side: _first_five([purse for purse in present if purse.turn.side == side]) for side in SIDES}
        history = [row for earlier in self._rounds if earlier < number for row in self._rows(earlier, shop)]
        buyers = []
        for side, team in teams.items():
            if not team:
                continue
            shoppers = [
                Shopper(
                    purse.turn.name, purse.state.money, list(purse.items.elements()), purse.as_it_stands(basket, shop)
                )
                for purse, basket in _with_baskets(team, shop)
            ]
            scores, losses = (score[side], score[OTHER_SIDE[side]]), post.map.team(side).consecutive_round_losses
            match = Match(number, scores, losses, history, post.provider.game, post.provider.date, self._overrides)
            buyers.append(Buyers(side, shoppers, [purse.as_it_began() for purse in teams[OTHER_SIDE[side]]], match))
        return buyers

    def _rows(self, number: int, shop: Catalogue) -> list[dict[str, Any]]:
        played = self._rounds[number]
        if played.rows is None:
            teams = ([purse for purse in played.purses.values() if purse.turn.side == side] for side in SIDES)
            played.rows = [_row(number, played, *entry) for team in teams for entry in _with_baskets(team, shop)]
        return played.rows


def _pause(post: Post) -> Status | None:
    """Why no round is being played, if none is."""
    assert post.map is not None
    if post.map.mode != "competitive":
        return "other mode"
    return "warm-up" if post.map.phase == "warmup" else "match over" if post.map.phase == "gameover" else None


def _number(post: Post) -> int:
    """From 1. The feed moves on to the next round as soon as one is decided."""
    assert post.map is not None and post.map.round is not None
    return max(1, post.map.round + (post.round.phase != "over"))


def _score(post: Post) -> dict[str, int]:
    assert post.map is not None
    return {side: post.map.team(side).score for side in SIDES}


def _living(post: Post) -> set[str]:
    players = post.players().items()
    return {player_id(steamid, person.name) for steamid, person in players if person.state and person.state.health > 0}


def _first_five(team: list[Purse]) -> list[Purse]:
    """A sixth body is a coach, who has neither cash nor gear."""
    poorest = sorted(team, key=lambda purse: (purse.opening.money, len(purse.turn.start_items)))[:-TEAM]
    return [purse for purse in team if purse not in poorest]


def _with_baskets(team: list[Purse], shop: Catalogue) -> Iterator[tuple[Purse, ItemNames | None]]:
    return zip(team, team_baskets([purse.turn for purse in team], shop), strict=True)


def _row(number: int, played: _Round, purse: Purse, basket: ItemNames | None) -> dict[str, Any]:
    """What the feed did not show whole is left unknown."""
    turn, whole = purse.turn, purse.from_start and purse.to_end
    return {
        "round": number,
        "player": turn.player,
        "side": turn.side,
        "team_score": played.score[turn.side],
        "enemy_score": played.score[OTHER_SIDE[turn.side]],
        "money": turn.money if purse.from_start else None,
        "start_items": ";".join(sorted(turn.start_items)),
        "bought": spell(basket) if whole and basket is not None else None,
        "spent": turn.spent if whole else None,
        "carried": ";".join(sorted(turn.carried or ())) if purse.to_end else None,
        "points": turn.points,
        "died": None if turn.died is None else int(turn.died),
        "won": None if played.winner is None else int(played.winner == turn.side),
    }
