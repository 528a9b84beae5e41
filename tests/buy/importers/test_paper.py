import json

import polars as pl
import pytest
from paper_json import match

from pickset.buy.importers.bulk import read_matches, read_upload
from pickset.errors import PicksetError


def read(document):
    return read_upload(json.dumps(document).encode())


@pytest.mark.parametrize("final", [False, True])
def test_both_forms_give_the_purchases_at_2019_prices(final):
    table, account = read(match(33, final))
    assert sorted(set(table["round"])) == [*range(2, 16), *range(17, 31)]
    assert (account.known_share, account.odd_prices, table["price_date"][0].year, table["game"][0]) == (
        1,
        {},
        2019,
        "csgo",
    )
    own = table.filter(player="x0").select("team", "side", "team_score", "bought", "spent", "points", "died", "won")
    assert own.row(0) == ("A", "T", 1, "flashbang;flashbang;galilar;kevlar", 3050, 2, 1, 1)
    assert own.row(-1) == ("A", "CT", 29, "famas;flashbang;flashbang;kevlar", 3300, 2, 1, 1)


@pytest.mark.parametrize("final", [False, True])
def test_a_missing_field_or_a_long_basket_drops_the_round_and_odd_money_only_the_basket(final):
    document = match(final=final)
    players = {number: document[str(number)]["teams"]["x"]["players"]["x0"] for number in (3, 4, 5)}
    players[3]["round_start"]["account"] = float("nan")
    flash = {"equip_name": "Flashbang", "equip_names": ["Flashbang"], "price": 200}
    players[4]["pickup"] = dict.fromkeys(range(11), flash) if final else [flash] * 11
    players[5]["round_end"]["cash_spent_this_round"] += 300
    document["6"]["winner"] = float("nan")
    table, account = read(document)
    assert not {3, 4} & set(table["round"]) and account.left_out == {"rounds that the paper excludes": 4}
    assert table.filter(pl.col("bought").is_null()).select("round", "player").rows() == [(5, "x0")]
    assert table.filter(round=6)["won"].null_count() == 10


def test_a_short_match_is_excluded_alone_or_in_a_list():
    with pytest.raises(PicksetError, match="7 usable rounds"):
        read(match(7))
    assert read([match(7), match(8)]).account.rounds == 7


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"password": "hunter2"}', "no format that pickset reads"),
        (b'{"1": {"teams": 1e999, "round_start_time": 0}}', "missing or wrong"),
        (b'{"1": {"teams"', "cut short"),
        (b'{"a":' * 2_000_000, "nested too deeply"),
        (b"[]", "no format"),
    ],
    ids=range(5),
)
def test_other_json_gets_a_message_that_does_not_quote_it(content, cause):
    with pytest.raises(PicksetError, match=cause) as refusal:
        read_upload(content)
    assert "hunter2" not in str(refusal.value) and ("paper" in str(refusal.value)) == (b"round_start" in content)


def test_the_six_real_files(shared_data):
    table, account = read_matches(shared_data / "samples" / "paper")
    assert (account.matches, account.rounds, account.failed, account.odd_prices) == (6, 143, {}, {})
    assert account.known_share > 0.85
    assert set(table["price_date"].dt.year()) == {2019} and set(table["date"]) == {None}
