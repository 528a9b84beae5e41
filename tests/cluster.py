"""A real Dask scheduler and two worker processes, on this machine only. Test files import the fixture."""

import pytest


def local_cluster(workers, folder):
    return pytest.importorskip("distributed").LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        worker_dashboard_address=None,
        local_directory=str(folder),
    )


@pytest.fixture(scope="module")
def dask_scheduler(tmp_path_factory):
    with local_cluster(2, tmp_path_factory.mktemp("dask")) as cluster:
        yield cluster.scheduler_address
