"""The whole rule book: `decide` for a command, and `check` for a record.

The write path raises the first refusal that `check` gives, and the audit reports them all. So
whatever a write refuses, the audit finds. Here are the rules that hold for every type of event.
"""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from functools import cache
from typing import Any

from reddog_ledger.state import refs
from reddog_ledger.state.duties import (
    Duty,
    approval_required,
    require_authorised,
    require_second_person,
)
from reddog_ledger.state.guards import require_staff
from reddog_ledger.state.house import calendar_of
from reddog_ledger.state.rule import Context, Decision, Doubted, Draft, Rule
from reddog_ledger.state.state import State
from reddog_ledger.subjects import cage, clock, paper, staff
from reddog_ledger.subjects.catalogue import HANDLERS, RULES
from reddog_schemas.base import Shape
from reddog_schemas.commands import AnyCommand
from reddog_schemas.errors import BadInput, LedgerError, Refused
from reddog_schemas.events import Event
from reddog_schemas.events.cage import AtTheWindow
from reddog_schemas.money import format_money
from reddog_schemas.record import Doubt, Record
from reddog_schemas.text import free_text

_ZONE_DATA_MAY_DIFFER_BY = timedelta(0), timedelta(hours=-1), timedelta(hours=1)
"""The machine that wrote a record may have had other dates for summer time than this one has."""


def decide(state: State, command: AnyCommand, context: Context) -> Decision:
    return HANDLERS[type(command)].decide(state, command, context)


def as_draft(decided: Event | Draft) -> Draft:
    if isinstance(decided, Draft):
        return decided
    return Draft(RULES[type(decided)].stream(decided), decided)


def check(state: State, record: Record) -> Iterator[tuple[int, LedgerError]]:
    """Each rule that would be broken if this record came next, with the position at fault."""
    if record.position == 1 and record.event.type == "LedgerOpened":
        return
    yield from check_finished(state, record)
    rule = RULES[type(record.event)]
    for each in _CHECKS:
        try:
            each(state, record, rule)
        except (Refused, BadInput) as refusal:
            yield record.position, refusal


def check_finished(state: State, following: Record | None) -> Iterator[tuple[int, LedgerError]]:
    """A command writes all of its records or none. With None, whether the log may end here.

    What is at fault is the last record so far, which is left without the rest of its command.
    """
    last = state.previous
    if last is None or (following and following.position != last.position + 1):
        return
    same_command = (
        following if following and (following.at, following.by) == (last.at, last.by) else None
    )
    rule = RULES[type(last.event)]
    try:
        if last.paper:
            paper.check_accounted_for(same_command)
        rule.check_next(state, last, following)
        if _is_only_a_remedy(state, last, rule):
            ruling = same_command and same_command.event
            if not (ruling and ruling.type == "DisputeResolved" and ruling.remedy == last.position):
                raise Refused("not_authorised", f"{last.by} may do that only to resolve a dispute.")
    except (Refused, BadInput) as refusal:
        yield state.position, refusal


def _check_signers(state: State, record: Record, rule: Rule[Any]) -> None:
    """The write path refuses more exactly before it gets here, with the same guards."""
    try:
        if record.approver:
            require_second_person(record.by, record.approver)
        if not state.house.controls:
            if record.verified:
                raise Refused(
                    "not_authorised", "The record claims a PIN from before anyone had one."
                )
        elif duty := _duty(state, record, rule):
            if not record.verified:
                raise Refused("pin_required", f"{record.by} had not signed in.")
            approver = require_staff(state, record.approver) if record.approver else None
            require_authorised(require_staff(state, record.by), approver, duty)
    except Refused as refusal:
        raise Refused("not_authorised", refusal.cause, refusal.hint) from refusal


def _duty(state: State, record: Record, rule: Rule[Any]) -> Duty | None:
    if record.paper:
        return Duty.IMPORT
    if _is_only_a_remedy(state, record, rule):
        return Duty.REMEDY
    return rule.duty_of(state, record, record.event)


