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
from reddog_schemas.answers.variances import TrayCheck
from reddog_schemas.base import Day, Dealing, Number, Text
from reddog_schemas.events.table import Count, SlipKind
from reddog_schemas.money import checked_amount
from reddog_schemas.request import (
    ANY_COLLECTION,
    COUNT_HELP,
    Argument,
    Command,
    Option,
    PlayerId,
    Reason,
    TableId,
    ThroughDrawer,
    WhichPeriod,
    text_of,
)
from reddog_schemas.settings import bad_setting

Numbers = Annotated[tuple[int, ...], ANY_COLLECTION]


class RuleChanges(TypedDict, total=False):
    """The fields of `Rules`. One left out, or None, stays as it was."""

    cards: Annotated[
        Dealing | None,
        Option("seeded|physical", "Who shuffles: the ledger (default) or the dealer."),
    ]
    decks: Annotated[int | None, Option("N", "1 (default) to 8.")]
    min_ante: Annotated[
        int | None, Option("AMOUNT", "The smallest ante (default 5).", flags="--min")
    ]
    max_ante: Annotated[
        int | None, Option("AMOUNT", "The largest ante (default 100).", flags="--max")
    ]
    chips: Annotated[Numbers | None, Option("LIST", "The denominations (default 1,5,10,25,100).")]
    raises: Annotated[
        Literal["equal", "up-to"] | None,
        Option("equal|up-to", "A raise is equal to (default) or up to the ante."),
    ]
    pays: Annotated[
        Numbers | None, Option("LIST", "Odds for a spread of 1, 2, ... (default 5,4,2,1).")
    ]
    trips_pay: Annotated[int | None, Option("N", "Odds for three of a kind (default 11).")]
    cuts: Annotated[
        bool | None,
        Option("", "Whether players may cut (by default they may).", flags="--cuts/--no-cuts"),
    ]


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
Tally = Annotated[
    int | Count, AfterValidator(_checked_total), Argument("AMOUNT", COUNT_HELP, read_as="COUNT")
]
"""A total, or the stacks that make it up."""


Tray = Annotated[
    Tally | None, Option("AMOUNT", f"The chips in the tray. {COUNT_HELP}", read_as="COUNT")
]


class OpenTable(Command[TableReceipt]):
    """Open a table. One that was open before keeps its rules, unless they are given."""

    type: Literal["table open"] = "table open"
    table: TableId
    tray: Tray = None
    day: Annotated[Day | None, Option("DAY", "The day of the period that starts now.")] = None
    rules: NewRules = Field(default_factory=lambda: RuleChanges())


class ChangeRules(Command[TableReceipt]):
    """Change the limits, from the next hand, or another rule between hands."""

    type: Literal["table rules"] = "table rules"
    table: TableId
    rules: NewRules


class CloseTable(Command[TableReceipt]):
    """Close a table, and sign a checkpoint."""

    example = "table close T1 --tray 5,535"
    type: Literal["table close"] = "table close"
    table: TableId
    tray: Tray = None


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
    day: Annotated[Day | None, Option("DAY", "The day of the period that the count starts.")] = None


class CheckTray(Command[TrayCheck]):
    """Count the tray quickly, as at a change of dealer. It ends no period."""

    example = "table check T1 5,000"
    type: Literal["table check"] = "table check"
    table: TableId
    tray: Tally


class NoteVariance(Command[Receipt]):
    """Record what was found about an over/short, which is then no longer open."""

    example = "variance note T1 'Camera checked: nothing seen'"
    type: Literal["variance note"] = "variance note"
    place: Annotated[TableId, Argument("TABLE|DRAWER", "Whose it is.", read_as="TABLE")]
    note: Annotated[Text, text_of("note"), Argument("TEXT", "What was found. Use no names.")]
    period: WhichPeriod = None


class RecountTray(Command[TableReceipt]):
    """Replace a wrong count of a tray."""

    type: Literal["table recount"] = "table recount"
    table: TableId
    tray: Tally
    replaces: Annotated[Number, Option("POSITION", "The # of the wrong count.")]
    reason: Reason
    day: Day | None = None
    """Moves the period that the count began to this gaming day."""


class EnterSlip(Command[TableReceipt]):
    """Enter a fill, a credit, or the count of a drop box."""

    type: Literal["table slip"] = "table slip"
    table: TableId
    kind: Annotated[SlipKind, Argument("KIND", "fill, credit or drop.")]
    count: Tally
    day: Annotated[Day | None, Option("DAY", "The day of the period concerned.")] = None
    period: Annotated[Number | None, Option("POSITION", "The period's #, as on a receipt.")] = None
    drawer: ThroughDrawer = None


TableCommand = OpenTable | ChangeRules | CloseTable | SeatPlayers
TrayCommand = CountTray | CheckTray | RecountTray | EnterSlip | NoteVariance
