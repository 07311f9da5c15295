"""Running a table, and counting its tray."""

from typing import ClassVar, Literal

from pydantic import Field
from typing_extensions import TypedDict

from reddog_schemas.answers.receipts import Receipt, TableReceipt
from reddog_schemas.base import Amount, Day, Dealing, Id, Number, Shape, Text
from reddog_schemas.events.table import Count, SlipKind


class RuleChanges(TypedDict, total=False):
    """The fields of `Rules`. One left out, or None, stays as it was."""

    cards: Dealing | None
    decks: int | None
    min_ante: int | None
    max_ante: int | None
    chips: tuple[int, ...] | None
    raises: Literal["equal", "up-to"] | None
    pays: tuple[int, ...] | None
    trips_pay: int | None
    cuts: bool | None


class _OfATable(Shape):
    answer: ClassVar[type[TableReceipt]] = TableReceipt
    table: Id


class OpenTable(_OfATable):
    type: Literal["table open"] = "table open"
    tray: Amount | Count | None = None
    day: Day | None = None
    rules: RuleChanges = Field(default_factory=lambda: RuleChanges())


class ChangeRules(_OfATable):
    type: Literal["table rules"] = "table rules"
    rules: RuleChanges


class CloseTable(_OfATable):
    type: Literal["table close"] = "table close"
    tray: Amount | Count | None = None


class SeatPlayers(Shape):
    answer: ClassVar[type[Receipt]] = Receipt
    type: Literal["seats"] = "seats"
    table: Id
    seats: tuple[Id | None, ...]


class CountTray(_OfATable):
    type: Literal["table count"] = "table count"
    tray: Amount | Count
    day: Day | None = None


class RecountTray(_OfATable):
    type: Literal["table recount"] = "table recount"
    tray: Amount | Count
    replaces: Number
    reason: Text
    day: Day | None = None
    """Moves the period that the count began to this gaming day."""


class EnterSlip(_OfATable):
    type: Literal["table slip"] = "table slip"
    kind: SlipKind
    count: Amount | Count
    day: Day | None = None
    period: Number | None = None
    drawer: Id | None = None


TableCommand = OpenTable | ChangeRules | CloseTable | SeatPlayers
TrayCommand = CountTray | RecountTray | EnterSlip
