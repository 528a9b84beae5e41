from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pickset.buy.catalogue import CATEGORY, ITEMS, NAMES, load_catalogue, read_overrides, to_counts
from pickset.buy.game import economy
from pickset.buy.game.spelling import parse_items, parse_money
from pickset.buy.table import read_table
from pickset.buy.table.rounds import to_rounds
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


def test_a_win_lowers_the_loss_count_and_once_cleared_it():
    results, now, old = [0, 0, 0, 0, 1], load_catalogue().rules, load_catalogue("csgo", date(2019, 1, 1)).rules
    assert (economy.loss_count(results, now), economy.loss_count(results, old)) == (3, 0)
    assert economy.cash_after_loss(100, economy.loss_count([], now), now) == 2000
    assert economy.cash_after_loss(15_000, 4, now) == 16_000


@pytest.mark.parametrize(
    ("results", "cs2", "csgo"), [([0, 1], 0, 1), ([0, 0, 0, 1], 2, 3), ([0, 0, 0, 0, 1, 1], 2, 2), ([1, 0, 0], 2, 2)]
)
def test_in_cs2_a_win_also_undoes_the_loss_before_it(results, cs2, csgo):
    assert [economy.loss_count(results, load_catalogue(game).rules) for game in ("cs2", "csgo")] == [cs2, csgo]


def test_the_loss_count_explains_real_payments(shared_data):
    rounds = to_rounds(read_table(shared_data / "cs2" / "rounds.csv").filter(split="train"))
    last, quiet = rounds.past[:, 0], rounds.table["bomb_planted"].to_numpy() == 0
    plain_loss = quiet & (rounds.side == 0) & (rounds.won == 0) & (rounds.died == 1) & (rounds.points == 0)
    paid = (rounds.money - (rounds.money - rounds.spent)[last])[(rounds.before > 0) & plain_loss[last]]
    owed = economy.loss_bonus(rounds.losses[last[(rounds.before > 0) & plain_loss[last]], 0], load_catalogue().rules)
    assert len(paid) > 1000 and (paid == owed).mean() > 0.9


@pytest.mark.parametrize(
    ("money", "held", "bought", "kind"),
    [
        (800, "", "kevlar", "pistol round"),
        (2000, "", "p250", "eco"),
        (2400, "", "mac10, vesthelm", "force buy"),
        (4000, "", "ak, vesthelm", "full buy"),
        (500, "ak, kevlar", "", "full buy"),
    ],
)
def test_kinds_of_buy(money, held, bought, kind):
    counts = to_counts(parse_items(held, held=True)), to_counts(parse_items(bought))
    assert economy.BUY_KINDS[economy.buy_kind(load_catalogue(), money, *counts)] == kind
