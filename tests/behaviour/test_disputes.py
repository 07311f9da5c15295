from datetime import datetime

import pytest

from reddog_ledger import Correction
from tests.scenes import exceptions
from tests.support import balances, debts, dollars, play, refused


@pytest.fixture
def case(clock, ledger):
    play(ledger, "5h 9c 7d", {"ann": 25})
    return ledger.open_dispute("t1-1", "ANN", dollars(50), claim="I raised and was not paid")


def test_opening_a_dispute_replays_the_hand_and_signs_a_checkpoint(clock, ledger, case):
    assert (case.dispute, case.hand, case.player, case.replay_ok) == ("D1", "T1-1", "ann", True)
    assert ledger.audit([case.checkpoint]).past_checkpoint == 0
    assert ledger.hand("T1-1").disputes == ("D1",)


@pytest.mark.parametrize(
    ("ruling", "remedy", "owed", "type"),
    [
        ("upheld", {"correction": Correction(raises={"ann": 25_00})}, 50, "correction"),
        ("upheld", {"void": True}, -50, "void"),
        ("goodwill", {"pay": 20_00}, 20, "adjustment"),
    ],
)
def test_a_ruling_makes_its_remedy_and_links_to_it(clock, ledger, case, ruling, remedy, owed, type):
    resolved = ledger.resolve_dispute("d1", ruling, reason="Footage", **remedy)
    [line] = exceptions(ledger)
    assert (resolved.ruling, resolved.remedy, line.kind) == (ruling, line.position, type)
    assert (balances(ledger)["ann"], debts(ledger)) == (1_050, {"ann": owed})
    with refused("already_resolved"):
        ledger.resolve_dispute("D1", "denied", reason="Second thoughts")


def test_a_ruling_can_link_only_to_a_mend_of_its_hand_or_player(clock, ledger, case):
    other = ledger.adjust("bo", dollars(5), reason="Goodwill")
    with refused("wrong_remedy"):
        ledger.resolve_dispute("D1", "goodwill", reason="Paid", link=other.position)
    with refused("wrong_remedy"):
        ledger.resolve_dispute("D1", "denied", reason="Paid", pay=5_00)
    own = ledger.adjust("ann", dollars(5), reason="Goodwill")
    assert ledger.resolve_dispute("D1", "goodwill", reason="Paid", link=own.position).remedy


def test_a_remedy_needs_the_usual_approval(clock, case, staffed, supervisor):
    staffed.sign_in("auditor", "auditor-pin")
    with refused("approval_required"):
        staffed.resolve_dispute("D1", "goodwill", reason="No footage", pay=20_00)
    staffed.resolve_dispute("D1", "goodwill", reason="No footage", pay=20_00, approver=supervisor)
    assert (debts(staffed), staffed.audit().ok) == ({"ann": 20}, True)


def test_a_claim_of_500_needs_notice_and_its_time_is_kept(clock, ledger, case):
    below = ledger.open_dispute("T1-1", "ann", dollars(499.99), claim="More")
    at = ledger.open_dispute("T1-1", "ann", dollars(500), claim="Much more")
    assert (below.needs_notice, at.needs_notice, "needs notice" in at.warnings[0]) == (
        False,
        True,
        True,
    )
    clock.tick(26 * 3_600)
    told = ledger.record_notice("D3", at=datetime.fromisoformat("2026-03-04 16:00"))
    assert (told.notified.isoformat(), told.warnings) == ("2026-03-04T16:00:00-06:00", ())
    ledger.resolve_dispute("D2", "denied", reason="Withdrawn")
    still_open = ledger.disputes(only_open=True).disputes
    assert [(each.dispute, each.age_hours) for each in still_open] == [("D1", 26), ("D3", 26)]


def test_a_claim_without_a_seat_is_warned_of_and_a_notice_before_the_hand_refused(
    clock, ledger, case
):
    assert "no ante of bo's" in ledger.open_dispute("T1-1", "bo", 0, claim="I was in").warnings[0]
    with refused("wrong_day"):
        ledger.record_notice("D1", at=datetime.fromisoformat("2020-01-01 10:00"))
