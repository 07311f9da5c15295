"""What a table and the house can choose."""

from datetime import time
from typing import Annotated, Literal, TypeVar

from pydantic import Field, ValidationError

from reddog_schemas.base import MAX_AMOUNT, Amount, Dealing, Shape, Unit
from reddog_schemas.errors import BadInput
from reddog_schemas.text import printable

S = TypeVar("S", bound=Shape)

WIDEST_SPREAD = 11
SEATS = 7
MOST_SHIFTS = 12
MAX_SHIFT_NAME = 32
MAX_HEADING = 120

Odds = Annotated[int, Field(ge=1, le=1_000)]
Stake = Annotated[int, Field(ge=1, le=MAX_AMOUNT), Unit.MONEY]


class Rules(Shape):
    """The settings of a table."""

    cards: Dealing = "seeded"
    decks: Annotated[int, Field(ge=1, le=8)] = 1
    min_ante: Stake = 5_00
    max_ante: Stake = 100_00
    chips: Annotated[tuple[Stake, ...], Field(min_length=1, max_length=16)] = (
        1_00,
        5_00,
        10_00,
        25_00,
        100_00,
    )
    raises: Literal["equal", "up-to"] = "equal"
    pays: Annotated[tuple[Odds, ...], Field(min_length=1, max_length=WIDEST_SPREAD)] = (5, 4, 2, 1)
    """Odds to 1 for a spread of 1, 2, ...; the last also serves every wider spread."""
    trips_pay: Odds = 11
    cuts: bool = True


class Thresholds(Shape):
    """The amounts at which the house wants to be told."""

    dispute_notice: Amount = 500_00
    variance: Amount = 100_00
    cash_listed: Amount = 3_000_00
    cash_reportable: Amount = 10_000_00


class Controls(Shape):
    """The house's own limits."""

    strict: bool | None = None
    """Only in format 2, which left the controls of format 3 to the house's choice."""
    large: Amount = 25_000_00
    """An amount above this needs an approver or, with no staff, is doubted."""
    min_age: Annotated[int, Field(ge=16, le=99)] = 21


class Shift(Shape):
    name: Annotated[str, Field(min_length=1, max_length=MAX_SHIFT_NAME)]
    starts: time
    """Local time. It lasts until the next shift starts."""


class Profile(Shape):
    """How the house's reports name it, and divide its day."""

    name: Annotated[str, Field(max_length=MAX_HEADING)] = ""
    licence: Annotated[str, Field(max_length=MAX_HEADING)] = ""
    shifts: Annotated[tuple[Shift, ...], Field(max_length=MOST_SHIFTS)] = ()


Share = Annotated[int, Field(ge=1, le=100)]
Days = Annotated[int, Field(ge=2, le=366)]


class CashPatterns(Shape):
    """What the cash report points out. A share is a whole percentage."""

    structuring_from: Share = 80
    """A day's cash is near the line from this share of it, up to the line itself."""
    structuring_days: Days = 3
    structuring_within: Days = 7
    minimal_bought: Stake = 3_000_00
    """A day's play is looked at from this much bought, in any tender."""
    minimal_bet: Share = 10
    """Play is minimal if under this share was bet, and over `minimal_cashed` cashed out."""
    minimal_cashed: Share = 50


def revised(settings: S, **changes: object) -> S:
    """Make a copy and, unlike `model_copy`, validate it. A change of None is no change."""
    given = {name: value for name, value in changes.items() if value is not None}
    try:
        return type(settings)(**(dict(settings) | given))
    except ValidationError as error:
        raise bad_setting(error) from None


def bad_setting(error: ValidationError) -> BadInput:
    fault = error.errors(include_input=False)[0]
    name, (_, should, rule) = str(fault["loc"][0]), fault["msg"].partition("should")
    cause = f"The setting '{name.replace('_', ' ')}' {should + rule or 'is unknown'}."
    return BadInput("bad_setting", printable(cause), "See --help.")
