import csv
import multiprocessing
import threading
import time

import numpy as np
import pytest
from cluster import dask_scheduler  # noqa: F401

from pickset.errors import PicksetError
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

    # A narrower sweep keeps the earlier rows, and what the user has added to them.
    table = tmp_path / "results.csv"
    lines = table.read_text().splitlines()
    edited = [f"{line},{note}" for line, note in zip(lines, ["note", "lucky", "", "", "slow"], strict=True)]
    table.write_text("\n".join(edited))
    assert len(sweep(tmp_path, "1-3", np.array([1]), steps=np.int32(256), **OPTIONS).results) == 1
    assert table.read_text().splitlines() == edited

    for name in ("results.csv", "results.png"):
        (tmp_path / name).write_text("my own")
        with pytest.raises(PicksetError, match=f"{name}.*--force"):
            sweep(tmp_path, "1-3", steps=256, **OPTIONS)
        assert (tmp_path / name).read_text() == "my own"
        sweep(tmp_path, "1-3", steps=256, force=True, **OPTIONS)
        assert (tmp_path / name).read_bytes() != b"my own"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"changes": {"seed": 7}}, "by their seed"),
        ({"changes": {"level": "1-2"}}, "by their level"),
        ({"seeds": [-1]}, "seed must be"),
        ({"seeds": []}, "not 0"),
        ({"workers": 10**9}, "workers must be"),
        ({"episodes": -1}, "episodes must be"),
    ],
)
def test_bad_input_is_refused_before_any_run(tmp_path, arguments, cause):
    with pytest.raises(PicksetError, match=cause):
        sweep(tmp_path / "out", steps=256, **arguments)
    assert not (tmp_path / "out").exists()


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
