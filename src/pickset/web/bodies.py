"""Request bodies, read within a limit, and JSON replies."""

from collections.abc import AsyncIterator
from typing import Any

import msgspec
from fastapi import HTTPException, Request, Response

from pickset.errors import PicksetError

MAX_BYTES = 1_000_000


async def chunks(request: Request, limit: int) -> AsyncIterator[bytes]:
    too_large = f"This is over the limit of {limit // 1_000_000:,} MB. Send less, or use the pickset command."
    if int(request.headers.get("content-length", 0)) > limit:
        raise HTTPException(413, too_large)
    size = 0
    async for chunk in request.stream():
        if (size := size + len(chunk)) > limit:
            raise HTTPException(413, too_large)
        yield chunk


async def read_bytes(request: Request) -> bytes:
    return b"".join([chunk async for chunk in chunks(request, MAX_BYTES)])


async def read_json[T](request: Request, schema: type[T]) -> T:
    try:
        return msgspec.json.decode(await read_bytes(request), type=schema)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise PicksetError(f"Cannot use the request: {error}. Correct it.") from error


def reply(content: Any, status: int = 200) -> Response:
    return Response(msgspec.json.encode(content), status, media_type="application/json")


def refusal(status: int, message: str) -> Response:
    return reply({"error": message}, status)
