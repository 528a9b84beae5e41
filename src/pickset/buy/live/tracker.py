"""Follow a match through the feed's posts, and say who is buying now and what came before."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from pickset.buy.catalogue import SIDES, Overrides, load_catalogue
from pickset.buy.game.economy import TEAM
from pickset.buy.game.limits import MAX_TEAM
from pickset.buy.live.buyer import ISSUED, PlayerRound, Shopper
from pickset.buy.live.feed import Person, Post
from pickset.buy.live.history import SeenRound, earlier_rows
from pickset.buy.question import Match
from pickset.buy.records.plays import OTHER_SIDE, player_id

BUY_SECONDS = 20  # for which the shop stays open after freeze time
Status = Literal[
    "waiting", "menu", "other mode", "warm-up", "watching", "buying", "playing", "round over", "match over"
]


@dataclass(frozen=True, kw_only=True)
class Buyers:
    """One team, or for a playing client one player, as the feed tells it."""

    side: str
    shoppers: list[Shopper]
    coaches: list[str]  # names
    enemies: list[Shopper]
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


class Tracker:
    """Give it every post, in order, and ask for the `situation` when needed. Posts may be missing."""

    def __init__(self, overrides: Overrides | None = None) -> None:
        self._overrides = overrides
        self._post: Post | None = None
        self._match: tuple[str, str] | None = None
        self._rounds: dict[int, SeenRound] = {}
        self._last_held: dict[str, list[str]] = {}

    def update(self, post: Post) -> None:
        if post.map and post.map.round is None:
            return  # not from pickset's cfg, and too bare to place in the match
        self._post = post
        if post.map is None:
            return  # the rounds are kept through the menu, for a player who reconnects
        match = post.provider.steamid, post.map.name
        if match != self._match or _pause(post):
            self._match, self._rounds, self._last_held = match, {}, {}
        if not _pause(post):
            self._follow(post)

    def situation(self) -> Situation:
        post = self._post
        if post is None or post.map is None:
            return Situation("waiting" if post is None else "menu")
        if paused := _pause(post):
            return Situation(paused, post.map.mode, post.map.name)
        buyers = self._buyers(post) if self._shop_is_open(post) else []
        watching = post.frozen or not _living(post)
        status: Status = "buying" if buyers else "watching" if watching and not post.allplayers else "playing"
        return Situation(
            "round over" if post.round.phase == "over" else status,
            mode=post.map.mode,
            map=post.map.name,
            round=_number(post),
            score=post.map.score(),
            observer=bool(post.allplayers),
            frozen=post.frozen,
            buyers=buyers,
        )

    def _follow(self, post: Post) -> None:
        number, frozen, people = _number(post), post.frozen, _people(post)
        # A restart or a restored backup plays a round again, and voids it and all after it.
        self._rounds = {
            earlier: played
            for earlier, played in self._rounds.items()
            if earlier < number or (earlier == number and not (frozen and played.buying_ends is not None))
        }
        if current := self._follow_round(post):
            shop_is_open = self._shop_is_open(post)
            for player, person in people.items():
                seen, buying = current.players.get(player), person.alive and shop_is_open
                if seen is None or seen.turn.side != person.team or (frozen and seen.turn.died):
                    if not (buying and len(current.players) < 2 * MAX_TEAM):
                        continue
                    last_held = self._last_held.get(player, ())
                    seen = current.players[player] = PlayerRound.open(player, person, last_held, frozen=frozen)
                if buying and not seen.turn.died:
                    seen.follow_buying(person, frozen=frozen)
                if not frozen:
                    seen.follow_fighting(person)
        if people:
            self._last_held = {player: person.items() for player, person in people.items()}

    def _follow_round(self, post: Post) -> SeenRound | None:
        assert post.map is not None
        number, now, over = _number(post), post.provider.timestamp, post.round.phase == "over"
        if over and number not in self._rounds:
            return None  # the score from before it is gone
        current = self._rounds.setdefault(number, SeenRound(score=post.map.score()))
        current.settled = None
        if post.frozen:
            current.last_frozen = now
        elif current.buying_ends is None and current.last_frozen is not None:
            current.buying_ends = min(now, current.last_frozen + BUY_SECONDS) + BUY_SECONDS
        elif current.buying_ends is None:
            # A player's feed has no round clock. Advice that is too late costs nothing, so the round has just begun.
            current.buying_ends = now + BUY_SECONDS * (not post.round.bomb)
        if post.round.bomb or over:
            current.planted = bool(post.round.bomb or current.planted)
        if over:
            current.winner = post.round.win_team
        return current

    def _shop_is_open(self, post: Post) -> bool:
        current = self._rounds.get(_number(post))
        if current is None or post.round.phase == "over":
            return False
        return current.buying_ends is None or post.provider.timestamp < current.buying_ends

    def _buyers(self, post: Post) -> list[Buyers]:
        assert post.map is not None
        number, score, living = _number(post), post.map.score(), _living(post)
        shop = load_catalogue(post.provider.game, post.provider.date, self._overrides)
        present = [seen for who, seen in self._rounds[number].players.items() if who in living and not seen.turn.died]
        teams = {side: [seen.shopper() for seen in present if seen.turn.side == side] for side in SIDES}
        coaches = {side: _coaches(team) for side, team in teams.items()}
        teams = {side: [one for one in team if one not in coaches[side]] for side, team in teams.items()}
        history = earlier_rows(self._rounds, number, post.map, shop)
        return [
            Buyers(
                side=side,
                shoppers=teams[side],
                coaches=[coach.name for coach in coaches[side]],
                enemies=teams[other],
                match=Match(
                    round=number,
                    score=(score[side], score[other]),
                    losses=post.map.team(side).consecutive_round_losses,
                    enemy_losses=post.map.team(other).consecutive_round_losses,
                    history=history,
                    game=post.provider.game,
                    date=post.provider.date,
                    overrides=self._overrides,
                ),
            )
            for side, other in OTHER_SIDE.items()
            if teams[side]
        ]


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


def _people(post: Post) -> dict[str, Person]:
    return {player_id(steamid, person.name): person for steamid, person in post.players().items()}


def _living(post: Post) -> set[str]:
    return {player for player, person in _people(post).items() if person.alive}


def _coaches(team: list[Shopper]) -> list[Shopper]:
    """A body beyond the fifth that has neither cash nor gear is a coach."""
    idle = [one for one in team if not one.cash and not Counter(one.items) - ISSUED]
    return idle[: max(0, len(team) - TEAM)]
