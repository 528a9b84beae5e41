"""The route that turns an uploaded match into its report."""

import asyncio
import tempfile
from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse

from pickset.web.bodies import chunks, reply
from pickset.web.settings import Settings
from pickset.web.worker import Worker

MAX_BYTES = 1_000_000_000


def routes(settings: Settings, worker: Worker, turn: asyncio.Lock) -> APIRouter:
    """An upload stands still while live advice holds `turn`, since the two would share the interpreter."""
    router = APIRouter(prefix="/api/review")

    @router.post("")
    async def review(request: Request, name: str = "The file", match: str | None = None) -> Response:
        """The body is the file itself. `name` is only shown, and never reaches a path."""
        with tempfile.TemporaryDirectory(prefix="pickset-", ignore_cleanup_errors=True) as folder:
            with (path := Path(folder, "upload")).open("wb") as file:
                async for chunk in chunks(request, MAX_BYTES):
                    await asyncio.to_thread(file.write, chunk)
                    async with turn:  # never held across a write, which a slow disk can stall
                        pass
            options = name[-200:], match, settings.model, settings.overrides
            return HTMLResponse(await worker.run("pickset.web.report:report_upload", path, *options))

    @router.post("/prepare")
    async def prepare() -> Response:
        """Start the worker while the user is still choosing a file."""
        await worker.run("pickset.web.report:prepare")
        return reply({})

    return router
