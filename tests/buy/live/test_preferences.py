import shutil
from pathlib import Path

import pytest

from pickset.buy.live.preferences import preferences_file, read_preferences, write_preferences
from pickset.errors import PicksetError


@pytest.fixture(autouse=True)
def own_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("PICKSET_CONFIG", str(tmp_path))


def test_a_change_leaves_the_rest_as_it_was():
    write_preferences(read_preferences().with_guns("ct", {"M4A4": False, "aug": False}).with_role("[U:1:7]", "awp"))
    kept = read_preferences().with_guns("CT", {"aug": True}).with_guns("T", {"awp": False})
    assert (kept.lacking, kept.roles) == ({"CT": ["m4a1"], "T": ["awp"]}, {"[U:1:7]": "awp"})
    assert "m4a1" not in kept.on_sale()["CT"] and "awp" in kept.on_sale()["CT"]
    assert kept.with_role("[U:1:7]", None).roles == {}


def test_stored_preferences_open():
    shutil.copy(Path(__file__).parents[2] / "stored/preferences-1.json", preferences_file())
    assert (read_preferences().lacking, read_preferences().roles) == ({"CT": ["m4a1"]}, {"[U:1:7]": "awp"})


@pytest.mark.parametrize(
    ("text", "fix"),
    [("{", "Delete that file"), ('{"lacking": {"T": ["bow"]}}', "Delete that file"), ('{"format": 2}', "Upgrade")],
)
def test_a_file_that_cannot_be_used_says_so(text, fix):
    preferences_file().write_text(text)
    with pytest.raises(PicksetError, match=fix):
        read_preferences()
