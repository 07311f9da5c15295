"""Gaming days: which one a record counts on, and closing one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from typing import TYPE_CHECKING

from reddog_ledger.rules import hand, house, streams, tray
from reddog_ledger.rules.drafts import Context, Draft
from reddog_ledger.values.calendar import ONE_DAY
from reddog_schemas.commands.house import CloseDay
from reddog_schemas.errors import Refused, step
from reddog_schemas.events import Event
from reddog_schemas.events.house import DayClosed
from reddog_schemas.record import Paper, Record

if TYPE_CHECKING:
    from reddog_ledger.rules.state import State

MOST_LISTED = 100
"""The most outstanding items that a close names, so that its record stays a short line."""
_ZONE_DATA_MAY_DIFFER_BY = timedelta(0), timedelta(hours=-1), timedelta(hours=1)
"""The machine that wrote a record may have had other dates for summer time than this one has."""


def stamp(
    state: State, draft: Draft | Record, at: datetime, shift: timedelta = timedelta(0)
) -> tuple[date, date | None]:
    """The day that a record counts on, and the day that it concerns if that one is closed."""
    if not state.position and draft.event.type == "LedgerOpened":
        return house.calendar_of(draft.event).day_of(at), None
    concerns = _concerns(state, draft.stream, draft.event, draft.paper, shift)
    if concerns and concerns > state.closed_through:
        return concerns, None
    return state.day_at(at + shift if shift else at), concerns


def _concerns(
    state: State, stream: str, event: Event, paper: Paper | None, shift: timedelta
) -> date | None:
    """None is for a record that simply belongs to the current day."""
    if paper:
        return state.house.calendar.day_of(paper.at + shift)
    match event.type:
        case "HandCorrected" | "HandVoided":
            return hand.day_settled(state, stream.removeprefix(streams.HANDS))
        case "Reversed":
            original = state.record(event.position)
            return original.prior_day or original.day
        case "SlipEntered":
            return tray.day_of_period(state, event.table, event.period)
        case "TrayRecounted":
            return tray.day_of_count(state, event.table, event.position)
        case "DrawerClosed" | "DrawerRecounted":
            return state.record(event.opened).day
        case "DayClosed":
            return event.day
        case "ClockDoubted":
            return event.trusted_day
    return None


def check_stamp(state: State, record: Record) -> None:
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


def decide(state: State, command: CloseDay, context: Context) -> Iterator[Draft]:
    days = _days_to_close(state, command, context)
    outstanding = {day: (*context.uncounted(day), *unfinished(state, day)) for day in days}
    # The audit is slow, so it runs only once nothing else would refuse.
    for day, left in outstanding.items():
        _check_explained(day, left, command.reason)
    for day, left in outstanding.items():
        audit = context.audit_for_close(day, full=command.full)
        ends = state.house.calendar.start_of(day + ONE_DAY)
        closed = DayClosed(
            day=day,
            totals=context.day_totals(day),
            outstanding=left[:MOST_LISTED],
            more_outstanding=len(left[MOST_LISTED:]) or None,
            reason=command.reason if left or not command.through else None,
            audit=audit,
            ends=ends if context.now < ends else None,
            through=days[-1] if days[1:] else None,
        )
        yield Draft(streams.DAYS, closed)


def _days_to_close(state: State, command: CloseDay, context: Context) -> list[date]:
    oldest = context.oldest_open_day(command.day or command.through, state.closed_through)
    days = [command.day or oldest]
    if last := command.through:
        _check_may_close(state, last, max(last, oldest), context.now)
    _check_may_close(state, days[0], oldest, context.now)
    while last and (following := context.oldest_open_day(last, days[-1])) <= last:
        days.append(following)
    return days


def unfinished(state: State, day: date) -> Iterator[str]:
    """The hands, drawers and disputes of this day, or of an earlier one, that are still open."""
    for table in state.tables():
        playing = state.open_hand(table.id)
        if playing and playing.antes and state.hand_records(playing.id)[0].day <= day:
            yield f"{playing.id} is still open"
    for drawer in state.drawers():
        if drawer.is_open and drawer.day <= day:
            yield f"drawer {drawer.id} is not counted"
    for case in state.disputes():
        if not case.resolution and case.records[0].day <= day:
            yield f"dispute {case.id} is open"


def check(state: State, record: Record) -> None:
    if (closed := record.event).type == "DayClosed":
        # Of the days before the ledger began, those that no sheet reached need no close.
        oldest = min(closed.day, max(state.closed_through + ONE_DAY, state.record(1).day))
        _check_may_close(state, closed.day, oldest, record.at)
        left = closed.outstanding or tuple(unfinished(state, closed.day))
        _check_explained(closed.day, left, closed.reason)


def _check_may_close(state: State, day: date, oldest: date, now: datetime) -> None:
    today = state.house.calendar.day_of(now)
    if day <= state.closed_through:
        see = step("report daily", day, purpose="See")
        raise Refused("day_closed", f"{day} is closed already.", steps=[see])
    if day > today:
        raise Refused("in_the_future", f"{day} has not begun.", "There is no day to close yet.")
    if day != oldest:
        cause = f"Days close in order, and the oldest one open is {oldest}."
        raise Refused("wrong_day", cause, steps=[step("day close", oldest)])
    if day == today and (playing := [table.id for table in state.tables() if table.is_open]):
        raise Refused(
            "day_not_over",
            f"{day} is not over, and these tables are open: {', '.join(playing)}.",
            "Close them, or wait for the day to end.",
        )


def _check_explained(day: date, outstanding: Sequence[str], reason: str | None) -> None:
    if outstanding and not reason:
        more = f"; and {len(outstanding) - MOST_LISTED:,} more" if outstanding[MOST_LISTED:] else ""
        raise Refused(
            "items_outstanding",
            f"{day} has items outstanding: {'; '.join(outstanding[:MOST_LISTED])}{more}.",
            "Settle them, or close with --reason TEXT.",
        )
