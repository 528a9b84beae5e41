"""Read CS:GO and CS2 server logs, which record each purchase and its price."""

from collections.abc import Iterator
from typing import IO

from pickset.buy.catalogue import Overrides
from pickset.buy.importers.log import deeds
from pickset.buy.importers.log.lines import lines
from pickset.buy.importers.log.server import Server
from pickset.buy.records.plays import Play


def read_log(stream: IO[bytes], overrides: Overrides | None = None) -> Iterator[Play]:
    """Yield every play of a round in the log, warm-up and replays included."""
    server = Server(overrides)
    for line in lines(stream):
        kind = line.lastgroup or ""
        if (who := line["who"]) is None:
            getattr(server, kind)(line)
            if server.closed:
                yield server.closed.pop()
        elif player := server.player(who):
            getattr(deeds, kind)(server, line, player)
    server.close()
    yield from server.closed
