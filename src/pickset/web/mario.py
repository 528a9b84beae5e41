"""The routes of the Mario page. The page asks for each step, so nothing runs for a view that is paused or gone."""

from typing import Annotated, Literal

import msgspec
from fastapi import APIRouter, Request, Response

from pickset.web.bodies import read_json, reply
from pickset.web.settings import Settings
from pickset.web.worker import Worker

_GAMES, _RUNS = "pickset.web.mario_games", "pickset.web.mario_runs"
Slots = Annotated[list[int], msgspec.Meta(max_length=64)]


class LevelFile(msgspec.Struct, forbid_unknown_fields=True):
    name: Annotated[str, msgspec.Meta(max_length=255)]
    text: str


class Opening(msgspec.Struct, forbid_unknown_fields=True):
    level: str | LevelFile = "1-1"
    run: str | None = None  # an agent's name in the listing; by default the shipped agent that suits the level
    actions: Literal["train", "validation", "test"] = "test"
    seed: Annotated[int, msgspec.Meta(ge=0, lt=2**31)] = 0
    look_ahead: bool = False


class Change(msgspec.Struct, forbid_unknown_fields=True):
    give: Slots = []
    unseen: Slots = []
    take: Slots = []


def routes(settings: Settings, worker: Worker) -> APIRouter:
    router = APIRouter(prefix="/api/mario")

    @router.get("")
    async def agents() -> Response:
        return reply(await worker.run(f"{_RUNS}:list_agents", settings.runs))

    @router.get("/curves")
    async def curves(run: str) -> Response:
        return reply(await worker.run(f"{_RUNS}:curves", settings.runs, run))

    @router.post("/games")
    async def open_game(request: Request) -> Response:
        opening = await read_json(request, Opening)
        return reply(await worker.run(f"{_GAMES}:open_game", opening, settings.runs, settings.rom))

    @router.post("/games/{game}/step")
    async def step(game: str) -> Response:
        return reply(await worker.run(f"{_GAMES}:step", game))

    @router.post("/games/{game}/offer")
    async def change_offer(game: str, request: Request) -> Response:
        return reply(await worker.run(f"{_GAMES}:change_offer", game, await read_json(request, Change)))

    @router.delete("/games/{game}")
    async def close_game(game: str) -> Response:
        await worker.run(f"{_GAMES}:close_game", game)
        return reply({})

    return router
