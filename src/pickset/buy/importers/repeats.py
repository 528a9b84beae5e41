"""Join the frames of many files into one table: one copy of a match given twice, and one match of its parts."""

import datetime
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter

import polars as pl

from pickset.buy.catalogue import DEFAULT_PISTOL
from pickset.buy.ledger import CLOCK
from pickset.buy.records.plays import SLOT

PART = "pickset part"
LONGEST_BREAK = datetime.timedelta(hours=6)
_OF_THE_MATCH = ("match", "series", "split", "game", "date", "price_date", "tier", "map")
_LASTING = [item for item, slot in SLOT.items() if slot != "grenade"]


@dataclass(eq=False)
class _Part:
    """One match as one file has it. `first` and `last` are the rounds that the table takes from it."""

    id: int
    source: int
    name: str
    from_table: bool  # a table may have been edited, so none of its rows is replaced
    first: int
    last: int
    map: str | None
    date: datetime.date | None
    marks: list[int]
    clocks: list[str | None]
    pieces: list[tuple[_Part, int, int]] = field(default_factory=list)  # other parts, and the rounds taken from each

    @cached_property
    def began(self) -> datetime.timedelta:
        """Since the start of the calendar. Only a log has the time of day."""
        hours, minutes, seconds = map(int, (self.clocks[0] or "00:00:00")[-8:].split(":"))
        return datetime.timedelta(self.date.toordinal() if self.date else 0, seconds, minutes=minutes, hours=hours)


def join_matches(frames: Sequence[pl.DataFrame], left_out: Counter[str], *, extending: bool = False) -> pl.DataFrame:
    """Two matches are one if, in over half the rounds of the shorter, the same players spent the same amounts.

    So a demo repeats its log, and a log repeats a copy taken at half time. Two logs must also agree on the clock. A
    table's copy stays, and gains any earlier or later rounds; among others, the one with most rounds and known baskets.
    One table's matches never repeat each other. If `extending`, the result begins with all of the first frame.
    """
    if len(frames) == 1:
        return frames[0].drop(CLOCK, strict=False)
    rows, parts = _parts(frames)
    if extending:
        parts.sort(key=lambda part: part.source > 0)
    kept = _without_repeats(parts, left_out)
    kept = _with_continuations(kept, rows, left_out)

    kept.sort(key=lambda part: part.id)
    names: dict[str, None] = {}
    for part in kept:
        name, number = part.name, part.source
        while name in names:
            name = f"{part.name} (file {(number := number + 1)})"
        names[name] = None
    ids = [part.id for part in kept]
    rows = rows.with_columns(match=pl.col(PART).replace_strict(ids, list(names), default=None))
    last = pl.col(PART).replace_strict(ids, [part.last for part in kept], default=0)
    pieces = [_fitted(rows, part, *piece) for part in kept for piece in part.pieces]
    return pl.concat([rows.filter(pl.col("round") <= last), *pieces]).drop(PART, CLOCK)


def _parts(frames: Sequence[pl.DataFrame]) -> tuple[pl.DataFrame, list[_Part]]:
    """All the rows, each with the id of its part, and the parts, best first."""
    source = pl.int_range(len(frames), eager=True).repeat_by(pl.Series([frame.height for frame in frames])).explode()
    rows = pl.concat([*frames, pl.DataFrame(schema={CLOCK: pl.String})], how="diagonal_relaxed", rechunk=True)
    rows = rows.with_columns(pl.struct(pl.lit(source), "match").rank("dense").cast(pl.Int64).alias(PART))
    spending = pl.struct("round", "player", pl.coalesce("spent", "money"))
    matches = (
        rows.select(
            PART, "match", "round", "map", "date", "bought", clock=CLOCK, mark=spending.hash() // 256, source=source
        )
        .group_by(PART, "round")
        .agg(pl.first("source", "match", "map", "date", "clock"), pl.sum("mark"), pl.count("bought"))
        .sort("round")
        .group_by(PART)
        .agg(pl.first("source", "match", "map", "date"), "mark", "clock", "round", pl.sum("bought"), pl.len())
        .sort("len", "bought", pl.col("clock").list.first().is_not_null(), PART, descending=[True, True, True, False])
    )
    parts = [
        _Part(
            id=match[PART],
            source=match["source"],
            name=match["match"],
            from_table=CLOCK not in frames[match["source"]],
            first=match["round"][0],
            last=match["round"][-1],
            map=match["map"],
            date=match["date"],
            marks=match["mark"],
            clocks=match["clock"],
        )
        for match in matches.iter_rows(named=True)
    ]
    return rows, sorted(parts, key=lambda part: not part.from_table)


def _without_repeats(parts: list[_Part], left_out: Counter[str]) -> list[_Part]:
    seen: dict[int, dict[str | None, list[_Part]]] = defaultdict(lambda: defaultdict(list))
    in_tables: dict[str, _Part] = {}
    kept = []
    for part in parts:
        shared: Counter[_Part] = Counter()
        for mark, clock in zip(part.marks, part.clocks, strict=True):
            by_clock = seen[mark]
            for others in (by_clock[clock], by_clock[None]) if clock else by_clock.values():
                shared.update(other for other in others if other.source != part.source)
        same = (other for other, count in shared.most_common(1) if 2 * count > min(len(part.marks), len(other.marks)))
        # An importer names a match after its content, so that name finds it in a table however much was edited.
        if copy := (None if part.from_table else in_tables.get(part.name)) or next(same, None):
            left_out["matches given twice"] += 1
            if copy.name != part.name or part.from_table:  # Or else the user has deleted those rounds.
                first, last = _span(copy)
                beyond = (part, part.first, first - 1), (part, last + 1, part.last)
                copy.pieces += [piece for piece in beyond if piece[1] <= piece[2]]
            continue
        for mark, clock in zip(part.marks, part.clocks, strict=True):
            seen[mark][clock].append(part)
        if part.from_table:
            in_tables.setdefault(part.name, part)
        kept.append(part)
    return kept


