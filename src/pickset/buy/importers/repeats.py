"""Join the frames of many files into one table, keeping one copy of a match that was given twice."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import polars as pl

from pickset.buy.ledger import CLOCK
from pickset.buy.table.files import SCHEMA


def join_matches(frames: Sequence[pl.DataFrame], left_out: Counter[str]) -> pl.DataFrame:
    """Two matches are one if, in over half the rounds of the shorter, the same players spent the same amounts.

    So a demo repeats its log, and a log repeats a copy taken at half time. Two logs must also agree on the clock. The
    copy with the most rounds, and then the most known baskets, stays. One table's matches never repeat each other.
    """
    sizes = [frame.height for frame in frames]
    origin = pl.int_range(len(frames), eager=True).repeat_by(pl.Series(sizes)).explode().alias("origin")
    rows = pl.concat(frames, how="diagonal", rechunk=True).with_columns(origin)
    if CLOCK not in rows:
        rows = rows.with_columns(pl.lit(None, pl.String).alias(CLOCK))
    spending = pl.struct("round", "player", pl.coalesce("spent", "money"))
    matches = (
        rows.group_by("origin", "match", "round")
        .agg((spending.hash() // 256).sum().alias("mark"), pl.col(CLOCK).first(), pl.col("bought").count())
        .group_by("origin", "match")
        .agg("mark", CLOCK, pl.len(), pl.col("bought").sum(), timed=pl.col(CLOCK).count() > 0)
        .sort("len", "bought", "timed", "origin", "match", descending=[True, True, True, False, False])
    )
    seen: dict[int, dict[str | None, list[tuple[int, str]]]] = defaultdict(lambda: defaultdict(list))
    names: Counter[str] = Counter()
    kept = []
    for source, match, marks, clocks in matches.select("origin", "match", "mark", CLOCK).iter_rows():
        shared: Counter[tuple[int, str]] = Counter()
        for mark, clock in zip(marks, clocks, strict=True) if len(frames) > 1 else ():
            by_clock = seen[mark]
            for others in (by_clock[clock], by_clock[None]) if clock else by_clock.values():
                shared.update(other for other in others if other[0] != source)
        if 2 * max(shared.values(), default=0) > len(marks):
            left_out["matches given twice"] += 1
            continue
        for mark, clock in zip(marks, clocks, strict=True):
            seen[mark][clock].append((source, match))
        names[match] += 1
        kept.append((source, match, match if names[match] == 1 else f"{match} (file {source + 1})"))
    renamed = pl.DataFrame(kept, {"origin": pl.Int64, "match": pl.String, "unique": pl.String}, orient="row")
    rows = rows.join(renamed, ["origin", "match"], maintain_order="left")
    return rows.with_columns(pl.col("unique").alias("match")).select(SCHEMA.names())
