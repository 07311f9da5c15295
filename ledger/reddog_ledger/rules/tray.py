"""A table's periods, from one count of its tray to the next, and the slips entered in them.

A period is known by the position of the count that began it.
"""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date
from typing import TYPE_CHECKING, NamedTuple, assert_never

from reddog_ledger.game.corrections import CORRECTIONS
from reddog_ledger.rules import drawer, hand, recounts, streams, table
from reddog_ledger.rules.counts import Period, figures_of
from reddog_ledger.rules.drafts import Context, Draft
from reddog_ledger.rules.meaning import postings
from reddog_ledger.rules.postings import gain
from reddog_ledger.values.calendar import ONE_DAY
from reddog_ledger.values.money import check_count, counted
from reddog_schemas.commands.table import EnterSlip, TrayCommand
from reddog_schemas.errors import Refused, step
from reddog_schemas.events.table import (
    InTray,
    SlipEntered,
    TrayCounted,
    TrayRecounted,
)
from reddog_schemas.money import checked_amount
from reddog_schemas.record import Record

if TYPE_CHECKING:
    from reddog_ledger.rules.state import State

_COUNTED_LATE = "Counted after the table closed"


class Tray(NamedTuple):
    counted: int = 0
    """The position of the last count that was made while the table stayed open."""
    recounted: frozenset[int] = frozenset()
    """The positions of the counts that have been replaced or supplied since then."""


def evolve(tray: Tray | None, record: Record) -> Tray | None:
    event, tray = record.event, tray or Tray()
    if event.type == "TrayRecounted":
        return tray._replace(recounted=tray.recounted | {event.position})
    return Tray(record.position) if event.type == "TrayCounted" else tray


def running_period(state: State, table: str) -> int:
    """At a closed table, this is its last one."""
    return max(state.table(table).opened, state.tray(table).counted)


def lacks_closer(state: State, table: str, position: int) -> bool:
    """Whether the table is closed, by the record at this position, and nobody has counted it."""
    now = state.table(table)
    uncounted = now.closed is not None and now.closed.tray is None and now.position == position
    return uncounted and position not in state.tray(table).recounted


def day_of_period(state: State, table: str, period: int) -> date:
    event = state.record(period).event
    if (event.type == "TableOpened" or event.type == "TrayCounted") and event.table == table:
        moved = state.last(streams.period(period))
        return moved.event.day if moved and moved.event.type == "PeriodMoved" else event.day
    listed = step("report daily", purpose="They are listed in")
    raise Refused("not_a_count", f"No period of {table} began at {period}.", steps=[listed])


def day_of_count(state: State, table: str, position: int) -> date:
    """A count belongs to the period that it ends or, if it ends none, to the one that it begins."""
    event = state.record(position).event
    if (event.type == "TableClosed" or event.type == "TrayCounted") and event.table == table:
        return day_of_period(state, table, event.period)
    if event.type == "TableOpened" and event.table == table:
        return day_of_period(state, table, position)
    now = state.table(table)
    raise Refused(
        "not_a_count",
        f"Record {position} is not a count of the tray at {table}.",
        f"Its last count is at {running_period(state, table) if now.is_open else now.position}.",
    )


def decide(state: State, command: TrayCommand, context: Context) -> Iterator[Draft]:
    at = state.table(command.table)
    match command.type:
        case "table count" if at.is_open:
            count = TrayCounted(
                table=at.id,
                period=running_period(state, at.id),
                day=command.day or context.today,
                tray=counted(command.tray),
            )
            yield from hand.void_if_empty(state, at.id, context)
            yield Draft(streams.tray(at.id), count)
        case "table count":
            if not lacks_closer(state, at.id, at.position):
                again = f"{at.id} AMOUNT --replaces {at.position} --reason TEXT".split()
                raise Refused(
                    "table_closed",
                    f"{at.id} is closed, and its closer was counted.",
                    steps=[step("table count", *again, purpose="To replace that count")],
                )
            late = TrayRecounted(
                table=at.id, position=at.position, tray=counted(command.tray), reason=_COUNTED_LATE
            )
            yield Draft(streams.tray(at.id), late)
        case "table recount":
            yield from recounts.replacing(state, at.id, command)
        case "table slip":
            stream, counts = streams.slips(command.kind), counted(command.count)
            period = _period_of_slip(state, at.id, command, context)
            number = state.next_version(stream, state.position + 1)
            slip = SlipEntered(
                kind=command.kind,
                slip=number,
                table=at.id,
                period=period,
                count=counts,
                drawer=drawer.through(state, command.drawer, at_the_cage=command.kind != "drop"),
            )
            yield Draft(stream, slip)
        case _:
            assert_never(command)


