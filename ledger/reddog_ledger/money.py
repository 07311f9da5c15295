"""Amounts as people type them."""

import re

from reddog_schemas.errors import BadInput
from reddog_schemas.money import checked_amount
from reddog_schemas.text import quoted

_AMOUNT = re.compile(r"([0-9]+|[1-9][0-9]{0,2}(?:,[0-9]{3})+|(?=\.))(?:\.([0-9]{1,2}))?")
_LONGEST = 40
_CURRENCIES_OF_SIGN = {
    "$": "USD CAD AUD NZD SGD HKD MOP MXN ARS CLP COP BSD XCD TWD",
    "€": "EUR",
    "£": "GBP GIP",
    "¥": "JPY CNY",
}


def currency_marks(currency: str) -> list[str]:
    """What may stand beside a figure in this currency: its code, and its sign."""
    return [currency, *(sign for sign, codes in _CURRENCIES_OF_SIGN.items() if currency in codes)]


def parse_amount(text: str, currency: str = "USD") -> int:
    """Cents from `25`, `$25`, `25.00` or `1,000`."""
    figure = text.strip().upper()
    for mark in currency_marks(currency):
        figure = figure.removeprefix(mark).removesuffix(mark).strip()
    if len(figure) <= _LONGEST and (match := _AMOUNT.fullmatch(figure)):
        units, cents = match[1].replace(",", ""), match[2] or ""
        return checked_amount(int(units + cents.ljust(2, "0")), zero=True)
    raise BadInput(
        "bad_amount",
        f"{quoted(text)} is not an amount: {_why_not(figure, currency)}.",
        "Write it like 25, 25.50 or 1,000.",
    )


def _why_not(figure: str, currency: str) -> str:
    if figure.startswith(("-", "−")):
        return "it is negative"
    if re.fullmatch(r"[1-9][0-9]{0,2}\.[0-9]{3}", figure):
        return "it could mean thousands or a fraction of a cent"
    if re.fullmatch(r"[0-9,]*\.[0-9]{3,}", figure):
        return "it has a fraction of a cent"
    if any(sign in figure for sign in _CURRENCIES_OF_SIGN):
        return f"this ledger is kept in {currency}"
    return "it is not a plain figure"
