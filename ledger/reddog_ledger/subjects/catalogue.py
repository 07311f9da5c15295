"""Every command's handler and every event's rule, joined from the subjects."""

from collections.abc import Sequence
from datetime import tzinfo
from typing import Any

from reddog_ledger.state.house import House
from reddog_ledger.state.postings import Posting
from reddog_ledger.state.rule import Handler, Rulebook
from reddog_ledger.subjects import (
    alert,
    approval,
    cage,
    clock,
    day,
    debt,
    dispute,
    drawer,
    hand,
    house,
    paper,
    player,
    reversal,
    staff,
    table,
    tray,
)
from reddog_schemas.commands import AnyCommand
from reddog_schemas.events import Event
from reddog_schemas.record import Record
from reddog_schemas.request import Command, Request

_WITH_COMMANDS = (
    hand,
    table,
    tray,
    cage,
    debt,
    drawer,
    reversal,
    player,
    staff,
    approval,
    alert,
    dispute,
    day,
    house,
    clock,
)

HANDLERS: dict[type[Request[Any]], Handler[Any]] = {
    handler.shape: handler for subject in _WITH_COMMANDS for handler in subject.COMMANDS
}
RULES: Rulebook = {
    event: rule for subject in (*_WITH_COMMANDS, paper) for event, rule in subject.RULES.items()
}


def describe(event: Event) -> str:
    return RULES[type(event)].sentence(event)


def postings_in(stream: str, event: Event) -> Sequence[Posting]:
    return RULES[type(event)].postings(event, stream)


def postings(record: Record) -> Sequence[Posting]:
    return RULES[type(record.event)].postings(record.event, record.stream)


def exception_of(event: Event) -> str | None:
    return RULES[type(event)].exception_of(event)


def is_large(house: House, record: Record) -> bool:
    return bool(RULES[type(record.event)].large_amount(house, record, record.event))


def may_run(role: str, by: str, shape: type[Command[Any]], **known: object) -> bool:
    """Whether a front should offer a command, of which only these fields are known yet."""
    duty = HANDLERS[shape].duty_of(shape.model_construct(None, **known), by)
    return duty is not None and role in duty.roles


def is_askable(command: AnyCommand) -> bool:
    return HANDLERS[type(command)].askable


def entry_in_words(record: Record, zone: tzinfo) -> dict[str, Any]:
    """The fields of an `Entry`, which every receipt begins with."""
    return {
        "position": record.position,
        "at": record.happened.astimezone(zone),
        "day": record.day,
        "type": record.event.type,
        "summary": describe(record.event),
        "by": record.by,
        "approver": record.approver,
        "verified": bool(record.verified),
        "prior_day": record.prior_day,
        "imported": bool(record.paper),
        "entered": record.at.astimezone(zone),
        "terminal": record.terminal,
        "paper_number": record.paper.number if record.paper else None,
    }