def _span(part: _Part) -> tuple[int, int]:
    firsts, lasts = zip((part.first, part.last), *(piece[1:] for piece in part.pieces), strict=True)
    return min(firsts), max(lasts)


def _with_continuations(parts: list[_Part], rows: pl.DataFrame, left_out: Counter[str]) -> list[_Part]:
    """A server that crashes, or whose log is rotated, carries the match on in another file."""
    latest_first = sorted((part for part in parts if part.date), key=attrgetter("began"), reverse=True)
    joined = set[_Part]()
    for late in (part for part in reversed(latest_first) if part.first > 1):
        if early := next((part for part in latest_first if part not in joined and _leads_to(part, late, rows)), None):
            first, last = late.first, _span(early)[1]
            if late.from_table:
                late.pieces.append((early, early.first, min(early.last, first - 1)))
            elif early.from_table:
                early.pieces.append((late, max(first, last + 1), late.last))
            else:
                left_out += {"rounds that were restarted or restored": max(0, last + 1 - first)}
                early.last = min(early.last, first - 1)
                early.pieces = [(part, start, min(end, first - 1)) for part, start, end in early.pieces]
                early.pieces.append((late, first, late.last))
            joined.add(early if late.from_table else late)
    return [part for part in parts if part not in joined]


def _leads_to(early: _Part, late: _Part, rows: pl.DataFrame) -> bool:
    """Whether `late` has the same map and players soon after, at a score that `early` reached or could go on to."""
    if early.first >= late.first or (early.from_table and late.from_table) or early.source == late.source:
        return False
    timed, wait = early.clocks[0] and late.clocks[0], late.began - early.began
    soon = datetime.timedelta() <= wait <= LONGEST_BREAK if timed else abs(wait) < datetime.timedelta(days=2)
    if not soon or (early.map and late.map and early.map != late.map):
        return False
    before = rows.filter(pl.col(PART).is_in([early.id, *(piece[0].id for piece in early.pieces)]))
    was_over = before["match_over"].max() == 1
    before = before.filter(pl.col("round") <= late.first).filter(pl.col("round") == pl.col("round").max())
    both = before.unique("player", keep="last").join(_rounds(rows, late, late.first, late.first), "player")
    played = late.first - pl.col("round")
    gained = pl.col("team_score_right") - pl.col("team_score")
    fits = gained.is_between(pl.col("won") * (played > 0), played - (1 - pl.col("won")) * (played > 0))
    over = (played > 0) & pl.col("match_over").eq_missing(1)
    if 2 * late.first <= _span(early)[1]:  # So far back, it could be a rematch. A backup would restore the cash too.
        fits &= (pl.col("money") == pl.col("money_right")) & (not was_over)
    return 2 * both.filter(fits & ~over).height > before["player"].n_unique()


def _rounds(rows: pl.DataFrame, part: _Part, first: int, last: int) -> pl.DataFrame:
    return rows.filter(pl.col(PART) == part.id, pl.col("round").is_between(first, last))


def _fitted(rows: pl.DataFrame, match: _Part, part: _Part, first: int, last: int) -> pl.DataFrame:
    """Rounds of `part`, under the name, details and team letters of `match`."""
    ours, piece = rows.filter(pl.col(PART) == match.id), _rounds(rows, part, first, last)
    teams = ours.select("player", "team").unique("player").join(piece.select("player", "team"), "player")
    team = pl.col("team")
    if 2 * (teams["team"] == teams["team_right"]).sum() < teams.height:
        team = team.replace({"A": "B", "B": "A"})
    names = dict(ours.select("team", "team_name").drop_nulls().iter_rows())
    piece = piece.with_columns(team, **{name: pl.lit(ours[name][0], ours[name].dtype) for name in _OF_THE_MATCH})
    piece = piece.with_columns(
        team_name=pl.col("team").replace_strict(names, default=pl.col("team_name"), return_dtype=pl.String)
    )
    return piece.with_columns(start_items=pl.Series(list(_start_items(ours, piece, part)), dtype=pl.String))


def _start_items(earlier: pl.DataFrame, piece: pl.DataFrame, part: _Part) -> Iterator[str]:
    """A log that opens in mid match cannot know what survivors hold, but the part before it does."""
    opening = earlier.filter(pl.col("round").is_between(part.first - 1, part.first)).sort("round")
    held = {}
    for row in opening.iter_rows(named=True):
        if row["round"] == part.first:
            held[row["player"], row["side"]] = row["start_items"]
        elif row["died"] == 0 and row["carried"]:
            held[row["player"], row["side"]] = ";".join(item for item in row["carried"].split(";") if item in _LASTING)
    for number, player, side, items in piece.select("round", "player", "side", "start_items").iter_rows():
        unknown = number == part.first and items == DEFAULT_PISTOL[side]
        yield held.get((player, side), items) if unknown else items
