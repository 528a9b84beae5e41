"""Runs stored by each released format still play as they did, and can be trained further."""

import shutil
from pathlib import Path

import msgspec
import numpy as np
import pytest
from toy import line

from pickset import rl
from pickset.mario.agents import store
from pickset.mario.training import train
from pickset.runs.directory import open_run

STORED = Path(__file__).parents[1] / "stored"


def test_an_rl_run_of_format_1(tmp_path):
    folder = shutil.copytree(STORED / "rl-run-1", tmp_path / "run")
    assert rl.evaluate(rl.load_agent(folder), line("test", 64)).returns.mean() == pytest.approx(-1.05, abs=0.01)
    settings = msgspec.convert(open_run(folder).stored_settings["learner"], rl.LearnerSettings)
    rl.train(line(), folder, settings, validation_env=line("validation"), steps=8_160, quiet=True)
    assert [row["steps"] for row in open_run(folder).metrics()] == [2_000, 4_000, 6_000, 8_000, 8_160]


def test_a_mario_run_of_format_1(tmp_path):
    """The values depend on the split, the descriptions, the tiles and the network, so none of them may drift."""
    folder = shutil.copytree(STORED / "mario-run-1", tmp_path / "run")
    mario = store.load(folder)
    env = store.make_env(mario.settings, 1, actions="validation", offer=4)
    env.reset(seed=0)
    for _ in range(20):
        observation, *_ = env.step([0])
    assert env.ids.tolist() == [[569, 572, 0, 433]]
    values = rl.Player(mario.agent).values(observation, np.array([True]))[0]
    assert values == pytest.approx([40.6214, 40.6286, 40.6113, 40.6271], abs=1e-3)

    before = open_run(folder).metrics()
    assert train(folder, steps=64_128, changes=open_run(folder).stored_settings, threads=1, quiet=True).steps == 64_128
    assert open_run(folder).metrics()[:-1] == before
