import pytest
from playwright.sync_api import expect

from pickset.buy.advise import advise
from pickset.buy.question import Match, Player
from pickset.buy.team import advise_team

TEAM = "/#side=CT&money=9800&view=team&ours=4&theirs=6&losses=2" + "".join(
    f"&mates-money-{place}={cash}" for place, cash in enumerate((1500, 5200, 6900, 3000), 1)
)


def settled(page):
    expect(page.locator("#advice")).to_have_attribute("aria-busy", "false")


def test_by_keyboard_the_page_gives_what_the_function_gives(page):
    page.goto("/")
    settled(page)
    page.locator("[name=side]:checked").focus()
    for key in ("ArrowLeft", "Tab", *"4300", "Tab", "Tab", "3", "Tab", "5", *["Tab"] * 4, "ArrowRight", "Tab", "8"):
        page.keyboard.press(key)
    settled(page)
    wanted = advise("T", Player(4300, "kevlar", armour=8), match=Match(score=(3, 5)))
    best = wanted.advice[0]
    expect(page.locator(".call")).to_have_attribute("data-call", wanted.call)
    expect(page.locator(".enemy")).to_contain_text(f"${wanted.enemy.cash:,}")
    for option in wanted.options:
        card = page.locator(f".option[data-call='{option.call}']")
        for text in (f"Round {option.round_win:.0%}", f"${option.cash_after_loss:,} if lost"):
            expect(card).to_contain_text(text)
        expect(card.locator(".tag")).to_have_count(int(option.near_tie))
    for text in (best.command, *best.reasons):
        expect(page.locator(".basket")).to_contain_text(text)
    page.wait_for_url("**money=4300**points=8**")
    page.evaluate("() => { window.setTimeout = () => 0; }")  # or a busy machine misses the moment of "Copied"
    page.get_by_role("button", name="Copy").first.press("Enter")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == best.command
    page.reload()
    expect(page.locator(".basket")).to_contain_text(best.reasons[-1])
    assert page.fits_a_phone() and not page.hard_to_read()
    expect(page.locator("#summary")).to_be_in_viewport()


def test_pressing_a_call_shows_its_buy_until_the_situation_changes(page):
    page.goto("/#side=T&money=6000")
    page.click(".option[data-call=save]")
    expect(page.locator(".call")).to_have_attribute("data-call", "save")
    expect(page.locator(".basket .rifle")).to_have_count(0)
    page.fill("#money", "6100")
    expect(page.locator(".call")).to_have_attribute("data-call", "full buy")


def test_the_team_view_has_roles_and_drops_and_fits_a_laptop(page):
    page.set_viewport_size({"width": 1366, "height": 768})
    page.goto(TEAM + "&mates-role-3=awp")
    team = [Player(9800), Player(1500), Player(5200), Player(6900, role="awp"), Player(3000)]
    plan = advise_team("CT", team, match=Match(score=(4, 6), losses=2))
    expect(page.locator(".seat summary")).to_contain_text([f"Costs ${basket.cost:,}" for basket in plan.players])
    assert plan.gifts and page.locator(".gift").count() == 2 * len(plan.gifts)
    expect(page.locator(".seat").nth(3).locator("[data-item=awp]")).to_be_visible()
    expect(page.locator(".seat").last).to_be_in_viewport(ratio=1)
    assert page.fits_a_phone() and not page.hard_to_read()


def test_a_rifle_that_is_handed_down_takes_nothing_from_the_basket(page):
    page.goto(TEAM + "&role=awp&primary=m4a1")
    team = [Player(9800, "m4a4", role="awp"), Player(1500), Player(5200), Player(6900), Player(3000)]
    items = advise_team("CT", team, match=Match(score=(4, 6), losses=2)).players[0].items
    sniper = page.locator(".seat").first
    expect(sniper.locator(".gift.to")).to_contain_text("Drop M4A4 to")
    for item in items:
        expect(sniper.locator(f"[data-item={item}]").first).to_be_visible()


