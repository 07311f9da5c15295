"""A dealer is asked once about an entry that is more likely a slip."""

import pytest

from tests.cli.console.support import at_the_screen, attended, say, turned_down
from tests.support import balances, dollars

IS_IT_RIGHT = "Is it right (yes or no)"
APPROVED = ("supervisor", "supervisor-pin")
DOUBTS = [
    ("credit 9,000", "exceeds", "more than the tray at T1 should hold."),
    ("b ann 30,000 --tender wire", "large", "a large amount, above 25,000.00."),
]


def accepted(ledger):
    lines = ledger.exceptions_report().exceptions
    return [line.summary for line in lines if line.kind == "doubt accepted"]


@pytest.mark.parametrize(("line", "kind", "words"), DOUBTS)
def test_a_yes_writes_the_entry_and_logs_the_acceptance(unstaffed, line, kind, words):
    shift, records = attended(unstaffed), unstaffed.info().records
    say(shift, line)
    assert (shift.question.prompt, unstaffed.info().records) == (IS_IT_RIGHT, records)
    assert f"? That is {words}" in shift.question.about
    say(shift, "yes")
    assert (shift.question, unstaffed.info().records) == (None, records + 1)
    assert any(words in each and kind in each for each in accepted(unstaffed))
    assert unstaffed.audit().ok


@pytest.mark.parametrize("line", [line for line, *_ in DOUBTS])
def test_anything_but_a_yes_writes_nothing(unstaffed, line):
    shift, head = attended(unstaffed), unstaffed.info().head
    for answer in "no", "y", line:
        say(shift, line)
        assert (turned_down(shift, answer), shift.question) == ("not_confirmed", None)
    say(shift, line)
    assert shift.cancel().text == "Cancelled."
    assert unstaffed.info().head == head


def test_a_yes_is_for_one_entry_only(unstaffed):
    shift = attended(unstaffed)
    say(shift, "in ann 30,000", "yes", "in ann 30,000")
    assert (shift.question.prompt, balances(unstaffed)["ann"]) == (IS_IT_RIGHT, 31_000)


def test_a_large_amount_of_cash_is_asked_about_once_before_the_supervisor_is_called(unstaffed):
    unstaffed.fill("T1", dollars(25_000))
    shift = attended(unstaffed)
    say(shift, "b ann 26,000", "yes")
    assert shift.question.about == "Call the supervisor."
    unstaffed.identify_player("ann", document="Passport 1")
    say(shift, "yes")
    assert (shift.question, balances(unstaffed)["ann"]) == (None, 27_000)
    assert len(accepted(unstaffed)) == 1


def test_with_staff_a_large_amount_asks_for_a_supervisor_instead(staffed):
    shift = attended(staffed)
    say(shift, "in ann 30,000")
    assert shift.question.prompt == "Supervisor's id"
    say(shift, *APPROVED)
    assert (balances(staffed)["ann"], accepted(staffed)) == (31_000, [])


def test_a_supervisor_who_is_called_after_a_yes_is_shown_the_doubt(staffed):
    shift = attended(staffed)
    say(shift, "b ann 30,000 wire", "yes")
    assert shift.question.prompt == "Supervisor's id"
    assert "Sell ann 30,000. That is more than the tray" in shift.question.about


def test_the_supervisor_who_approves_a_credit_is_there_when_it_is_doubted(staffed):
    async def scene(dealer):
        seen = await dealer.types("credit 9,000\rsupervisor\rsupervisor-pin\r")
        assert IS_IT_RIGHT in seen
        assert "more than the tray" in seen
        assert "Credit slip 1" in await dealer.types("yes\r")

    at_the_screen(staffed, "T1", scene)
    assert len(accepted(staffed)) == 1
