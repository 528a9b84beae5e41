"""One way to spread independent jobs over this machine's cores or over a cluster."""

import multiprocessing
import multiprocessing.connection
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager, suppress
from typing import Any

from pickset.errors import PicksetError, import_extra
from pickset.runs.numbers import whole
from pickset.runs.progress import interrupted_by, tell

CONNECT_SECONDS = 15
_SAVING_SECONDS = 60  # that a local worker is given to save its run before it is ended
_LOOK_EVERY = 0.5  # seconds
_MOST_WORKERS = 61 if sys.platform == "win32" else 1024


def cores() -> int:
    """The cores that this process may use, which under SLURM or in a container can be fewer than the machine's."""
    count = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(count, 61)  # Windows cannot wait on more processes.


def worker_count(workers: int | None) -> int:
    """The number asked for, or by default one for each core."""
    return cores() if workers is None else whole("workers", workers, 1, _MOST_WORKERS)


@contextmanager
def executor(workers: int | None = None, scheduler: str | None = None) -> Iterator[Executor]:
    """Yield an executor: `workers` local processes (by default one a core), or the Dask cluster at `scheduler`.

    Jobs must be importable functions, and a script that calls this needs an `if __name__ == "__main__"` guard. Leaving
    the block waits for the jobs; leaving it by an exception, Ctrl-C included, drops those that have not finished.
    """
    with _local(worker_count(workers)) if scheduler is None else _cluster(scheduler) as pool:
        yield pool


def finishing(jobs: Iterable[Future]) -> Iterator[Future]:
    """Each job as it ends. Unlike `as_completed` it wakes now and then, or Windows would hold Ctrl-C back."""
    waiting = set(jobs)
    while waiting:
        done, waiting = wait(waiting, 0.25, FIRST_COMPLETED)
        yield from done


@contextmanager
def cancellable() -> Iterator[None]:
    """In a Dask job, have training save and stop once nobody waits for the job. Dask itself lets it run to its end."""
    distributed: Any = sys.modules.get("distributed")
    if distributed is None or (key := getattr(distributed.worker.thread_state, "key", None)) is None:
        yield
        return
    task, cancelled = distributed.get_worker().state.tasks[key], threading.Event()

    def look() -> None:
        if task.state == "cancelled":
            cancelled.set()

    with interrupted_by(cancelled), _repeatedly(look):
        yield


@contextmanager
def _repeatedly(look: Callable[[], None]) -> Iterator[None]:
    """Call `look` now and then on another thread, until the block ends."""
    ended = threading.Event()

    def keep_looking() -> None:
        with suppress(Exception):  # a cluster that is gone shows in its jobs' results
            while not ended.wait(_LOOK_EVERY):
                look()

    threading.Thread(target=keep_looking, daemon=True).start()
    try:
        yield
    finally:
        ended.set()


@contextmanager
def _local(workers: int) -> Iterator[Executor]:
    context = multiprocessing.get_context("spawn")
    lifeline, held = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(workers, mp_context=context, initializer=_follow_parent, initargs=(lifeline,))
    with lifeline, held:
        try:
            yield pool
        except BaseException:
            held.close()
            pool.shutdown(cancel_futures=True)
            raise
        pool.shutdown()


def _follow_parent(lifeline: multiprocessing.connection.Connection) -> None:
    """End this worker when the parent lets go of the pipe, as it does even when killed. Ctrl-C is the parent's."""

    def watch() -> None:
        multiprocessing.connection.wait([lifeline])
        os.kill(os.getpid(), signal.SIGTERM)  # which a job that is training defers until it has saved
        time.sleep(_SAVING_SECONDS)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    distributed = import_extra("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise PicksetError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler` and give the address it prints."
        ) from error
    had_workers = True

    def look_for_workers() -> None:
        nonlocal had_workers
        if not (has_workers := bool(client.nthreads())) and had_workers:
            tell(f"Waiting: the Dask scheduler at {address} has no workers. Start some with `dask worker {address}`.")
        had_workers = has_workers

    with client, _repeatedly(look_for_workers):
        # Dask would otherwise take two jobs with equal arguments for one, and skip a job that is run again.
        pool = client.get_executor(pure=False)
        yield pool
        pool.shutdown()
