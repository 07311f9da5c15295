from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reddog_cli.console import orders
from reddog_cli.console.grammar import LONGEST_LINE, parse
from reddog_cli.console.layout import completion
from reddog_cli.console.orders import VERBS, Justification, Spot
from reddog_ledger import BadInput, count_of
from tests.support import refused

MEANINGS = {
    " ": "again",
    "": None,
    "  # a comment": None,
    "3 25": orders.Antes(((3, 25_00),)),
    "1 5 2 5": orders.Antes(((1, 5_00), (2, 5_00))),
    "ANTE\tann $1,000  bo = 7.50 ": orders.Antes((("ann", 1_000_00), ("bo", 7_50))),
    "a @3 25 1001 5": orders.Antes((("3", 25_00), ("1001", 5_00))),
    "d": orders.Deal(),
    "deal 10H q♠": orders.Deal(("Th", "Qs")),
    "d adtd": orders.Deal(("Ad", "Td")),
    "c two  words --cut": orders.Cut("two  words --cut"),
    "CUT 3 all": orders.Deal(cut="3 all"),
    "3/2 25 ann/D=5": orders.Antes(((Spot(3, "2"), 25_00), (Spot("ann", "dealer"), 5_00))),
    "r 3/dealer 3=0": orders.Raises(((Spot(3, "dealer"), None), (3, 0))),
    "g 200 card --approver sue": orders.Guest(200_00, "card", "sue"),
    "pass 1 bo 5": orders.Transfer(1, "bo", 5_00),
    "in 1 50": orders.Carry("in", 1, 50_00),
    "out 1 ALL": orders.Carry("out", 1, None),
    "fill 100 x 2, 25x4": orders.Tray("fill", count_of([(100_00, 2), (25_00, 4)])),
    "close": orders.Tray("close", None),
    "limits 10 1,000": orders.Limits(10_00, 1_000_00),
    "retype 5h9d": orders.Retype(("5h", "9d"), Justification()),
    "h 41": orders.ShowHand(41),
    "f zoë o": orders.FindPlayer("zoë o"),
    "deal --cut 'lucky 7'": orders.Deal(cut="lucky 7"),
    "r 2 5": orders.Raises(((2, None), (5, None))),
    "raise ann=10": orders.Raises((("ann", 10_00),)),
    "t": orders.Draw(),
    "draw th": orders.Draw("Th"),
    "s ann": orders.Sit("ann"),
    "s ann 3": orders.Sit("ann", 3),
    "seat 3 ann": orders.Sit("ann", 3),
    "s 1 3": orders.Sit(1, 3),
    "u 1 bo": orders.Leave((1, "bo")),
    "add p-7 Zoë O'Neil": orders.AddPlayer("p-7", "Zoë O'Neil"),
    "b 1 200 card": orders.BuyIn(1, 200_00, "card"),
    "buy-in ann 200 --tender check": orders.BuyIn("ann", 200_00, "check"),
    "tip 2 5": orders.Tip(2, 5_00),
    "void": orders.Void(None, Justification()),
    "void 4 --reason It's bent --approver sue": orders.Void(4, Justification("It's bent", "sue")),
    "correct T1-4 5h9c7d": orders.Correct("T1-4", ("5h", "9c", "7d"), (), (), Justification()),
    "correct --ante 1=30 --ante bo=5 --raise 2": orders.Correct(
        None, (), ((1, 30_00), ("bo", 5_00)), ((2, None),), Justification()
    ),
    "reverse #12": orders.Reverse(12, Justification()),
    "q": "quit",
}
REFUSALS = {
    **dict.fromkeys(("d=25", "close=5000", "void=3", "void --as-paid 3"), "bad_usage"),
    "dd": "unknown_command",
    "8 25": "unknown_command",
    "3": "bad_usage",
    "a 1 2 25": "bad_usage",
    "3 1.000": "bad_amount",
    "3 -5": "bad_amount",
    "3/3 25": "bad_usage",
    "in 1 all": "bad_amount",
    "b 1 5 card --tender cash": "bad_usage",
    "fill": "bad_usage",
    "fill 1 000 0": "bad_amount",
    "retype 5h": "bad_usage",
    "d 5h": "bad_usage",
    "d 55h 9c": "bad_card",
    "r": "bad_usage",
    "t 7d 8d": "bad_usage",
    "c": "bad_usage",
    "void 2 cards fell": "bad_usage",
    "void --reason a --reason b": "bad_usage",
    "t --db other.db": "bad_usage",
    "correct 4": "bad_usage",
    "s ../x": "bad_id",
    "c \x1b[2J": "control_character",
    "c " + "x" * LONGEST_LINE: "too_long",
}


@pytest.mark.parametrize("line", MEANINGS)
def test_a_line_means_what_a_dealer_would_think(line):
    assert parse(line) == MEANINGS[line]


@pytest.mark.parametrize("line", REFUSALS, ids=lambda line: ascii(line[:30]))
def test_a_doubtful_line_is_refused_and_not_guessed_at(line):
    with refused(REFUSALS[line]):
        parse(line)


_WORDS = [word for verb in VERBS for word in (verb.name, *(f"--{flag}" for flag in verb.flags))]
_WORDS += [
    "1",
    "7",
    "25",
    "1=5",
    "1/2",
    "/",
    "5x2",
    "=",
    "@",
    "5h",
    "10♦",
    "T1-4",
    "ann",
    "'",
    "²",
    "9" * 30,
]
_OPERANDS = st.lists(st.sampled_from(_WORDS) | st.text(max_size=4), max_size=5).map(" ".join)
_LINES = st.builds("{} {}".format, st.sampled_from([v.name for v in VERBS] + ["3"]), _OPERANDS)


@settings(max_examples=600)
@given(_LINES | st.text(st.characters()))
def test_any_line_is_an_order_or_a_named_refusal(line):
    try:
        outcome = parse(line)
    except BadInput as error:
        outcome = error
    if isinstance(outcome, BadInput):
        assert outcome.code.isidentifier()
        assert "\x1b" not in str(outcome)
        assert len(str(outcome)) < 600
    else:
        assert outcome in (None, *(v.name for v in VERBS)) or type(outcome) in get_args(
            orders.Order
        )


@pytest.mark.parametrize(
    ("line", "ending"),
    [
        ("vo", "id "),
        ("de", "al"),
        ("s B", "o "),
        ("r bo a", "nn"),
        ("a bo 10 anni", "ka "),
        ("a bo 10", ""),
        ("1 10", ""),
        ("r 1", ""),
        ("d a", ""),
    ],
)
def test_completion_offers_commands_and_players_but_never_amounts_or_cards(line, ending):
    assert completion(line, ["anna", "annika", "bo", "1001"]) == ending


def test_a_flag_without_a_value_leaves_the_next_flag_alone():
    assert parse("void 3 --as-paid --reason Misdeal") == parse("void 3 --reason Misdeal --as-paid")
