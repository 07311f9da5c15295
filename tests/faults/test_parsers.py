"""Whatever is typed, a parser gives a sound value or a named refusal, and nothing else."""

from datetime import UTC, date, datetime, time
from random import Random
from zoneinfo import ZoneInfo

import pytest

from reddog_ledger import BadInput, format_money
from reddog_ledger.game.hand import parse_hand_id
from reddog_ledger.game.rules import DECK
from reddog_ledger.values.calendar import YEARS, Calendar, parse_day, parse_time
from reddog_ledger.values.money import parse_amount, parse_count
from reddog_ledger.values.text import parse_number
from reddog_schemas.base import MAX_AMOUNT, MAX_ID
from reddog_schemas.text import id_key, parse_card, parse_dispute_id, parse_id, printable

CALENDAR = Calendar(ZoneInfo("America/Chicago"), time(6))
NOW = datetime(2026, 3, 8, 12, tzinfo=UTC)
PIECES = (
    *"0123456789 .,:-+/_#$€xXTtZWapmhsdc",
    *"\0\n\t\x1b\x85\xa0\u0301\u202e\u2028\ud800\ufe0f\ufeff",
    *"\u0663\uff15\u017f\u212a²½ßİ−×♥🎲",
    *("00", "24", "60", "0001", "9999", "1e9", "inf", "9" * 30, "9" * 5_000, "+23:59", "-23:59"),
)


def is_an_amount(cents):
    return type(cents) is int and 0 <= cents <= MAX_AMOUNT


def is_a_count(count):
    stacked = sum(chip * number for chip, number in count.stacks)
    return is_an_amount(count.amount) and stacked in (0, count.amount)


def is_an_id(id):
    return 0 < len(id) <= MAX_ID and id.isprintable() and id_key(parse_id(id, "it")) == id_key(id)


def has_a_gaming_day(instant):
    return CALENDAR.start_of(CALENDAR.day_of(instant)) <= instant


MOMENTS = ("2026-03-08 02:30", "2026-11-01T01:30-05:00", "2999-12-31 23:59:59.5Z", "9:30pm")
PARSERS = {
    "amount": (
        parse_amount,
        ("25", "$1,000.50", ".5", "1,000,000,000.00 USD"),
        lambda cents: is_an_amount(cents) and parse_amount(format_money(cents)) == cents,
    ),
    "count": (parse_count, ("5,000", "100x40,25x32", "1,000 x 2 + 0.5×3"), is_a_count),
    "card": (parse_card, ("10h", "Q♠", "2c"), lambda card: card in DECK),
    "id": (lambda text: parse_id(text, "player"), ("ann", "É-1", "a" * MAX_ID), is_an_id),
    "hand": (parse_hand_id, ("T1-42", "a-b-1"), lambda pair: pair[0] and pair[1] < 2**53),
    "dispute": (parse_dispute_id, ("D3", "d-12"), lambda id: parse_dispute_id(id) == id),
    "number": (lambda text: parse_number(text, "it"), ("#42", "7"), lambda n: 1 <= n < 2**53),
    "day": (parse_day, ("2026-03-04", "20260304", "2026-W10-3"), lambda day: day.year in YEARS),
    "time": (parse_time, ("21:30", "9 PM", "12:00:59 a.m."), lambda at: at.tzinfo is None),
    "moment": (lambda text: CALENDAR.parse_moment(text, NOW), MOMENTS, has_a_gaming_day),
    "moment of a day": (
        lambda text: CALENDAR.parse_moment(text, NOW, date(2026, 3, 7)),
        MOMENTS,
        has_a_gaming_day,
    ),
}


def mistyped(text, random):
    for _ in range(random.choice([1, 1, 2, 3, 6])):
        start = random.randint(0, len(text))
        put_in = random.choice(["", random.choice(PIECES), random.choice(PIECES), text[start:]])
        text = text[:start] + put_in + text[start + random.choice([0, 1, 1, 2]) :]
    return text


@pytest.mark.parametrize("name", PARSERS)
def test_a_parser_gives_a_value_or_a_named_refusal(name):
    (parse, examples, is_sound), random = PARSERS[name], Random(name)
    values, refusals = {}, {}
    for text in (mistyped(random.choice(examples), random) for _ in range(3_000)):
        try:
            values[text] = parse(text)
        except BadInput as refusal:
            refusals[text] = str(refusal)
    assert values
    assert refusals
    for text, value in values.items():
        assert is_sound(value), repr(text)
    for text, message in refusals.items():
        assert message == printable(message), repr(text)
        assert len(message) < 500, repr(text)
