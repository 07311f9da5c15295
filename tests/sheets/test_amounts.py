import pytest

from reddog_ledger.sheets.grid import Figure
from reddog_ledger.sheets.notation import Amounts
from tests.support import dollars, refused


def read(text, *others, given=None, separator=",", currency="USD"):
    return Amounts([text, *others], currency, given, separator).signed(text)


@pytest.mark.parametrize(
    "text",
    [
        *("1250", "1250.00", "1250,00", "1,250", "$1,250.00", "1.250,00", "1 250", "1\xa0250,00"),
        *("1\u202f250", "1'250.00", "1’250", "USD 1,250", "1250 usd", "$ 1,250.00", "+1250"),
        *("1.250,-", "1250.000", "1250.0", "１２５０"),  # noqa: RUF001
    ],
)
def test_an_amount_is_read_however_it_is_usually_written(text):
    assert read(text) == dollars(1_250)


@pytest.mark.parametrize(
    "text", ["-70", "−70", "(70.00)", "70-", "-$70", "$-70", "($70)", "$ (70)"]
)
def test_a_loss_is_read_however_an_accountant_writes_it(text):
    assert read(text) == dollars(-70)


def test_a_dash_beside_the_currency_sign_is_nothing():
    assert read("$ -") == 0


@pytest.mark.parametrize(
    ("others", "separator"), [((), ","), ((), ";"), (("25.50",), ","), (("25.50", "1,50"), ";")]
)
def test_a_thousand_written_with_a_point_is_never_read_as_one(others, separator):
    with refused("bad_amount", "--decimal comma for thousands"):
        read("1.000", *others, separator=separator)


def test_another_amount_on_the_sheet_settles_the_mark():
    assert read("1.000", "12,50") == read("1.000", "1.250.000") == dollars(1_000)
    assert read("1,000", "12.50", separator=";") == dollars(1_000)


@pytest.mark.parametrize(("others", "separator"), [((), ";"), (("12,50",), ",")])
def test_a_comma_is_in_doubt_where_decimal_commas_are_written(others, separator):
    with refused("bad_amount", "--decimal point for thousands"):
        read("1,000", *others, separator=separator)


def test_the_flag_settles_the_mark_and_binds_every_cell():
    assert read("1.000", given="comma") == dollars(1_000)
    assert read("1.000", given="point") == dollars(1)
    with refused("bad_amount", "does not have a decimal comma"):
        read("12.50", given="comma")


def test_a_workbooks_own_numbers_neither_follow_the_flag_nor_settle_the_text():
    assert read(Figure("12.5"), given="comma") == dollars(12.5)
    assert read("1.000", Figure("12.5"), "2,50") == dollars(1_000)
    with refused("bad_amount", "fraction of a cent"):
        read(Figure("1.125"), "2,50")


@pytest.mark.parametrize(
    "text", ["0.125", "1,25,0", "12 50", "1e3", "NaN", "--5", "(-5)", "$", "()", "1_000", "9" * 41]
)
def test_what_is_not_whole_cents_is_refused(text):
    with refused("bad_amount"):
        read(text)


def test_another_currency_is_refused():
    assert read("1.250,00 €", currency="EUR") == dollars(1_250)
    with refused("bad_amount", "kept in USD"):
        read("1.250,00 €")


def test_the_limit_on_one_amount_holds():
    assert read("1,000,000,000.00") == dollars(10**9)
    with refused("amount_too_large"):
        read("1,000,000,000.01")
