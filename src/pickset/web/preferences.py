"""The routes of the loadout and the roles. A page sends only what its user changed, so it cannot undo another's."""

from collections.abc import Callable
from typing import Annotated

import msgspec
from fastapi import APIRouter, Request, Response

from pickset.buy.live.preferences import Preferences, read_preferences, write_preferences
from pickset.web.advisor import Text
from pickset.web.bodies import read_json, reply


class _Guns(msgspec.Struct, forbid_unknown_fields=True):
    side: Text
    guns: Annotated[dict[Text, bool], msgspec.Meta(max_length=100)]  # whether each is in the buy menu


class _Role(msgspec.Struct, forbid_unknown_fields=True):
    player: Text
    role: Text | None


def routes(on_change: Callable[[], None]) -> APIRouter:
    router = APIRouter(prefix="/api")

    def keep(changed: Preferences) -> Response:
        write_preferences(changed)
        on_change()
        return reply(changed.lacking)

    @router.get("/loadout")
    async def show_loadout() -> Response:
        return reply(read_preferences().lacking)

    @router.patch("/loadout")
    async def change_loadout(request: Request) -> Response:
        given = await read_json(request, _Guns)
        return keep(read_preferences().with_guns(given.side, given.guns))

    @router.put("/live/role")
    async def change_role(request: Request) -> Response:
        given = await read_json(request, _Role)
        return keep(read_preferences().with_role(given.player, given.role))

    return router
