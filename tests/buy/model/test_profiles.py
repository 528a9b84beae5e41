import hashlib
import shutil

import numpy as np
import polars as pl
import pytest
from toy_matches import toy_table

from pickset.buy.importers.bulk import read_matches
from pickset.buy.model import habits
from pickset.buy.model.profiles import secret_file
from pickset.buy.model.store import SHIPPED, load_model
from pickset.buy.predict import predict
from pickset.buy.table.rounds import to_rounds
from pickset.buy.train import fine_tune
from pickset.buy.train.likelihood import LikelihoodLearner
from pickset.errors import PicksetError
from pickset.runs.tensors import load_arrays

ACCOUNTS = {f"p{seat}": f"[U:1:{39734273 + seat}]" for seat in range(10)}
OURS = toy_table(2, 9, seed=7).with_columns(pl.col("player").replace(ACCOUNTS))


@pytest.fixture(scope="module")
def tuned(toy_run, tmp_path_factory):
    """Neither of the two matches is in the train split."""
    return fine_tune(OURS, tmp_path_factory.mktemp("tuned"), toy_run, steps=2, quiet=True).folder


def habits_of(model, table):
    return load_model(model).profiles.of(to_rounds(table)).tallies


@pytest.mark.parametrize("spelling", ["76561198000000001", "[U:1:39734273]", "STEAM_0:1:19867136", 76561198000000001])
def test_a_player_is_found_by_any_spelling_of_their_steam_id(tuned, spelling):
    load_model(tuned).check_player(spelling)
    first = OURS.filter(player=ACCOUNTS["p0"])
    respelled = habits_of(tuned, first.with_columns(player=pl.lit(str(spelling))))
    assert np.array_equal(respelled[0], habits.seat_totals(to_rounds(first)).sum(0))


def test_an_unknown_player_is_refused(tuned, paper_run):
    with pytest.raises(PicksetError, match=r"no habits of the player '76561198000000099'.*fine-tune"):
        load_model(tuned).check_player("76561198000000099")
    with pytest.raises(PicksetError, match="keeps no player's habits"):
        load_model(paper_run).check_player("p1")


def test_fine_tuning_again_counts_no_match_twice(tuned, tmp_path):
    renamed = pl.concat([OURS.with_columns(pl.col("match") + "-again"), OURS.filter(match="m0")])
    fine_tune(renamed, tmp_path, tuned, steps=1, quiet=True)
    assert np.array_equal(habits_of(tmp_path, OURS), habits_of(tuned, OURS))


def test_training_sees_exactly_the_habits_from_other_series(toy_run):
    """Also where it strips the table of `carried`, which a gift makes differ from what was bought."""
    gifted = toy_table(3, 9, seed=8, name="q").with_columns(
        pl.col("carried").str.replace("^glock$", "ak47;glock"), series=pl.col("match").replace("m1", "m0")
    )
    rounds = to_rounds(gifted)
    learner = LikelihoodLearner(load_model(toy_run).including(rounds), rounds)
    first, second, third = habits.seat_totals(rounds).reshape(3, 10, 2, *habits.TALLY)
    for observer in (learner.full, learner.bare):
        assert np.array_equal(observer.profiles.tallies, np.concatenate([third, third, first + second]))


def test_a_shared_model_gives_away_no_ids(tuned, tmp_path, monkeypatch, capsys):
    arrays, _ = load_arrays(tuned / "model.safetensors")
    plain = [int.from_bytes(hashlib.sha256(name.encode()).digest()[:7]) for name in ACCOUNTS.values()]
    assert not np.isin(plain, arrays["profiles.keys"]).any()
    stored = b"".join(file.read_bytes() for file in tuned.iterdir())
    assert secret_file().read_bytes() not in stored and b"39734273" not in stored

    key, known = secret_file(), habits_of(tuned, OURS)
    monkeypatch.setenv("PICKSET_CONFIG", str(tmp_path / "friend"))
    fine_tune(OURS, tmp_path / "theirs", SHIPPED, steps=1, quiet=True)
    theirs = load_arrays(tmp_path / "theirs" / "model.safetensors")[0]
    assert not np.isin(theirs["profiles.keys"], arrays["profiles.keys"]).any()
    assert not load_model(tuned).knows(ACCOUNTS["p0"]) and "players.key" in capsys.readouterr().err
    assert len(predict(OURS, tuned)) == len(OURS)
    shutil.copy(key, secret_file())
    assert np.array_equal(habits_of(tuned, OURS), known)


def test_two_real_exports_fine_tune_into_a_sound_model(shared_data, tmp_path):
    exports = [shared_data / "samples" / "cs2df" / name for name in ("v2.zip", "v3-overtime.zip")]
    table = pl.concat(read_matches(export).table for export in exports)
    model = load_model(fine_tune(table, tmp_path, steps=3, quiet=True).folder)
    assert all(map(model.knows, table["player"].unique()))
    assert predict(table.head(60), model, details=True)["probability"].is_between(1e-4, 1).all()
