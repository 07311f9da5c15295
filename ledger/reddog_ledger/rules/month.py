"""Closing a month, which fixes its revenue as filed."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from reddog_ledger.rules import streams
from reddog_ledger.rules.drafts import Context, Draft
from reddog_ledger.values.calendar import Month, parse_month
from reddog_schemas.commands.house import CloseMonth
from reddog_schemas.errors import Refused, step
from reddog_schemas.events.house import MonthClosed
from reddog_schemas.record import Record

if TYPE_CHECKING:
    from reddog_ledger.rules.state import State


def decide(state: State, command: CloseMonth, context: Context) -> Iterator[Draft]:
    month = parse_month(command.month)
    # The audit is slow, so it runs only once nothing else would refuse.
    _check_may_close(state, month)
    closed = MonthClosed(month=str(month), totals=context.audited_month_totals(month))
    yield Draft(streams.month(closed.month), closed)


def check(state: State, record: Record) -> None:
    if record.event.type == "MonthClosed":
        _check_may_close(state, parse_month(record.event.month))


def _check_may_close(state: State, month: Month) -> None:
    if state.last(streams.month(str(month))):
        see = step("report month", month, purpose="What has changed since is in")
        raise Refused("month_closed", f"{month} is closed already.", steps=[see])
    if month.last > state.closed_through:
        raise Refused(
            "days_open",
            f"{month} has days that are still open.",
            steps=[step("day close", "--through", month.last, purpose="Once it is over")],
        )
    if all(record.day > month.last for record in state.latest_first(streams.DAYS)):
        raise Refused("wrong_day", f"The ledger has no day in {month}.", "Check the month.")
