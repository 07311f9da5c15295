"""Following a patron's claim, from complaint to ruling."""

from datetime import datetime
from typing import Annotated, ClassVar, Literal

from pydantic import GetPydanticSchema
from pydantic_core import core_schema

from reddog_schemas.answers.checks import DisputeView
from reddog_schemas.base import Amount, Id, Number, Ruling, Shape, Text
from reddog_schemas.commands.hand import TruePlay

Moment = Annotated[datetime, GetPydanticSchema(lambda *_: core_schema.datetime_schema())]
"""A time with no zone is the house's local time."""


class _OfADispute(Shape):
    answer: ClassVar[type[DisputeView]] = DisputeView


class OpenDispute(_OfADispute):
    """It is about one of three: a `hand`, an `entry` or a `table`."""

    type: Literal["dispute open"] = "dispute open"
    hand: Text | None = None
    player: Id
    amount: Amount
    claim: Text
    entry: Number | None = None
    """The position of a buy-in or a cash-out."""
    table: Id | None = None
    around: Moment | None = None


class NoteDispute(_OfADispute):
    type: Literal["dispute note"] = "dispute note"
    dispute: Id
    note: Text


class RecordNotice(_OfADispute):
    type: Literal["dispute notice"] = "dispute notice"
    dispute: Id
    at: Moment | None = None


class ResolveDispute(_OfADispute):
    """Unless the claim is denied, it takes one remedy: `pay`, `correction`, `void` or `link`."""

    type: Literal["dispute resolve"] = "dispute resolve"
    dispute: Id
    ruling: Ruling
    reason: Text
    pay: Amount | None = None
    correction: TruePlay | None = None
    void: bool = False
    link: Number | None = None
    from_tray: Id | None = None


class ReopenDispute(_OfADispute):
    type: Literal["dispute reopen"] = "dispute reopen"
    dispute: Id
    reason: Text


DisputeCommand = OpenDispute | NoteDispute | RecordNotice | ResolveDispute | ReopenDispute
