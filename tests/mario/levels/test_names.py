import pytest

from pickset.errors import PicksetError
from pickset.mario.game import ram
from pickset.mario.levels import LEVELS, LOST_LEVELS, cartridge_for, generate, level_start, parse_levels


def test_groups_ranges_and_files_are_spelled_out_once_each():
    assert parse_levels(" ALL ,1-1") == LEVELS
    assert parse_levels("lost") == LOST_LEVELS and len(LOST_LEVELS) == 16
    assert parse_levels("generated:07..8@.5, game, My.json") == ("generated:7@.5", "generated:8@.5", "game", "My.json")


@pytest.mark.parametrize(
    "text",
    ["", "9-1", "lost-5-1", "generated:", "generated:-1", "generated:3..1", "generated:1@2", "x" * 999, "\0", 11],
)
def test_an_unknown_name_gets_a_message(text):
    with pytest.raises(PicksetError, match="level"):
        parse_levels(text)


def test_too_many_levels_are_refused_at_once():
    with pytest.raises(PicksetError, match="10,000 levels"):
        parse_levels("generated:0..99999999999999")


def test_a_name_carries_its_difficulty():
    cartridge = cartridge_for(["generated:7@1"])
    assert (level_start(cartridge, "generated:7@1") == generate(7, 1).start(cartridge)).all()


def test_each_lost_level_starts_in_an_area_of_its_own():
    cartridge = cartridge_for(LOST_LEVELS)
    assert cartridge != cartridge_for(LEVELS)
    starts = [level_start(cartridge, level) for level in LOST_LEVELS]
    assert [ram.level_of(start) for start in starts] == list(range(16))
    assert len({ram.area_of(start) for start in starts}) == 16
    assert [start[ram.AREA_KIND] for start in starts[3::4]] == [3] * 4  # castles
