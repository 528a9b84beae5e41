import re

from game_feed import Game, recorded
from playwright.sync_api import expect

from pickset.buy.live.config import write_config

NAME = "<script>alert(1)</script>"


def test_advice_comes_by_itself_and_follows_the_player(page, server):
    game = Game()
    game.score, game.me.money = {"T": 3, "CT": 4}, 6000
    page.goto("/live")
    server.post("/feed", json=game.post())
    expect(page.locator("#score")).to_contain_text("Round 8")
    expect(page.locator(".best .wallet")).to_have_text("$6,000")
    assert page.locator(".best > .buy").evaluate("node => parseFloat(getComputedStyle(node).fontSize)") >= 40
    game.me.buy("m4a1", "assaultsuit")
    server.post("/feed", json=game.post())
    expect(page.locator(".best .wallet")).to_have_text("$2,100")
    expect(page.locator(".holding")).to_contain_text("M4A4")
    expect(page.locator(".best > .buy :is(.rifle, [data-item=assaultsuit])")).to_have_count(0)
    assert page.fits_a_phone()
    game.go()
    game.on_screen = game.seats[1]
    server.post("/feed", json=game.post())
    expect(page.locator("#advice")).to_contain_text("Watching")


def test_an_observer_sees_ten_and_names_are_text(page, server):
    game = Game(observer=True)
    game.seats[7].name = NAME
    page.goto("/live")
    server.post("/feed", json=game.post())
    expect(page.locator(".seat")).to_have_count(10)
    expect(page.locator(".seat header bdi").nth(2)).to_have_text(NAME)
    assert page.fits_a_phone()


def test_the_recorded_observer_reaches_the_page(page, server, shared_data):
    page.goto("/live")
    assert {
        server.post("/feed", json=post).status_code for post in recorded(shared_data, "csgo-observer.jsonl.gz")
    } == {200}
    expect(page.locator(".seat > header", has_text="Player 9")).to_contain_text("$3,650")


def test_from_no_cfg_to_advice_without_a_restart(page, bare_server, tmp_path, monkeypatch):
    page.goto(f"{bare_server.address}/live")
    expect(page.locator("#setup")).to_contain_text("Connect the game")
    expect(page.locator("#setup code")).to_have_text(f"pickset buy live-config --port {bare_server.base_url.port}")
    assert bare_server.post("/feed", json=Game().post()).status_code == 403
    expect(page.get_by_role("alert")).to_contain_text("wrong token")
    monkeypatch.setenv("PICKSET_CONFIG", str(bare_server.settings))
    cfg = write_config(tmp_path, port=bare_server.base_url.port).read_text()
    uri, token = (re.search(f'"{key}" "(.*)"', cfg)[1] for key in ("uri", "token"))
    assert bare_server.post(uri, json=Game().post() | {"auth": {"token": token}}).status_code == 200
    expect(page.locator(".best .wallet")).to_have_text("$800")
    expect(page.get_by_role("alert")).to_be_hidden()
