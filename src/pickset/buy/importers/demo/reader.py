"""Read CS2 demos. demoparser2 runs in a process of its own, because native code can abort or hang on a damaged file."""

import dataclasses
import importlib.util
import subprocess
import sys
from pathlib import Path

import msgspec

from pickset.buy.records.plays import Play, date_in
from pickset.errors import PicksetError, import_extra

MAX_SECONDS = 600


def read_demo(path: Path, name: str) -> list[Play]:
    """A demo holds no date, so the one in `name` is used if there is one."""
    if importlib.util.find_spec("demoparser2") is None:
        if sys.version_info >= (3, 15):
            raise PicksetError(
                "Reading a demo needs Python 3.14, since demoparser2 has no build for a later one yet. There, install "
                'pickset with: pip install ".[demos]". The table that it writes opens on any Python.'
            )
        import_extra("demoparser2", "demos")
    command = [sys.executable, "-P", "-m", "pickset.buy.importers.demo.rounds", str(path)]
    try:
        result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=MAX_SECONDS, check=True)
    except subprocess.SubprocessError as error:
        raise PicksetError(
            "demoparser2 cannot read this demo. It is damaged, or from a game version that the parser does not know. "
            "Copy it again, upgrade demoparser2, or import the server's log."
        ) from error
    plays = msgspec.json.decode(result.stdout.splitlines()[-1], type=list[Play])
    if not any(play.state == "finished" for play in plays):
        raise PicksetError(
            "This demo has no finished round, so no purchases to read. Give the server's recording of a whole match."
        )
    return [dataclasses.replace(play, setting=dataclasses.replace(play.setting, date=date_in(name))) for play in plays]
