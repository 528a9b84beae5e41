import json
import re
import shutil

import pytest
from playwright.sync_api import expect

from pickset.mario.agents import store
from pickset.web.mario_runs import list_agents, run_folder


def test_pause_step_and_change_the_offer_by_keyboard(page, rom):
    page.emulate_media(reduced_motion="reduce")  # so that it starts paused
    page.goto("/mario")
    counts, tiles, steps = page.locator("#counts"), page.locator("#offer button"), page.locator("#steps")
    expect(counts).to_have_text("64 on offer, 0 unseen")
    before = page.locator("#screen").evaluate("canvas => canvas.toDataURL()")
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
    assert page.locator("#screen").evaluate("canvas => canvas.toDataURL()") != before
    assert page.fits_a_phone()


@pytest.fixture
def paused(page, rom):
    page.emulate_media(reduced_motion="reduce")
    page.goto("/mario")
    expect(page.locator("#step")).to_be_enabled()
    return page


def opened_by(page, act):
    """What the page asks for when `act` makes it open a game."""
    with page.expect_response(lambda r: r.url.endswith("/games")) as opened:
        act()
    expect(page.locator("#curtain")).not_to_have_class(re.compile("loading"))
    return opened.value.request.post_data_json


def test_keys_work_after_a_list_and_reload_and_back_keep_the_choice(paused):
    opened_by(paused, lambda: paused.select_option("#agent", "sweep/first & best"))
    chosen = opened_by(paused, lambda: paused.select_option("#level", "8-1"))
    expect(paused.locator("#hint")).to_contain_text("will probably fail")
    paused.locator("#agent").focus()
    for _ in range(7):  # quicker than they can be shown
        paused.keyboard.press("s")
    expect(paused.locator("#steps")).to_have_text("7")
    expect(paused.locator("#agent")).to_have_value("sweep/first & best")
    assert opened_by(paused, paused.reload) == chosen | {"seed": 0}
    paused.get_by_role("link", name="Review").click()
    assert opened_by(paused, paused.go_back) | {"seed": 0} == chosen | {"seed": 0}


def test_a_new_level_with_look_ahead_draws_paths(paused):
    assert opened_by(paused, paused.get_by_role("button", name="A new level").click)["level"].startswith("generated:")
    paused.get_by_label("Seed").fill("7")
    assert opened_by(paused, lambda: paused.keyboard.press("Enter"))["level"] == "generated:7"
    blank = paused.locator("#futures").evaluate("canvas => canvas.toDataURL()")
    opened_by(paused, paused.get_by_label("Look ahead").check)
    paused.keyboard.press("s")
    expect(paused.locator("#steps")).to_have_text("1")
    assert paused.locator("#futures").evaluate("canvas => canvas.toDataURL()") != blank


def test_a_dropped_level_file_is_played_and_a_bad_ones_message_is_in_view_on_a_phone(paused):
    def drop(**fields):
        text = json.dumps({"format": 1, "kind": "ground", "world": 1, "area": "50214dc1fd", "enemies": "ff"} | fields)
        make = "text => { const d = new DataTransfer(); d.items.add(new File([text], 'mine.json')); return d; }"
        opened_by(
            paused, lambda: paused.dispatch_event("body", "drop", {"dataTransfer": paused.evaluate_handle(make, text)})
        )

    drop()
    expect(paused.locator("#level option:checked")).to_have_text("mine.json")
    expect(paused.locator("#step")).to_be_enabled()
    assert paused.fits_a_phone()
    paused.locator("#runs").scroll_into_view_if_needed()
    drop(world=9)
    expect(paused.get_by_role("alert")).to_contain_text("In mine.json, `world` must be")
    expect(paused.get_by_role("alert")).to_be_in_viewport(ratio=1)


def test_a_laptop_shows_the_controls_and_a_run_trained_meanwhile(paused, runs):
    paused.set_viewport_size({"width": 1366, "height": 650})
    for control in ("#play", "#level", "#take-half", "#screen"):
        expect(paused.locator(control)).to_be_in_viewport(ratio=1)
    shutil.copytree(store.find(agent="zero-shot"), runs / "young")
    expect(paused.locator("#agent option", has_text="young")).to_have_count(1)
    expect(paused.locator("#runs")).to_contain_text("young")
    shutil.rmtree(runs / "young")


def test_holding_restart_leaves_another_tabs_game_open(paused, server):
    other = server.post("/api/mario/games", json={}).json()["game"]
    paused.evaluate("for (let n = 0; n < 40; n++) dispatchEvent(new KeyboardEvent('keydown', { key: 'r' }))")
    expect(paused.locator("#step")).to_be_enabled()
    assert server.post(f"/api/mario/games/{other}/step").status_code == 200


def test_the_count_of_steps_keeps_to_the_picture_when_the_offer_changes(paused):
    paused.evaluate("""() => {
        const draw = CanvasRenderingContext2D.prototype.drawImage;
        window.pictures = window.lead = 0;
        CanvasRenderingContext2D.prototype.drawImage = function (...given) { pictures++; draw.apply(this, given); };
        const steps = document.getElementById("steps");
        const watch = () => (lead = Math.max(lead, steps.textContent - pictures / 2));
        new MutationObserver(watch).observe(steps, { childList: true });
    }""")
    paused.get_by_label("¼").check()
    paused.keyboard.press("p")
    paused.get_by_role("button", name="Take half").click()
    expect(paused.locator("#counts")).to_contain_text("32 on offer")
    expect(paused.locator("#steps")).to_have_text(re.compile(r"[4-9]|\d\d"))
    assert paused.evaluate("lead") == 0


def test_an_agent_that_is_known_to_fail_says_so(server, rom):
    games = {"level": "1-1"}, {"level": "8-4", "run": "Shipped: zero-shot"}
    hints = [server.post("/api/mario/games", json=game).json()["hint"] for game in games]
    assert hints == [None, "In validation, this agent alone finished 0% of its tries at 8-4."]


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


def test_the_shipped_agents_are_listed_by_name(tmp_path):
    listed = {agent["name"]: len(agent["levels"]) for agent in list_agents(tmp_path)["shipped"]}
    assert listed == {"Shipped: all-levels": 32, "Shipped: zero-shot": 32}
    assert run_folder(tmp_path, "Shipped: zero-shot") == store.find(agent="zero-shot")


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
    expect(page.locator(".basket").first).to_contain_text("M4A")
