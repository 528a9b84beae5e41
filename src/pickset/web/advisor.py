"""The routes of the buy advisor."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial
from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Request, Response

from pickset.buy.advise import advise
from pickset.buy.game.economy import TEAM
from pickset.buy.model.store import Model
from pickset.buy.question import Match, Player
from pickset.buy.team import advise_team
from pickset.web.bodies import read_json, reply
from pickset.web.settings import Settings

Text = Annotated[str, msgspec.Meta(max_length=1000)]
Items = Text | Annotated[list[Text], msgspec.Meta(max_length=100)]
Number = Any  # as typed, so that it is advice and not the parser that words a fault


class _Player(msgspec.Struct, forbid_unknown_fields=True):
    money: int | Text
    have: Items = ""
    bought: Items = ""
    allow: Items | None = None
    damaged: bool = False
    armour: Number = None
    role: Text | None = None

    def asked(self) -> Player:
        return Player(**msgspec.structs.asdict(self))


class _Question(msgspec.Struct, forbid_unknown_fields=True):
    side: Text
    player: _Player
    mates: Annotated[list[_Player], msgspec.Meta(max_length=TEAM - 1)] = []
    enemies: Annotated[list[_Player], msgspec.Meta(max_length=TEAM)] = []
    round: Number = None
    score: tuple[Number, Number] | None = None
    losses: Number = None
    enemy_losses: Number = None
    call: Text | None = None
    game: Text = "cs2"
    top: int = 3


def routes(settings: Settings, model: Model, thread: Executor) -> APIRouter:
    router = APIRouter(prefix="/api")

    async def answer(question: _Question, ask: Callable) -> Response:
        facts = {name: getattr(question, name) for name in ("round", "score", "losses", "enemy_losses", "game")}
        match = Match(**facts, overrides=settings.overrides)
        enemies = [enemy.asked() for enemy in question.enemies]
        asked = thread.submit(ask, enemies=enemies, match=match, model=model, call=question.call)
        return reply(await asyncio.wrap_future(asked))

    @router.post("/advise")
    async def for_player(request: Request) -> Response:
        question = await read_json(request, _Question)
        mates = [mate.asked() for mate in question.mates]
        ask = partial(advise, question.side, question.player.asked(), mates=mates, top=question.top)
        return await answer(question, ask)

    @router.post("/team")
    async def for_team(request: Request) -> Response:
        question = await read_json(request, _Question)
        team = [member.asked() for member in (question.player, *question.mates)]
        return await answer(question, partial(advise_team, question.side, team))

    return router
