"""Take the game's posts, and hand the advice to the pages that wait for it."""

import asyncio
import contextlib
import logging
import time
from concurrent.futures import Executor
from dataclasses import asdict, replace
from typing import Any

import msgspec
from fastapi import APIRouter, HTTPException, Request, Response

from pickset.buy.game.spelling import parse_side
from pickset.buy.live import config
from pickset.buy.live.advice import LiveAdvisor
from pickset.buy.live.feed import read_post, read_token
from pickset.buy.live.preferences import Preferences, read_preferences
from pickset.buy.live.tracker import Situation, Tracker
from pickset.buy.model.store import Model
from pickset.errors import PicksetError
from pickset.web.advisor import Text
from pickset.web.bodies import read_bytes, read_json, reply
from pickset.web.settings import Settings

SILENCE_SECONDS = 45  # the cfg asks for a heartbeat every 5, and other cfgs every 30
_LONGEST_WAIT = 20
_UNREADABLE = "The game is sending posts that pickset cannot read. The terminal of `pickset serve` says why."


class _Call(msgspec.Struct, forbid_unknown_fields=True):
    side: Text
    call: Text | None  # None leaves it to the odds again


class Feed:
    """A post is answered as soon as the tracker has it. Advice follows, always for the latest post."""

    def __init__(self, settings: Settings, model: Model, thread: Executor) -> None:
        self._token, self._thread = settings.token, thread
        self._tracker, self._advisor = Tracker(settings.overrides), LiveAdvisor(model)
        self._calls: dict[str, str] = {}  # the user's own, by side, for this buy
        self._calls_for: object = None
        self._heard: float | None = None
        self._refused = self._unreadable = self._stopped = False
        self._due, self._published = asyncio.Event(), asyncio.Event()
        self.turn = asyncio.Lock()  # held while advice is worked out; bulk work queues for it, a piece at a time
        self._view = self._describe(Situation("waiting"))
        self._version = time.time_ns() // 1_000_000  # so that a page from before a restart never seems up to date

    def take(self, body: bytes) -> None:
        self._due.set()
        self._refused = not config.is_token(read_token(body), self._token)
        if self._refused:
            raise HTTPException(403, "The post lacks the token. Run `pickset buy live-config` and restart the game.")
        try:
            post = read_post(body)
        except PicksetError as error:
            if not self._unreadable:
                logging.getLogger(__name__).warning("%s", error)
            self._unreadable = True
            raise
        self._tracker.update(post)
        self._heard, self._unreadable = time.monotonic(), False

    def overrule(self, side: str, call: str | None) -> None:
        self._calls = {other: kept for other, kept in (self._calls | {side: call}).items() if kept}
        self.refresh()

    def refresh(self) -> None:
        self._due.set()

    async def view(self, after: int | None) -> dict[str, Any]:
        """The present view; if that is version `after`, the next one, or the same again after a while."""
        if after == self._version and not self._stopped:
            await _wait(self._published, _LONGEST_WAIT)
        return self._view | {"version": self._version}

    def stop(self) -> None:
        self._stopped = True
        self._published.set()

    async def keep_advising(self) -> None:
        while True:
            await _wait(self._due, 2)  # to notice silence, and a new cfg
            self._due.clear()
            try:
                async with self.turn:
                    view = await self._advised()
            except Exception as error:  # one strange post must not end the advice for the match
                if not isinstance(error, PicksetError) and self._view.get("error") != str(error):
                    logging.getLogger(__name__).exception("Live advice failed")
                view = self._view | {"teams": [], "error": str(error)}
            if view != self._view:
                self._view, self._version = view, self._version + 1
                self._published.set()
                self._published = asyncio.Event()
                await asyncio.sleep(0.002)  # the pages get this advice before work begins on the next

    async def _advised(self) -> dict[str, Any]:
        if self._heard is None or time.monotonic() - self._heard > SILENCE_SECONDS:
            return self._describe(Situation("waiting"))
        situation = self._tracker.situation()
        view = self._describe(situation)
        if self._calls_for != (now := (situation.map, situation.round)):
            self._calls, self._calls_for = {}, now
        if situation.buyers:
            try:
                wanted = read_preferences()
            except PicksetError as error:  # advice with every gun on sale is better than none
                wanted, view["error"] = Preferences(), str(error)
            ask = self._advisor.advise
            asked = self._thread.submit(ask, situation, wanted.on_sale(), roles=wanted.roles, calls=self._calls)
            view |= {"calls": self._calls, "lacking": wanted.lacking, "teams": await asyncio.wrap_future(asked)}
        return view

    def _describe(self, situation: Situation) -> dict[str, Any]:
        view: dict[str, Any] = asdict(replace(situation, buyers=[])) | {"teams": []}
        del view["buyers"]
        if situation.status == "waiting":
            view |= {"configured": bool(self._token or config.stored_digest()), "refused": self._refused}
        return view | ({"error": _UNREADABLE} if self._unreadable else {})


async def _wait(event: asyncio.Event, seconds: float) -> None:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()


def routes(feed: Feed) -> APIRouter:
    router = APIRouter()

    @router.post(config.ROUTE)
    async def take_post(request: Request) -> Response:
        feed.take(await read_bytes(request))
        return Response()

    @router.get("/api/live")
    async def show(after: int | None = None) -> Response:
        return reply(await feed.view(after))

    @router.put("/api/live/call")
    async def overrule(request: Request) -> Response:
        given = await read_json(request, _Call)
        feed.overrule(parse_side(given.side), given.call)
        return reply({})

    return router
