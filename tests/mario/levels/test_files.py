import json

import numpy as np
import pytest

from pickset.errors import PicksetError
from pickset.mario.env import MarioVectorEnv
from pickset.mario.game import life, ram
from pickset.mario.levels import generate, read_level, write_level

# Flat ground with a flagpole in column 20, and a Goomba in column 18 that only world 6 and later have.
SHORT = {"format": 1, "kind": "ground", "world": 3, "area": "50214dc1fd", "enemies": "2bc6ff"}


def saved(folder, **changes):
    path = folder / "level.json"
    path.write_text(json.dumps({name: value for name, value in (SHORT | changes).items() if value is not None}))
    return path


def walk_right(path):
    env = MarioVectorEnv(1, str(path), actions="simple")
    env.reset(seed=0)
    for _ in range(400):
        if (info := env.step([1])[4])["outcome"][0] != life.PLAYING:
            break
    return life.OUTCOMES[info["outcome"][0]], env.peek()[0]


def test_the_game_plays_a_files_bytes(tmp_path):
    outcome, game = walk_right(saved(tmp_path, area="5021" + "4a8a" + "4d41fd"))  # the pole stands on a used block
    assert game["console"][ram.WORLD] == 2 and 19 * 16 <= game["x"] <= 20 * 16
    assert walk_right(saved(tmp_path, world=6))[0] == "died"
    assert walk_right(saved(tmp_path, area="50218c034dc1fd"))[0] == "died"  # a hole
    assert outcome == "playing"  # he would have to jump


def test_an_exit_pipe_leads_to_a_flagpole(tmp_path):
    _, game = walk_right(saved(tmp_path, kind="underground", area="5002" + "4fca" + "fd", enemies="ff"))
    assert game["console"][ram.AREA_KIND] == 1 and game["x"] > 11 * 256


def test_a_saved_level_reads_back_and_replaces_only_its_own_kind(tmp_path):
    path = saved(tmp_path)
    with pytest.raises(PicksetError, match="--force"):
        write_level(generate(1), path)
    write_level(generate(1), path, force=True)
    write_level(generate(2), path)
    assert read_level(path) == generate(2)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_people_save_it_is_the_same_level(tmp_path, encoding):
    clean = read_level(saved(tmp_path))
    text = json.dumps(SHORT | {"kind": "Ground", "area": "50 21\n4D C1 FD", "author": "Zoë"}, ensure_ascii=False)
    (tmp_path / "other.JSON").write_text(text, encoding)
    assert read_level(tmp_path / "other.JSON") == clean


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("format", 2),
        ("format", None),
        ("kind", "sky"),
        ("kind", 1),
        ("world", 0),
        ("world", 9),
        ("world", "3"),
        ("world", True),
        ("area", None),
        ("area", ""),
        ("area", "fd"),
        ("area", "50214dc1"),
        ("area", "50214dfd"),
        ("area", "5021fd41fd"),
        ("area", "50214d7ffd"),
        ("area", "7821fd"),
        ("area", "5021" + "0700" * 128 + "fd"),
        ("area", "50zz"),
        ("enemies", "2b"),
        ("enemies", "2e25ff"),
        ("enemies", "2b3fff"),
        ("enemies", [43, 6]),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_bad_field_is_named(tmp_path, field, value):
    with pytest.raises(PicksetError, match=rf"level\.json.*[`.]{field}`"):
        read_level(saved(tmp_path, **{field: value}))


@pytest.mark.parametrize(
    "content", [b"", b"[]", b"[" * 50_000, b" " * 200_000, np.arange(256, dtype="u1").tobytes()], ids=len
)
def test_what_is_no_level_file_is_refused(tmp_path, content):
    (tmp_path / "level.json").write_bytes(content)
    with pytest.raises(PicksetError, match="level file"):
        read_level(tmp_path / "level.json")
