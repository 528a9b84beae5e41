"""One way to spread independent jobs over this machine's cores or over a cluster."""

import multiprocessing
import multiprocessing.connection
import os
import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager

from pickset.errors import PicksetError, import_extra

CONNECT_SECONDS = 15


def cores() -> int:
    """The cores that this process may use, which under SLURM or in a container can be fewer than the machine's."""
    count = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(count, 61)  # Windows cannot wait on more processes.


@contextmanager
def executor(workers: int | None = None, scheduler: str | None = None) -> Iterator[Executor]:
    """Yield an executor: `workers` local processes (by default one a core), or the Dask cluster at `scheduler`.

    Jobs must be importable functions, and a script that calls this needs an `if __name__ == "__main__"` guard. Leaving
    the block waits for the jobs; leaving it by an exception, Ctrl-C included, drops those that have not finished.
    """
    if workers is not None and workers < 1:
        raise PicksetError(f"There cannot be {workers} workers. Give 1 or more.")
    with _local(workers or cores()) if scheduler is None else _cluster(scheduler) as pool:
        yield pool


def finishing(jobs: Iterable[Future]) -> Iterator[Future]:
    """Each job as it ends. Unlike `as_completed` it wakes now and then, or Windows would hold Ctrl-C back."""
    waiting = set(jobs)
    while waiting:
        done, waiting = wait(waiting, 0.25, FIRST_COMPLETED)
        yield from done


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
    with client:
        # Dask would otherwise take two jobs with equal arguments for one, and skip a job that is run again.
        pool = client.get_executor(pure=False)
        yield pool
        pool.shutdown()
