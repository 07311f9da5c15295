"""Second claims and payments, disputes with no hand, and reopening."""

from datetime import datetime

import pytest

from reddog_ledger import Correction, verify
from tests.support import balances, play, refused


@pytest.fixture
def case(clock, ledger):
    play(ledger, "5h 9c 7d", {"ann": 25, "bo": 10})
    return ledger.open_dispute("T1-1", "ann", 50_00, claim="I raised")


def listed(ledger, kind="dispute payment"):
    return [line.summary for line in ledger.exceptions_report().exceptions if line.kind == kind]


def test_a_second_claim_by_the_same_player_names_the_first(clock, ledger, case):
    assert ledger.open_dispute("T1-1", "bo", 5_00, claim="Me too").repeats is None
    ledger.add_player("annie")
    ledger.merge_players("ann", "annie", reason="One person")
    again = ledger.open_dispute("t1-1", "annie", 5_00, claim="Again")
    assert again.warnings == ("annie has made a claim on this before: D1.",)
    ledger.open_dispute("T1-1", "annie", 5_00, claim="And again")
    assert [each.repeats for each in ledger.disputes().disputes] == [None, None, "D1", "D1"]


def test_a_payment_above_the_claim_is_warned_of_and_listed(clock, ledger, case):
    ledger.open_dispute("T1-1", "bo", 5_00, claim="Me too")
    assert ledger.resolve_dispute("D2", "goodwill", reason="All", pay=5_00).warnings == ()
    above = ledger.resolve_dispute("D1", "goodwill", reason="More", pay=50_01, accept=["repeat"])
    words = "D1 pays 50.01, which is above the claim of 50.00"
    assert (above.warnings[0].startswith(words), listed(ledger)) == (True, [words])


def test_a_second_payment_is_warned_of_and_listed_but_a_link_to_the_first_is_none(
    clock, ledger, case
):
    raised = Correction(raises={"ann": 25_00})
    upheld = ledger.resolve_dispute("D1", "upheld", reason="Seen", correction=raised)
    assert (upheld.warnings, upheld.paid) == ((), 50_00)
    ledger.open_dispute("T1-1", "ann", 50_00, claim="Never paid")
    assert ledger.resolve_dispute("D2", "upheld", reason="Paid", link=upheld.remedy).warnings == ()
    ledger.reopen_dispute("D2", reason="Still unhappy")
    second = ledger.resolve_dispute("D2", "goodwill", reason="Loud", pay=10_00, accept=["repeat"])
    words = f"D2 pays 10.00, a second payment after 50.00 under D1 (#{upheld.remedy})"
    assert (second.warnings[0].startswith(f"{words}."), listed(ledger)) == (True, [words])


def test_a_reopened_dispute_is_open_and_its_case_file_keeps_every_ruling(clock, ledger, case):
    with refused("no_change"):
        ledger.reopen_dispute("D1", reason="Already open")
    ledger.resolve_dispute("D1", "goodwill", reason="First thoughts", pay=20_00)
    assert ledger.reopen_dispute("d1", reason="Footage").ruling is None
    assert [each.dispute for each in ledger.disputes(only_open=True).disputes] == ["D1"]
    assert listed(ledger, "dispute reopened") == ["Dispute reopened (Footage)"]
    assert ledger.resolve_dispute("D1", "denied", reason="No raise").owed == 20_00
    page = ledger.dispute_file("D1", "e.html").text.partition("<details>")[0]
    assert all(words in page for words in ("First thoughts", "is granted 20.00", "No raise"))
    checked = verify(ledger.evidence("T1-1"), public_key=ledger.info().public_key)
    assert (checked.ok, ledger.audit().ok) == (True, True)


def test_a_dispute_about_an_entry_is_remedied_by_its_reversal(clock, ledger):
    sale, other = ledger.cash_out("ann", 100_00), ledger.buy_in("bo", 5_00)
    case = ledger.open_dispute(None, "ann", 100_00, claim="Never paid", entry=sale.position)
    assert (case.hand, case.replay_ok, case.about) == (None, None, f"entry #{sale.position}")
    with refused("wrong_remedy", "names no hand"):
        ledger.resolve_dispute("D1", "upheld", reason="Seen", void=True)
    wrong = ledger.reverse(other.position, reason="Another matter")
    with refused("wrong_remedy"):
        ledger.resolve_dispute("D1", "upheld", reason="Seen", link=wrong.position)
    right = ledger.reverse(sale.position, reason="Not paid")
    assert ledger.resolve_dispute("D1", "upheld", reason="Seen", link=right.position).paid == 100_00
    assert (balances(ledger)["ann"], ledger.audit().ok) == (1_000, True)


def test_a_dispute_about_a_table_is_remedied_once_its_hand_is_found(clock, ledger, case):
    when = datetime.fromisoformat("2026-03-04 14:55")
    ledger.open_dispute(None, "bo", 600_00, claim="Some hand", table="t1", around=when)
    assert ledger.record_notice("D2").table == "T1"
    assert ledger.floor().alerts[-1].text == "D2 is open: bo claims 600.00 on table T1."
    fixed = ledger.correct("T1-1", raises={"bo": 10_00}, reason="Found")
    assert ledger.resolve_dispute("D2", "upheld", reason="Found", link=fixed.position).paid == 20_00
    assert ledger.audit().ok


def test_the_shell_tells_a_hand_an_entry_and_a_table_apart(clock, reddog, ledger, case):
    ledger.open_table("3")
    ledger.open_table("A-1")
    for typed, about in {
        "t1-1": "T1-1",
        "t1": "table T1",
        "a-1": "table A-1",
        "3": "table 3",
        "'#3'": "entry #3",
        "5": "entry #5",
    }.items():
        assert reddog.json(f"dispute open {typed} ann 5 --claim x")["about"] == about
    assert "as bo's, and not ann's" in reddog("dispute show D7")
    assert reddog.refusal("dispute open 1 ann 5 --claim x") == (3, "no_receipt")
    assert reddog.refusal("dispute open T1-1 ann 5 --claim x --around 14:00") == (2, "bad_usage")
