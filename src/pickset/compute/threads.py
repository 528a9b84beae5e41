"""NumPy and PyTorch each keep a pool of spinning threads. Used in turn, they can make each other four times slower."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch
from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)


@contextmanager
def limited(torch_threads: int | None = None) -> Iterator[int]:
    """Hold NumPy to one thread, and PyTorch to `torch_threads` if given. Yields how many PyTorch had."""
    before = torch.get_num_threads()
    try:
        with _controller().limit(limits=1, user_api="blas"):
            torch.set_num_threads(torch_threads or before)
            yield before
    finally:
        torch.set_num_threads(before)


@cache
def use_one_thread() -> None:
    """For good, in a server: work this small is several times quicker on one thread, and the game needs the others."""
    torch.set_num_threads(1)
    _controller().limit(limits=1, user_api="blas")
