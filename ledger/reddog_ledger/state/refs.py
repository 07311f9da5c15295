"""Refs, which make a command safe to repeat."""

import json
from hashlib import sha256
from typing import Any

from reddog_ledger.state.rule import Rule
from reddog_ledger.state.state import State
from reddog_schemas.base import Shape
from reddog_schemas.errors import BadInput, Refused
from reddog_schemas.record import Record, Ref
from reddog_schemas.request import Command
from reddog_schemas.text import free_text, quoted

MAX_REF = 200
PAPER_REFS = "paper:"
"""Imports keep a ref for each slip and hand under this prefix, which nobody else may use."""


def stamp_of(ref: str | None, request: object) -> Ref | None:
    return None if ref is None else Ref(key=checked_ref(ref), digest=digest_of(request))


def terms_of(command: Command[Any]) -> object:
    """What a ref stands for: the command, less its defaults and its private fields."""
    private = {name for name, field in type(command).model_fields.items() if not field.repr}
    return command.type, command.model_dump(mode="json", exclude_defaults=True, exclude=private)


def digest_of(request: object) -> str:
    return sha256(json.dumps(request, sort_keys=True, default=_plain).encode()).hexdigest()


def first_use(state: State, ref: Ref) -> Record | None:
    """The record that this ref wrote before, if it stood for the same request."""
    first = _first_with(state, ref.key)
    if first and first.ref != ref:
        raise _reused(ref, first)
    return first


def check_unused(state: State, record: Record, rule: Rule[Any]) -> None:
    if record.ref and not record.ref.key.startswith(PAPER_REFS):
        free_text(record.ref.key, "ref", limit=MAX_REF, required=True)
    if record.ref and (first := _first_with(state, record.ref.key)):
        raise _reused(record.ref, first)


def _first_with(state: State, key: str) -> Record | None:
    position = state.log.first_use(key)
    return state.find(position) if position and position <= state.position else None


def _reused(ref: Ref, first: Record) -> Refused:
    """The record is named and not quoted, as whoever guesses its ref may have no right to it."""
    cause = f"The ref {quoted(ref.key)} was first used for #{first.position}."
    return Refused("ref_reused", cause, "Give each command a ref of its own.")


def _plain(value: object) -> object:
    return value.model_dump(mode="json") if isinstance(value, Shape) else str(value)


def checked_ref(ref: str) -> str:
    if free_text(ref, "ref", limit=MAX_REF, required=True).startswith(PAPER_REFS):
        raise BadInput("bad_ref", f"A ref cannot begin with '{PAPER_REFS}'.", "Choose another.")
    return ref
