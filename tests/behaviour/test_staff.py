from pathlib import Path

import pytest

from reddog_ledger import Approver, Ledger, Refused
from tests.support import dollars, play, refused

EVERYONE = "dealer cashier supervisor auditor manager"
# Each fails later, on what it names, for anyone who gets past the check of their role.
WHO_MAY = [
    ("dealer supervisor manager", lambda it: it.ante("T9", "ann", 5_00)),
    ("dealer supervisor manager", lambda it: it.tip("T9", "ann", 5_00)),
    ("dealer supervisor manager", lambda it: it.close_table("T9")),
    ("dealer supervisor manager", lambda it: it.void("T9-1", reason="x")),
    ("dealer cashier supervisor manager", lambda it: it.add_player("ann")),
    ("dealer cashier supervisor manager", lambda it: it.buy_in("cy", 5_00, table="T1")),
    ("dealer cashier supervisor manager", lambda it: it.fill("T9", 5_00)),
    ("dealer cashier supervisor manager", lambda it: it.reverse(999, reason="x")),
    ("cashier supervisor manager", lambda it: it.buy_in("cy", 5_00)),
    ("cashier supervisor manager", lambda it: it.cash_out("cy", 5_00)),
    ("cashier supervisor manager", lambda it: it.drop("T9", 5_00)),
    ("cashier supervisor manager", lambda it: it.adjust("cy", 5_00, reason="x")),
    ("supervisor manager", lambda it: it.change_rules("T9", decks=2)),
    ("supervisor manager", lambda it: it.exclude_player("cy", reason="x")),
    ("supervisor auditor manager", lambda it: it.note_dispute("D9", "x")),
    ("auditor manager", lambda it: it.close_day()),
    ("manager", lambda it: it.forget_player("cy")),
    ("manager", lambda it: it.change_staff("nobody", active=False)),
    ("manager", lambda it: it.change_thresholds()),
]


@pytest.mark.parametrize("role", EVERYONE.split())
def test_each_role_is_refused_just_what_it_may_not_do(staffed, role):
    staffed.sign_in(role, f"{role}-pin")
    barred = []
    for _, action in WHO_MAY:
        with pytest.raises(Refused) as refusal:
            action(staffed)
        barred.append(refusal.value.code == "not_permitted")
    assert barred == [role not in roles.split() for roles, _ in WHO_MAY]


def test_a_new_ledger_is_open_and_its_reports_say_so(unstaffed):
    done = unstaffed.buy_in("ann", 5_00)
    assert (done.by, done.verified) == ("pit", False)
    assert "unverified" in unstaffed.daily_report().notes[0]


def test_the_first_member_of_staff_is_a_manager_and_then_every_write_needs_a_pin(
    unstaffed, location
):
    with refused("last_manager"):
        unstaffed.add_staff("d1", role="dealer", pin="1234")
    unstaffed.add_staff("M1", role="manager", pin="1234")
    for by, pin, code in [(None, None, "staff_required"), ("m1", None, "pin_required")]:
        with Ledger.open(location, by=by, pin=pin) as other, refused(code):
            other.buy_in("ann", 5_00)
    with Ledger.open(location, by="m1", pin="1234") as other:
        done = other.buy_in("ann", 5_00)
    assert (done.by, done.verified) == ("M1", True)


def test_a_mend_needs_a_second_person_who_is_a_supervisor_or_manager(staffed, supervisor):
    play(staffed, "5h 9c 7d", {"ann": 10})
    staffed.sign_in("supervisor", "supervisor-pin")
    for approver, code in [
        (None, "approval_required"),
        (Approver("SUPERVISOR", "supervisor-pin"), "self_approval"),
        (Approver("cashier", "cashier-pin"), "not_permitted"),
        (Approver("cashier"), "not_permitted"),
        (Approver("manager"), "approver_pin_required"),
        (Approver("manager", "0000"), "wrong_pin"),
    ]:
        with refused(code):
            staffed.void("T1-1", reason="Misdeal", approver=approver)
    staffed.sign_in("dealer", "dealer-pin")
    staffed.void("T1-1", reason="Misdeal", approver=supervisor)
    staffed.sign_in("auditor", "auditor-pin")
    lines = staffed.exceptions_report().exceptions[-2:]
    assert [(line.kind, line.by, line.approver) for line in lines] == [
        ("sign in failed", "supervisor", None),
        ("void", "dealer", "supervisor"),
    ]
    assert staffed.audit().ok


def fail(ledger, times):
    for _ in range(times):
        with refused("wrong_pin"):
            ledger.sign_in("dealer", "0000")


def test_five_wrong_pins_lock_an_id_for_a_quarter_of_an_hour(clock, staffed):
    fail(staffed, 5)
    clock.tick(14 * 60)
    with refused("staff_locked", "Wait 1 min"):
        staffed.sign_in("dealer", "dealer-pin")
    clock.tick(60)
    staffed.sign_in("dealer", "dealer-pin")
    assert staffed.ante("T1", "ann", 5_00).status == "betting"


def test_a_right_pin_ends_the_run_of_wrong_ones(staffed):
    fail(staffed, 4)
    staffed.sign_in("dealer", "dealer-pin")
    staffed.ante("T1", "ann", 5_00)
    fail(staffed, 4)
    staffed.sign_in("auditor", "auditor-pin")
    assert not any(row.locked_until for row in staffed.staff().staff)
    assert staffed.audit().ok


def test_a_reset_unlocks_an_id_and_ends_its_sign_in(staffed, location):
    with Ledger.open(location) as terminal:
        terminal.sign_in("dealer", "dealer-pin")
        fail(staffed, 5)
        staffed.set_pin("dealer", "fresh")
        with refused("pin_required", "has ended"):
            terminal.ante("T1", "ann", 5_00)
        terminal.sign_in("dealer", "fresh")
        terminal.set_pin("dealer", "my own")
        assert terminal.ante("T1", "ann", 5_00).status == "betting"
        with refused("not_permitted"):
            terminal.set_pin("manager", "mine now")


def test_disabling_someone_stops_them_at_once_but_never_the_last_manager(staffed, location):
    with Ledger.open(location, by="cashier", pin="cashier-pin") as cage:
        cage.buy_in("ann", dollars(5))
        staffed.change_staff("cashier", active=False)
        with refused("staff_disabled"):
            cage.buy_in("ann", dollars(5))
    for change in ({"active": False}, {"role": "dealer"}):
        with refused("last_manager"):
            staffed.change_staff("manager", **change)


def test_a_pin_is_not_recovered_while_a_manager_has_one(staffed):
    with refused("not_permitted"):
        staffed.recover_pin("manager", "mine now")


def test_no_pin_is_stored_or_shown(staffed, path):
    with refused("wrong_pin"):
        staffed.sign_in("dealer", "wrong-pin")
    stored = path.read_bytes() + Path(f"{path}-wal").read_bytes()
    assert b"-pin" not in stored
    assert "-pin" not in repr(Approver("boss", "boss-pin"))
