"""Numba kernels that compile once into the user's cache folder."""

import contextlib
import functools
import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numba
import numba.extending
import platformdirs
from numba.core.caching import FunctionCache

_SOURCE = Path(__file__).parents[1]


def fingerprint(*parts: str | bytes) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


@functools.cache
def cache_folder(package: str) -> Path:
    """Where a subpackage's compiled code goes. The name follows its source, so that stale code is never loaded.

    Numba alone watches only a kernel's own file, not those of the kernels and constants that it uses.
    """
    name = package.split(".")[1]
    own, console = (list(map(Path.read_bytes, sorted((_SOURCE / part).rglob("*.py")))) for part in (name, "nes"))
    compiled = console + [source for source in own if b"@kernel" in source]
    root = Path(os.environ.get("PICKSET_CACHE") or platformdirs.user_cache_dir("pickset"))
    return root / "compiled" / f"{name}-{fingerprint(*compiled)}"


class _ForgivingCache(FunctionCache):
    """A cache that is damaged or cannot be written costs a compile, not the run."""

    def load_overload(self, *arguments: Any) -> Any:
        try:
            return super().load_overload(*arguments)
        except Exception:  # unpickling a damaged entry can raise anything
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *arguments: Any) -> None:
        with contextlib.suppress(OSError):
            super().save_overload(*arguments)


def _compiled[F: Callable[..., Any]](function: F, **options: Any) -> F:
    dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
    config: Any = numba.config  # its names are made at run time
    users_folder, config.CACHE_DIR = config.CACHE_DIR, str(cache_folder(function.__module__))
    with contextlib.suppress(RuntimeError):  # raised when no folder at all can be written
        dispatcher._cache = _ForgivingCache(function)
    config.CACHE_DIR = users_folder
    return cast(F, dispatcher)


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile a function that allocates no arrays, and so needs no reference counting, which would dominate it."""
    return _compiled(function, _nrt=False)


def intrinsic(function: Callable[..., Any]) -> Callable[..., Any]:
    """Numba's decorator for code written as LLVM IR. Kernels call the result without the typing context."""
    return numba.extending.intrinsic(function)


def parallel_kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile a function whose `numba.prange` loop runs on all of Numba's threads."""
    return _compiled(function, parallel=True)
