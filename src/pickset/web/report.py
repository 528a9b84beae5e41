"""A match review as one HTML file, with no script and nothing to fetch."""

from pathlib import Path

from pickset.buy.catalogue import Overrides
from pickset.buy.model.store import Model, load_model
from pickset.buy.review.findings import COMMITTED
from pickset.buy.review.match import Review, review_match
from pickset.errors import PicksetError
from pickset.runs.outputs import check_output, writing
from pickset.web.pages import STATIC, render

_STYLES = ("theme.css", "items.css", "report.css")


def report_html(review: Review) -> str:
    styles = "\n".join((STATIC / name).read_text(encoding="utf-8") for name in _STYLES)
    teams = [team for played in review.rounds.values() for team in played.values()]
    most = max(max(team.cash or 1, team.spent or 1) for team in teams)
    return render("report.html", review=review, styles=styles, most_cash=most, committed=COMMITTED)


def write_report(
    match_file: Path | str,
    out: Path | str,
    *,
    match: str | None = None,
    model: Model | Path | str | None = None,
    overrides: Overrides | None = None,
    force: bool = False,
) -> Review:
    """Review a match as `review_match` does, and write the report to `out`."""
    if Path(out).suffix.lower() not in (".html", ".htm"):  # arguments in the wrong order must not cost a match
        raise PicksetError(f"The report is a web page, and {out} is not. Give a file that ends in .html.")
    check_output(out, "buy review", force=force)
    review = review_match(match_file, match=match, model=model, overrides=overrides)
    with writing(out, "buy review", force=force) as scratch:
        scratch.write_bytes(report_html(review).encode())
    return review


def report_upload(path: Path, name: str, match: str | None, model: Path | None, overrides: Overrides | None) -> str:
    return report_html(review_match(path, name=name, match=match, model=model, overrides=overrides))


def prepare() -> None:
    load_model()
