"""Spread a kernel's calls over threads, for jobs that last a fraction of a millisecond.

Numba's own threads come from OpenMP, which kills a forked child and resets the thread count that PyTorch shares. These
are Python's. Each works through its own share of the items, so that they stay in its cache, and then through what is
left of the others' shares. The caller never waits for a helper that is asleep or has no core: it does the work itself.
"""

import ctypes
import os
import platform
import sys
import threading
from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from pickset.compute.kernels import data_of, intrinsic, kernel

# Rows of the board that the threads share, each a number alone in its cache line.
_OPEN, _INSIDE, _TAKEN = range(3)  # the job that may be joined; helpers at work on it; from here on, one for each share
_LINE = 16
# Spins, 0.1 to 0.2 ms in all. For this long a helper awaits the next job before it sleeps, since waking is slow; and
# the caller awaits a helper's last item before it gives up its core, which the helper may need.
_PATIENCE = 6000
_SPIN = {"x86_64": "pause", "amd64": "pause", "aarch64": "isb", "arm64": "isb"}.get(platform.machine().lower(), "nop")
_IDLE_SECONDS = 1.0  # after which a helper ends

if sys.platform == "win32":
    _give_way = ctypes.windll.kernel32.SwitchToThread
else:
    _give_way = ctypes.CDLL(None).sched_yield
llvm.initialize_native_asmparser()  # for the one instruction in `_spin`
llvm.add_symbol("pickset_give_way", ctypes.cast(_give_way, ctypes.c_void_p).value)


@intrinsic
def _spin(typing_context: Any) -> Any:
    """Idle for some tens of cycles, which a thread on the same core can use."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: list[ir.Value]) -> None:
        builder.asm(ir.FunctionType(ir.VoidType(), []), _SPIN, "", [], side_effect=True)

    return types.void(), emit


@intrinsic
def _give_up_core(typing_context: Any) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: list[ir.Value]) -> None:
        kind = ir.FunctionType(ir.IntType(32), [])
        builder.call(cgutils.get_or_insert_function(builder.module, kind, "pickset_give_way"), [])

    return types.void(), emit


@intrinsic
def _read(typing_context: Any, row: types.Type) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: list[ir.Value]) -> ir.Value:
        return builder.load_atomic(data_of(context, builder, row, arguments[0]), "seq_cst", 8)

    return types.int64(row), emit


@intrinsic
def _add(typing_context: Any, row: types.Type, amount: types.Type) -> Any:
    """Add in one indivisible step, and return what was there."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: list[ir.Value]) -> ir.Value:
        return builder.atomic_rmw("add", data_of(context, builder, row, arguments[0]), arguments[1], "seq_cst")

    return types.int64(row, types.int64), emit


@kernel
def _join(board: np.ndarray, thread: int, job: int) -> bool:
    """Thread 0 opens the job. A helper that comes too early or too late takes no part."""
    if thread == 0:
        for row in range(_TAKEN, len(board)):
            board[row, 0] = 0
        _add(board[_OPEN], job)
        return True
    _add(board[_INSIDE], 1)
    return _read(board[_OPEN]) == job


@kernel
def _leave(board: np.ndarray, thread: int, job: int, joined: bool) -> bool:
    """Thread 0 closes the job and waits for the helpers' last items. A helper says whether another job has opened."""
    if thread == 0:
        _add(board[_OPEN], -job)
        spins = 0
        while _read(board[_INSIDE]):
            spins += 1
            _spin()
            if spins > _PATIENCE:
                _give_up_core()
        return False
    _add(board[_INSIDE], -1)
    for _ in range(_PATIENCE):
        if _read(board[_OPEN]) > job * joined:
            return True
        _spin()
    return False


def shared(work: Callable[..., None]) -> Callable[..., bool]:
    """Compile `work(item, thread, *arguments)` into a kernel for `Crew.run`."""
    one = kernel(work)

    def run(board: np.ndarray, thread: int, job: int, count: int, *arguments: Any) -> bool:
        joined, shares = _join(board, thread, job), len(board) - _TAKEN
        for turn in range(shares * joined):
            share = (thread + turn) % shares
            first, end = count * share // shares, count * (share + 1) // shares
            for _ in range(first, end):
                item = first + _add(board[_TAKEN + share], 1)
                if item >= end:
                    break
                one(item, thread, *arguments)
        return _leave(board, thread, job, joined)

    run.__name__ = run.__qualname__ = f"{work.__name__}_shared"
    return kernel(run)


class Crew:
    """The calling thread and up to `threads - 1` helpers, which start when needed and end when idle."""

    def __init__(self, threads: int) -> None:
        self.threads = threads
        self._process = os.getpid()
        self._board = np.zeros((_TAKEN + threads, _LINE), np.int64)
        self._job: tuple[Callable[..., bool], int, int, tuple[Any, ...]] | None = None
        self._jobs = 0
        self._bells: dict[int, threading.Lock] = {}  # for each living helper; it sleeps while its lock is held

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return Crew, (self.threads,)

    def run(self, work: Callable[..., bool], count: int, *arguments: Any) -> None:
        """Call a `shared` kernel for the items from 0 to `count - 1`."""
        if self.threads == 1:
            work(self._board, 0, 1, count, *arguments)
            return
        if self._process != os.getpid():  # a fork copied the board, and not the helpers
            Crew.__init__(self, self.threads)
        self._jobs += 1
        self._job = work, self._jobs, count, arguments
        for thread in range(1, self.threads):
            if (bell := self._bells.get(thread)) is None:
                self._bells[thread] = threading.Lock()
                threading.Thread(target=self._help, args=(thread,), name="pickset-crew", daemon=True).start()
            elif bell.locked():
                bell.release()
        work(self._board, 0, self._jobs, count, *arguments)

    def _help(self, thread: int) -> None:
        while self._bells[thread].acquire(timeout=_IDLE_SECONDS):
            more = True
            while more and self._job:
                work, job, count, arguments = self._job
                more = work(self._board, thread, job, count, *arguments)
        del self._bells[thread]
