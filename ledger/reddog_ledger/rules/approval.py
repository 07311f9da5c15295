"""Approval from another screen: of one command, with the effect that was shown, once."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import takewhile
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from reddog_ledger.rules import authority, streams
from reddog_ledger.rules.drafts import Context, Draft
from reddog_ledger.rules.duties import APPROVERS
from reddog_ledger.rules.meaning import describe, postings
from reddog_ledger.rules.postings import gains
from reddog_ledger.rules.refs import digest_of
from reddog_schemas.commands import AnyCommand
from reddog_schemas.commands.approval import ApprovalCommand
from reddog_schemas.errors import Refused, step
from reddog_schemas.events.approval import (
    MAX_COMMAND,
    ApprovalAsked,
    ApprovalDeclined,
    ApprovalGranted,
    Effect,
    Gain,
)
from reddog_schemas.record import Record
from reddog_schemas.request import not_understood

if TYPE_CHECKING:
    from reddog_ledger.rules.state import State

LIFETIME = timedelta(minutes=15)

ASKABLE = (
    *("void", "correct", "reverse", "adjust", "buy-in", "cash-out", "dispute resolve"),
    *("table open", "table close", "table count", "table recount", "table slip"),
    *("guest", "player merge", "drawer open", "drawer close", "drawer recount"),
    *("chips", "transfer", "tip"),
)
"""A request is logged with its effect, so none of these may deal a card or hold a name or a PIN."""

_COUNTERS = {"slip", "remedy"}
"""Other tables' play moves these on while a request waits."""
_ANY_COMMAND = TypeAdapter[AnyCommand](
    Annotated[AnyCommand, Field(discriminator="type")], config=ConfigDict(defer_build=True)
)


def command_in(asked: dict[str, Any] | str) -> AnyCommand:
    try:
        command = _ANY_COMMAND.validate_json(asked if isinstance(asked, str) else json.dumps(asked))
    except ValidationError as error:
        raise not_understood(error) from None
    if command.type not in ASKABLE or len(command.model_dump_json()) > MAX_COMMAND:
        cause = f"`{command.type}` cannot be approved from another screen."
        raise Refused("not_permitted", cause, "If it needs an approver, call one to the terminal.")
    return command


def effect_of(records: Sequence[Record], details: tuple[str, ...] | None = None) -> Effect:
    """The digest is stored data, so its terms never change."""
    moved = gains(posting for record in records for posting in postings(record))
    terms = [
        (
            record.stream,
            record.event.type,
            record.event.model_dump(mode="json", exclude_defaults=True, exclude=_COUNTERS),
        )
        for record in records
    ]
    return Effect(
        summaries=tuple(map(_summary, records)),
        gains=tuple(Gain(book=b, holder=h, amount=n) for (b, h), n in sorted(moved.items()) if n),
        digest=digest_of(terms),
        details=details,
    )


def decide(state: State, command: ApprovalCommand, context: Context) -> Iterator[Draft]:
    if command.type == "approval ask":
        wanted = command_in(command.command)
        asked = ApprovalAsked(
            command=wanted.model_dump_json(),
            effect=context.effect_of(wanted),
            accept=context.accept or None,
        )
        yield Draft(streams.APPROVALS, asked)
        return
    stream = streams.approval(command.approval)
    if command.type == "approval decline":
        yield Draft(stream, ApprovalDeclined(approval=command.approval))
        return
    record, asked = request(state, command.approval)
    _check_waiting(state, record, context.now)
    first = state.position + 1
    details = context.carry_out(command_in(asked.command), record, asked.accept or ())
    # The details rest on figures that are kept beside the log, so `check` cannot hold them.
    if asked.effect.details not in (None, details):
        raise _stale(record)
    yield Draft(stream, ApprovalGranted(approval=record.position, first=first))


def check(state: State, record: Record) -> None:
    event = record.event
    if event.type == "ApprovalAsked":
        command_in(event.command)
    elif event.type == "ApprovalGranted":
        _check_grant(state, record, event)
    elif event.type == "ApprovalDeclined":
        asking, _ = request(state, event.approval)
        _check_waiting(state, asking, asking.at)
        if record.by != asking.by and state.staff(record.by).role not in APPROVERS:
            cause = f"Only {asking.by}, a supervisor or a manager may end that request."
            raise Refused("not_permitted", cause)


def request(state: State, position: int) -> tuple[Record, ApprovalAsked]:
    record = state.find(position)
    if record and record.event.type == "ApprovalAsked":
        return record, record.event
    see = step("approval list", purpose="See")
    raise Refused("unknown_approval", f"There is no request #{position}.", steps=[see])


def has_expired(state: State, asking: Record, now: datetime) -> bool:
    return now > asking.at + LIFETIME or state.staff(asking.by).pin_set > asking.position


def waiting(state: State, now: datetime) -> Iterator[Record]:
    """The requests that could still be granted, latest first."""
    for asking in takewhile(
        lambda r: now <= r.at + LIFETIME, state.latest_first(streams.APPROVALS)
    ):
        if not (state.last(streams.approval(asking.position)) or has_expired(state, asking, now)):
            yield asking


def type_asked(asked: ApprovalAsked) -> str:
    return str(json.loads(asked.command)["type"])


def _check_grant(state: State, record: Record, granted: ApprovalGranted) -> None:
    asking, asked = request(state, granted.approval)
    _check_waiting(state, asking, record.at)
    authority.check_second_person(asking.by, record.by)
    written: list[Record] = []
    for position in range(state.position, max(granted.first - 1, asking.position), -1):
        each = state.record(position)
        if (each.by, each.approver, each.at) != (asking.by, record.by, record.at):
            break
        written.insert(0, each)
    done = effect_of(written)
    if (done.digest, done.gains) != (asked.effect.digest, asked.effect.gains):
        raise _stale(asking)


def _stale(asking: Record) -> Refused:
    cause = f"The command would no longer do what request #{asking.position} shows."
    return Refused("approval_stale", cause, f"Decline it, and have {asking.by} ask again.")


def _check_waiting(state: State, asking: Record, now: datetime) -> None:
    if answer := state.last(streams.approval(asking.position)):
        cause = f"{answer.by} has answered request #{asking.position} already."
        raise Refused("approval_ended", cause)
    if has_expired(state, asking, now):
        cause = f"Request #{asking.position} has expired."
        raise Refused("approval_ended", cause, f"Have {asking.by} ask again.")


def _summary(record: Record) -> str:
    """A slip has no number until it is entered."""
    words, slip = describe(record.event), getattr(record.event, "slip", None)
    return words.replace(f" slip {slip}:", ":", 1) if slip else words
