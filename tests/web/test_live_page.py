import json
import re

import pytest
from game_feed import Game, recorded
from playwright.sync_api import expect

from pickset.buy.catalogue import load_catalogue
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
    expect(page.locator(".enemy")).to_contain_text("a player")
    assert page.fits_a_phone() and not page.hard_to_read()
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


@pytest.mark.usefixtures("own_loadout")
def test_an_observers_plan_fits_a_laptop_and_follows_the_loadout_the_roles_and_a_call(page, server):
    game = Game(observer=True)
    game.score = {"T": 5, "CT": 4}
    for seat, cash in zip(game.seats, (16000, 2100, 7200, 4900, 3000) * 2, strict=True):
        seat.money = cash
    server.patch("/api/loadout", json={"side": "CT", "guns": {"m4a1": False}})
    page.set_viewport_size({"width": 1366, "height": 768})
    page.goto("/live")
    server.post("/feed", json=game.post())
    expect(page.locator("#score")).to_contain_text("Round 10")
    ours = page.locator("section.CT")
    expect(ours.locator(".seat .holding")).to_have_text(["Holds USP-S"] * 5)
    expect(ours.locator("[data-item=m4a1]")).to_have_count(0)
    for side in ("T", "CT"):
        expect(page.locator(f"section.{side} .seat").last).to_be_in_viewport(ratio=1)
    ours.locator(".role").nth(2).click()
    expect(ours.locator(".role").nth(2)).to_have_text("AWPer")
    expect(ours.locator(".seat").nth(2).locator("[data-item=awp]")).to_be_visible()

    gift = server.get("/api/live").json()["teams"][1]["gifts"][0]
    game.seats[gift["giver"]].money -= load_catalogue().price(gift["item"])
    server.post("/feed", json=game.post())
    expect(ours.locator(".gift.to")).to_contain_text(f"to player{gift['receiver']}")
    assert not page.hard_to_read()

    for seat in game.seats[5:]:
        seat.money = 4500
    server.post("/feed", json=game.post())
    other = page.locator("section.T .option[aria-pressed=false]").first
    call = other.get_attribute("data-call")
    other.click()
    expect(page.locator("section.T .call")).to_have_attribute("data-call", call)
    game.end("T")
    game.freeze()
    server.post("/feed", json=game.post())
    expect(page.locator("section.T .call")).to_have_attribute("data-call", "full buy")


def test_a_cut_name_is_shown_and_a_post_that_cannot_be_read_is_told_of(page, server):
    page.goto("/live")
    body = json.dumps(Game(observer=True).post()).encode().replace(b"player3", b"Zo\xc3")
    assert server.post("/feed", content=body).status_code == 200
    expect(page.locator(".seat bdi", has_text="Zo\ufffd")).to_be_visible()
    assert server.post("/feed", content=body.replace(b'"round": 0', b'"round": -1')).status_code == 400
    expect(page.get_by_role("alert")).to_contain_text("cannot read")
    server.post("/feed", content=body)
    expect(page.get_by_role("alert")).to_be_hidden()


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
