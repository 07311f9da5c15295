"""What commands and reads are made of: their base class, and fields that check themselves.

A field takes what people type, and holds it as the log spells it. It refuses with a `BadInput`.
"""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Annotated, Any, ClassVar, Generic, TypeVar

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

    def __class_getitem__(cls, answer: Any) -> Any:
        answered: Any = super().__class_getitem__(answer)
        answered.answer = answer
        return answered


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

PlayerId = Annotated[base.Id, id_of("player")]
TableId = Annotated[base.Id, id_of("table")]
DrawerId = Annotated[base.Id, id_of("drawer")]
TerminalId = Annotated[base.Id, id_of("terminal")]
StaffId = Annotated[base.Id, _typed(parse_staff_id)]
DisputeId = Annotated[base.Id, _typed(parse_dispute_id)]
HandId = Annotated[base.Text, text_of("hand id", required=False)]
Reason = Annotated[base.Text, text_of("reason")]
Card = Annotated[str, _typed(parse_card)]
Cards = Annotated[tuple[Card, ...], ANY_COLLECTION]
Tender = Annotated[base.Tender, choice_of(base.Tender, "tender")]
Role = Annotated[base.Role, choice_of(base.Role, "role")]
Amount = Annotated[int, Field(ge=1, le=MAX_AMOUNT), Unit.MONEY, BeforeValidator(checked_amount)]
AmountOrZero = Annotated[base.Amount, BeforeValidator(partial(checked_amount, zero=True))]
Moment = Annotated[datetime, GetPydanticSchema(lambda *_: core_schema.datetime_schema())]
"""A time with no zone is the house's local time."""


class Command(Request[A]):
    """A request that writes."""


class Read(Request[A]):
    """A request that adds nothing to the log."""
