"""What commands and reads are made of: their base class, and fields that check themselves.

A field takes what people type, and holds it as the log spells it. It refuses with a `BadInput`.
"""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from datetime import datetime
from functools import partial
from types import GenericAlias
from typing import Annotated, Any, ClassVar, Generic, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    GetPydanticSchema,
    Strict,
    ValidationError,
)
from pydantic_core import core_schema

from reddog_schemas import base
from reddog_schemas.base import MAX_AMOUNT, Shape, Unit
from reddog_schemas.errors import BadInput
from reddog_schemas.money import checked_amount
from reddog_schemas.text import (
    first_fault,
    free_text,
    one_of,
    parse_card,
    parse_dispute_id,
    parse_id,
    parse_staff_id,
)

A = TypeVar("A", covariant=True)
S = TypeVar("S", bound=Shape)


class Request(Shape, Generic[A]):
    """Something that the ledger is asked. `Request[Receipt]` is answered with a `Receipt`."""

    type: str
    answer: ClassVar[Any]
    example: ClassVar[str] = ""
    """As it is typed at a shell. A shape that has one is made into that command."""

    def __class_getitem__(cls, answer: Any) -> Any:
        # pydantic would make a model of each, and that slows start-up.
        return GenericAlias(cls, answer)

    def __init_subclass__(cls, **more: Any) -> None:
        super().__init_subclass__(**more)
        for parent in vars(cls).get("__orig_bases__", ()):
            cls.answer = get_args(parent)[0]


@dataclass(frozen=True)
class Argument:
    """Marks how a field is typed at a shell or in a form. The last mark on a field counts."""

    metavar: str
    help: str
    _: KW_ONLY
    read_as: str = ""
    """The metavar by which it is parsed and completed, if not its own."""

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> Any:
        return {"description": self.help} | handler(schema)


@dataclass(frozen=True, kw_only=True)
class Option(Argument):
    """At a shell it follows a flag, which is the field's own name unless one is given."""

    flags: str = ""
    envvar: str | None = None


def type_of(shape: type[Request[Any]]) -> str:
    """The name that a command or a read has in JSON."""
    return str(shape.model_fields["type"].default)


def built(shape: type[S], **fields: object) -> S:
    """Make a request from values whose types nothing has checked yet."""
    try:
        return shape.model_validate(fields)
    except ValidationError as error:
        raise not_understood(error) from None


def not_understood(error: ValidationError) -> BadInput:
    cause = f"The request was not understood ({first_fault(error)})."
    return BadInput("bad_request", cause, "Check what was given.")


def _typed(parse: Callable[[str], object]) -> BeforeValidator:
    """Anything but text is left to the field's own type to refuse."""
    return BeforeValidator(lambda given: parse(given) if isinstance(given, str) else given)


def id_of(what: str) -> BeforeValidator:
    return _typed(partial(parse_id, what=what))


def text_of(what: str, *, required: bool = True) -> BeforeValidator:
    return _typed(partial(free_text, what=what, required=required))


def choice_of(choices: Any, what: str) -> BeforeValidator:
    return _typed(partial(one_of, choices=choices, what=what))


PRIVATE = Field(repr=False)
"""Marks what never reaches the log, not even within a ref's digest."""
TRIMMED = AfterValidator(str.strip)
ANY_COLLECTION = Strict(False)
"""A list or a generator will do for a tuple, and any mapping for a dict."""

COUNT_HELP = "A total, or denomination x number: 100x40,25x32."

PlayerId = Annotated[base.Id, id_of("player"), Argument("PLAYER", "The player's id.")]
TableId = Annotated[base.Id, id_of("table"), Argument("TABLE", "The table's id.")]
DrawerId = Annotated[base.Id, id_of("drawer"), Argument("DRAWER", "The drawer's id, like W1.")]
TerminalId = Annotated[
    base.Id, id_of("terminal"), Argument("NAME", "The terminal's name, which its records carry.")
]
StaffId = Annotated[base.Id, _typed(parse_staff_id), Argument("ID", "The member of staff.")]
DisputeId = Annotated[
    base.Id, _typed(parse_dispute_id), Argument("DISPUTE", "The dispute's id, like D3.")
]
HandId = Annotated[
    base.Text, text_of("hand id", required=False), Argument("HAND", "The hand's id, like T1-42.")
]
Reason = Annotated[
    base.Text, text_of("reason"), Option("TEXT", "Why. It is logged for ever: use no names.")
]
FromTray = Annotated[
    TableId | None, Option("TABLE", "The chips move now, through this table's tray.")
]
AsPaid = Annotated[bool, Option("", "The chips were right all along, and none move.")]
OwedTo = Annotated[
    tuple[PlayerId, ...],
    ANY_COLLECTION,
    Option("PLAYER|all", "This player's difference is owed, and not moved."),
]
WhichPeriod = Annotated[
    base.Number | None, Option("POSITION", "The period's #, if not the last with a variance.")
]
ThroughDrawer = Annotated[
    DrawerId | None, Option("ID", "The cashier's drawer.", envvar="REDDOG_DRAWER")
]
Card = Annotated[str, _typed(parse_card)]
Cards = Annotated[tuple[Card, ...], ANY_COLLECTION]
Tender = Annotated[
    base.Tender, choice_of(base.Tender, "tender"), Option("cash|check|card|wire", "How it is paid.")
]
Role = Annotated[
    base.Role,
    choice_of(base.Role, "role"),
    Option("ROLE", "dealer, cashier, supervisor, auditor or manager."),
]
_AMOUNT = Argument("AMOUNT", "Like 25, 25.50 or 1,000.")
Amount = Annotated[
    int, Field(ge=1, le=MAX_AMOUNT), Unit.MONEY, BeforeValidator(checked_amount), _AMOUNT
]
AmountOrZero = Annotated[base.Amount, BeforeValidator(partial(checked_amount, zero=True)), _AMOUNT]
Moment = Annotated[datetime, GetPydanticSchema(lambda *_: core_schema.datetime_schema())]
"""A time with no zone is the house's local time."""


class Command(Request[A]):
    """A request that writes."""


class Read(Request[A]):
    """A request that adds nothing to the log."""
