"""A process for slow work. In a thread it would hold the interpreter's lock against the live feed."""

import asyncio
import contextlib
import functools
import importlib
from concurrent.futures import BrokenExecutor, Executor
from typing import Any

import threadpoolctl
import torch

from pickset.errors import PicksetError
from pickset.runs.workers import executor


class _Dropped(Exception):
    pass


class Worker:
    """Starts on its first job, keeps what its modules hold between jobs, and starts again after a crash."""

    def __init__(self, title: str) -> None:
        self._title, self._stack = title, contextlib.ExitStack()
        self._pool: Executor | None = None

    async def run(self, function: str, *arguments: Any) -> Any:
        """Call `module:function`. It goes by name so that the server never imports what only a worker needs."""
        pool = self._pool = self._pool or self._stack.enter_context(executor(1))
        try:
            return await asyncio.wrap_future(pool.submit(_call, function, *arguments))
        except BrokenExecutor as error:
            if pool is self._pool:
                self.stop()
            raise PicksetError(f"{self._title} stopped abruptly, perhaps for lack of memory. Try again.") from error

    def stop(self) -> None:
        self._pool = None
        with contextlib.suppress(_Dropped), self._stack:
            raise _Dropped  # leaving `executor` by an exception drops its jobs and does not wait for them


@functools.cache
def use_one_thread() -> None:
    """Work this small is several times quicker on one thread, and the game needs the other cores."""
    torch.set_num_threads(1)
    threadpoolctl.threadpool_limits(1, "blas")


def _call(function: str, *arguments: Any) -> Any:
    use_one_thread()
    module, _, name = function.partition(":")
    return getattr(importlib.import_module(module), name)(*arguments)
