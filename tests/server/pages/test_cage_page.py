import re

import pytest
from playwright.sync_api import expect

from tests.server.pages.browsing import MARKUP, check_usable, enter, follow, grant, send, shows
from tests.support import balances, debts, dollars

pytestmark = pytest.mark.usefixtures("floor")


@pytest.fixture
def page(tab, floor, supervisor):
    """The cashier's, who has opened W1."""
    count = {"cash": dollars(1_000), "chips": dollars(50_000)}
    floor.at("office", "cashier").open_drawer("W1", **count, approver=supervisor)
    return tab("/cage", "cashier")


def test_a_cashier_works_a_shift_by_keyboard_alone(tab, staffed):
    staffed.rename_player("ann", name=f"Zoë {MARKUP}")
    page = tab("/cage", "cashier")
    enter(page, "w", "W1", "20,000", "100x500")
    grant(staffed)
    shows(page, "#drawer-title", "Your drawer, W1")
    enter(page, "p", "zoe")
    page.keyboard.press("Tab+Tab")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    shows(page, "#player-name", MARKUP)
    enter(page, None, "9.500")
    shows(page, "#refusal", "could mean thousands")
    expect(page.locator(":focus")).to_have_value("9.500")
    page.keyboard.press("Control+a")
    enter(page, None, "9,500")
    shows(page, "#refusal", "Identify them first")
    enter(page, "i", "Passport 123", "1980-03-04")
    enter(page, "b", "9,500")
    shows(page, ".caution", "Reportable")
    shows(page, "#standing", "Cash in today", "10,500.00")
    check_usable(page, "cage")
    assert "29,500" not in page.content(), "the count would not be blind"

    page.evaluate("() => { window.print = () => (window.printed = true) }")
    page.keyboard.press("Alt+r")
    assert page.evaluate("window.printed")
    page.emulate_media(media="print")
    paper = page.inner_text("body")
    assert re.match(r"(?s)\s*Buy-in receipt No.*9,500.00 USD.*W1\s+By\s+cashier\s*$", paper)
    page.emulate_media(media="screen")

    page.reload()
    enter(page, "c", "all")
    shows(page, ".receipt", "10,500.00 USD")
    assert (balances(staffed)["ann"], staffed.player("ann").document) == (0, "Passport 123")

    enter(page, "t", "T1", "c", "500")
    shows(page, "#request", "Nothing has moved yet")
    grant(staffed)
    shows(page, "#request", "approved by manager")
    enter(page, "w", "18,400", "51,500")
    assert "600" not in page.inner_text("#requests")
    grant(staffed)
    shows(page, "#request .bad", "Cash: 600.00 short.")
    page.keyboard.press("Enter")
    page.goto("/cage")
    shows(page, "#closed.bad", "Cash: 600.00 short.")
    send(page, "Replace the count", cash="19,000", chips="51,500", reason="A bundle was missed")
    grant(staffed)
    shows(page, "#closed.good", "Cash: right.")

    with page.expect_navigation():
        page.get_by_role("button", name="Sign out").press("Enter")
    assert page.context.cookies() == []


def test_a_cashier_neither_joins_anothers_drawer_nor_works_without_one(tab, staffed, supervisor):
    staffed.open_drawer("W0", cash=0, chips=dollars(500), approver=supervisor)
    page = tab("/cage?player=ann", "cashier")
    shows(page, "#player", "Open your drawer")
    expect(page.get_by_role("button", name="Buy in")).to_have_count(0)


def test_a_request_keeps_its_answer_whatever_the_cashier_does_meanwhile(page, staffed):
    enter(page, "n", "Cy Young")
    shows(page, "#player-name", "Cy Young", "p-")
    enter(page, "b", "30,000", "w", "")
    enter(page, "p", "bo")
    expect(page.get_by_label("Buy-in amount")).to_be_focused()
    page.keyboard.type("12")
    grant(staffed)
    shows(page, "#requests", "approved by manager", "30,000.00")
    expect(page.locator(":focus")).to_have_value("12")
    page.locator("#requests").get_by_role("link", name="Receipt").click()
    shows(page, ".receipt", "wire", "Approved by", "manager")


def test_only_an_exact_match_opens_by_itself(page, staffed):
    staffed.add_player("p-177", name="Ægir O\u2019Sørensen")
    head = staffed.info().head
    enter(page, None, "p-17")
    shows(page, ".matches", "p-177")
    enter(page, None, "100")
    assert staffed.info().head == head
    enter(page, None, "aegir o'sorensen")
    shows(page, "#player-name", "p-177")
    staffed.add_player("a-p-177")
    assert [each.player for each in staffed.players(find="p-177").players] == ["p-177", "a-p-177"]


def test_an_entry_that_is_typed_again_is_asked_about_and_its_button_posts_once(page, staffed):
    enter(page, None, "ann")
    enter(page, None, "100")
    page.go_back()
    enter(page, "b", "100")
    shows(page, "#refusal", "Just the same was entered")
    check_usable(page, "doubt")
    # A second Enter, as from a scanner, is no acceptance.
    enter(page, None)
    assert balances(staffed)["ann"] == 1_100

    with page.expect_navigation(), page.expect_request(lambda r: r.method == "POST") as sent:
        page.get_by_role("button", name="It is right").click()
    again = "body => fetch('/cage', {method: 'POST', body}).then(answer => answer.status)"
    assert page.evaluate(again, sent.value.post_data) == 200
    page.reload()
    assert balances(staffed)["ann"] == 1_200


def test_a_cashier_pays_a_debt_takes_unknown_chips_and_reverses_a_slip(page, staffed, supervisor):
    staffed.adjust("ann", dollars(40), reason="A long wait", approver=supervisor)
    enter(page, None, "ann")
    send(page, "Pay in cash")
    assert debts(staffed) == {}
    sale = staffed.info().records + 1
    send(page, "Buy in", amount="75")
    send(page, "Cash out", amount="1,100", tender="check")
    with page.expect_navigation():
        page.get_by_role("button", name="The chips are there").click()
    follow(page, "Receipt")
    shows(page, ".receipt", "1,100.00 USD")
    send(page, "Close", cash="1,035", chips="51,025")
    grant(staffed)
    shows(page, "#closed.good", "Cash: right.", "Chips: right.")
    send(page, "Open", drawer="W2", cash="500", chips="500")
    grant(staffed)
    send(page, f"Reverse #{sale}", reason="Changed her mind")
    with page.expect_navigation():
        page.get_by_role("button", name="It goes back through W2").click()
    grant(staffed)
    shows(page, "#of-drawer", "Reversed", "handed back at W2")
