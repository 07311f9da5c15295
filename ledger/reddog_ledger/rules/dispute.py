"""A patron's claim, from the complaint to the ruling."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import reduce
from typing import TYPE_CHECKING, NamedTuple, assert_never

from reddog_ledger.rules import claims, hand, player, streams, tray
from reddog_ledger.rules.drafts import Context, Draft
from reddog_ledger.rules.spelling import check_spelling
from reddog_schemas.base import MAX_TEXT
from reddog_schemas.commands.dispute import (
    DisputeCommand,
    OpenDispute,
    ResolveDispute,
    check_remedies,
)
from reddog_schemas.errors import Refused, step
from reddog_schemas.events.cage import Adjusted
from reddog_schemas.events.dispute import (
    DisputeNoted,
    DisputeOpened,
    DisputeReopened,
    DisputeResolved,
    RegulatorNotified,
)
from reddog_schemas.record import Record

if TYPE_CHECKING:
    from reddog_ledger.rules.state import State


class Dispute(NamedTuple):
    id: str
    claim: DisputeOpened
    records: tuple[Record, ...]
    notified: datetime | None = None
    resolution: DisputeResolved | None = None
    resolved_at: datetime | None = None
    reopened: Record | None = None

    @property
    def remedies(self) -> list[int]:
        """The positions of those of all its rulings. Reopening a dispute undoes none."""
        return [at for record in self.records if (at := getattr(record.event, "remedy", None))]

    @property
    def owes_notice(self) -> bool:
        """A ruling does not end the duty to tell the regulator."""
        return self.claim.needs_notice and not self.notified


def evolve(case: Dispute | None, record: Record) -> Dispute | None:
    event = record.event
    if case is None:
        id = record.stream.removeprefix(streams.DISPUTES)
        return Dispute(id, event, (record,)) if event.type == "DisputeOpened" else None
    case = case._replace(records=(*case.records, record))
    match event.type:
        case "RegulatorNotified":
            return case._replace(notified=event.at)
        case "DisputeResolved":
            return case._replace(resolution=event, resolved_at=record.at)
        case "DisputeReopened":
            return case._replace(resolution=None, resolved_at=None, reopened=record)
    return case


def fold(records: Iterable[Record]) -> Dispute | None:
    return reduce(evolve, records, None)


def as_it_stood(case: Dispute, position: int) -> Dispute:
    return fold(record for record in case.records if record.position <= position) or case


def decide(state: State, command: DisputeCommand, context: Context) -> Iterator[Draft]:
    if command.type == "dispute open":
        yield Draft(streams.dispute(_next_id(state)), _opened(state, command, context))
        return
    case = state.dispute(command.dispute)
    stream = streams.dispute(case.id)
    match command.type:
        case "dispute note":
            yield Draft(stream, DisputeNoted(note=command.note))
        case "dispute notice":
            told = state.house.calendar.instant(command.at) if command.at else context.now
            yield Draft(stream, RegulatorNotified(at=told))
        case "dispute resolve":
            _check_unresolved(case)
            made = tray.paid_from(state, command.from_tray, _remedy(state, case, command, context))
            remedy = state.position + len(made) if made else command.link
            yield from made
            ruled = DisputeResolved(ruling=command.ruling, reason=command.reason, remedy=remedy)
            yield Draft(stream, ruled)
        case "dispute reopen":
            yield Draft(stream, DisputeReopened(reason=command.reason))
        case _:
            assert_never(command)


def _opened(state: State, command: OpenDispute, context: Context) -> DisputeOpened:
    replayed = None if command.hand is None else context.replay(command.hand)
    return DisputeOpened(
        hand=replayed.hand if replayed else "",
        entry=command.entry,
        table=None if command.table is None else state.table(command.table).id,
        around=command.around and state.house.calendar.instant(command.around),
        player=state.player(command.player).id,
        amount=command.amount,
        claim=command.claim,
        replay_ok=replayed.ok if replayed else True,
        verdict=replayed.verdict[:MAX_TEXT] if replayed else "",
        needs_notice=_needs_notice(state, command.amount),
    )


def _remedy(state: State, case: Dispute, command: ResolveDispute, context: Context) -> list[Draft]:
    claim, reason = case.claim, f"{case.id}: {command.reason}"[:MAX_TEXT]
    if command.pay:
        paid = Adjusted(player=state.player(claim.player).id, amount=command.pay, reason=reason)
        return [Draft(streams.bankroll(paid.player), paid)]
    if not (command.correction or command.void):
        return []
    if not claim.hand:
        hint = "Pay the player, or put the hand or the entry right first and --link that record."
        raise Refused("wrong_remedy", f"{case.id} names no hand to correct or void.", hint)
    if command.correction:
        return hand.correcting(state, claim.hand, command.correction, reason)
    return hand.voiding(state, state.hand(claim.hand), reason, context)


def check(state: State, record: Record) -> None:
    event, id = record.event, record.stream.removeprefix(streams.DISPUTES)
    if event.type == "DisputeOpened":
        _check_opening(state, id, event, record.at)
        return
    case = state.dispute(id)
    check_spelling(id, case.id, "dispute")
    if event.type == "RegulatorNotified":
        _check_notice(state, case, event.at, record.at)
    elif event.type == "DisputeReopened" and not case.resolution:
        raise Refused("no_change", f"{case.id} is open.", "Only a resolved dispute is reopened.")
    elif event.type == "DisputeResolved":
        _check_unresolved(case)
        check_remedies(event.ruling, bool(event.remedy))
        if event.remedy:
            claims.check_remedy(state, case.claim, state.record(event.remedy))


def _check_opening(state: State, id: str, claim: DisputeOpened, now: datetime) -> None:
    if id != (following := _next_id(state)):
        raise Refused("stream_gap", f"{id} is opened where {following} comes next.")
    claims.check_subject(state, claim, now)
    player.registered(state, claim.player)
    if claim.needs_notice != _needs_notice(state, claim.amount):
        raise Refused("wrong_notice", f"{id} misstates whether the regulator must be told.")


def _check_notice(state: State, case: Dispute, told: datetime, now: datetime) -> None:
    if told > now:
        raise Refused("in_the_future", "That time has not come yet.", "Check --at.")
    began, in_words = claims.earliest(state, case.claim)
    # A notice of this very moment stands, even if the clock has since gone back.
    if told != now and told < began.replace(second=0, microsecond=0):
        raise Refused("wrong_day", f"That is before {in_words}.", "Check --at.")


def _check_unresolved(case: Dispute) -> None:
    if case.resolution:
        raise Refused(
            "already_resolved",
            f"{case.id} has been resolved: {case.resolution.ruling}.",
            "Add a note, or reopen it.",
            steps=[step("dispute reopen", case.id, "--reason", "TEXT")],
        )


def _needs_notice(state: State, amount: int) -> bool:
    return amount >= state.house.thresholds.dispute_notice


def _next_id(state: State) -> str:
    return f"D{len(state.streams_under(streams.DISPUTES)) + 1}"
