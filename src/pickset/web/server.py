"""Run the app until Ctrl-C."""

import contextlib
import gc
import socket
from collections.abc import Callable

import uvicorn

from pickset.buy.live.config import address
from pickset.compute.threads import limited
from pickset.errors import PicksetError
from pickset.web.app import create_app
from pickset.web.live import SILENCE_SECONDS
from pickset.web.settings import Settings


class _Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # Uvicorn waits for open requests, and these wait on the game or on a worker.
        self.config.app.state.stop()  # type: ignore[union-attr]
        await super().shutdown(sockets)


def serve(settings: Settings | None = None, on_ready: Callable[[str], object] = print) -> None:
    """Serve the app, and call `on_ready` with its address. A script that calls this needs its `__main__` guard."""
    settings = settings or Settings()
    with _listen(settings.host, settings.port) as listener, limited(1):  # quicker for work this small
        app = create_app(settings)
        gc.freeze()  # a full collection would walk all of torch, and hold the feed up
        config = uvicorn.Config(
            app,
            log_level="warning",
            proxy_headers=False,
            timeout_graceful_shutdown=2,
            timeout_keep_alive=SILENCE_SECONDS,  # the default would close the connection just as a heartbeat is due
        )
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
        with contextlib.suppress(KeyboardInterrupt):
            on_ready(address(host, listener.getsockname()[1]))
            _Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise PicksetError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Give another --port or --host."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply's body waits 40 ms behind its head
    return listener
