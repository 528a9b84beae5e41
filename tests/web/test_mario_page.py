import re
import shutil

from playwright.sync_api import expect

from pickset.mario.agents import store
from pickset.web.mario_runs import list_agents, run_folder


def test_pause_step_and_change_the_offer_by_keyboard(page, rom):
    page.emulate_media(reduced_motion="reduce")  # so that it starts paused
    page.goto("/mario")
    counts, tiles, steps = page.locator("#counts"), page.locator("#offer button"), page.locator("#steps")
    expect(counts).to_have_text("64 on offer, 0 unseen")
    before = page.locator("canvas").evaluate("canvas => canvas.toDataURL()")
    page.keyboard.press("s")
    expect(steps).to_have_text("1")

    best = page.locator("#offer .best").get_attribute("aria-label")
    page.locator("#offer .best").press("Enter")
    expect(page.locator("#offer [aria-pressed=false]")).to_have_attribute("aria-label", best)
    expect(page.locator("#offer .best")).to_have_attribute("aria-pressed", "true")
    page.get_by_role("button", name="Give all back").press("Enter")
    expect(counts).to_have_text("64 on offer, 0 unseen")
    page.get_by_label("Swaps in an unseen one").check()
    tiles.first.focus()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Space")
    expect(tiles.nth(1)).to_have_class(re.compile("unseen"))
    page.get_by_role("button", name="Hand him all unseen").press("Enter")
    expect(counts).to_have_text("64 on offer, 64 unseen")
    page.get_by_role("button", name="Take half").press("Enter")
    expect(counts).to_have_text("32 on offer, 32 unseen")

    page.get_by_label("¼").check()  # so that no agent can be dead before the pause
    page.keyboard.press("p")
    expect(steps).to_have_text(re.compile(r"[4-9]|\d\d"))
    page.keyboard.press("p")
    expect(page.locator("#play")).to_have_text("Play")
    assert page.locator("canvas").evaluate("canvas => canvas.toDataURL()") != before
    assert page.fits_a_phone()


def test_runs_show_their_results_and_curves_and_can_be_watched(page, rom):
    page.goto("/mario")
    row = page.locator("#runs tr", has_text="sweep/first & best")
    expect(row.locator("td[data-title]")).to_have_text(["1-1", "3,000", "1.5", "75%", "61%"])
    expect(page.locator("#runs tr", has_text="torn")).to_contain_text("is damaged")
    expect(page.locator("#curves .card").first.locator("circle")).to_have_count(3)
    row.get_by_role("button", name="Watch").click()
    with page.expect_response(lambda r: r.url.endswith("/games") and "1-2" in r.request.post_data) as opened:
        page.select_option("#level", "1-2")
    assert opened.value.ok and opened.value.request.post_data_json["run"] == "sweep/first & best"
    expect(page.locator("#curtain")).not_to_have_class(re.compile("loading"))


def test_shipped_agents_that_are_not_one_levels_are_listed_by_name(tmp_path, monkeypatch):
    for name in ("1-1", "all"):
        shutil.copytree(store.SHIPPED / "1-1", tmp_path / name)
    (manifest := tmp_path / "all/run.json").write_text(manifest.read_text().replace('"1-1"', '"all"'))
    monkeypatch.setattr(store, "SHIPPED", tmp_path)
    listing = list_agents(tmp_path / "none")
    (other,) = listing["others"]
    assert (listing["shipped"], other["name"], len(other["levels"])) == (["1-1"], "Shipped: all", 32)
    assert run_folder(tmp_path / "none", other["name"]) == tmp_path / "all"


def test_a_game_plays_to_its_end(server, rom):
    offers = (server.post("/api/mario/games", json={"actions": "train", "seed": seed}).json() for seed in range(50))
    game, walk = next(
        (f"/api/mario/games/{opened['game']}", choice["slot"])
        for opened in offers
        for choice in opened["choices"]
        if choice["name"].replace("B+", "") == "right, right"
    )
    assert "at least one action" in server.post(f"{game}/offer", json={"take": list(range(64))}).json()["error"]
    server.post(f"{game}/offer", json={"give": [walk], "take": [slot for slot in range(64) if slot != walk]})
    while (state := server.post(f"{game}/step").json())["outcome"] == "playing" and state["steps"] < 200:
        pass
    assert state["outcome"] == "died" and 100 < state["x"] < 400  # he walks into the first Goomba
    server.delete(game)
    assert "closed" in server.post(f"{game}/step").json()["error"]


def test_forgotten_games_make_way(server, rom):
    first, *_, last = [server.post("/api/mario/games", json={}).json()["game"] for _ in range(9)]
    assert [server.post(f"/api/mario/games/{game}/step").status_code for game in (first, last)] == [400, 200]


def test_without_a_rom_the_page_says_so_and_buy_works(page, bare_server):
    page.goto(f"{bare_server.address}/mario")
    expect(page.get_by_role("alert")).to_contain_text("gym-super-mario-bros")
    expect(page.locator("#runs")).to_contain_text("There are no runs")
    page.get_by_role("link", name="Buy advisor").click()
    expect(page.locator(".basket")).to_have_count(3)
