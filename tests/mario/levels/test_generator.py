import hashlib
import json

import numpy as np
import pytest
from PIL import Image

from pickset.errors import PicksetError
from pickset.mario.game.rom import load_rom
from pickset.mario.levels import generate, read_level
from pickset.mario.levels.level import KINDS, Level
from pickset.mario.levels.search import can_finish
from pickset.nes.console import Console


def finishes(level):
    return can_finish(Console(load_rom()).frame_code, level.start(load_rom()))


def test_a_seed_is_the_same_level_for_good():
    """Users publish scores on generated:SEED, so a change here needs a new name for the new levels."""
    digest = hashlib.sha256(b"".join(level.area + level.enemies for level in map(generate, range(200))))
    assert digest.hexdigest()[:16] == "e0cca215d0abec6d"


def test_levels_differ_fit_the_game_and_copy_no_stretch_of_a_real_one():
    levels, program = [generate(seed) for seed in range(1000)], load_rom().program
    assert len({level.area for level in levels}) == 1000
    assert {(level.kind, level.world) for level in levels} == {(kind, world) for kind in KINDS for world in range(1, 9)}
    real = {program[at : at + 16] for at in range(len(program))}
    assert not any(level.area[at : at + 16] in real for level in levels for at in range(len(level.area) - 16))


def test_harder_levels_are_longer_and_more_crowded():
    easy, hard = ([generate(seed, difficulty) for seed in range(100)] for difficulty in (0, 1))
    assert sum(level.columns for level in hard) > 1.2 * sum(level.columns for level in easy)
    assert sum(len(level.enemies) for level in hard) > 1.5 * sum(len(level.enemies) for level in easy)


@pytest.mark.parametrize("kind", KINDS)
def test_a_search_finishes_each_kind(kind):
    assert finishes(next(level for level in map(generate, range(100)) if level.kind == kind))


def test_the_search_does_not_finish_a_level_with_a_gap_too_wide():
    assert finishes(Level("ground", 1, bytes.fromhex("5021" + "8c03" + "cdc1" + "fd"), b"\xff"))
    assert not finishes(Level("ground", 1, bytes.fromhex("5021" + "8c0f" + "cdc1" + "fd"), b"\xff"))


@pytest.mark.parametrize("arguments", [(-1,), (10**20,), (1.5,), ("7",), (7, 2), (7, float("nan"))])
def test_bad_numbers_get_a_message(arguments):
    with pytest.raises(PicksetError, match=r"seed|difficulty"):
        generate(*arguments)


def test_the_command_saves_and_draws_the_same_level(pickset, tmp_path):
    saved = pickset("mario", "levels", "--seed", 7, "--out", "7.json", "--json", cwd=tmp_path)
    assert read_level(tmp_path / "7.json") == generate(np.int64(7))
    assert pickset("mario", "levels", "--level", "7.json", "--out", "7.png", cwd=tmp_path).returncode == 0
    with Image.open(tmp_path / "7.png") as picture:
        assert picture.width == 1280 and picture.height > json.loads(saved.stdout)["columns"] * 16 / 1280 * 208
        assert len(picture.getcolors()) > 6
