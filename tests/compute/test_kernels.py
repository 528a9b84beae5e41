"""The cache of compiled kernels: never stale, never trusted when damaged, and not emptied by other edits."""

import importlib
import sys

import pytest

MAIN = """
import steps
from pickset.compute.kernels import kernel

@kernel
def twice(number):
    return steps.step(steps.step(number))
"""
STEPS = """
import numpy as np
from pickset.compute.kernels import kernel

SIZES = np.array([{size}])
{other}
@kernel
def step(number):
    return number {sign} SIZES[0]
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Import two modules of kernels afresh, and give `twice(10)` and whether it came from the cache."""
    monkeypatch.setenv("PICKSET_CACHE", str(tmp_path / "cache"))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def run(size=1, sign="+", other=""):
        (tmp_path / "main_steps.py").write_text(MAIN)
        (tmp_path / "steps.py").write_text(STEPS.format(size=size, sign=sign, other=other))
        importlib.invalidate_caches()
        twice = importlib.import_module("main_steps").twice
        result = twice(10)
        del sys.modules["main_steps"], sys.modules["steps"]
        return result, bool(twice._cache_hits)

    return run


def test_a_kernel_is_compiled_again_only_when_something_that_it_uses_changes(run):
    assert run() == (12, False)
    assert run(other="UNUSED = 1  # which also moves the kernel down\n") == (12, True)
    assert run(size=2) == (14, False)
    assert run(sign="-") == (8, False)


@pytest.mark.parametrize("damage", [lambda code: code[:50], lambda code: code[:500] + bytes(900) + code[1400:]])
def test_a_damaged_file_costs_one_compile(run, tmp_path, damage):
    run()
    for file in (tmp_path / "cache" / "compiled").iterdir():
        file.write_bytes(damage(file.read_bytes()))
    assert [run(), run()] == [(12, False), (12, True)]


def test_kernels_run_where_no_cache_can_be_written(run, tmp_path):
    (tmp_path / "cache").write_text("a file")
    assert run() == (12, False)
