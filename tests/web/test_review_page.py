"""The season, its reviews and its scouting reports, in a real browser."""

import io
import re
import zipfile
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from league import league, league_match
from playwright.sync_api import expect
from served import serving
from server_log import Log, played_match

from pickset.buy.catalogue import to_counts
from pickset.buy.predict import FORECAST
from pickset.buy.review.match import review_match
from pickset.buy.table import write_table
from pickset.errors import PicksetError
from pickset.web.report import report_html, write_report, write_scouting

NAME = "<script>alert(1)</script>"


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    log = Log()
    log.names[0] = NAME
    log.round("T").reset_cash(6000)
    log.round("CT", {0: "negev", **dict.fromkeys((1, 2, 3), "ak47 assaultsuit")})
    (path := tmp_path_factory.mktemp("logs") / "2026.01.19-vs-navi.log").write_bytes(log.bytes())
    return path


@pytest.fixture
def season(page, server):
    """The page of an empty season."""
    for match in server.get("/api/season").json()["matches"]:
        server.delete(f"/api/season/{match['number']}")
    page.goto("/review")
    expect(page.locator("#promises")).to_be_visible()
    return page


def drop(page, *paths):
    """As a file manager does it, with real files and folders."""
    session, data = page.context.new_cdp_session(page), {"items": [], "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        event = {"type": kind, "x": 200, "y": 120, "data": data | {"files": list(map(str, paths))}}
        session.send("Input.dispatchDragEvent", event)
    return page.locator("#added")


def pages(pdf):
    return len(re.findall(rb"/Type\s*/Page\b", pdf))


def check_report(page):
    expect(page.locator(".final")).to_have_text(f"Team of {NAME} 1 : 1 Team of player5")
    expect(page.locator(".report header")).to_contain_text("it stops after round 2, unfinished at 1:1")
    expect(page.locator(".caveat")).to_contain_text("cannot prove what wins")
    expect(page.locator(".habits tbody th").first).to_have_text(NAME)
    expect(page.locator(".oddities")).to_contain_text("Savedplayer4")
    expect(page.locator(".ledger tbody tr").last).to_contain_text(
        re.compile(r"1:0\s*T\s*\d+%\s*lost.*\$30,000\s*\$12,800", re.S)
    )
    page.locator(".odds").get_by_role("link", name="Round 2").press("Enter")
    expect(page.locator("#round-2 [data-title=Bought]").first).to_have_text("Negev")
    expect(page.locator("#round-2")).to_be_visible()
    assert page.fits_a_phone()


def test_the_command_writes_one_self_contained_file_that_prints_every_round(page, pickset, log, tmp_path):
    done = pickset("buy", "review", log, "--out", tmp_path / "report.html")
    assert done.returncode == 0 and "The end is missing" in done.stdout, done.stderr
    requests = []
    page.on("request", lambda request: request.url.startswith("data:") or requests.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())
    check_report(page)
    assert len(requests) == 1 and page.locator("script").count() == 0
    shown = "table => table.checkVisibility()"
    assert not page.locator("#round-1").evaluate(shown)
    page.emulate_media(media="print")
    assert page.locator("#round-1").evaluate(shown)


def test_a_report_replaces_only_itself(log, tmp_path):
    with pytest.raises(PicksetError, match=r"ends in \.html"):
        write_report(tmp_path / "report.html", log)
    (out := tmp_path / "notes.html").write_text("my notes")
    for write in (lambda: write_report(log, out), lambda: write_scouting("Red Foxes", league_match(), out)):
        with pytest.raises(PicksetError, match="--force"):
            write()
    assert out.read_text() == "my notes"
    write_report(log, out, force=True)
    assert write_report(log, out, team="B").team == "B"


def test_the_report_says_who_a_gun_is_for_and_when_nothing_cost_anything(page, monkeypatch):
    def expecting_an_ak(model, rounds, rows, judge):
        records = np.zeros(len(rows), FORECAST)
        records["predicted"] = to_counts(["ak47"])
        return records

    monkeypatch.setattr("pickset.buy.review.purchases.forecast", expecting_an_ak)
    table = league_match(winners="AAAAAA", orders={(5, "A", 1): ["ak47", "ak47"], (5, "A", 2): []}).with_columns(
        start_items=pl.when(round=5, player="Red Foxes:1")
        .then(pl.lit("ak47;glock;helmet;kevlar"))
        .otherwise("start_items")
    )
    review = review_match(table, team="A")
    page.set_content(report_html(replace(review, verdict=replace(review.verdict, costliest=[]))))
    expect(page.locator(".verdict")).to_have_text("No buy clearly cost anything.")
    rows = page.locator(".purchases tr", has=page.locator(".had", has_text="AK-47"))
    expected = rows.locator("[data-title=Expected] .item", has_text="AK-47").all_text_contents()
    assert expected and set(expected) == {"AK-47 for a team-mate"}
    assert "AK-47 for Red3" in rows.locator("[data-title=Bought] .item").all_text_contents()


def test_a_file_chosen_by_keyboard_is_reviewed_saved_and_kept_through_reload_and_back(season, log):
    with season.expect_file_chooser() as chooser:
        season.locator("#file").press("Enter")
    chooser.value.set_files(log)
    season.locator("#added").get_by_role("link").click()
    expect(season.locator(".final")).to_be_visible()
    season.reload()
    season.get_by_role("link", name="All matches").click()
    expect(season.locator("#matches li")).to_have_count(1)
    season.go_back()
    check_report(season)
    with season.expect_download() as download:
        season.get_by_role("link", name="Save").click()
    assert re.fullmatch(r"2026\.01\.19-vs-navi-de_nuke-\d+-Team-of-.*-review\.html", download.value.suggested_filename)
    assert "&lt;script&gt;" in download.value.path().read_text(encoding="utf-8")


def test_a_folder_a_split_match_and_a_zip_of_idle_logs_in_one_drop(season, tmp_path):
    lines = played_match(6).bytes().splitlines(keepends=True)
    cut = [at for at, line in enumerate(lines) if b"Starting Freeze" in line][3]
    (tmp_path / "week/old").mkdir(parents=True)
    (tmp_path / "week/old/1.log").write_bytes(b"".join(lines[:cut]))
    (tmp_path / "week/2.log").write_bytes(b"".join(lines[cut:]))
    (tmp_path / "week/.DS_Store").write_bytes(b"clutter")
    with zipfile.ZipFile(tmp_path / "logs.zip", "w") as archive:
        archive.writestr("two.log", b"".join(played_match(2, first_account=at).bytes() for at in (300, 500)))
        for at in range(40):
            archive.writestr(f"idle{at}.log", Log().bytes())
    added = drop(season, tmp_path / "week", tmp_path / "logs.zip")
    expect(added).to_contain_text("Added 3 matches.")
    expect(added.locator("summary")).to_have_text("40 files gave no match")
    assert added.locator("li").count() == 1 and season.locator(".error:visible").count() == 0
    expect(season.locator("#matches li", has_text="3 : 3")).to_have_count(1)
    names = set()
    for address in added.get_by_role("link").evaluate_all("links => links.map(link => link.href)"):
        season.goto(address)
        expect(season.locator(".report")).to_be_visible()
        names.add(season.locator("#save").get_attribute("download"))
    assert len(names) == 3


def test_a_log_that_grows_is_still_reviewed_and_can_be_dropped_again(season, tmp_path):
    (path := tmp_path / "live.log").write_bytes(played_match(3).bytes())

    def grow(route):
        path.write_bytes(played_match(5).bytes())
        route.continue_()

    season.route("**/api/season?index=*", grow, times=1)
    expect(drop(season, path)).to_contain_text("Added 1 match.")
    expect(drop(season, path)).to_contain_text("1 match gained rounds.")
    season.locator("#added").get_by_role("link").click()
    expect(season.locator(".report header")).to_contain_text("5 rounds")


def test_the_list_is_searched_while_it_loads_and_its_names_are_put_right(season, tmp_path):
    write_table(
        league(("Red Foxes", NAME), ("RF", "Blue Owls"), ("Bears", "Blue Owls"), winners="AAB"), tmp_path / "t.csv"
    )
    expect(drop(season, tmp_path / "t.csv")).to_contain_text("Added 3 matches.")
    rows, held = season.locator("#matches .versus"), []
    season.route("**/api/season?search=r*", lambda route: held.append(route), times=2)
    season.get_by_role("searchbox").press_sequentially("red fox")
    expect(rows).to_have_text([f"Red Foxes 2 : 1 {NAME}"])
    season.reload()
    expect(season.get_by_role("searchbox")).to_have_value("red fox")

    season.get_by_role("button", name="Rename or merge").click()
    season.get_by_label("Team", exact=True).fill("RF")
    season.get_by_label("Its name from now on").fill("Blue Owls")
    season.keyboard.press("Enter")
    expect(season.get_by_role("alert")).to_contain_text("would play itself")
    season.get_by_label("Its name from now on").fill("Red Foxes")
    season.keyboard.press("Enter")
    expect(rows).to_have_count(2)

    season.get_by_role("button", name="Edit Red Foxes 2:1 Blue Owls").click()
    season.get_by_label("Title").fill("Cup final")
    season.keyboard.press("Enter")
    expect(season.locator("#matches")).to_contain_text("Cup final")
    season.get_by_role("button", name="Edit Red Foxes 2:1 <script>").click()
    season.get_by_role("button", name="Remove…").click()
    season.get_by_role("button", name="Remove", exact=True).click()
    expect(rows).to_have_text(["Red Foxes 2 : 1 Blue Owls"])
    with season.expect_download() as download:
        season.get_by_role("link", name="Export").click()
    exported = pl.read_csv(io.BytesIO(download.value.path().read_bytes()))
    assert (exported.height, exported["title"][0]) == (30, "Cup final") and season.fits_a_phone()


def test_loading_and_error_states(season):
    held = []
    season.route("**/api/season?index=*", lambda route: held.append(route))
    with season.expect_request("**/api/season?index=*"):
        season.set_input_files("#file", {"name": "<b>.txt", "mimeType": "text/plain", "buffer": b"hello"})
    expect(season.locator("#progress")).to_have_text("Reading <b>.txt")
    held[0].continue_()
    expect(season.locator("#added li")).to_have_text(re.compile("It is not a CS2 demo.*<b>.txt"))
    expect(season.locator("#added li")).to_be_visible()
    expect(season.locator("#progress")).to_be_hidden()
    for address, message in (("/review?match=999", "no match '999'"), ("/scout?team=x", "no team 'x'")):
        season.goto(address)
        expect(season.get_by_role("alert")).to_contain_text(message)


def test_a_scouting_report_with_long_names_prints_on_one_page_and_opens_offline(page, tmp_path):
    table = league(*[("Red Foxes", f"Team {at}") for at in range(6)]).with_columns(
        name=pl.format("{} {} {}", pl.lit(NAME), "name", pl.lit("W" * 20)),
        player=pl.when(pl.col("map") == "de_nuke")
        .then(pl.col("player").str.replace("[34]$", "new$0"))
        .otherwise("player"),
    )
    write_scouting("Red Foxes", table, tmp_path / "foxes.html")
    page.context.set_offline(True)
    page.goto((tmp_path / "foxes.html").as_uri())
    expect(page.locator(".players tbody tr")).to_have_count(7)
    expect(page.locator(".caveat")).to_contain_text("their rates did better than the league's")
    assert [pages(page.pdf(format=paper)) for paper in ("A4", "Letter")] == [1, 1]
    assert page.locator("script").count() == 0 and page.fits_a_phone()


def test_a_coachs_week(browser, shared_data, tmp_path):
    @contextmanager
    def visit():
        with serving(tmp_path) as server, browser.new_context(base_url=server.address) as context:
            (page := context.new_page()).set_default_timeout(180_000)
            page.goto("/review")
            expect(page.locator("#drop")).to_be_visible()
            yield page

    with visit() as page:
        files = [*shared_data.glob("samples/csdm/*"), *shared_data.glob("samples/logs/*")]
        expect(drop(page, *files)).to_have_text("Added 9 matches.")
    with visit() as page:
        page.get_by_role("searchbox").press_sequentially("Red Foxes")
        expect(page.locator("#matches li")).to_have_count(6)
        page.locator("#matches li", has_text="2026-league").get_by_role("link", name="Red Foxes").click()
        expect(page.locator(".final")).to_have_text("Red Foxes 7 : 13 Blue Owls")
        prices = [float(text[1:]) for text in page.locator(".cost .price b").all_text_contents()]
        assert len(prices) == 3 and prices == sorted(prices, reverse=True)
        expect(page.locator(".cost [data-title=Better]:has(.item)")).to_have_count(15)
        page.get_by_role("link", name="Scout Blue Owls").click()
        expect(page.locator(".scouting header")).to_contain_text("5 matches. 1 more is left out")
        assert pages(page.pdf(format="A4")) == 1
