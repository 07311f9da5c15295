"""What a server and its clients agree on: the paths, the headers and the bodies."""

import os
from functools import cache
from typing import Annotated, Any

from pydantic import Field, TypeAdapter

from reddog_ledger.service.write import Options
from reddog_ledger.state.refs import checked_ref
from reddog_ledger.subjects.catalogue import HANDLERS
from reddog_ledger.values.errors import server_only
from reddog_schemas.base import Shape, Text
from reddog_schemas.commands import AnyCommand
from reddog_schemas.record import DoubtKind
from reddog_schemas.request import Read

SIGN_IN, SIGN_OUT = "/api/sign-in", "/api/sign-out"
SESSION_HEADER = "Reddog-Session"
SHAPE_HEADER = "Reddog-Shape"
"""This header names the shape of an answer, which can be fuller than the one declared."""


_Pin = Annotated[str | None, Field(repr=False, max_length=1_000)]


class SignIn(Shape):
    """Sign a member of staff in at this terminal."""

    staff: Text
    pin: _Pin = None
    role: Text | None = None
    """The sign-in is refused unless they may do this role's work."""


class SignOut(Shape):
    """End the sign-in that the request comes with."""


class SecondPerson(Shape):
    """The supervisor or manager who approves a command at the same terminal."""

    id: Text
    pin: _Pin = None


class Envelope(Shape):
    """What comes with a command."""

    ref: Text
    approver: SecondPerson | None = None
    accept: tuple[DoubtKind, ...] = ()


def command_path(type: str) -> str:
    return "/api/commands/" + type.replace(" ", "-")


def read_path(type: str) -> str:
    return "/api/reads/" + type.replace("_", "-")


def served(command: AnyCommand, options: Options) -> Options:
    """A served command always has a ref, so that it can be sent again and still post once."""
    if not HANDLERS[type(command)].served:
        raise server_only()
    ref = f"auto:{os.urandom(12).hex()}" if options.ref is None else checked_ref(options.ref)
    return options._replace(ref=ref)


@cache
def answer_adapter(shape: type[Read[Any]]) -> TypeAdapter[Any]:
    return TypeAdapter(shape.answer)
