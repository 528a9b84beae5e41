"""The app: its pages, its routes, and what they share."""

import asyncio
import mimetypes
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from pickset.buy.advise import advise
from pickset.buy.catalogue import ITEMS
from pickset.buy.model.store import load_model
from pickset.buy.question import Player
from pickset.errors import PicksetError
from pickset.web import advisor, live, mario, preferences, review
from pickset.web.bodies import refusal
from pickset.web.guard import Guard
from pickset.web.pages import STATIC, render
from pickset.web.settings import Settings
from pickset.web.worker import Worker

PAGES = {"/": "advisor", "/live": "live", "/review": "review", "/scout": "scout", "/mario": "mario"}
# Windows takes these from its registry, where a script is often plain text, and a browser then refuses to run it.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def create_app(settings: Settings) -> FastAPI:
    """The event loop only reads posts and passes work on: advice has a thread, and reviews and Mario a process each."""
    model = load_model(settings.model)
    advise("T", Player(800), model=model)  # the first question is the slowest
    thread = ThreadPoolExecutor(1, "advice")
    feed = live.Feed(settings, model, thread)
    reviewer, player = Worker("Reading the match", patient=True), Worker("Mario")

    def stop() -> None:
        for part in (feed, reviewer, player):
            part.stop()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        advising = asyncio.create_task(feed.keep_advising())
        with thread:
            yield
            advising.cancel()
            stop()

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.state.stop = stop
    app.add_middleware(Guard, host=settings.host)
    for kind in (PicksetError, HTTPException, RequestValidationError, ClientDisconnect, OSError):
        app.add_exception_handler(kind, _refuse)
    app.include_router(live.routes(feed))
    app.include_router(preferences.routes(feed.refresh))
    app.include_router(advisor.routes(settings, model, thread))
    app.include_router(review.routes(settings, reviewer, feed.turn))
    app.include_router(mario.routes(settings, player))
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    app.mount("/static", StaticFiles(directory=STATIC))
    items = {name: {"title": item.title, "kind": item.kind, "side": item.side} for name, item in ITEMS.items()}
    for path, page in PAGES.items():
        html = render(f"{page}.html", page=page, items=items, max_upload=review.MAX_BYTES)
        app.get(path)(_showing(html))
    return app


def _showing(html: str) -> Callable:
    async def show() -> Response:
        return HTMLResponse(html)

    return show


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        if error.status_code in (404, 405) and "text/html" in request.headers.get("accept", ""):
            return HTMLResponse(render("missing.html", page="missing"), 404)
        return refusal(error.status_code, error.detail)
    if isinstance(error, RequestValidationError):
        return refusal(400, "; ".join(f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors()))
    return refusal(500 if isinstance(error, OSError) else 400, str(error))
