import math
import os
import subprocess
import sys
import time

import pytest
from cluster import dask_scheduler, local_cluster  # noqa: F401

from pickset.compute import workers
from pickset.compute.workers import cancellable, executor
from pickset.errors import PicksetError
from pickset.runs.progress import deferred_interrupt

SAVING_JOB = """
from pathlib import Path
from pickset.runs.progress import deferred_interrupt
with deferred_interrupt() as interrupted:
    Path(folder, "began").touch()
    if interrupted.wait(120):
        Path(folder, "saved").touch()
"""


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_local_jobs_run_in_other_processes():
    with executor(2) as pool:
        assert list(pool.map(math.factorial, range(5))) == [1, 1, 2, 6, 24]
        assert pool.submit(os.getpid).result() != os.getpid()


def test_an_interrupt_does_not_wait_for_running_jobs():
    started = time.monotonic()
    with pytest.raises(KeyboardInterrupt), executor(1) as pool:
        pool.submit(os.getpid).result()
        pool.submit(time.sleep, 600)
        time.sleep(0.2)
        raise KeyboardInterrupt
    assert time.monotonic() - started < 60


def test_workers_end_when_their_parent_is_killed():
    script = (
        "import os, time; from pickset.compute.workers import cancellable, executor\n"
        "with executor(1) as pool: print(pool.submit(os.getpid).result(), flush=True); time.sleep(600)"
    )
    parent = subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    assert int(parent.stdout.readline()) != parent.pid
    parent.kill()
    # The worker shares the parent's output, which therefore closes only when both have ended.
    assert parent.communicate(timeout=60)[0] == b""


def test_jobs_run_on_both_workers_of_a_cluster(dask_scheduler):  # noqa: F811
    def slow_pid(_):
        time.sleep(0.1)
        return os.getpid()

    with executor(scheduler=dask_scheduler) as pool:
        pids = set(pool.map(slow_pid, [0] * 8))
    assert len(pids - {os.getpid()}) == 2


def test_an_interrupt_lets_a_local_worker_save(tmp_path):
    with pytest.raises(KeyboardInterrupt), executor(1) as pool:
        pool.submit(exec, SAVING_JOB, {"folder": tmp_path})
        wait_for((tmp_path / "began").exists)
        raise KeyboardInterrupt
    assert (tmp_path / "saved").exists()


def test_an_interrupt_stops_a_clusters_job_once_it_has_saved(tmp_path, dask_scheduler):  # noqa: F811
    def job():
        with cancellable(), deferred_interrupt() as interrupted:
            (tmp_path / "began").touch()
            if interrupted.wait(120):
                (tmp_path / "saved").touch()

    with pytest.raises(KeyboardInterrupt), executor(scheduler=dask_scheduler) as pool:
        pool.submit(job)
        wait_for((tmp_path / "began").exists)
        raise KeyboardInterrupt
    wait_for((tmp_path / "saved").exists)


def test_a_cluster_without_workers_says_so(monkeypatch, tmp_path):
    told = []
    monkeypatch.setattr(workers, "tell", told.append)
    with local_cluster(0, tmp_path) as cluster, executor(scheduler=cluster.scheduler_address):
        wait_for(lambda: told)
    assert len(told) == 1 and "has no workers" in told[0]


def test_a_wrong_address_or_count_gets_a_message(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 1)
    with pytest.raises(PicksetError, match="No Dask scheduler"), executor(scheduler="nonsense://127.0.0.1"):
        pass
    with pytest.raises(PicksetError, match="workers must be a whole number from 1"), executor(0):
        pass


def test_the_test_cluster_listens_on_this_machine_only(dask_scheduler):  # noqa: F811
    me = pytest.importorskip("psutil").Process()
    sockets = [socket for process in (me, *me.children(recursive=True)) for socket in process.net_connections()]
    assert {socket.laddr.ip for socket in sockets if socket.status == "LISTEN"} == {"127.0.0.1"}
