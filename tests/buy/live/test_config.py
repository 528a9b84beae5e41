import re
import shutil
import sys
from pathlib import Path

import pytest

from pickset.buy.live import config
from pickset.errors import PicksetError


@pytest.fixture(autouse=True)
def own_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("PICKSET_CONFIG", str(tmp_path / "settings"))


def pairs(path):
    return dict(re.findall(r'^\s+"(\w+)" "(.*)"$', path.read_text(encoding="ascii"), re.MULTILINE))


def test_the_command_writes_a_fresh_token_each_time(tmp_path, pickset):
    assert not config.is_token("")
    first = pairs(config.write_config(tmp_path))
    assert config.is_token(first["token"])
    done = pickset("buy", "live-config", "--out", tmp_path, "--port", 9000)
    second = pairs(tmp_path / config.FILE_NAME)
    assert "pickset serve --port 9000" in done.stdout
    assert (second["uri"], second["player_weapons"]) == ("http://127.0.0.1:9000/feed", "1")
    assert config.is_token(second["token"]) and not config.is_token(first["token"])
    assert second["token"] not in config.token_file().read_text()


def test_a_stored_token_opens(tmp_path):
    config.token_file().parent.mkdir()
    shutil.copy(Path(__file__).parents[2] / "stored/feed-1.json", config.token_file())
    assert config.is_token("stored") and not config.is_token("störed")


def test_another_cfg_is_never_overwritten(tmp_path):
    with pytest.raises(PicksetError, match=r"would not read autoexec\.cfg"):
        config.write_config(tmp_path / "autoexec.cfg")


@pytest.mark.skipif(sys.platform == "win32", reason="Steam's folder comes from the registry there")
def test_the_game_is_found_in_any_steam_library(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    with pytest.raises(PicksetError, match="--out"):
        config.write_config()
    folder = tmp_path / "Mes jeux é/steamapps/common/Counter-Strike Global Offensive/game/csgo/cfg"
    listing = tmp_path / ".steam/steam/steamapps/libraryfolders.vdf"
    for made in (folder, listing.parent):
        made.mkdir(parents=True)
    listing.write_text(f'"libraryfolders"\n{{\n"1"\n{{\n\t"path"\t\t"{tmp_path}/Mes jeux é"\n}}\n}}', encoding="utf-8")
    assert config.write_config() == folder / config.FILE_NAME


def test_the_cfg_of_the_first_release_is_replaced_and_an_edited_one_only_by_force(tmp_path, pickset):
    cfg = shutil.copy(Path(__file__).parents[2] / "stored/feed-1.cfg", tmp_path / config.FILE_NAME)
    token = pairs(config.write_config(tmp_path))["token"]
    assert pairs(cfg)["map_round_wins"] == "1"
    cfg.write_text(edited := cfg.read_text().replace('"throttle" "0.1"', '"throttle" "0.5"'))
    assert "--force" in pickset("buy", "live-config", "--out", tmp_path).stderr
    assert cfg.read_text() == edited and config.is_token(token)
    assert pickset("buy", "live-config", "--out", tmp_path, "--force").returncode == 0
    assert pairs(cfg)["throttle"] == "0.1"
