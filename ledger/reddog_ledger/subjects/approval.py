"""Approval from another screen: of one command, with the effect that was shown, once."""

import json
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import takewhile
from typing import Annotated, Any, TypeVar

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from reddog_ledger.state import streams
from reddog_ledger.state.duties import APPROVERS, Duty, require_second_person
from reddog_ledger.state.postings import gains
from reddog_ledger.state.refs import digest_of
from reddog_ledger.state.rule import Context, Decision, Doubts, Handler, NoMoney, Rulebook
from reddog_ledger.state.state import State
from reddog_schemas.commands import AnyCommand
from reddog_schemas.commands.approval import AskApproval, DeclineApproval, GrantApproval
from reddog_schemas.errors import Refused, step
from reddog_schemas.events import Event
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

E = TypeVar("E", bound=ApprovalGranted | ApprovalDeclined)

LIFETIME = timedelta(minutes=15)


_NOT_YET_KNOWN = {"slip", "remedy", "nonce", "commitment"}
"""Other tables' play moves the counters on while a request waits, and a seed is drawn anew."""


_ANY_COMMAND = TypeAdapter[AnyCommand](
    Annotated[AnyCommand, Field(discriminator="type")], config=ConfigDict(defer_build=True)
)


def ask(state: State, command: AskApproval, context: Context) -> Decision:
    wanted = _askable(state, command.command)
    yield ApprovalAsked(
        command=wanted.model_dump_json(),
        effect=context.effect_of(wanted),
        accept=context.accept or None,
    )


def grant(state: State, command: GrantApproval, context: Context) -> Decision:
    asking, asked = request_at(state, command.approval)
    _require_waiting(state, asking, context.now)
    first = state.position + 1
    details = context.carry_out(_askable(state, asked.command), asking, asked.accept or ())
    # The details rest on figures that are kept beside the log, so `check` cannot hold them.
    if asked.effect.details not in (None, details):
        raise _stale(asking)
    yield ApprovalGranted(approval=asking.position, first=first)


def decline(state: State, command: DeclineApproval, context: Context) -> Decision:
    yield ApprovalDeclined(approval=command.approval, reason=command.reason)


class ApprovalAskedRule(NoMoney[ApprovalAsked]):
    duty = Duty.ASK_APPROVAL

    def stream(self, event: ApprovalAsked) -> str:
        return streams.APPROVALS

    def sentence(self, event: ApprovalAsked) -> str:
        return f"Approval asked for: {'; '.join(event.effect.summaries)}"

    def check(self, state: State, record: Record, event: ApprovalAsked) -> None:
        _askable(state, event.command)

    def doubts(self, state: State, record: Record, event: ApprovalAsked) -> Doubts:
        for other in waiting_requests(state, record.at):
            _, asked = request_at(state, other.position)
            if event.effect.digest == asked.effect.digest or event.command == asked.command:
                yield "repeat", f"The same request is waiting already, as #{other.position}."


class _AnswerRule(NoMoney[E]):
    def stream(self, event: E) -> str:
        return streams.approval(event.approval)


class ApprovalGrantedRule(_AnswerRule[ApprovalGranted]):
    duty = Duty.APPROVE

    def sentence(self, event: ApprovalGranted) -> str:
        return f"Request #{event.approval} approved"

    def check(self, state: State, record: Record, event: ApprovalGranted) -> None:
        asking, asked = request_at(state, event.approval)
        _require_waiting(state, asking, record.at)
        require_second_person(asking.by, record.by)
        written: list[Record] = []
        for position in range(state.position, max(event.first - 1, asking.position), -1):
            each = state.record(position)
            if (each.by, each.approver, each.at) != (asking.by, record.by, record.at):
                break
            written.insert(0, each)
        done = effect_of(state, written)
        if (done.digest, done.gains) != (asked.effect.digest, asked.effect.gains):
            raise _stale(asking)


