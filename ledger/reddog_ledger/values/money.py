"""Amounts and counts of chips, as people type them."""

import re
from collections.abc import Iterable, Sequence

from reddog_schemas.errors import BadInput
from reddog_schemas.events.table import Count
from reddog_schemas.money import checked_amount, format_money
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


def count_of(stacks: Iterable[tuple[int, int]]) -> Count:
    """A count from (denomination, number) pairs."""
    kept = tuple(sorted((stack for stack in stacks if stack[1]), reverse=True))
    for denomination, number in kept:
        checked_amount(denomination)
        checked_amount(number)
    if len(dict(kept)) < len(kept):
        raise BadInput("bad_count", "A denomination is listed twice.", "Give each one once.")
    amount = checked_amount(sum(chip * number for chip, number in kept), zero=True)
    return Count(amount=amount, stacks=kept)


def parse_count(text: str, currency: str = "USD") -> Count:
    """A total, `5,000`, or denomination x number stacks, `100x40,25x32,5x40`."""
    stacks = re.sub(r"\s*[xX×]\s*", "x", text.strip()[:1_000])
    if not re.search(r"[0-9]x[0-9]", stacks):
        return Count(amount=parse_amount(text, currency))
    found = re.findall(r"([^x\s+]+)x([0-9]{1,9})(?:[\s,+]+|$)|(.)", stacks)
    if len(text) > 1_000 or any(stray for _, _, stray in found):
        raise BadInput(
            "bad_count",
            f"{quoted(text)} is not a count.",
            "Give a total, or denomination x number: 100x40,25x32.",
        )
    return count_of((parse_amount(chip, currency), int(number)) for chip, number, _ in found)


def counted(count: int | Count) -> Count:
    return count if isinstance(count, Count) else Count(amount=count)


def check_count(count: Count | None, chips: Sequence[int] | None) -> None:
    """`chips` are the denominations that can be there, or None for the notes in a drop box."""
    if count is None:
        return
    if count.stacks and count_of(count.stacks).amount != count.amount:
        raise BadInput("bad_count", "The stacks do not add up to the total.", "Count again.")
    for denomination, _ in count.stacks:
        if chips and denomination not in chips:
            raise BadInput(
                "bad_count",
                f"This table has no chip of {format_money(denomination)}.",
                f"Write denomination x number, from: {', '.join(map(format_money, chips))}.",
            )
