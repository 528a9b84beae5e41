import gzip

import pytest
from playwright.sync_api import expect
from server_log import Log, played_match

from pickset.errors import PicksetError
from pickset.web.report import write_report

NAME = "<script>alert(1)</script>"


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    log = Log()
    log.names[0] = NAME
    log.round("T").reset_cash(6000)
    log.round("CT", {0: "negev", **dict.fromkeys((1, 2, 3), "ak47 assaultsuit")})
    (path := tmp_path_factory.mktemp("logs") / "match.log").write_bytes(log.bytes())
    return path


def check_report(page):
    expect(page.locator(".final")).to_have_text("Team A 1 : 1 Team B")
    expect(page.locator(".caveat")).to_contain_text("does not prove what wins")
    expect(page.locator(".habits tbody th").first).to_have_text(NAME)
    expect(page.locator("section", has_text="did not buy together")).to_contain_text("Savedplayer4")
    page.get_by_role("link", name="Round 2. Team A (T): cash $30,000, spent $12,800").press("Enter")
    expect(page.locator("#round-2 [data-title=Bought]").first).to_have_text("Negev")
    expect(page.locator("#round-2")).to_be_visible()
    assert page.fits_a_phone()


def test_the_command_writes_one_self_contained_file(page, pickset, log, tmp_path):
    done = pickset("buy", "review", log, "--out", tmp_path / "report.html")
    assert done.returncode == 0, done.stderr
    requests = []
    page.on("request", lambda request: request.url.startswith("data:") or requests.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())
    check_report(page)
    assert len(requests) == 1 and page.locator("script").count() == 0


def test_the_report_never_replaces_a_match(log, tmp_path):
    with pytest.raises(PicksetError, match=r"ends in \.html"):
        write_report(tmp_path / "report.html", log)


def test_a_file_chosen_by_keyboard_is_reviewed_and_saved(page, log):
    page.goto("/review")
    with page.expect_file_chooser() as chooser:
        page.locator("#file").press("Enter")
    chooser.value.set_files(log)
    check_report(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Save").click()
    assert "&lt;script&gt;" in download.value.path().read_text(encoding="utf-8")


def test_a_dropped_file_of_two_matches_offers_both(page):
    content = gzip.compress(played_match(3).bytes() + played_match(2, first_account=500).bytes())
    page.goto("/review")
    files = page.evaluate_handle(
        """bytes => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(bytes)], "two.log.gz"));
            return transfer;
        }""",
        list(content),
    )
    page.dispatch_event("#drop", "drop", {"dataTransfer": files})
    expect(page.locator(".report header")).to_contain_text("3 rounds")
    page.select_option("#match", index=1)
    expect(page.locator(".report header")).to_contain_text("match 2 of 2")


def test_loading_and_error_states(page):
    held = []
    page.goto("/review")
    page.route("**/api/review?*", lambda route: held.append(route))
    with page.expect_request("**/api/review?*"):
        page.set_input_files("#file", {"name": "<b>.txt", "mimeType": "text/plain", "buffer": b"hello"})
    expect(page.locator("#progress")).to_have_text("Reading <b>.txt")
    held[0].continue_()
    expect(page.get_by_role("alert")).to_contain_text("<b>.txt: It is not a CS2 demo")
    expect(page.locator("#progress")).to_be_hidden()


def test_the_report_replaces_only_itself_and_says_what_is_missing(log, tmp_path):
    (out := tmp_path / "notes.html").write_text("my notes")
    with pytest.raises(PicksetError, match="--force"):
        write_report(log, out)
    assert out.read_text() == "my notes"
    write_report(log, out, force=True)
    write_report(log, out)
    assert "it stops after round 2, unfinished at 1:1" in out.read_text(encoding="utf-8")
