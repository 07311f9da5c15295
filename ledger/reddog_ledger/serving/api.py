"""The API's endpoints, made from the commands' shapes and from the signatures of the reads."""

import inspect
import operator
from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime
from functools import cache, reduce
from types import UnionType
from typing import Annotated, Any, NamedTuple, TypeVar, Union, get_args, get_origin

from pydantic import Field, ValidationError, create_model

from reddog_ledger.errors import BadInput
from reddog_ledger.ledger import Ledger
from reddog_ledger.remote import routes, wire
from reddog_ledger.serving.visit import Visit
from reddog_ledger.sign_in import Approver
from reddog_ledger.text import first_fault
from reddog_schemas.answers.receipts import PlayerReceipt, Receipt, TableReceipt
from reddog_schemas.base import MAX_INTEGER, Day, Shape, Text
from reddog_schemas.commands import Command
from reddog_schemas.commands.dispute import Moment

S = TypeVar("S", bound=Shape)

_Pin = Annotated[str | None, Field(repr=False, max_length=1_000)]
_ON_THE_WIRE: dict[Any, Any] = {
    int: Annotated[int, Field(ge=-MAX_INTEGER, le=MAX_INTEGER)],
    date: Day,
    datetime: Moment,
}


class SignIn(Shape):
    staff: Text
    pin: _Pin = None
    role: Text | None = None
    """It is refused unless they may do this role's work."""


class SecondPerson(Shape):
    """The supervisor or manager who approves a command at the same terminal."""

    id: Text
    pin: _Pin = None


class Endpoint(NamedTuple):
    path: str
    about: str
    body: type[Any]
    answer: Any
    run: Callable[[Visit, Any], tuple[bytes, str]]
    """It gives the answer as JSON, with the name of its type."""
    is_quick: bool = False


@cache
def endpoints() -> tuple[Endpoint, ...]:
    served = (s for s in get_args(Command) if _type_of(s) not in routes.SERVER_ONLY_COMMANDS)
    return *map(_command, served), *map(_read, routes.READS)


def parse_body(shape: type[S], body: bytes) -> S:
    try:
        return shape.model_validate_json(body or b"{}")
    except ValidationError as error:
        cause = f"The request was not understood ({first_fault(error)})."
        raise BadInput("bad_request", cause, "Check what was given.") from None


def _type_of(shape: type[Shape]) -> str:
    return str(shape.model_fields["type"].default)


def _command(shape: Any) -> Endpoint:
    def run(visit: Visit, body: Any) -> tuple[bytes, str]:
        approver = body.approver and Approver(body.approver.id, body.approver.pin)
        answer = visit.execute(body.command, approver=approver, ref=body.ref)
        return answer.model_dump_json().encode(), type(answer).__name__

    body = create_model(
        f"{shape.__name__}Request",
        __base__=Shape,
        command=shape,
        ref=Text,
        approver=(SecondPerson | None, None),
    )
    type_, answer = _type_of(shape), shape.answer
    if answer is Receipt:
        # A reversal, for one, is answered as fully as its entry was.
        answer = Receipt | PlayerReceipt | TableReceipt
    path, about = routes.command_path(type_), f"Run the command `{type_}`."
    return Endpoint(path, about, body, answer, run, type_ in routes.QUICK_COMMANDS)


def _read(name: str) -> Endpoint:
    def run(visit: Visit, body: Shape) -> tuple[bytes, str]:
        answer = visit._ask(name, {field: getattr(body, field) for field in body.model_fields_set})
        return wire.answer_adapter(name).dump_json(answer), type(answer).__name__

    parameters = wire.signature_of(name).parameters.values()
    fields: dict[str, Any] = {p.name: _field(p) for p in parameters if p.name != "progress"}
    body = create_model(f"{name.title().replace('_', '')}Query", __base__=Shape, **fields)
    roles = ", ".join(
        [*(r for r in routes.READS[name].roles.split() if r != routes.DISPLAY), "manager"]
    )
    about = f"{inspect.getdoc(getattr(Ledger, name))}\n\nFor: {roles}."
    return Endpoint(routes.read_path(name), about, body, wire.answer_type(name), run)


def _field(parameter: inspect.Parameter) -> tuple[Any, Any]:
    if parameter.name == "command":
        return Annotated[Command, Field(discriminator="type")], ...
    if parameter.kind is parameter.VAR_POSITIONAL:
        return _on_the_wire(Sequence[parameter.annotation]), ()  # type: ignore[name-defined]
    default = ... if parameter.default is parameter.empty else parameter.default
    return _on_the_wire(parameter.annotation), default


def _on_the_wire(annotation: Any) -> Any:
    origin, members = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType):
        return reduce(operator.or_, map(_on_the_wire, members))
    if origin in (Iterable, Sequence):
        return tuple.__class_getitem__((_on_the_wire(members[0]), ...))
    return _ON_THE_WIRE.get(annotation, annotation)
