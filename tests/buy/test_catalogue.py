from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pickset.buy.catalogue import CATEGORY, ITEMS, NAMES, load_catalogue, read_overrides
from pickset.buy.game.spelling import parse_items, parse_money
from pickset.errors import PicksetError


def test_the_papers_44_items():
    assert [(category == CATEGORY).sum() for category in range(3)] == [34, 6, 4]


@pytest.mark.parametrize(
    ("game", "day", "item", "price"),
    [
        ("csgo", date(2019, 11, 17), "sg556", 2750),
        ("csgo", date(2019, 11, 18), "sg556", 3000),
        ("csgo", None, "m4a1", 3100),
        ("cs2", date(2023, 10, 1), "elite", 300),
        ("cs2", date(2024, 6, 1), "m4a1", 3000),
        ("cs2", date(2026, 1, 19), "mp5sd", 1500),
        ("cs2", None, "mp5sd", 1400),
    ],
)
def test_prices_follow_the_game_and_the_date(game, day, item, price):
    assert load_catalogue(game, day).price(item) == price


def test_eight_prices_have_changed_since_the_paper():
    then, now = load_catalogue("csgo", date(2020, 1, 1)), load_catalogue()
    assert sum(then.price(name) != now.price(name) for name in NAMES) == 8


def test_names_as_players_type_them():
    typed = "AK, M4A1-S; m4a4, 2x Flash, weapon_deagle, Kevlar + Helmet, kit,"
    meant = ["ak47", "m4a1_silencer", "m4a1", "flashbang", "flashbang", "deagle", "assaultsuit", "defuser"]
    assert parse_items(typed) == meant
    assert parse_items("vesthelm, knife", held=True) == ["kevlar", "helmet"]


def test_full_width_letters_and_digits_as_east_asian_keyboards_type_them():
    assert (parse_items("\uff21\uff2b\uff0ckit"), parse_money("\uff14\uff1300")) == (["ak47", "defuser"], 4300)


def test_no_spelling_names_two_items():
    for name, item in ITEMS.items():
        assert set(parse_items([name, item.title, *item.aliases])) == {name}


def test_an_unknown_name_gets_a_suggestion():
    with pytest.raises(PicksetError, match=r"no item 'ak48'.*ak47"):
        parse_items("ak48")


@given(st.integers(0, 99_999), st.sampled_from(["{}", "${:,}", " {:,} ", "{}$"]))
def test_cash_as_players_type_it(dollars, spelling):
    assert parse_money(spelling.format(dollars)) == dollars


@pytest.mark.parametrize("text", ["", "-100", "4,30", "lots", "1e9", "43.5"])
def test_what_is_not_cash_is_refused(text):
    with pytest.raises(PicksetError, match="not an amount of cash"):
        parse_money(text)


def test_overrides_apply_after_valves_patches(tmp_path):
    (tmp_path / "c.toml").write_text("[prices]\nAK = 2500\n[[changes]]\ndate = 2027-01-01\nprices = { ak47 = 2600 }\n")
    overrides = read_overrides(tmp_path / "c.toml")
    assert load_catalogue("cs2", date(2026, 1, 1), overrides).price("ak47") == 2500
    assert load_catalogue("cs2", None, overrides).price("ak47") == 2600


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[prices]\nlaser = 5", "laser"),
        ("[prices]\nak47 = -1", "prices"),
        ("[rules]\nhalves = 3", "halves"),
        ("=", "TOML"),
    ],
)
def test_bad_overrides_name_the_cause(tmp_path, text, cause):
    (tmp_path / "c.toml").write_text(text)
    with pytest.raises(PicksetError, match=cause):
        read_overrides(tmp_path / "c.toml")


def test_a_change_dated_in_the_future_waits_for_its_day(tmp_path):
    (tmp_path / "c.toml").write_text("[[changes]]\ndate = 2999-01-01\nprices = { awp = 1 }\nkill_awards = { AWP = 7 }")
    overrides = read_overrides(tmp_path / "c.toml")
    today, later = (load_catalogue("cs2", day, overrides) for day in (None, date(2999, 1, 1)))
    assert (today.price("awp"), today.kill_award("awp"), later.price("awp"), later.kill_award("awp")) == (
        4750,
        100,
        1,
        7,
    )


def test_kill_awards_follow_the_weapon_and_the_date():
    weapons = "knife_karambit", "bayonet", "inferno", "weapon_mac10", "p90", "xm1014", "cz75a", "taser"
    assert list(map(load_catalogue().kill_award, weapons)) == [1500, 1500, 300, 600, 300, 600, 300, 100]
    assert list(map(load_catalogue("csgo").kill_award, weapons[-3:])) == [900, 100, 0]
