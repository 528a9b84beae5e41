"""Writes that leave either the old file or the whole new one. A file that a user names goes through `outputs`."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import tenacity

from pickset.errors import PicksetError

PARTIAL_PREFIX = ".partial-"


@contextmanager
def replacing(path: Path, suffix: str | None = None) -> Iterator[Path]:
    """Yield a scratch path with `suffix`, by default that of `path`, whose place it takes if the block succeeds."""
    scratch = path.with_name(f"{PARTIAL_PREFIX}{uuid.uuid4().hex[:8]}{path.suffix if suffix is None else suffix}")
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


@tenacity.retry(
    retry=tenacity.retry_if_exception_type(PermissionError),
    wait=tenacity.wait_exponential(multiplier=0.01, exp_base=6),
    stop=tenacity.stop_after_attempt(5),
    reraise=True,
)
def _move(scratch: Path, path: Path) -> None:
    """Windows refuses while anyone has either file open, as the web app or a virus scanner may for a moment."""
    scratch.replace(path)


def write_whole(path: Path, content: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)
