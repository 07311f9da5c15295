"""The pages in Chromium."""

import re
import shutil
from hashlib import sha256

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from reddog_schemas.commands.hand import VoidHand
from tests.support import balances, deal_a_spread, dollars, play, require

TABLET, UPRIGHT, TELEVISION = (1024, 768), (768, 1024), (1920, 1080)
MARKUP = "<img src=x onerror=alert(1)> {{7*7}}"
WCAG_AA = {"runOnly": ["wcag2a", "wcag2aa", "wcag21aa", "wcag22aa"], "resultTypes": ["violations"]}

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def chromium():
    require(program := shutil.which("chromium"), "Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--no-sandbox"])


@pytest.fixture
def tab(chromium, floor):
    """Opens a path, and signs in by keyboard. No page may err, or load from anywhere else."""
    page, faults = chromium.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
    page.on("request", lambda sent: sent.url.startswith(floor.url) or faults.append(sent.url))

    def visit(path, staff=None):
        page.goto(floor.url + path)
        if staff:
            enter(page, None, staff, f"{staff}-pin")
        return page

    yield visit
    page.context.close()
    assert faults == []


def enter(page, key, *texts):
    """Go to a field by its letter, or stay in the one that has the focus, and send its form."""
    expect(page.locator("[autofocus]").first).to_be_focused()
    if key:
        page.keyboard.press(f"Alt+{key}")
    for index, text in enumerate(texts):
        if index:
            page.keyboard.press("Tab")
        page.keyboard.type(text)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def grant(ledger):
    ledger.grant_approval(ledger.approvals().approvals[0].approval)


def in_order(*texts):
    return re.compile(".*".join(map(re.escape, texts)), re.DOTALL)


def check_usable(page, *sizes):
    for width, height in sizes:
        page.set_viewport_size({"width": width, "height": height})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    found = Axe().run(page, options=WCAG_AA)
    assert found.violations_count == 0, found.generate_report()


def test_a_display_follows_a_hand_from_its_commitment_to_its_seed(tab, staffed):
    added = staffed.add_terminal("screen", table="T2", display=True)
    staffed.add_player("zelda", name="Quill")
    staffed.buy_in("zelda", dollars(7_777))
    staffed.seat_players("T2", [None, "zelda"])
    page = tab(added.path)
    expect(page.locator("#limits")).to_contain_text("5 to 100")
    assert page.locator("#pays td").all_inner_texts()[6:8] == ["4+", "1 to 1"]

    before_any_bet = staffed.open_hand("T2").commitment
    expect(page.locator(".short")).to_contain_text(before_any_bet[:4])
    hand = deal_a_spread(staffed, player="zelda")
    expect(page.locator("#proof")).to_contain_text(f"Commitment to {hand.hand}")
    expect(page.locator(".call")).to_have_text(f"Spread {hand.spread}: pays {hand.pays} to 1")
    assert page.inner_text(".short").replace(" ", "") == hand.commitment[:12]
    expect(page.get_by_role("img", name="QR code of the commitment")).to_be_visible()
    expect(page.locator("#seats .betting")).to_contain_text("Seat 2")
    while_open = page.content()

    seed = staffed.draw("T2").seed
    expect(page.locator(".seed")).to_have_text(seed)
    assert sha256(bytes.fromhex(seed)).hexdigest() == hand.commitment
    assert seed[:32] not in while_open
    assert not re.search(r"zelda|Quill|manager|7,\d\d\d", while_open + page.content())
    assert page.locator("#hand [role=img]").count() == 3
    for size in TABLET, UPRIGHT, TELEVISION:
        page.set_viewport_size({"width": size[0], "height": size[1]})
        results = page.locator("#results").bounding_box()
        assert results["y"] + results["height"] <= size[1]
    check_usable(page, UPRIGHT, TELEVISION)

    staffed.revoke_terminal("screen")
    expect(page.locator("h1")).to_have_text("This display is not in use")


def test_a_page_says_when_the_server_is_away_and_carries_on_when_it_is_back(tab, floor, staffed):
    page = tab(f"/display/{floor.tokens['display']}")
    page.route("**/display/*", lambda route: route.abort())
    staffed.ante("T1", "ann", dollars(10))
    expect(page.locator("#away")).to_be_visible()
    staffed.deal("T1", ["5h", "9c"])
    page.unroute("**/display/*")
    expect(page.get_by_role("img", name="9 of clubs")).to_be_visible()
    expect(page.locator("#away")).to_be_hidden()


