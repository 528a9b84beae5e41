import json
import threading

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st

from pickset.errors import PicksetError
from pickset.runs.directory import open_run, start_run
from pickset.runs.files import replacing, write_whole
from pickset.runs.tensors import load_arrays, save_arrays


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (file := tmp_path / "weights").write_text("old")
    with pytest.raises(PicksetError, match="No space left"), replacing(file) as scratch:
        scratch.write_text("half")
        raise OSError(28, "No space left on device")
    assert [(path, path.read_text()) for path in tmp_path.iterdir()] == [(file, "old")]


def test_a_write_waits_for_a_reader_that_holds_the_file(tmp_path):
    (file := tmp_path / "metrics").write_text("old")
    threading.Timer(0.2, file.open().close).start()  # only Windows minds
    write_whole(file, b"new")
    assert file.read_text() == "new"


@given(st.integers(0, 10**6), st.integers(1, 255))
def test_a_changed_byte_is_never_read_as_other_numbers(tmp_path_factory, place, flip):
    file = tmp_path_factory.getbasetemp() / "flipped.safetensors"
    save_arrays(file, {"a": np.arange(20.0)}, {"steps": 12})
    content = bytearray(file.read_bytes())
    content[place % len(content)] ^= flip
    file.write_bytes(content)
    try:
        arrays, note = load_arrays(file)
    except PicksetError as error:
        assert file.name in str(error)
    else:
        assert (arrays["a"].tolist(), note) == (list(range(20)), {"steps": 12})


def test_a_folder_with_other_things_in_it_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(PicksetError, match="neither an empty folder nor a run"), start_run(tmp_path, "rl", {}):
        pass
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_another_kind_and_a_later_format_are_refused(tmp_path):
    with start_run(tmp_path, "buy", {}):
        pass
    with pytest.raises(PicksetError, match="a buy run, not a mario run"):
        open_run(tmp_path, "mario")
    (tmp_path / "run.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(PicksetError, match="format 99"):
        open_run(tmp_path)


def test_force_replaces_another_run_but_not_the_users_files_nor_the_same_run(tmp_path):
    with start_run(tmp_path, "a", {"seed": 0}) as run:
        run.save("weights", {"w": np.ones(2)})
    (tmp_path / "notes.txt").write_text("mine")
    safetensors.numpy.save_file({"w": np.ones(2)}, tmp_path / "mine.safetensors")
    with start_run(tmp_path, "a", {"seed": 0}, force=True) as run:
        assert run.has("weights")
    with pytest.raises(PicksetError, match="--force"), start_run(tmp_path, "b", {"seed": 1}, force=False):
        pass
    with start_run(tmp_path, "b", {"seed": 1}, force=True) as run:
        assert not run.has("weights") and run.has("mine")
    assert open_run(tmp_path).kind == "b"
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_numbers_that_are_not_finite_never_replace_good_ones(tmp_path, bad):
    with start_run(tmp_path, "a", {}) as run:
        run.save("weights", {"w": np.ones(2)})
        with pytest.raises(PicksetError, match="diverged"):
            run.save("weights", {"w": np.array([1, bad], np.float16)})
        assert run.load("weights")[0]["w"].tolist() == [1, 1]
