"""The exports that a front end needs, beyond `Ledger` itself."""

import subprocess
import sys

import pytest

from reddog_ledger import Rules, display, odds, parsing
from tests.support import refused


@pytest.mark.parametrize(
    ("cards", "meaning"),
    [
        ("Jh 7c", (3, 2, ("8", "9", "10"), None)),
        ("Jh 7c Td", (3, 2, ("8", "9", "10"), "win")),
        ("Jh 7c Js", (3, 2, ("8", "9", "10"), "loss")),
        ("Ah Ac", (None, 11, ("A",), None)),
        ("Ah Ac As", (None, 11, ("A",), "trips")),
        ("Kh Ac", (None, 0, (), "push")),
    ],
)
def test_cards_can_be_read_without_dealing_them(cards, meaning):
    assert display.meaning_of_cards(Rules(), cards.split()) == meaning


def test_cards_that_cannot_be_a_hand_are_refused():
    with refused("duplicate_card"):
        display.meaning_of_cards(Rules(), ["5h", "5h"])
    with refused("wrong_cards"):
        display.meaning_of_cards(Rules(), ["5h"])
    with refused("bad_card"):
        display.meaning_of_cards(Rules(), ["5h", "1x"])


def test_each_table_rule_can_be_typed():
    typed = {"cards": "Physical", "decks": "2", "min_ante": "1", "max_ante": "1,000"}
    typed |= {"chips": "5,1", "raises": "up-to", "pays": "6,1", "trips_pay": "10", "cuts": "No"}
    changes = {name: parsing.parse_rule(name, typed[name]) for name in Rules.model_fields}
    values = "physical", 2, 1_00, 1_000_00, (1_00, 5_00), "up-to", (6, 1), 10, False
    assert tuple(dict(odds(Rules(), **changes).rules).values()) == values
    with refused("bad_setting"):
        parsing.parse_rule("jokers", "2")


@pytest.mark.parametrize("line", ["ante T1 ann 5", "buy-in ann 5"])
def test_a_command_at_the_table_or_the_cage_loads_nothing_heavy(ledger, location, line):
    program = "import sys; from reddog_cli.app import run; print(run(sys.argv[1:]), *sys.modules)"
    command = [sys.executable, "-c", program, *line.split(), "--db", location]
    status, *loaded = subprocess.check_output(command, text=True).splitlines()[-1].split()
    heavy = {"fastapi", "jinja2", "openpyxl", "psycopg", "rich", "sqlite_utils", "textual"}
    assert (status, "reddog_ledger.display" in loaded) == ("0", True)
    assert not heavy & set(loaded)
