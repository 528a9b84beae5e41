"""What an import writes, the shipped model can predict and score."""

import json

import pytest
from export_zip import export, zipped
from paper_json import match
from server_log import played_match

from pickset.buy.evaluate import evaluate
from pickset.buy.importers.bulk import import_matches
from pickset.buy.predict import predict
from pickset.buy.table import read_table

SMALL = {
    "cs2 log": lambda: played_match(14, players=4).bytes(),
    "csgo log": lambda: played_match(18, game="csgo", start="2021-03-01").bytes(),
    "export": lambda: zipped(export(2, rounds=25)),
    "paper": lambda: json.dumps(match(final=True)).encode(),
}


def scored(source, out):
    import_matches(source, out)
    table = read_table(out)
    assert predict(out).height == table["money"].count()
    return evaluate(out, split="all")


@pytest.mark.parametrize("make", SMALL.values(), ids=SMALL)
def test_small_files(tmp_path, make):
    (tmp_path / "match").write_bytes(make())
    result = scored(tmp_path / "match", tmp_path / "t.csv")
    assert result.rows > 0 and result.baselines["repeat-last"] == 1  # These players always buy the same.


@pytest.mark.parametrize("folder", ["logs", "paper", "cs2df"])
def test_real_files(shared_data, tmp_path, folder):
    result = scored(shared_data / "samples" / folder, tmp_path / "t.parquet")
    assert result.f1 > max(result.baselines.values())
