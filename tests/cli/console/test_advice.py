import pytest

from reddog_cli.console.replies import advice_for
from reddog_ledger import NextStep, Refused, Unusable


@pytest.mark.parametrize(
    ("hint", "commands", "advice"),
    [
        ("Make it smaller.", ["buy-in"], "Make it smaller. To buy in: b WHO AMOUNT"),
        ("", ["raise", "draw"], "Next: r SEAT, or t"),
        ("Check the cards.", ["hand show"], "Check the cards."),
        ("Did you mean reddog --fan?", [], "Did you mean reddog --fan?"),
    ],
)
def test_a_dealer_gets_the_hint_whole_and_each_step_as_console_keys(hint, commands, advice):
    error = Refused("any", "No.", hint, steps=[NextStep(each, ("T1",)) for each in commands])
    assert advice_for(error, "Next: r SEAT, or t") == advice


def test_a_hint_for_an_administrator_gives_way_to_one_for_a_dealer():
    error = Unusable("no_server", "It cannot be reached.", "Check --db or REDDOG_DB.")
    assert advice_for(error) == "Call a supervisor."
