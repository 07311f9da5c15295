"""Putting a count right: its amount, or the day of the period that it began."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile
from typing import TYPE_CHECKING

from reddog_ledger.rules import streams, tray
from reddog_ledger.rules.drafts import Draft
from reddog_ledger.values.calendar import ONE_DAY
from reddog_ledger.values.money import counted
from reddog_schemas.commands.table import RecountTray
from reddog_schemas.errors import Refused
from reddog_schemas.events.table import Count, PeriodMoved, TrayRecounted

if TYPE_CHECKING:
    from reddog_ledger.rules.state import State


def replacing(state: State, table: str, command: RecountTray) -> Iterator[Draft]:
    """With a day, only what differs is written: the amount, the day, or both."""
    wrong, count, reason = (
        state.record(command.replaces).event,
        counted(command.tray),
        command.reason,
    )
    position = wrong.position if wrong.type == "TrayRecounted" else command.replaces
    day = command.day
    is_moved = day is not None and day != tray.day_of_period(state, table, position)
    if not is_moved or count.amount != _standing_count(state, table, position):
        recount = TrayRecounted(table=table, position=position, tray=count, reason=reason)
        yield Draft(streams.tray(table), recount)
    if day and is_moved:
        moved = PeriodMoved(table=table, period=position, day=day, reason=reason)
        yield Draft(streams.period(position), moved)


def _standing_count(state: State, table: str, position: int) -> int | None:
    for record in takewhile(
        lambda r: r.position > position, state.latest_first(streams.tray(table))
    ):
        if record.event.type == "TrayRecounted" and record.event.position == position:
            return record.event.tray.amount
    first: Count | None = getattr(state.record(position).event, "tray", None)
    return first.amount if first else None


def check_move(state: State, moved: PeriodMoved) -> None:
    was, counted_on = (
        tray.day_of_period(state, moved.table, moved.period),
        state.record(moved.period).day,
    )
    if min(was, moved.day) <= state.closed_through:
        cause = f"{min(was, moved.day)} is closed, so no period can leave it or join it."
        raise Refused("day_closed", cause, "The period stays where it is, and still counts.")
    if abs(moved.day - counted_on) > ONE_DAY:
        cause = f"A period that began on {counted_on} cannot belong to {moved.day}."
        raise Refused("wrong_day", cause, "Give that day, or the one before or after.")
