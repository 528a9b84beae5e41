import csv
import multiprocessing
import threading
import time

import pytest
from cluster import dask_scheduler  # noqa: F401

from pickset.mario.sweep import sweep
from pickset.runs.directory import open_run

SMALL = {"games": 8, "practice": False, "validation_episodes": 2, "learner.validate_every": 256}
OPTIONS = {"changes": SMALL, "episodes": 2, "quiet": True}


def test_a_cluster_gathers_one_table_and_finished_work_is_not_repeated(tmp_path, dask_scheduler):  # noqa: F811
    done = sweep(tmp_path, "1-1,1-3", (0, 1), steps=256, scheduler=dask_scheduler, **OPTIONS)
    with (tmp_path / "results.csv").open() as file:
        rows = [(row["level"], row["seed"], row["steps"]) for row in csv.DictReader(file)]
    assert rows == [(level, seed, "256") for level in ("1-1", "1-3") for seed in "01"]
    assert (tmp_path / "results.png").exists()
    written = {file: file.stat().st_mtime_ns for file in tmp_path.glob("*/*")}
    assert sweep(tmp_path, "1-1,1-3", (0, 1), steps=256, **OPTIONS) == done
    assert {file: file.stat().st_mtime_ns for file in written} == written


def test_a_fault_of_the_cluster_is_a_failure_with_a_message(tmp_path, dask_scheduler, monkeypatch):  # noqa: F811
    monkeypatch.setattr("pickset.mario.trials._run", lambda *_: __import__("not_on_the_workers"))
    done = sweep(tmp_path, steps=256, scheduler=dask_scheduler, **OPTIONS)
    assert not done.results and "The cluster failed with ModuleNotFoundError" in done.failures["default_1-1_0"]


@pytest.mark.filterwarnings("ignore")
def test_a_killed_worker_loses_only_its_unsaved_steps(tmp_path):
    folder, saved = tmp_path / "default_1-1_0", []

    def kill_after_a_save():
        while not (folder / "metrics.jsonl").exists():
            time.sleep(0.005)
        for worker in set(multiprocessing.active_children()) - others:
            worker.kill()
        saved.extend(open_run(folder).metrics())

    others = set(multiprocessing.active_children())
    threading.Thread(target=kill_after_a_save, daemon=True).start()
    (result,) = sweep(tmp_path, steps=2048, workers=1, **OPTIONS).results
    assert saved[-1]["steps"] < result.steps == 2048
    assert open_run(folder).metrics()[: len(saved)] == saved
