import polars as pl
import pytest
from toy_matches import toy_table

from pickset.buy.importers import benchmark
from pickset.buy.importers.bulk import read_matches
from pickset.buy.table import read_table

NO_SPLIT = pl.lit(None, pl.String).alias("split")


def splits(table):
    return dict(table.select("match", "split").unique().iter_rows())


def test_renamed_maps_get_their_splits_and_no_other_map_joins_test(tmp_path, monkeypatch):
    monkeypatch.setattr(benchmark, "FILE", tmp_path / "benchmark.safetensors")
    one, wanted = toy_table(1, 12), {"m0": "test", "m1": "validation", "m2": "train"}
    table = pl.concat(one.with_columns(NO_SPLIT, pl.col("money") + n, match=pl.lit(f"m{n}")) for n in range(30))
    ours = table.filter(pl.col("match").is_in(list(wanted)))
    benchmark.record_splits(ours.with_columns(split=pl.col("match").replace(wanted)))
    renamed = table.with_columns(match="x" + pl.col("match"), series="x" + pl.col("match"))

    found = splits(benchmark.with_benchmark_splits(renamed))
    assert {match: found.pop(f"x{match}") for match in wanted} == wanted
    assert set(found.values()) == {"train", "validation"}
    others = renamed.filter(pl.col("match").is_in(list(found)))
    assert "test" in splits(benchmark.with_benchmark_splits(others)).values()
    assert set(benchmark.with_benchmark_splits(renamed.with_columns(split=pl.lit("train")))["split"]) == {"train"}


def test_the_package_knows_every_map_of_the_benchmark(shared_data):
    table = read_table(shared_data / "cs2" / "rounds.csv")
    assert splits(benchmark.with_benchmark_splits(table.with_columns(NO_SPLIT))) == splits(table)


@pytest.mark.parametrize(
    ("name", "match"),
    [("v3-overtime", "m029"), ("v2-overtime", "m029"), ("v2", "m075"), ("v2-money-after-buying", "m004")],
)
def test_real_exports_are_known_again(shared_data, tmp_path, monkeypatch, name, match):
    monkeypatch.setattr(benchmark, "FILE", tmp_path / "benchmark.safetensors")
    marked = pl.when(match=match).then(pl.lit("test")).otherwise(pl.lit("train"))
    benchmark.record_splits(read_table(shared_data / "cs2" / "rounds.csv").with_columns(split=marked))
    table = read_matches(shared_data / "samples" / "cs2df" / f"{name}.zip").table.with_columns(NO_SPLIT)
    unknown = table.with_columns(pl.col("money") + 50, match=pl.lit("other"), series=pl.lit("other"))
    found = splits(benchmark.with_benchmark_splits(pl.concat([table, unknown])))
    assert found[table["match"][0]] == "test" != found["other"]