def test_the_pit_follows_the_floor_and_approves_what_it_is_shown(tab, floor, staffed):
    page = tab("/pit", "supervisor")
    dealer = floor.at("pit-1", "dealer")
    dealer.seat_players("T1", ["ann"])
    play(dealer, "5h 9c Kd", {"ann": 25})
    dealer.ask_approval(VoidHand(hand="T1-1", reason=MARKUP))
    table = page.locator(".table").first
    expect(table).to_contain_text(in_order("dealer", "T1-1", "Loss", "ann", "+25.00", "5,025.00"))
    expect(page.locator(".request")).to_contain_text(in_order("Void T1-1", MARKUP))
    expect(page.locator(".request tr", has_text="Bankroll: ann")).to_contain_text("+25.00")

    approve = page.get_by_role("button", name="Approve")
    approve.focus()
    staffed.ask_approval(VoidHand(hand="T1-1", reason="Another"))
    staffed.buy_in("bo", dollars(8_000))
    expect(page.locator("#alerts")).to_contain_text("bo's cash in today is 9,000.00")
    expect(approve.first).to_be_focused()
    check_usable(page, TABLET, UPRIGHT)

    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("was granted")
    expect(table).to_contain_text("Void")
    assert balances(staffed)["ann"] == 1_000

    staffed.change_staff("supervisor", active=False)
    expect(page.locator("h1")).to_have_text("Sign in")
    check_usable(page, UPRIGHT)


def test_a_cashier_works_a_shift_by_keyboard_alone(tab, staffed):
    staffed.rename_player("ann", name=f"Zoë {MARKUP}")
    page = tab("/cage", "cashier")
    enter(page, "w", "W1", "20,000", "100x500")
    with page.expect_navigation():
        grant(staffed)
    enter(page, "p", "zoe")
    expect(page.locator("#player-name")).to_contain_text(MARKUP)
    enter(page, None, "9.500")
    expect(page.locator("#refusal")).to_contain_text("could mean thousands")
    expect(page.locator(":focus")).to_have_value("9.500")
    page.keyboard.press("Control+a")
    enter(page, None, "9,500")
    expect(page.locator("#refusal")).to_contain_text("Identify them first")
    enter(page, "i", "Passport 123", "1980-03-04")
    enter(page, "b", "9,500")
    expect(page.locator(".caution")).to_contain_text("Reportable")
    check_usable(page, TABLET, UPRIGHT)

    page.evaluate("() => { window.print = () => (window.printed = true) }")
    page.keyboard.press("Alt+r")
    assert page.evaluate("window.printed")
    page.emulate_media(media="print")
    paper = page.inner_text("body")
    assert re.match(r"(?s)\s*Buy-in receipt No.*9,500.00 USD.*W1\s+By\s+cashier\s*$", paper)
    page.emulate_media(media="screen")

    page.reload()
    enter(page, "c", "all")
    expect(page.locator(".receipt")).to_contain_text("10,500.00 USD")
    assert (balances(staffed)["ann"], staffed.player("ann").document) == (0, "Passport 123")

    enter(page, "t", "T1", "c", "500")
    expect(page.locator("#request")).to_contain_text("Nothing has moved yet")
    grant(staffed)
    expect(page.locator("#request")).to_contain_text("approved by manager")
    enter(page, "w", "18,990", "51,500")
    with page.expect_navigation():
        grant(staffed)
    expect(page.locator(".notices")).to_contain_text("Cash: 10.00 short.")

    with page.expect_navigation():
        page.get_by_role("button", name="Sign out").press("Enter")
    assert page.context.cookies() == []


def test_the_cage_waits_for_the_pit_over_a_count_and_a_large_amount(tab, staffed, supervisor):
    staffed.open_drawer("W0", cash=0, chips=0, approver=supervisor)
    staffed.close_drawer("W0", cash=0, chips=0, approver=supervisor)
    page = tab("/cage", "cashier")
    enter(page, "n", "cy", "Cy Young")
    enter(page, None, "100")
    expect(page.locator("#refusal")).to_contain_text("Open a drawer")
    enter(page, "w", "W1", "0", "90,000")
    with page.expect_navigation():
        grant(staffed)
    expect(page.locator("#drawer-title")).to_have_text("Drawer W1")
    enter(page, "b", "30,000", "w", "")
    grant(staffed)
    expect(page.locator(".receipt")).to_contain_text(in_order("wire", "Approved by", "manager"))


def test_the_cage_shows_a_doubt_and_its_button_posts_once(tab, staffed, supervisor):
    staffed.open_drawer("W1", cash=dollars(100), chips=dollars(500), approver=supervisor)
    page = tab("/cage", "cashier")
    expect(page.locator("#due")).to_contain_text("Entries go through W1")
    enter(page, None, "ann")
    head = staffed.info().head
    enter(page, "c", "900")
    expect(page.locator("#refusal")).to_contain_text(in_order("900.00 is more", "drawer W1"))
    assert "--accept" not in page.inner_text("body")
    check_usable(page, TABLET, UPRIGHT)
    # A second Enter, as from a scanner, is no acceptance.
    enter(page, None)
    assert staffed.info().head == head

    with page.expect_navigation(), page.expect_request(lambda r: r.method == "POST") as sent:
        page.get_by_role("button", name="It is right").click()
    expect(page.locator(".receipt")).to_contain_text("900.00 USD")
    expect(page.get_by_role("button", name="It is right")).to_have_count(0)
    again = "body => fetch('/cage', {method: 'POST', body}).then(answer => answer.status)"
    assert page.evaluate(again, sent.value.post_data) == 200
    page.reload()
    assert balances(staffed)["ann"] == 100
    kinds = [each.kind for each in staffed.exceptions_report().exceptions]
    assert kinds.count("doubt accepted") == 1
