"""The one place where NumPy's and PyTorch's threads are limited.

Each keeps a pool of spinning threads. Used in turn, they can make each other four times slower.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

_lock = threading.Lock()
_restore = ExitStack()  # of what the first of the open blocks found
_open_blocks = 0
_torch_before: list[int] = []  # its threads as the first of them found it, once one has needed it


def shorten_spinning() -> None:
    """Idle OpenMP threads spin for milliseconds by default. When another program wants one of the cores, that makes
    training's many small operations ten times slower. OpenMP reads this once, when PyTorch loads it."""
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")


@cache
def _controller() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def numpy_limited() -> Iterator[None]:
    """Hold NumPy to one thread, without the second that importing PyTorch takes.

    Blocks may nest, or overlap on several threads. The last to end puts back what the first found.
    """
    global _open_blocks
    with _lock:
        if not _open_blocks:
            _restore.enter_context(_controller().limit(limits=1))
        _open_blocks += 1
    try:
        yield
    finally:
        with _lock:
            _open_blocks -= 1
            if not _open_blocks:
                _restore.close()
                _torch_before.clear()


@contextmanager
def limited(torch_threads: int | None = None) -> Iterator[int]:
    """As `numpy_limited`, and hold PyTorch to `torch_threads` if given. Yields how many PyTorch had."""
    import torch  # here, because every start of pickset imports this module

    with numpy_limited():
        with _lock:
            before = torch.get_num_threads()
            torch.set_num_threads(torch_threads or before)
            if not _torch_before:
                _torch_before.append(before)
                _restore.callback(torch.set_num_threads, before)
        try:
            yield before
        finally:
            torch.set_num_threads(before)
