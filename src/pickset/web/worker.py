"""A process for slow work. In a thread it would hold the interpreter's lock against the live feed."""

import asyncio
import contextlib
import ctypes
import functools
import importlib
import os
import sys
from concurrent.futures import BrokenExecutor, Executor
from typing import Any

from pickset.compute.threads import limited
from pickset.compute.workers import executor
from pickset.errors import PicksetError


class _Dropped(Exception):
    pass


class Worker:
    """Starts on its first job, keeps what its modules hold between jobs, and starts again after a crash.

    A `patient` one runs at a low priority, so that it takes no core from live advice or from the game.
    """

    def __init__(self, title: str, *, patient: bool = False) -> None:
        self._title, self._patient, self._stack = title, patient, contextlib.ExitStack()
        self._pool: Executor | None = None

    async def run(self, function: str, *arguments: Any) -> Any:
        """Call `module:function`. It goes by name so that the server never imports what only a worker needs."""
        pool = self._pool = self._pool or self._stack.enter_context(executor(1))
        try:
            return await asyncio.wrap_future(pool.submit(_call, self._patient, function, *arguments))
        except BrokenExecutor as error:
            if pool is self._pool:
                self.stop()
            raise PicksetError(f"{self._title} stopped abruptly, perhaps for lack of memory. Try again.") from error

    def stop(self) -> None:
        self._pool = None
        with contextlib.suppress(_Dropped), self._stack:
            raise _Dropped  # leaving `executor` by an exception drops its jobs and does not wait for them


@functools.cache
def _give_way() -> None:
    if sys.platform == "win32":
        this_process, below_normal = ctypes.c_void_p(-1), 0x4000
        ctypes.windll.kernel32.SetPriorityClass(this_process, below_normal)
    else:
        os.nice(7)


def _call(patient: bool, function: str, *arguments: Any) -> Any:
    if patient:
        _give_way()
    module, _, name = function.partition(":")
    with limited(1):  # the game needs the other cores
        return getattr(importlib.import_module(module), name)(*arguments)
