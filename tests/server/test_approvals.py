"""A dealer asks for one command, and a supervisor at another screen approves that one, once."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from reddog_ledger import LedgerError
from reddog_schemas.commands.cage import Adjust
from reddog_schemas.commands.hand import CorrectHand, Deal, Draw, TruePlay, VoidHand
from reddog_schemas.commands.people import AddStaff
from reddog_schemas.commands.table import EnterSlip
from tests.support import balances, deal_a_spread, play, refused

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
    assert balances(staffed)["bo"] == 1_005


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
    asked, own = dealer.ask_approval(VOID).approval, pit.ask_approval(VOID).approval
    cashier = floor.at("office", "cashier")
    for attempt in dealer.grant_approval, cashier.grant_approval, cashier.decline_approval:
        with refused("not_permitted"):
            attempt(asked)
    with refused("not_permitted"):
        cashier.approval(asked)
    with refused("self_approval"):
        pit.grant_approval(own)


def test_a_request_ends_when_it_is_declined_taken_back_or_left(clock, dealer, pit):
    asked = [dealer.ask_approval(VOID).approval for _ in range(3)]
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
        ("not_permitted", AddStaff(staff="me", role="manager", pin="1234")),
        ("not_permitted", Adjust(player="ann", amount=5_00, reason="x")),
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
