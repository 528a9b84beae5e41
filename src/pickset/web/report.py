"""A match review or a scouting report as one HTML file, with no script and nothing to fetch."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pickset.buy.catalogue import Overrides
from pickset.buy.model.store import Model
from pickset.buy.review.findings import COMMITTED
from pickset.buy.review.match import Review, review_match
from pickset.buy.review.source import Source
from pickset.buy.scout import Scouting, scout
from pickset.buy.scout.answers import OUR_CASH
from pickset.buy.scout.headlines import NOTABLE
from pickset.errors import PicksetError
from pickset.runs.outputs import check_output, writing
from pickset.web.pages import STATIC, render


def write_report(
    match_file: Source,
    out: Path | str,
    *,
    match: int | str | None = None,
    team: str | None = None,
    model: Model | Path | str | None = None,
    overrides: Overrides | None = None,
    force: bool = False,
) -> Review:
    """Review a match as `review_match` does, and write the report to `out`."""

    def review() -> Review:
        return review_match(match_file, match=match, team=team, model=model, overrides=overrides)

    return _write(out, "buy review", review, report_html, force)


def write_scouting(team: str, source: Source, out: Path | str, *, force: bool = False, **options: Any) -> Scouting:
    """Scout a team as `scout` does, and write the report to `out`."""
    return _write(out, "buy scout", lambda: scout(team, source, **options), scouting_html, force)


def report_html(review: Review) -> str:
    match = review.match
    # Only the endings of formats and packings go: a name may have a date with dots in it.
    stem = re.sub(r"(\.[a-z][a-z0-9]{1,6})+$", "", match.source or "", flags=re.IGNORECASE)
    name = _file_name(match.title or stem, match.map, match.number, review.names[review.team], "review")
    return render("report.html", review=review, styles=_styles("report"), file_name=name, committed=COMMITTED)


def scouting_html(scouting: Scouting) -> str:
    name = _file_name(scouting.team, scouting.map, "scouting")
    styles = _styles("report", "scouting")
    return render("scouting.html", report=scouting, styles=styles, file_name=name, our_cash=OUR_CASH, notable=NOTABLE)


def _write[T](out: Path | str, command: str, find: Callable[[], T], html: Callable[[T], str], force: bool) -> T:
    if Path(out).suffix.lower() not in (".html", ".htm"):  # arguments in the wrong order must not cost a match
        raise PicksetError(f"The report is a web page, and {out} is not. Give a file that ends in .html.")
    check_output(out, command, force=force)
    found = find()
    with writing(out, command, force=force) as scratch:
        scratch.write_bytes(html(found).encode(errors="replace"))
    return found


def _styles(*sheets: str) -> str:
    return "\n".join((STATIC / f"{name}.css").read_text(encoding="utf-8") for name in ("theme", "items", *sheets))


def _file_name(*parts: object) -> str:
    return (
        "-".join(filter(None, (re.sub(r"[^\w.]+", "-", str(part or ""))[:60].strip("-.") for part in parts))) + ".html"
    )
