import math
import os
import subprocess
import sys
import time

import pytest
from cluster import dask_scheduler  # noqa: F401

from pickset.compute import workers
from pickset.compute.workers import executor
from pickset.errors import PicksetError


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
        "import os, time; from pickset.compute.workers import executor\n"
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


def test_a_wrong_address_or_count_gets_a_message(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 1)
    with pytest.raises(PicksetError, match="No Dask scheduler"), executor(scheduler="nonsense://127.0.0.1"):
        pass
    with pytest.raises(PicksetError, match="1 or more"), executor(0):
        pass


def test_the_test_cluster_listens_on_this_machine_only(dask_scheduler):  # noqa: F811
    me = pytest.importorskip("psutil").Process()
    sockets = [socket for process in (me, *me.children(recursive=True)) for socket in process.net_connections()]
    assert {socket.laddr.ip for socket in sockets if socket.status == "LISTEN"} == {"127.0.0.1"}