class ApprovalDeclinedRule(_AnswerRule[ApprovalDeclined]):
    duty, exception = Duty.ASK_APPROVAL, "approval declined"

    def sentence(self, event: ApprovalDeclined) -> str:
        why = f" ({event.reason})" * bool(event.reason)
        return f"Request #{event.approval} declined or taken back{why}"

    def check(self, state: State, record: Record, event: ApprovalDeclined) -> None:
        asking, _ = request_at(state, event.approval)
        _require_waiting(state, asking, asking.at)
        if record.by != asking.by and state.staff(record.by).role not in APPROVERS:
            cause = f"Only {asking.by}, a supervisor or a manager may end that request."
            raise Refused("not_permitted", cause)


def command_in(asked: dict[str, Any] | str) -> AnyCommand:
    try:
        return _ANY_COMMAND.validate_json(asked if isinstance(asked, str) else json.dumps(asked))
    except ValidationError as error:
        raise not_understood(error) from None


def _askable(state: State, asked: dict[str, Any] | str) -> AnyCommand:
    command = command_in(asked)
    if not state.catalogue.is_askable(command) or len(command.model_dump_json()) > MAX_COMMAND:
        cause = f"`{command.type}` cannot be approved from another screen."
        raise Refused("not_permitted", cause, "If it needs an approver, call one to the terminal.")
    return command


def effect_of(
    state: State, records: Sequence[Record], details: tuple[str, ...] | None = None
) -> Effect:
    """The digest is stored data, so its terms never change."""
    moved = gains(posting for record in records for posting in state.postings(record))
    terms = [
        (
            record.stream,
            record.event.type,
            record.event.model_dump(mode="json", exclude_defaults=True, exclude=_NOT_YET_KNOWN),
        )
        for record in records
    ]
    return Effect(
        summaries=tuple(_summary(state, record.event) for record in records),
        gains=tuple(Gain(book=b, holder=h, amount=n) for (b, h), n in sorted(moved.items()) if n),
        digest=digest_of(terms),
        details=details,
    )


def _summary(state: State, event: Event) -> str:
    """A slip has no number until it is entered."""
    words, slip = state.catalogue.describe(event), getattr(event, "slip", None)
    return words.replace(f" slip {slip}:", ":", 1) if slip else words


def request_at(state: State, position: int) -> tuple[Record, ApprovalAsked]:
    record = state.find(position)
    if record and record.event.type == "ApprovalAsked":
        return record, record.event
    see = step("approval list", purpose="See")
    raise Refused("unknown_approval", f"There is no request #{position}.", steps=[see])


def has_expired(state: State, asking: Record, now: datetime) -> bool:
    return now > asking.at + LIFETIME or state.staff(asking.by).pin_set > asking.position


def waiting_requests(state: State, now: datetime) -> Iterator[Record]:
    """Those that could still be granted, latest first."""
    recent = takewhile(
        lambda each: now <= each.at + LIFETIME, state.latest_first(streams.APPROVALS)
    )
    for asking in recent:
        if not (state.last(streams.approval(asking.position)) or has_expired(state, asking, now)):
            yield asking


def _require_waiting(state: State, asking: Record, now: datetime) -> None:
    if answer := state.last(streams.approval(asking.position)):
        cause = f"{answer.by} has answered request #{asking.position} already."
        raise Refused("approval_ended", cause)
    if has_expired(state, asking, now):
        cause = f"Request #{asking.position} has expired."
        raise Refused("approval_ended", cause, f"Have {asking.by} ask again.")


def _stale(asking: Record) -> Refused:
    cause = f"Request #{asking.position} would no longer do what it shows."
    return Refused("approval_stale", cause, f"Decline it, and have {asking.by} ask again.")


COMMANDS = (
    Handler(AskApproval, ask, Duty.ASK_APPROVAL, doubtful=True, rehearsable=False),
    Handler(GrantApproval, grant, Duty.APPROVE, rehearsable=False),
    Handler(DeclineApproval, decline, Duty.ASK_APPROVAL, rehearsable=False),
)
RULES: Rulebook = {
    ApprovalAsked: ApprovalAskedRule(),
    ApprovalGranted: ApprovalGrantedRule(),
    ApprovalDeclined: ApprovalDeclinedRule(),
}
