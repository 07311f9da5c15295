from datetime import timedelta

import pytest
from playwright.sync_api import expect

from reddog_ledger.service import visit
from reddog_schemas.commands.hand import VoidHand
from reddog_schemas.commands.table import EnterSlip
from tests.cli.console.support import attended, turned_down
from tests.server.pages.browsing import MARKUP, check_usable, enter, follow, send, shows
from tests.support import balances, dollars, play

pytestmark = pytest.mark.usefixtures("floor")


def ask_for_a_fill(ledger, amount):
    return ledger.ask_approval(EnterSlip(table="T1", kind="fill", count=dollars(amount))).approval


def test_the_pit_follows_the_floor_and_approves_what_it_is_shown(tab, floor, staffed):
    page = tab("/pit", "supervisor")
    dealer = floor.at("pit-1", "dealer")
    dealer.seat_players("T1", ["ann"])
    play(staffed, "5h 9c Kd", {"ann": 25})
    dealer.ask_approval(VoidHand(hand="T1-1", reason=MARKUP))
    shows(page, ".table", "dealer", "T1-1", "Loss", "ann", "+25.00", "5,025.00")
    shows(page, ".request", "Void T1-1", MARKUP, "Bankroll: ann", "+25.00")

    approve = page.get_by_role("button", name="Approve")
    approve.focus()
    fill = ask_for_a_fill(dealer, 100)
    staffed.buy_in("bo", dollars(8_000))
    shows(page, "#alerts", "bo's cash in today is 9,000.00")
    expect(page).to_have_title("(1) Pit · reddog")
    expect(approve.first).to_be_focused()
    check_usable(page, "pit")

    with page.expect_navigation():
        page.keyboard.press("Enter")
    shows(page, "#request", "approved by supervisor", "Pay ann 25.00")
    at = "ms => document.getAnimations().forEach(each => (each.pause(), each.currentTime = ms))"
    page.evaluate(at, 900)
    expect(approve).to_have_count(0)
    assert balances(staffed)["ann"] == 1_000
    page.evaluate(at, 3_000)
    send(page, "Decline", reason="The tray is full")
    assert dealer.approval(fill).reason == "The tray is full"
    send(page, "Acknowledge")
    expect(page).to_have_title("Pit · reddog")

    staffed.change_staff("supervisor", active=False)
    expect(page.locator("h1")).to_have_text("Sign in")
    check_usable(page, "sign-in")


def test_no_card_moves_when_another_is_answered_or_arrives(tab, floor, staffed):
    dealer = floor.at("pit-1", "dealer")
    first, second = (ask_for_a_fill(dealer, amount) for amount in (100, 200))
    page = tab("/pit", "supervisor")
    before = page.locator(f"#request-{second}").bounding_box()
    staffed.grant_approval(first)
    expect(page.locator(f"#request-{ask_for_a_fill(dealer, 300)}")).to_be_visible()
    expect(page.locator(f"#request-{first}")).to_be_hidden()
    assert page.locator(f"#request-{second}").bounding_box() == before


def test_after_idling_approving_asks_for_the_pin(tab, floor, staffed, monkeypatch):
    ask_for_a_fill(floor.at("pit-1", "dealer"), 100)
    page = tab("/pit", "supervisor")
    with monkeypatch.context() as patch:
        patch.setattr(visit, "IDLE", timedelta(0))
        send(page, "Approve")
    shows(page, "#refusal", "left idle")
    enter(page, None, "0000")
    assert staffed.approvals().approvals
    enter(page, None, "supervisor-pin")
    shows(page, "#request", "approved by supervisor")


def test_a_call_from_the_console_leads_to_the_player(tab, floor, staffed):
    page = tab("/pit", "supervisor")
    enter_a_name = page.get_by_role("searchbox")
    enter_a_name.fill("bo")
    with page.expect_navigation():
        enter_a_name.press("Enter")
    send(page, "Exclude from play", reason="Asked to be")
    page.goto("/pit")
    assert turned_down(attended(floor.at("pit-1", "dealer")), "b bo 50") == "player_excluded"
    follow(page, "T1 calls the supervisor (bo: player excluded)")
    shows(page, "#standing", "Excluded")
    check_usable(page, "player")
    send(page, "Acknowledge")
    assert staffed.floor().alerts == ()


def test_a_supervisor_runs_a_table_with_the_manager_signing_at_their_screen(tab, staffed):
    page = tab("/pit/table?table=T1", "supervisor")
    send(page, "Check", tray="4,990")
    shows(page, "#answer .bad", "Tray: 10.00 short")
    send(page, "Change the limits", max_ante="200")
    check_usable(page, "table")
    for button, fields in [
        ("Enter the slip", {"count": "100x5"}),
        ("Count, and play on", {"tray": "5,500"}),
        ("Count and close", {"tray": "5,500"}),
        ("Enter the drop", {"count": "0"}),
        ("Open", {"tray": "5,500"}),
    ]:
        send(page, button, **fields)
        send(page, "Approve here", approver="manager", pin="manager-pin")
        shows(page, "#request .good", "approved by manager")
    assert (staffed.floor().tables[0].tray, staffed.table("T1").rules.max_ante) == (
        5_500_00,
        200_00,
    )


def test_an_auditor_sees_the_floor_and_is_offered_no_button_of_the_pits(tab, floor, staffed):
    ask_for_a_fill(floor.at("pit-1", "dealer"), 100)
    staffed.buy_in("bo", dollars(8_000))
    page = tab("/pit", "auditor")
    assert page.get_by_role("button").all_inner_texts() == ["Sign out", "Find"]
    follow(page, "T1")
    assert page.get_by_role("button").all_inner_texts() == ["Sign out"]
