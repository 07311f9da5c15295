import pytest

from reddog_ledger.values.money import parse_amount, parse_count
from reddog_ledger.values.text import natural_order, parse_number
from reddog_schemas.money import format_money
from reddog_schemas.text import free_text, parse_id, printable
from tests.support import refused


@pytest.mark.parametrize(
    ("typed", "cents"),
    [
        *[("25", 25_00), ("$25", 25_00), ("25.00", 25_00), (" 25.5 ", 25_50), (".5", 50)],
        *[("1,000", 1_000_00), ("usd 7", 7_00), ("1,000,000,000.00", 1_000_000_000_00)],
    ],
)
def test_an_amount_is_read_as_people_type_it(typed, cents):
    assert parse_amount(typed) == cents


@pytest.mark.parametrize(
    ("typed", "why"),
    [
        *[("1.000", "thousands"), ("0.005", "fraction of a cent"), ("-5", "negative")],
        *[("€5", "kept in USD"), ("1e3", "plain"), ("nan", "plain"), ("1_000", "plain")],
        *[("1,00", "plain"), ("", "plain"), ("٢٥", "plain"), ("9" * 5_000, "plain")],
    ],
    ids=lambda value: value[:12],
)
def test_an_unclear_amount_is_refused_with_its_cause(typed, why):
    with refused("bad_amount", why):
        parse_amount(typed)


def test_one_amount_has_a_limit():
    with refused("amount_too_large"):
        parse_amount("1,000,000,000.01")


def test_money_prints_with_its_sign_and_cents():
    assert [format_money(n, signed=True) for n in (-5, 0, 1_250_00)] == [
        "-0.05",
        "0.00",
        "+1,250.00",
    ]


@pytest.mark.parametrize("typed", ["100x40,25x32,5x40", "5x40 25 X 32 + 100×40", "5,000"])
def test_a_tray_is_counted_as_a_total_or_by_denomination(typed):
    assert parse_count(typed).amount == 5_000_00


def test_a_denomination_may_have_a_thousands_comma():
    assert parse_count("1,000x2,100x3").stacks == ((1_000_00, 2), (100_00, 3))


@pytest.mark.parametrize("typed", ["100x40,25", "100x4.5", "100x2,100x3", "100x1,000"])
def test_an_unclear_count_is_refused(typed):
    with refused("bad_count"):
        parse_count(typed)


@pytest.mark.parametrize("text", ["a\nb", "a\x1b[2J", "a\x00", "a\u202eb", "a\udc80", "a\x9b"])
def test_control_characters_are_refused_and_never_printed(text):
    with refused("control_character"):
        free_text(text, "note")
    assert printable(text).isprintable()


@pytest.mark.parametrize("typed", ["", "a b", "-a", "a/b", "a=5", "[/x]"])
def test_an_id_is_letters_digits_and_a_few_joiners(typed):
    with refused("bad_id"):
        parse_id(typed, "player")


def test_ids_and_texts_have_limits():
    assert parse_id("é" * 64, "player") == parse_id("e\u0301" * 64, "player")
    with refused("too_long"):
        parse_id("a" * 65, "player")
    with refused("too_long"):
        free_text("a" * 2_001, "note")


@pytest.mark.parametrize("typed", ["0", "1_000", "1.0", "-1", "", "9" * 30])
def test_a_number_is_plain_digits(typed):
    with refused("bad_number"):
        parse_number(typed, "position")


def test_tables_sort_as_people_count():
    assert sorted(["T10", "t3", "T2"], key=natural_order) == ["T2", "t3", "T10"]
