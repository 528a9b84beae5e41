"""The routes of the season: add, list, rename, remove and export matches, and fetch the reports on them."""

import asyncio
import tempfile
from pathlib import Path
from typing import Any

import msgspec
from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse, HTMLResponse
from starlette.background import BackgroundTask

from pickset.buy.season import Season
from pickset.web.bodies import chunks, read_json, reply
from pickset.web.settings import Settings
from pickset.web.worker import Worker

MAX_BYTES = 5_000_000_000
PAGE = 50  # matches


class Renaming(msgspec.Struct, forbid_unknown_fields=True):
    title: str | None = None
    team_a: str | None = None
    team_b: str | None = None


class Merging(msgspec.Struct, forbid_unknown_fields=True):
    names: list[str]
    into: str


def routes(settings: Settings, worker: Worker, turn: asyncio.Lock) -> APIRouter:
    """Whatever reads a match's rows runs in the worker. The rest is quick, but may wait for the file, in a thread."""
    router, season = APIRouter(prefix="/api"), Season(settings.season)

    async def job(name: str, *arguments: Any) -> Any:
        return await worker.run(f"pickset.web.review_jobs:{name}", season, settings, *arguments)

    @router.get("/season")
    def matches(search: str = "", team: str | None = None, skip: int = 0) -> Response:
        listed = season.matches(limit=PAGE, skip=skip, search=search, team=team)
        shown = [msgspec.to_builtins(listing) | {"label": listing.label} for listing in listed]
        return reply({"total": season.count(search=search, team=team), "page": PAGE, "matches": shown})

    @router.post("/season")
    async def add(request: Request, name: str = "The file", index: int = 0) -> Response:
        """The body is one file; or `index` bytes of JSON that give several files' names and sizes, and then those."""
        with tempfile.TemporaryDirectory(prefix="pickset-", ignore_cleanup_errors=True) as folder:
            with (path := Path(folder, "upload")).open("wb") as file:
                async for chunk in chunks(request, MAX_BYTES):
                    await asyncio.to_thread(file.write, chunk)
                    # Stand still while live advice holds `turn`, since the two share the interpreter.
                    async with turn:  # never held across a write, which a slow disk can stall
                        pass
            return reply(await job("add", path, name, index))

    @router.get("/season/teams")
    def teams() -> Response:
        return reply(list(season.teams().items()))

    @router.post("/season/teams")
    async def merge(request: Request) -> Response:
        merging = await read_json(request, Merging)
        return reply(await asyncio.to_thread(season.merge, merging.names, merging.into))

    @router.get("/season/export")
    async def export(search: str = "", team: str | None = None) -> Response:
        folder = tempfile.TemporaryDirectory(prefix="pickset-", ignore_cleanup_errors=True)
        await job("export", path := Path(folder.name, "season.csv"), search, team)
        return FileResponse(path, filename=path.name, background=BackgroundTask(folder.cleanup))

    @router.patch("/season/{number}")
    async def rename(request: Request, number: int) -> Response:
        changes = msgspec.structs.asdict(await read_json(request, Renaming))
        return reply(await asyncio.to_thread(season.rename, number, **changes))

    @router.delete("/season/{number}")
    def remove(number: int) -> Response:
        return reply(season.remove(number))

    @router.get("/review/{match}")
    async def review(match: str, team: str | None = None) -> Response:
        return HTMLResponse(await job("review", match, team))

    @router.get("/scout")
    async def scout(team: str, map: str | None = None) -> Response:
        return HTMLResponse(await job("scouting", team, map))

    @router.post("/review/prepare")
    async def prepare() -> Response:
        """Start the worker while the user is still choosing."""
        return reply(await job("prepare"))

    return router
