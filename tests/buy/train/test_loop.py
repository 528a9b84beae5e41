import shutil
import signal
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import torch
from toy_matches import tiny, toy_table

from pickset.buy.advise import advise
from pickset.buy.evaluate import evaluate
from pickset.buy.model import presets
from pickset.buy.model.store import load_model
from pickset.buy.predict import predict
from pickset.buy.question import Player
from pickset.buy.train import fine_tune, train
from pickset.buy.train.likelihood import LikelihoodLearner
from pickset.buy.train.reptile import ReptileLearner
from pickset.compute.muon import orthogonalised
from pickset.errors import PicksetError

LEARNERS = {"default": LikelihoodLearner, "paper-multi-rae": ReptileLearner}
SMALL = toy_table(4, 9)


@pytest.fixture(autouse=True)
def no_pictures(monkeypatch):
    monkeypatch.setattr("pickset.runs.curves.draw_curves", lambda *arguments: None)


def weights(folder, name="default", table=SMALL, **options):
    train(table, folder, preset=tiny(name), steps=4, quiet=True, **options)
    return (folder / "model.safetensors").read_bytes()


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_muon_evens_out_each_members_step_apart_from_the_others():
    gradients = torch.randn(2, 40, 16, generator=torch.Generator().manual_seed(0)) * torch.logspace(0, -1, 16)
    steps = orthogonalised(gradients)
    assert (torch.linalg.svdvals(steps) - 1).abs().max() < 0.35 and (steps * gradients).sum() > 0
    assert torch.allclose(steps[0], orthogonalised(gradients[:1])[0], atol=1e-4)


def test_it_learns_the_toy_rule(toy, toy_run, tmp_path):
    preset = replace(tiny(), schedule=replace(tiny().schedule, rate=0.0))
    assert evaluate(toy, train(toy, tmp_path, preset=preset, steps=1, quiet=True).folder).f1 < 0.6
    assert evaluate(toy, toy_run).f1 > 0.9 and evaluate(toy, toy_run, view="own").f1 > 0.9
    assert {"run.json", "model.safetensors", "metrics.jsonl", "curves.png"} <= {path.name for path in toy_run.iterdir()}


@pytest.mark.parametrize("name", LEARNERS)
def test_the_seed_alone_sets_the_weights(name, tmp_path):
    """Neither the order of the rows nor anything in the test split does."""
    other_test = pl.concat([SMALL.filter(pl.col("split") != "test"), toy_table(1, 12, seed=9, grenade="decoy")])
    first = weights(tmp_path / "a", name)
    assert weights(tmp_path / "b", name, other_test.sample(fraction=1, shuffle=True, seed=0)) == first
    assert weights(tmp_path / "c", name, seed=1) != first


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize("stop", ["Ctrl-C", "killed", "exception"])
def test_a_stopped_run_resumes_to_the_same_weights(name, stop, tmp_path, monkeypatch):
    learner, taken, stopping = LEARNERS[name], [], [3]
    step = learner.step

    def stop_once(self, number, rng):
        if number in stopping:
            stopping.clear()
            if stop != "Ctrl-C":
                raise KeyboardInterrupt if stop == "killed" else MemoryError
            signal.raise_signal(signal.SIGINT)
        taken.append(number)
        return step(self, number, rng)

    whole = weights(tmp_path / "whole", name)
    monkeypatch.setattr(learner, "step", stop_once)
    with pytest.raises(MemoryError if stop == "exception" else KeyboardInterrupt):
        weights(tmp_path / "stopped", name)
    assert weights(tmp_path / "stopped", name) == whole
    assert stop == "killed" or taken == [0, 1, 2, 3]


def test_a_finished_run_is_kept_and_a_different_one_refused(toy, toy_run):
    before = files(toy_run)
    assert train(toy, toy_run, preset=tiny(), steps=80, quiet=True).steps == 80
    for table, seed, cause in ((toy, 1, "its seed is 0, not 1"), (SMALL, 0, "its table is")):
        with pytest.raises(PicksetError, match=cause):
            train(table, toy_run, preset=tiny(), steps=80, seed=seed)
    assert files(toy_run) == before


