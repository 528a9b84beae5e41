from collections import Counter

import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from pickset.buy.table import parse_table, to_table, with_splits


def splits(series):
    rows = [{"match": f"{name}/{part}", "series": name} for name in series for part in range(2)]
    found = with_splits(to_table(rows)).select("series", "split").unique().rows()
    assert len(found) == len(series)
    return dict(found)


def test_a_series_keeps_its_split_whatever_else_the_table_holds():
    names = [f"s{number}" for number in range(1000)]
    everything = splits(names)
    assert splits(names[:40]).items() <= everything.items() >= splits(names[:-60:-1]).items()
    assert all(70 < count < 130 for split, count in Counter(everything.values()).items() if split != "train")


@given(st.lists(st.text("abcdef", min_size=1, max_size=4), min_size=2, max_size=6, unique=True))
def test_a_small_table_can_be_trained_on_and_scored(names):
    assert {"train", "test"} <= set(splits(names).values())
    assert splits(names[:1]) == {names[0]: "test"}


def test_a_table_of_version_0_1_keeps_the_split_that_it_was_given_on_reading():
    head = "match,round,team,player,side,money,start_items,split,pickset_format\n"
    stored = head + "".join(f"m{number},1,A,ann,T,800,,,1\n" for number in range(6))
    for content in (stored, stored + "later,1,A,ann,T,800,,,\n"):
        table = with_splits(parse_table(content.encode())).head(6).filter(pl.col("split") != "train")
        assert dict(table.select("split", "match").rows()) == {"test": "m3", "validation": "m4"}
