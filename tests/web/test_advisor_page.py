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
    page.get_by_role("button", name="Copy").first.press("Enter")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == next(b.command for b in wanted if b.command)
    page.wait_for_url("**money=4300**utility=smokegrenade**")
    page.reload()
    expect(cards.first).to_contain_text(wanted[0].reasons[-1])
    assert page.fits_a_phone()


def test_a_gun_that_the_loadout_lacks_is_not_advised(page):
    page.goto("/#side=CT&money=5200")
    rifles = page.locator("#advice [data-item^=m4a1]")
    expect(rifles.first).to_be_visible()
    page.get_by_text("Loadout").first.click()
    for gun in ("m4a1", "m4a1_silencer"):
        page.uncheck(f"[name=loadout][value={gun}]")
    expect(rifles).to_have_count(0)
    page.reload()
    expect(page.locator("#loadout-count")).to_have_text("2 off")


def test_the_team_view_shows_who_buys_for_whom(page):
    page.goto("/#side=T&money=14000&primary=ak47&armour=kevlar,helmet&view=team&round=9")
    expect(page.locator(".empty")).to_contain_text("team-mate's cash")
    for place, cash in enumerate((2000, 5500, 5500, 5500), 1):
        page.locator("#mates").evaluate("details => details.open = true")
        page.get_by_label(f"Team-mate {place}: cash").fill(str(cash))
    team = [Player(14000, "ak47,kevlar,helmet"), Player(2000), *[Player(5500)] * 3]
    gift, *_ = advise_team("T", team, match=Match(9)).gifts
    expect(page.locator(".member")).to_have_count(5)
    expect(page.locator(".drops")).to_contain_text(f"You → Team-mate {gift.receiver}")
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