def test_force_replaces_a_different_run_and_keeps_the_users_files(tmp_path):
    weights(tmp_path / "a")
    (tmp_path / "a" / "notes.txt").write_text("mine")
    with pytest.raises(PicksetError, match="--force"):
        weights(tmp_path / "a", seed=1)
    assert weights(tmp_path / "a", seed=np.int64(1), force=True) == weights(tmp_path / "b", seed=1)
    assert (tmp_path / "a" / "notes.txt").read_text() == "mine"


def test_a_stored_run_of_format_1_is_still_the_same_run(toy, tmp_path):
    folder = shutil.copytree(Path(__file__).parents[2] / "stored" / "buy-model-1", tmp_path / "run")
    settings, before = load_model(folder).settings, (folder / "model.safetensors").read_bytes()
    assert train(toy, folder, preset=presets.Preset(settings.shape, settings.schedule), steps=80).steps == 80
    assert (folder / "model.safetensors").read_bytes() == before


def test_a_run_goes_on_as_it_began_after_its_preset_has_changed(tmp_path, monkeypatch):
    monkeypatch.setitem(presets.PRESETS, "default", tiny())
    first = train(SMALL, tmp_path, steps=2, quiet=True)
    monkeypatch.setitem(presets.PRESETS, "default", tiny(width=24))
    assert train(SMALL, tmp_path, steps=2, quiet=True) == first


def test_a_run_that_diverges_stops_and_keeps_its_last_good_weights(tmp_path, monkeypatch):
    step = LikelihoodLearner.step

    def spoil(self, number, rng):
        if number == 2:
            next(self.network.parameters()).data.fill_(torch.nan)
        return step(self, number, rng)

    whole = weights(tmp_path / "whole")
    with monkeypatch.context() as patch, pytest.raises(PicksetError, match="diverged at step 3"):
        patch.setattr(LikelihoodLearner, "step", spoil)
        weights(tmp_path / "spoiled")
    assert predict(SMALL, tmp_path / "spoiled", details=True)["probability"].is_finite().all()
    assert weights(tmp_path / "spoiled") == whole


@pytest.mark.parametrize("start", [train, fine_tune])
@pytest.mark.parametrize("bad", [{"seed": -1}, {"seed": 2**70}, {"steps": 0}, {"steps": 10**30}, {"steps": 2.5}])
def test_bad_numbers_are_refused_before_anything_is_written(start, bad, tmp_path):
    with pytest.raises(PicksetError, match=next(iter(bad))):
        start(SMALL, tmp_path / "run", **bad)
    assert not (tmp_path / "run").exists()


def test_the_required_columns_are_enough_to_train(tmp_path):
    table = SMALL.select("match", "round", "team", "player", "side", "money", "start_items", "bought")
    assert train(table, tmp_path, preset=tiny(), steps=40, quiet=True).validation_f1 > 0.75


def test_fine_tuning_learns_a_teams_style_and_leaves_its_base_alone(toy_run, tmp_path):
    team, before = toy_table(4, 12, seed=3, grenade="hegrenade", name="ours"), files(toy_run)
    fine_tune(team, tmp_path, toy_run, steps=60, quiet=True)
    assert files(toy_run) == before
    chance = [
        predict(team.filter(split="test"), run, details=True)["bought_probability"] for run in (toy_run, tmp_path)
    ]
    assert chance[1].log().mean() > chance[0].log().mean() + 0.2


def test_fine_tuning_does_not_touch_the_shipped_model_in_memory(tmp_path):
    before = advise("T", Player(5000))
    fine_tune(SMALL.filter(split="train"), tmp_path, steps=2, quiet=True)
    assert advise("T", Player(5000)) == before != advise("T", Player(5000), model=tmp_path)


def test_a_withheld_item_plays_no_part_in_training(tmp_path):
    with_pistol = pl.col("bought") == "deagle"
    poorer = SMALL.with_columns(money=pl.when(with_pistol).then(700).otherwise("money"))
    assert weights(tmp_path / "a", withhold="deagle") == weights(tmp_path / "b", table=poorer, withhold="deagle")


def test_a_paper_model_is_not_fine_tuned(toy, paper_run, tmp_path):
    with pytest.raises(PicksetError, match="adapts to each match"):
        fine_tune(toy, tmp_path / "out", paper_run)
    assert not (tmp_path / "out").exists()
