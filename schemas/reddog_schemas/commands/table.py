"""Running a table, and counting its tray."""

from typing import Annotated, Literal

from pydantic import (
    AfterValidator,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)
from typing_extensions import TypedDict

from reddog_schemas.answers.receipts import Receipt, TableReceipt
from reddog_schemas.base import Day, Dealing, Number
from reddog_schemas.events.table import Count, SlipKind
from reddog_schemas.money import checked_amount
from reddog_schemas.request import ANY_COLLECTION, Command, DrawerId, PlayerId, Reason, TableId
from reddog_schemas.settings import bad_setting


class RuleChanges(TypedDict, total=False):
    """The fields of `Rules`. One left out, or None, stays as it was."""

    cards: Dealing | None
    decks: int | None
    min_ante: int | None
    max_ante: int | None
    chips: Annotated[tuple[int, ...], ANY_COLLECTION] | None
    raises: Literal["equal", "up-to"] | None
    pays: Annotated[tuple[int, ...], ANY_COLLECTION] | None
    trips_pay: int | None
    cuts: bool | None


def _as_settings(given: object, validate: ValidatorFunctionWrapHandler) -> object:
    if not isinstance(given, dict):
        return validate(given)
    try:
        return validate({name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        raise bad_setting(error) from None


def _checked_total(count: int | Count) -> int | Count:
    return count if isinstance(count, Count) else checked_amount(count, zero=True)


NewRules = Annotated[RuleChanges, WrapValidator(_as_settings)]
Tally = Annotated[int | Count, AfterValidator(_checked_total)]
"""A total, or the stacks that make it up."""


class OpenTable(Command[TableReceipt]):
    """Open a table. One that was open before keeps its rules, unless they are given."""

    type: Literal["table open"] = "table open"
    table: TableId
    tray: Tally | None = None
    day: Day | None = None
    rules: NewRules = Field(default_factory=lambda: RuleChanges())


class ChangeRules(Command[TableReceipt]):
    """Change the limits, from the next hand, or another rule between hands."""

    type: Literal["table rules"] = "table rules"
    table: TableId
    rules: NewRules


class CloseTable(Command[TableReceipt]):
    """Close a table, and sign a checkpoint."""

    type: Literal["table close"] = "table close"
    table: TableId
    tray: Tally | None = None


class SeatPlayers(Command[Receipt]):
    """Say who sits where, from seat 1. Seats only help the dealer: a bet names its player."""

    type: Literal["seats"] = "seats"
    table: TableId
    seats: Annotated[tuple[PlayerId | None, ...], ANY_COLLECTION]


class CountTray(Command[TableReceipt]):
    """End the running period and start the next, or give a closed table its closer."""

    type: Literal["table count"] = "table count"
    table: TableId
    tray: Tally
    day: Day | None = None


class RecountTray(Command[TableReceipt]):
    """Replace a wrong count of a tray."""

    type: Literal["table recount"] = "table recount"
    table: TableId
    tray: Tally
    replaces: Number
    reason: Reason
    day: Day | None = None
    """Moves the period that the count began to this gaming day."""


class EnterSlip(Command[TableReceipt]):
    """Enter a fill, a credit, or the count of a drop box."""

    type: Literal["table slip"] = "table slip"
    table: TableId
    kind: SlipKind
    count: Tally
    day: Day | None = None
    period: Number | None = None
    drawer: DrawerId | None = None


TableCommand = OpenTable | ChangeRules | CloseTable | SeatPlayers
TrayCommand = CountTray | RecountTray | EnterSlip
