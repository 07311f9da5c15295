"""Arguments, answers and errors as JSON."""

import inspect
from datetime import MAXYEAR, MINYEAR, datetime, tzinfo
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from reddog_ledger.errors import BadInput, CheckFailed, LedgerError, NextStep, Refused, Unusable
from reddog_ledger.ledger import Ledger
from reddog_schemas.answers.errors import ErrorAnswer
from reddog_schemas.base import Shape

_KINDS = {kind.exit_status: kind for kind in (CheckFailed, BadInput, Refused, Unusable)}


@cache
def signature_of(read: str) -> inspect.Signature:
    """Without `self`."""
    whole = inspect.signature(getattr(Ledger, read), eval_str=True)
    return whole.replace(parameters=list(whole.parameters.values())[1:])


def answer_type(read: str) -> Any:
    return signature_of(read).return_annotation


@cache
def answer_adapter(read: str) -> TypeAdapter[Any]:
    from reddog_schemas.commands.dispute import Moment

    declared = answer_type(read)
    return TypeAdapter(Moment if getattr(declared, "__name__", "") == "datetime" else declared)


def error_in(answer: ErrorAnswer) -> LedgerError:
    said = answer.error
    steps = [NextStep(each.command, each.operands, each.purpose) for each in said.next]
    kind = _KINDS.get(said.exit_status, Unusable)
    return kind(said.code, said.cause, said.hint, said.details, steps=steps, figures=said.figures)


def in_zone(answer: Any, zone: tzinfo) -> Any:
    """Give each local time its zone again, so that it is shown with the zone's name."""
    if isinstance(answer, datetime):
        local = answer.astimezone(zone) if MINYEAR < answer.year < MAXYEAR else answer
        return local if local.utcoffset() == answer.utcoffset() else answer
    if isinstance(answer, tuple):
        return tuple(in_zone(each, zone) for each in answer)
    if isinstance(answer, Shape):
        deeper = ((name, v) for name, v in answer if isinstance(v, datetime | tuple | Shape))
        return answer.model_copy(update={name: in_zone(v, zone) for name, v in deeper})
    return answer
