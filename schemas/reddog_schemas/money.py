"""What an amount may be, and how it is shown. Money is always an integer of cents."""

from reddog_schemas.base import MAX_AMOUNT
from reddog_schemas.errors import BadInput


def checked_amount(cents: object, *, zero: bool = False) -> int:
    if type(cents) is not int or cents < 0:
        raise BadInput(
            "bad_amount",
            f"{cents!r} is not an amount.",
            "Give a whole number of cents, not below 0.",
        )
    if cents > MAX_AMOUNT:
        raise BadInput(
            "amount_too_large",
            f"One amount may be at most {format_money(MAX_AMOUNT)}.",
            "Check the figure.",
        )
    if not (cents or zero):
        raise BadInput("bad_amount", "An amount of 0 moves nothing.", "Give the amount.")
    return cents


def format_money(cents: int, *, signed: bool = False) -> str:
    """Cents as people read them: 1,250.00."""
    units, rest = divmod(abs(cents), 100)
    sign = "-" if cents < 0 else "+" if signed and cents else ""
    return f"{sign}{units:,}.{rest:02}"
