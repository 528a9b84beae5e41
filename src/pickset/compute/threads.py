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


def shorten_spinning() -> None:
    """Idle OpenMP threads spin for milliseconds by default. When another program wants one of the cores, that makes
    training's many small operations ten times slower. OpenMP reads this once, when PyTorch loads it."""
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")


@cache
def _controller() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def limited(torch_threads: int | None = None) -> Iterator[int]:
    """Hold NumPy to one thread, and PyTorch to `torch_threads` if given. Yields how many PyTorch had.

    Blocks may nest, or overlap on several threads. The last to end puts back what the first found.
    """
    import torch  # here, because every start of pickset imports this module

    global _open_blocks
    with _lock:
        before = torch.get_num_threads()
        torch.set_num_threads(torch_threads or before)
        if not _open_blocks:
            _restore.callback(torch.set_num_threads, before)
            _restore.enter_context(_controller().limit(limits=1))
        _open_blocks += 1
    try:
        yield before
    finally:
        with _lock:
            torch.set_num_threads(before)
            _open_blocks -= 1
            if not _open_blocks:
                _restore.close()
