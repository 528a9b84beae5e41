"""The public maps that pickset's figures come from, and the split of each."""

from pathlib import Path

import numpy as np
import polars as pl

from pickset.buy.table.fingerprints import KnownMatches
from pickset.buy.table.rounds import to_rounds
from pickset.buy.table.splits import with_splits
from pickset.runs.tensors import load_arrays, save_arrays

FILE = Path(__file__).with_name("benchmark.safetensors")
_PRINTS = 12  # of each map; three know it again


def record_splits(table: pl.DataFrame) -> None:
    """Make this table the benchmark. Of each map, only a few hashes of its players' cash are kept."""
    rounds = to_rounds(table)
    known = KnownMatches().including(rounds)
    maps = pl.DataFrame({"number": known.find(rounds), "split": table["split"]}).unique().sort("number")
    kept = np.sort(np.concatenate([np.flatnonzero(known.match == number)[:_PRINTS] for number in maps["number"]]))
    numbers = np.searchsorted(maps["number"], known.match[kept])
    save_arrays(FILE, {"prints": known.prints[kept], "match": numbers}, {"splits": maps["split"].to_list()})


def with_benchmark_splits(table: pl.DataFrame) -> pl.DataFrame:
    """Fill in `split`. The benchmark's maps get its splits, and where there are any, no other map joins `test`."""
    arrays, note = load_arrays(FILE)
    numbers = KnownMatches(arrays["prints"], arrays["match"]).find(to_rounds(table))
    known = pl.Series(numbers).replace_strict(dict(enumerate(note["splits"])), default=None, return_dtype=pl.String)
    given = table["split"].fill_null(known)
    filled = with_splits(table.with_columns(split=given))["split"]
    return table.with_columns(split=given.fill_null(filled.replace("test", "validation") if known.count() else filled))
