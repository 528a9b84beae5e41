"""Keep other web sites out. A page from anywhere can make a browser send requests to a local port."""

import ipaddress
import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pickset.web.bodies import refusal

_HEADERS = {
    "content-security-policy": (
        "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    "x-content-type-options": "nosniff",
    "cache-control": "no-cache",
}


class Guard:
    def __init__(self, app: ASGIApp, host: str) -> None:
        self._app, self._names = app, {"localhost", "127.0.0.1", "::1", host.lower()}
        self._everywhere = host in ("0.0.0.0", "::")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        fault = scope["type"] != "lifespan" and self.fault(Headers(scope=scope), scope["path"])
        await (refusal(403, fault) if fault else self._app)(scope, receive, send_with_headers)

    def fault(self, headers: Headers, path: str) -> str | None:
        host = headers.get("host", "").lower()
        name = re.sub(r":\d+$", "", host).strip("[]")
        # A site can point its own name at this machine, but it cannot come from a bare address of it.
        if name not in self._names and not (self._everywhere and _is_address(name)):
            return "This server does not go by that host name. Use the address that `pickset serve` printed."
        foreign = headers.get("origin", f"http://{host}").lower() != f"http://{host}"
        if foreign or (path.startswith("/api/") and headers.get("sec-fetch-site") in ("cross-site", "same-site")):
            return "Requests from other sites are refused. Use the address that `pickset serve` printed."
        return None


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True
