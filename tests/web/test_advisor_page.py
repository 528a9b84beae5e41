from playwright.sync_api import expect

from pickset.buy.advise import advise
from pickset.buy.question import Match, Player
from pickset.buy.team import advise_team


def settled(page):
    expect(page.locator("#advice")).to_have_attribute("aria-busy", "false")


def test_by_keyboard_the_page_gives_what_the_function_gives(page):
    page.goto("/")
    settled(page)
    page.locator("[name=side]:checked").focus()
    for key in ("ArrowLeft", "Tab", *"4300", "Tab", "Tab", "Tab", "Tab", "ArrowRight", "Tab", "Tab", "Space"):
        page.keyboard.press(key)
    settled(page)
    wanted = advise("T", Player(4300, "kevlar,smoke")).advice
    cards = page.locator(".basket")
    expect(cards).to_have_count(3)
    for text in (wanted[0].command, *wanted[0].reasons, f"after a loss ${wanted[0].cash_after_loss:,}"):
        expect(cards.first).to_contain_text(text)
    page.wait_for_url("**money=4300**utility=smokegrenade**")
    page.evaluate("() => { window.setTimeout = () => 0; }")  # or a busy machine misses the moment of "Copied"
    page.get_by_role("button", name="Copy").first.press("Enter")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == next(b.command for b in wanted if b.command)
    page.reload()
    expect(cards.first).to_contain_text(wanted[0].reasons[-1])
    assert page.fits_a_phone()


def test_a_gun_that_the_loadout_lacks_is_not_advised(page):
    page.goto("/#side=CT&money=5200")
    gun = page.locator("#advice :is(.rifle, .sniper, .smg)").first.get_attribute("data-item")
    page.get_by_text("Loadout").first.click()
    page.uncheck(f"[name=loadout][value={gun}]")
    expect(page.locator(f"#advice [data-item={gun}]")).to_have_count(0)
    page.reload()
    expect(page.locator("#loadout-count")).to_have_text("1 off")


def test_the_team_view_shows_who_buys_for_whom(page):
    def with_a_gift(route):
        """Whether a model plans one depends on its weights."""
        plan = route.fetch().json()
        route.fulfill(json=plan | {"gifts": [{"item": "awp", "giver": 0, "receiver": len(plan["players"]) - 1}]})

    page.route("**/api/team", with_a_gift)
    page.goto("/#side=T&money=14000&primary=ak47&armour=kevlar,helmet&view=team&round=9")
    expect(page.locator(".empty")).to_contain_text("team-mate's cash")
    for place, cash in enumerate((2000, 5500, 5500, 5500), 1):
        page.locator("#mates").evaluate("details => details.open = true")
        page.get_by_label(f"Team-mate {place}: cash").fill(str(cash))
    team = [Player(14000, "ak47,kevlar,helmet"), Player(2000), *[Player(5500)] * 3]
    costs = [f"Costs ${basket.cost:,}" for basket in advise_team("T", team, match=Match(9)).players]
    expect(page.locator(".member .figures > :first-child")).to_have_text(costs)
    expect(page.locator(".drops")).to_contain_text("You → Team-mate 4")
    expect(page.locator(".member .gift")).to_have_text(["Drops the AWP for Team-mate 4", "Gets the AWP from you"])
    assert page.fits_a_phone()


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
