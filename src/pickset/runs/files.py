"""Writes that leave either the old file or the whole new one."""

import os
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pickset.errors import PicksetError

PARTIAL_PREFIX = ".partial-"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same suffix; it takes the place of `path` only if the block succeeds."""
    scratch = path.with_name(f"{PARTIAL_PREFIX}{uuid.uuid4().hex[:8]}-{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            with scratch.open("r+b") as written:
                os.fsync(written.fileno())
            _move(scratch, path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise PicksetError(
            f"Cannot write {path}: {error.strerror or error}. Close or free the place, or choose another."
        ) from error


def _move(scratch: Path, path: Path) -> None:
    """Windows refuses while anyone has either file open, as the web app or a virus scanner may for a moment."""
    for seconds in (0.01, 0.1, 0.5, 2):
        with suppress(PermissionError):
            scratch.replace(path)
            return
        time.sleep(seconds)
    scratch.replace(path)


def write_whole(path: Path, content: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)