def _is_only_a_remedy(state: State, record: Record, rule: Rule[Any]) -> bool:
    """Whether its author may write this only as the remedy of a dispute, as an auditor may."""
    if not (rule.is_a_remedy and record.verified):
        return False
    role, duty = state.staff(record.by).role, rule.duty_of(state, record, record.event)
    return role in Duty.REMEDY.roles and duty is not None and role not in duty.roles


def missing_approval(refusal: LedgerError) -> LedgerError | None:
    """The refusal for want of an approver, if this is one or was caused by one."""
    both = refusal, refusal.__cause__
    return next((e for e in both if isinstance(e, Refused) and e.code == "approval_required"), None)


def _check_event(state: State, record: Record, rule: Rule[Any]) -> None:
    event = record.event
    if not rule.belongs(event, record.stream):
        raise Refused("wrong_stream", f"{event.type} has no place in {record.stream}.")
    for field in _free_text_in(type(event)):
        if (text := getattr(event, field)) is not None:
            free_text(text, field, required=field != "cut")
    rule.check(state, record, event)


@cache
def _free_text_in(event: type[Shape]) -> list[str]:
    return [field for field in ("reason", "note", "claim", "cut") if field in event.model_fields]


def _check_version(state: State, record: Record, rule: Rule[Any]) -> None:
    if record.version != state.next_version(record.stream, record.position):
        raise Refused("stream_gap", "The record does not follow on in its stream.")


def stamp(
    state: State, draft: Draft | Record, at: datetime, shift: timedelta = timedelta(0)
) -> tuple[date, date | None]:
    """The day that a record counts on, and the day that it concerns if that one is closed."""
    event = draft.event
    if not state.position and event.type == "LedgerOpened":
        return calendar_of(event).day_of(at), None
    concerns: date | None
    if draft.paper:
        concerns = state.house.calendar.day_of(draft.paper.at + shift)
    else:
        concerns = RULES[type(event)].concerns(state, draft.stream, event)
    if concerns and concerns > state.closed_through:
        return concerns, None
    return state.day_at(at + shift if shift else at), concerns


def _check_stamp(state: State, record: Record, rule: Rule[Any]) -> None:
    if record.day <= state.closed_through:
        raise Refused(
            "closed_day_changed", f"The record is dated {record.day}, which had been closed."
        )
    for shift in _ZONE_DATA_MAY_DIFFER_BY:
        if stamp(state, record, record.at, shift) == (record.day, record.prior_day):
            return
    day, late = stamp(state, record, record.at)
    belongs = f"{day}, as an item of {late}" if late else day
    raise Refused("wrong_day", f"The record is not dated as it should be: {belongs}.")


def _check_second_person(state: State, record: Record, rule: Rule[Any]) -> None:
    house = state.house
    if record.approver or record.paper or not (house.controls and house.strict):
        return
    if what := rule.needs_approver(house, record, record.event):
        raise approval_required(what)


def _check_doubts(state: State, record: Record, rule: Rule[Any]) -> None:
    """A doubt refuses its record, unless the record says that it was accepted."""
    house, event = state.house, record.event
    if house.format < 3 or record.paper:
        return
    raised = [*rule.doubts(state, record, event)]
    if record.terminal == staff.BROWSER and isinstance(event, AtTheWindow):
        raised += cage.doubt_retyped(state, record)
    if not (house.controls or record.approver) and (
        amount := rule.large_amount(house, record, event)
    ):
        cause = f"{format_money(amount)} is a large amount, above {format_money(house.large)}."
        raised.insert(0, ("large", cause))
    if not raised:
        return
    accepted = {each.kind for each in record.accepted or ()}
    if waiting := [
        Doubt(kind=kind, detail=words) for kind, words in raised if kind not in accepted
    ]:
        raise Doubted(waiting)


_CHECKS = (
    _check_signers,
    staff.check_origin,
    clock.check_trusted,
    _check_event,
    _check_version,
    _check_stamp,
    paper.check_mark,
    refs.check_unused,
    _check_second_person,
    _check_doubts,
)
