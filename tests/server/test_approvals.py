"""A dealer asks for one command, and a supervisor at another screen approves that one, once."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from reddog_ledger import LedgerError, count_of
from reddog_schemas.commands.cage import Adjust, AdmitGuest, BuyIn
from reddog_schemas.commands.drawer import CloseDrawer
from reddog_schemas.commands.hand import CorrectHand, Deal, Draw, TruePlay, VoidHand
from reddog_schemas.commands.people import AddStaff, SetPin
from reddog_schemas.commands.table import CloseTable, EnterSlip
from tests.support import balances, deal_a_spread, debts, play, refused

VOID = VoidHand(hand="T1-1", reason="Misdeal")


@pytest.fixture
def dealer(floor):
    dealer = floor.at("pit-1", "dealer")
    play(dealer, "5h 9c 7d", {"ann": 10})
    return dealer


@pytest.fixture
def pit(floor):
    return floor.at("office", "supervisor")


def test_the_supervisor_sees_what_would_move_and_the_grant_moves_just_that(dealer, pit, staffed):
    asked = dealer.ask_approval(VOID)
    assert balances(staffed)["ann"] == 1_020
    [seen] = pit.approvals().approvals
    assert (seen, seen.by, seen.terminal, seen.status) == (asked, "dealer", "pit-1", "waiting")
    assert {(gain.holder, gain.amount) for gain in seen.gains} == {("ann", -20_00), ("T1", 20_00)}
    granted = pit.grant_approval(seen.approval)
    void = staffed.hand("T1-1").events[-1]
    assert (void.by, void.approver, (void.summary,)) == ("dealer", "supervisor", seen.summaries)
    assert (granted.position, balances(staffed)["ann"]) == (void.position, 1_000)
    assert dealer.approval(asked.approval).status == "granted"
    assert pit.approvals().approvals == ()
    assert staffed.audit().ok


def test_the_supervisor_sees_a_counts_shortage_and_both_get_it_with_the_grant(dealer, pit):
    asked = dealer.ask_approval(CloseTable(table="T1", tray=4_855_00))
    assert "Tray: 125.00 short." in asked.details
    granted = pit.grant_approval(asked.approval).outcome
    assert granted == dealer.approval(asked.approval).outcome
    assert granted.tray_over_short == -125_00


def test_the_supervisor_sees_a_fills_drawer_and_stacks(dealer, staffed, supervisor):
    staffed.open_drawer("W1", cash=1_000_00, chips=1_000_00, approver=supervisor)
    stacks = count_of([(25_00, 20), (5_00, 4)])
    assert dealer.ask_approval(EnterSlip(table="T1", kind="fill", count=stacks)).details == (
        "It goes through drawer W1.",
        "Stacks: 20 of 25.00, 4 of 5.00.",
    )


def test_the_supervisor_sees_a_corrections_cards_and_the_debt_that_it_leaves(dealer, staffed):
    staffed.cash_out("ann", None)
    correction = CorrectHand(hand="T1-1", correction=TruePlay(cards=("5h", "9c", "Kd")), reason="x")
    details = dealer.ask_approval(correction).details
    assert "The cards were 5♥ 9♣ 7♦, and become 5♥ 9♣ K♦." in details
    assert "It leaves ann owing 30.00." in details


def test_both_are_told_that_a_granted_sale_is_reportable(floor, pit, staffed):
    staffed.identify_player("ann", document="Passport 1")
    cashier = floor.at("office", "cashier")
    asked = cashier.ask_approval(BuyIn(player="ann", amount=30_000_00))
    for told in asked, pit.grant_approval(asked.approval), cashier.approval(asked.approval):
        assert "Reportable" in " ".join(told.details)


def test_a_drawers_close_is_stale_once_the_drawer_has_sold_more(floor, pit, staffed, supervisor):
    staffed.open_drawer("W1", cash=1_000_00, chips=1_000_00, approver=supervisor)
    cashier = floor.at("office", "cashier")
    asked = cashier.ask_approval(CloseDrawer(drawer="W1", cash=1_000_00, chips=1_000_00))
    cashier.buy_in("ann", 500_00)
    with refused("approval_stale"):
        pit.grant_approval(asked.approval)


def test_a_guests_large_buy_in_is_granted_whatever_was_written_meanwhile(dealer, pit, staffed):
    staffed.change_controls(large=1_000_00)
    asked = dealer.ask_approval(AdmitGuest(table="T1", amount=2_000_00))
    staffed.add_player("cy")
    guest = pit.grant_approval(asked.approval).outcome
    assert (guest.player, guest.balance) == (f"guest-{asked.approval}", 2_000_00)
    assert staffed.audit().ok


def test_the_same_fill_asked_for_twice_is_a_doubt(dealer, floor):
    fill = EnterSlip(table="T1", kind="fill", count=500_00)
    first = dealer.ask_approval(fill)
    with refused("doubt_not_accepted", f"#{first.approval}") as caught:
        floor.at("office", "cashier").ask_approval(fill)
    assert dealer.ask_approval(fill, accept=caught.value.accept).status == "waiting"


def test_a_request_spends_the_ref_of_its_command(dealer, pit, staffed, supervisor):
    fill = EnterSlip(table="T1", kind="fill", count=500_00)
    asked = dealer.ask_approval(fill, ref="slip 1")
    with refused("already_asked", "waiting"):
        dealer.execute(fill, ref="slip 1", approver=supervisor)
    granted, head = pit.grant_approval(asked.approval), staffed.info().head
    assert dealer.execute(fill, ref="slip 1", approver=supervisor) == granted.outcome
    assert staffed.info().head == head
    dealer.execute(fill, ref="slip 2", approver=supervisor)
    with refused("ref_reused", "entered already"):
        dealer.ask_approval(fill, ref="slip 2")


def test_two_supervisors_at_once_pay_once(floor, staffed):
    asked = floor.at("office", "cashier").ask_approval(Adjust(player="bo", amount=5_00, reason="x"))

    def grant(staff):
        try:
            return floor.at("office", staff).grant_approval(asked.approval).status
        except LedgerError as refusal:
            return refusal.code

    with ThreadPoolExecutor() as threads:
        assert sorted(threads.map(grant, ["supervisor", "manager"])) == [
            "approval_ended",
            "granted",
        ]
    assert debts(staffed) == {"bo": 5}


def test_a_request_whose_effect_has_changed_is_not_granted(dealer, pit, staffed, supervisor):
    asked = dealer.ask_approval(VOID)
    staffed.correct("T1-1", antes={"ann": 100_00}, reason="Misread", approver=supervisor)
    head = staffed.info().head
    with refused("approval_stale"):
        pit.grant_approval(asked.approval)
    assert staffed.info().head == head


def test_another_tables_slip_does_not_spoil_a_request(dealer, pit, staffed, supervisor):
    asked = dealer.ask_approval(EnterSlip(table="T1", kind="fill", count=500_00))
    staffed.fill("T2", 100_00, approver=supervisor)
    assert asked.summaries == ("Fill: 500.00 at T1",)
    assert pit.grant_approval(asked.approval).status == "granted"
    assert staffed.audit().ok


def test_only_another_supervisor_or_manager_approves(dealer, floor, pit):
    asked = dealer.ask_approval(VOID).approval
    own = pit.ask_approval(VOID, accept=["repeat"]).approval
    cashier = floor.at("office", "cashier")
    for attempt in dealer.grant_approval, cashier.grant_approval, cashier.decline_approval:
        with refused("not_permitted"):
            attempt(asked)
    with refused("not_permitted"):
        cashier.approval(asked)
    with refused("self_approval"):
        pit.grant_approval(own)


def test_a_request_ends_when_it_is_declined_taken_back_or_left(clock, dealer, pit):
    asked = [dealer.ask_approval(VOID, accept=["repeat"]).approval for _ in range(3)]
    pit.decline_approval(asked[0])
    dealer.decline_approval(asked[1])
    clock.tick(15 * 60 + 1)
    assert [dealer.approval(each).status for each in asked] == ["declined", "withdrawn", "expired"]
    assert pit.approvals().approvals == ()
    for each in asked:
        with refused("approval_ended"):
            pit.grant_approval(each)


@pytest.mark.parametrize(
    ("code", "stop"),
    [
        ("bad_token", lambda house: house.revoke_terminal("pit-1")),
        ("staff_disabled", lambda house: house.change_staff("dealer", active=False)),
        ("approval_ended", lambda house: house.set_pin("dealer", "a new one")),
    ],
)
def test_a_request_falls_with_whoever_made_it(dealer, pit, staffed, code, stop):
    asked = dealer.ask_approval(VOID)
    stop(staffed)
    with refused(code):
        pit.grant_approval(asked.approval)


@pytest.mark.parametrize(
    ("code", "command"),
    [
        ("not_permitted", Deal(table="T1")),
        ("not_permitted", Draw(table="T1")),
        ("wrong_terminal", AddStaff(staff="me", role="manager", pin="1234")),
        ("not_permitted", SetPin(staff="dealer", pin="1234")),
        ("wrong_terminal", Adjust(player="ann", amount=5_00, reason="x")),
        ("wrong_terminal", VoidHand(hand="T2-1", reason="x")),
        ("unknown_hand", CorrectHand(hand="T1-9", correction=TruePlay(), reason="x")),
    ],
)
def test_what_could_not_be_done_is_not_asked(dealer, staffed, code, command):
    head = staffed.info().head
    with refused(code):
        dealer.ask_approval(command)
    assert staffed.info().head == head


def test_asking_to_void_a_live_hand_shows_nothing_of_its_seed(floor, staffed, tmp_path):
    dealer = floor.at("pit-2", "dealer")
    hand = deal_a_spread(dealer)
    asked = dealer.ask_approval(VoidHand(hand=hand.hand, reason="x"))
    staffed.export(tmp_path / "log.jsonl")
    assert (
        dealer.draw("T2").seed not in asked.model_dump_json() + (tmp_path / "log.jsonl").read_text()
    )


def test_a_supervisor_answers_from_a_shell(dealer, reddog, monkeypatch):
    number = dealer.ask_approval(VOID).approval
    monkeypatch.setenv("REDDOG_PIN", "supervisor-pin")
    assert "-20.00  bankroll ann" in reddog("approval list")
    assert "granted" in reddog(f"approval grant {number} --by supervisor")
    assert reddog("approval list") == "Nothing is waiting.\n"
