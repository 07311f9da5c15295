"""The letter to the patron, and the regulator's case file."""

import re
from pathlib import Path

import pytest

from reddog_ledger import verify
from tests.support import play, refused


@pytest.fixture
def case(clock, staffed, supervisor):
    """ann disputes T1-5 of nine hands, in which bo, who is Robert Quist, bet 37.00."""
    staffed.change_profile(name="Lakeside <Casino>", licence="L-17")
    staffed.rename_player("ann", name="Ann <i>Lee")
    staffed.rename_player("bo", name="Robert Quist")
    staffed.sign_in("cashier", "cashier-pin")
    clock.tick(3_600)
    staffed.sign_in("dealer", "dealer-pin")
    for _ in range(9):
        play(staffed, "5h 9c 7d", {"ann": 25, "bo": 37})
        clock.tick(60)
    staffed.sign_in("auditor", "auditor-pin")
    staffed.open_dispute("T1-5", "ann", 50_00, claim="<script>I raised")
    staffed.note_dispute("D1", "Tape 9 is blank")
    clock.tick(86_400)
    reason = "BO was paid first, and Mr Quist agrees about both"
    staffed.resolve_dispute("D1", "goodwill", reason=reason, pay=20_00, approver=supervisor)
    return staffed


def words_of(file):
    body = Path(file).read_text(encoding="utf-8").partition("<body>")[2].partition("<details>")[0]
    return " ".join(re.sub("<[^>]+>", " ", body).split())


def test_the_letter_answers_the_patron_with_nothing_of_other_players_or_the_notes(case):
    written = case.write_dispute_letter("d1", "letter.html", text="A jack <b>was due.")
    words, whole = words_of("letter.html"), Path("letter.html").read_text(encoding="utf-8")
    for expected in (
        *("Lakeside &lt;Casino&gt;", "Issued 2026-03-05 16:09 CST", "Dear Ann &lt;i&gt;Lee"),
        *(
            "&lt;script&gt;I raised",
            "25.00 none +50.00",
            "owe you 20.00",
            "A jack &lt;b&gt;was due",
        ),
    ):
        assert expected in words
    assert re.findall(r"(?i)\bbo\b|quist|37\.00|74\.00|tape 9|auditor|supervisor", whole) == []
    assert ("about both" in whole, written.warnings) == (False, ())


def test_the_letter_shows_nothing_of_an_entry_that_is_another_players(case):
    case.open_dispute(None, "ann", 5_00, claim="That was my money, not Robert's", entry=5)
    written = case.write_dispute_letter("D2", "letter.html")
    assert re.findall(r"\bbo\b|1,000", words_of("letter.html")) == []
    assert "not Robert&#39;s" in words_of("letter.html")
    assert "no ruling" in written.warnings[0]


def test_the_case_file_has_the_timeline_the_staff_and_the_neighbouring_hands(case):
    case.write_dispute_file("D1", "file.html")
    words = words_of("file.html")
    for expected in "Issued 2026-03-05 16:09", "Tape 9 is blank", "approved by supervisor", "74.00":
        assert expected in words
    staff, hands = re.search("Staff on duty(.*)Neighbouring hands(.*)Evidence", words).groups()
    assert re.findall(r"(\w+) \1 2026", staff) == ["dealer", "auditor", "supervisor"]
    assert re.findall("T1-([0-9])", hands) == list("2345678")


def test_the_case_file_verifies_until_a_word_of_it_is_changed(case):
    file, key = Path(case.write_dispute_file("D1", "file.html").file), case.info().public_key
    assert verify(file, public_key=key).ok
    file.write_bytes(file.read_bytes().replace(b"is blank", b"is clear"))
    assert not verify(file, public_key=key).ok


def test_a_case_file_with_no_hand_lists_the_hands_of_that_time(case):
    when = case.hand("T1-5").events[0].at
    case.open_dispute(None, "ann", 5_00, claim="Some hand", table="T1", around=when)
    case.open_dispute(None, "ann", 5_00, claim="Short", entry=3)
    for dispute in ("D2", "D3"):
        case.write_dispute_file(dispute, f"{dispute}.html")
    assert re.findall("T1-([0-9])", words_of("D2.html")) == list("123456789")
    assert "ann buys in for 1,000.00" in words_of("D3.html")


def test_a_name_that_is_not_a_pages_is_refused(ledger):
    with refused("bad_format"):
        ledger.write_dispute_letter("D1", "letter.pdf")


def test_the_case_file_does_not_doubt_the_houses_own_signature(case):
    assert case.write_dispute_file("D1", "file.html").warnings == ()
    assert "No public key" not in words_of("file.html")


def test_a_claim_under_an_id_that_is_later_merged_is_about_the_players_own_bet(case, supervisor):
    case.sign_in("manager", "manager-pin")
    case.add_player("cy")
    assert "no ante" in case.open_dispute("T1-1", "cy", 1_00, claim="Mine").warnings[0]
    case.merge_players("cy", "ann", reason="One person", approver=supervisor)
    assert "no ante" not in " ".join(case.dispute("D2").warnings)