@pytest.mark.usefixtures("own_loadout")
def test_the_loadout_is_kept_obeyed_and_only_lent_by_a_link(page, server):
    page.goto(TEAM)
    gun = page.locator("#advice .rifle").first.get_attribute("data-item")
    page.click("#loadout summary")
    page.uncheck(f"[name=loadout][value={gun}]")
    expect(page.locator(f"#advice [data-item={gun}]")).to_have_count(0)
    page.wait_for_url(f"**lacking-CT={gun}")
    link = page.url
    assert gun in (server.settings / "preferences.json").read_text()

    server.patch("/api/loadout", json={"side": "CT", "guns": {gun: True, "negev": False}})  # now somebody else's
    page.goto("/live")
    page.goto(link)
    expect(page.locator("#borrowed")).to_be_visible()
    expect(page.locator(".seat")).to_have_count(5)
    expect(page.locator(f"#advice [data-item={gun}]")).to_have_count(0)
    assert server.get("/api/loadout").json() == {"CT": ["negev"]}
    page.get_by_role("button", name="Make it mine").click()
    expect(page.locator("#borrowed")).to_be_hidden()
    assert server.get("/api/loadout").json() == {"T": [], "CT": [gun]}


@pytest.mark.usefixtures("own_loadout")
def test_a_loadout_that_a_browser_kept_is_taken_over_only_if_there_is_none(page, server):
    for gun in ("m4a1", "aug"):
        page.goto("/static/icon.svg")
        page.evaluate("gun => localStorage.setItem('pickset.lacking.1', JSON.stringify({T: [], CT: [gun]}))", gun)
        page.goto("/")
        settled(page)
        assert server.get("/api/loadout").json()["CT"] == ["m4a1"]


def test_a_fault_names_its_row_and_is_in_view_on_a_phone(page):
    page.fits_a_phone()
    page.goto("/#side=T&money=4000&mates-money-3=2000&mates-have-3=ak+vesthelm&enemies-money-2=900")
    expect(page.locator(".basket")).to_be_visible()
    alert = page.get_by_role("alert")
    for label, text, message in (
        ("Team-mate 3: in hand", "ak vesthlem", "Team-mate 3: There is no item"),
        ("Opponent 2: cash", "-5", "Opponent 2: '-5' is not an amount"),
        ("Opponent 5: in hand", "awp", "Opponent 5: The cash is missing"),
        ("Round", "99999", "The round must be a whole number from 1 to 500, not 99999."),
        ("Score: your team", "x", "A score must be a whole number"),
    ):
        field = page.get_by_label(label, exact=True)
        page.locator("#match").evaluate("details => details.open = true")
        before = field.input_value()
        field.fill(text)
        expect(alert).to_contain_text(message)
        expect(alert).to_be_in_viewport(ratio=1)
        field.fill(before)
        expect(alert).to_be_hidden()


def test_an_unknown_address_gets_a_page(page, server):
    assert page.goto("/advisor").status == 404
    page.get_by_role("link", name="buy advisor", exact=True).click()
    settled(page)
    assert "error" in server.get("/api/nothing").json()


def test_loading_empty_and_error_states(page):
    held = []
    page.route("**/api/advise", lambda route: held.append(route))
    with page.expect_request("**/api/advise"):
        page.goto("/")
    expect(page.locator("#advice .loading")).to_be_visible()
    held[0].abort()
    expect(page.get_by_role("alert")).to_contain_text("Cannot reach pickset")
    page.unroute("**/api/advise")
    page.fill("#money", "lots")
    expect(page.get_by_role("alert")).to_contain_text("'lots' is not an amount of cash")
    page.fill("#money", "")
    expect(page.locator(".empty")).to_contain_text("Type your cash")
    expect(page.get_by_role("alert")).to_be_hidden()
