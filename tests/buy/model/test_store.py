import json
import shutil
from pathlib import Path

import pytest

from pickset.buy.advise import advise
from pickset.buy.catalogue import NAMES, Change, Overrides
from pickset.buy.evaluate import evaluate
from pickset.buy.model.store import SHIPPED, load_model
from pickset.buy.predict import predict
from pickset.buy.question import Match, Player
from pickset.errors import PicksetError
from pickset.runs.directory import Run
from pickset.runs.tensors import load_arrays, save_arrays

STORED = Path(__file__).parents[2] / "stored" / "buy-model-1"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(STORED, tmp_path / "model")


def test_a_stored_model_of_format_1_still_answers_as_it_did(toy):
    """Trained like `toy_run`. If this fails, the network or its inputs have changed, and so must `store.FORMAT`."""
    chances = predict(toy.filter(match="m0"), STORED, details=True)["bought_probability"]
    assert chances.mean() == pytest.approx(0.97697, abs=2e-5) and load_model(STORED).knows("p1")
    assert evaluate(toy, STORED).f1 > 0.9


def test_a_stored_model_of_format_2_still_knows_its_players_and_matches(toy, tmp_path, monkeypatch):
    monkeypatch.setenv("PICKSET_CONFIG", str(tmp_path))
    (tmp_path / "players.key").write_text("a secret for tests")
    model = load_model(STORED.with_name("buy-model-2"))
    chances = predict(toy.filter(match="m0"), model, details=True)["bought_probability"]
    assert chances.mean() == pytest.approx(0.59388, abs=2e-5) and model.knows("p1")
    assert evaluate(toy, model, split="all").left_out == 2


def test_the_shipped_model_is_small_and_lists_no_player():
    assert (SHIPPED / "model.safetensors").stat().st_size < 4_200_000
    assert b"p018" not in (SHIPPED / "model.safetensors").read_bytes()


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[: len(data) // 2], lambda data: data[:-9] + bytes([data[-9] ^ 1]) + data[-8:], lambda data: b""],
    ids=["cut", "one bit", "empty"],
)
def test_damaged_weights_are_refused(folder, damage):
    file = folder / "model.safetensors"
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(PicksetError, match=r"model\.safetensors is damaged"):
        load_model(folder)


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"format": 3}, "has format 3.*Upgrade"), ({"items": [*NAMES, "laser"]}, "other items.*laser")],
)
def test_a_model_of_another_format_or_catalogue_is_refused(folder, change, cause):
    arrays, note = load_arrays(folder / "model.safetensors")
    save_arrays(folder / "model.safetensors", arrays, note | change)
    with pytest.raises(PicksetError, match=cause):
        load_model(folder)


def test_a_stored_model_whose_weights_are_not_numbers_is_refused(folder, monkeypatch):
    arrays, note = load_arrays(folder / "model.safetensors")
    arrays["network.outcome.bias"] = arrays["network.outcome.bias"] * float("nan")
    monkeypatch.setattr(Run, "load", lambda *_: (arrays, note))  # such a file can no longer be written
    with pytest.raises(PicksetError, match="not numbers"):
        load_model(folder)


@pytest.mark.parametrize("width", [17, 0, -4, 10**9, "wide"])
def test_settings_that_do_not_fit_the_weights_are_refused(folder, width):
    manifest = json.loads((folder / "run.json").read_text())
    manifest["settings"]["shape"]["width"] = width
    (folder / "run.json").write_text(json.dumps(manifest))
    with pytest.raises(PicksetError, match="Restore"):
        load_model(folder)


def test_rules_that_the_model_cannot_serve_are_refused():
    with pytest.raises(PicksetError, match="up to 4 grenades, and the catalogue allows 5"):
        advise("T", Player(5000), match=Match(overrides=Overrides([Change(rules={"max_grenades": 5})])))