def paid_from(state: State, typed: str | None, drafts: list[Draft]) -> list[Draft]:
    """The same drafts, with the last one's chips moving now through this table's tray."""
    if typed is None:
        return drafts
    at = state.table(typed).id
    where = {"from_tray": InTray(table=at, period=running_period(state, at))}
    *before, last = drafts
    return [*before, last._replace(event=last.event.model_copy(update=where))]


def changes_an_ended_period(state: State, record: Record) -> bool:
    """Whether this changes a hand's win after the tray that paid the hand was counted."""
    if record.event.type not in CORRECTIONS or not gain(postings(record), "win"):
        return False
    mended = state.hand_of(record)
    is_running = mended.opened.period == running_period(state, mended.table)
    return not (is_running and state.table(mended.table).is_open)


def _period_of_slip(state: State, table: str, slip: EnterSlip, context: Context) -> int:
    if slip.period is not None:
        if slip.day not in (None, day_of_period(state, table, slip.period)):
            cause = f"No period of {table} on {slip.day} began at {slip.period}."
            listed = step("report daily", purpose="They are listed in")
            raise Refused("not_a_count", cause, steps=[listed])
        return slip.period
    if slip.day is None and slip.kind != "drop":
        return running_period(state, table)
    if not (among := context.periods(table, slip.day)):
        raise Refused("wrong_day", f"{table} has no period on {slip.day}.", "Check the day.")
    return (_period_of_box(state, among, context) if slip.kind == "drop" else among[0]).id


def _period_of_box(state: State, latest_first: list[Period], context: Context) -> Period:
    """A drop box is counted after it comes off the table, when the next period may have begun."""

    def lacking_a_drop(among: list[Period]) -> list[Period]:
        ended = (period for period in among if period.ended)
        return [period for period in ended if figures_of(context.entries(period)).drop is None]

    latest = latest_first[0]
    if waiting := lacking_a_drop(latest_first):
        # A day's boxes are counted together, in the order of its shifts.
        return lacking_a_drop(context.periods(latest.table, waiting[0].day))[-1]
    if latest.ended or len(latest_first) == 1:
        return latest
    # A second box follows the first with nothing entered at the table in between.
    before = latest_first[1]
    first_box = max(each.position for each in context.entries(before) if each.kind == "drop")
    since = [latest.id, *(each.position for each in context.entries(latest) if each.kind != "win")]
    if played := state.latest_hand(latest.table):
        since.append(state.hand_records(played.id)[0].position)
    return before if first_box > max(since) else latest


def check(state: State, record: Record) -> None:
    event = record.event
    match event.type:
        case "TrayCounted":
            check_placed(state, event.table, event.period)
            check_count(event.tray, state.table(event.table).rules.chips)
            check_period_day(state, event.day, record.day)
            hand.check_between_hands(state, event.table, "be counted")
        case "TrayRecounted":
            check_count(event.tray, table.registered(state, event.table).rules.chips)
        case "PeriodMoved":
            recounts.check_move(state, event)
        case "SlipEntered":
            chips = table.registered(state, event.table).rules.chips
            check_count(event.count, None if event.kind == "drop" else chips)
            checked_amount(event.count.amount, zero=event.kind == "drop")
            drawer.check_through(state, event.drawer, may=event.kind != "drop")
            if event.slip != record.version:
                raise Refused("stream_gap", f"Slip {event.slip} breaks the series of numbers.")


def check_paid_from(state: State, record: Record) -> None:
    event = record.event
    if paid := vars(event).get("from_tray"):
        check_placed(state, paid.table, paid.period)
        if event.type == "HandVoided" and not event.was_settled:
            cause = "The hand was never paid, so its stakes go back and the tray is untouched."
            raise Refused("tray_untouched", cause, "Leave out --from-tray.")


def check_placed(
    state: State, at: str | None, period: int | None, *, on_paper: bool = False
) -> None:
    """Live play falls in the running period of an open table; paper may fall in any, or none."""
    if at and on_paper:
        table.registered(state, at)
        if period:
            day_of_period(state, at, period)
        return
    running = (
        running_period(state, table.check_open(table.registered(state, at)).id) if at else None
    )
    if period != running:
        raise Refused("wrong_period", "The record is not put to the period that was running.")


def check_period_day(state: State, day: date, today: date) -> None:
    """A period that starts now belongs to a day that is open, and at the latest to tomorrow."""
    if day <= state.closed_through:
        raise Refused("day_closed", f"{day} is closed.", f"The current day is {today}.")
    if abs(day - today) > ONE_DAY:
        cause = f"A period that starts now cannot belong to {day}."
        raise Refused("wrong_day", cause, f"Give {today}, or the day before or after.")
