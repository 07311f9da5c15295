"""Closing a gaming day, which records its totals, and a month, which fixes its revenue as filed."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime

from reddog_ledger.state import streams
from reddog_ledger.state.duties import Duty
from reddog_ledger.state.rule import Context, Decision, Doubts, Handler, NoMoney, Rulebook
from reddog_ledger.state.state import State
from reddog_ledger.values.calendar import ONE_DAY, Month, parse_month
from reddog_schemas.commands.house import CloseDay, CloseMonth
from reddog_schemas.errors import Refused, step
from reddog_schemas.events.house import DayClosed, MonthClosed
from reddog_schemas.money import format_money as money
from reddog_schemas.record import Record

MOST_LISTED = 100
"""The most outstanding items that a close names, so that its record stays a short line."""


def close_day(state: State, command: CloseDay, context: Context) -> Decision:
    days = _days_to_close(state, command, context)
    outstanding = {day: (*context.uncounted(day), *unfinished(state, day)) for day in days}
    # The audit is slow, so it runs only once nothing else would refuse.
    for day, left in outstanding.items():
        _require_explained(day, left, command.reason)
    for day, left in outstanding.items():
        audit = context.audit_for_close(day, full=command.full)
        ends = state.house.calendar.start_of(day + ONE_DAY)
        yield DayClosed(
            day=day,
            totals=context.day_totals(day),
            outstanding=left[:MOST_LISTED],
            more_outstanding=len(left[MOST_LISTED:]) or None,
            reason=command.reason if left or not command.through else None,
            audit=audit,
            ends=ends if context.now < ends else None,
            through=days[-1] if days[1:] else None,
        )


def _days_to_close(state: State, command: CloseDay, context: Context) -> list[date]:
    oldest = context.oldest_open_day(command.day or command.through, state.closed_through)
    days = [command.day or oldest]
    if last := command.through:
        _require_may_close(state, last, max(last, oldest), context.now)
    _require_may_close(state, days[0], oldest, context.now)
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
    for case in state.pending_disputes():
        if not case.resolution and case.records[0].day <= day:
            yield f"dispute {case.id} is open"


def close_month(state: State, command: CloseMonth, context: Context) -> Decision:
    month = parse_month(command.month)
    # The audit is slow, so it runs only once nothing else would refuse.
    _require_month_over(state, month)
    yield MonthClosed(month=str(month), totals=context.audited_month_totals(month))


class DayClosedRule(NoMoney[DayClosed]):
    duty = Duty.CLOSE_DAY

    def stream(self, event: DayClosed) -> str:
        return streams.DAYS

    def sentence(self, event: DayClosed) -> str:
        items = len(event.outstanding) + (event.more_outstanding or 0)
        left = f" with {items} outstanding ({event.reason})" if event.outstanding else ""
        return f"Day {event.day} closed{left}"

    def check(self, state: State, record: Record, event: DayClosed) -> None:
        # Of the days before the ledger began, those that no sheet reached need no close.
        oldest = min(event.day, max(state.closed_through + ONE_DAY, state.record(1).day))
        _require_may_close(state, event.day, oldest, record.at)
        left = event.outstanding or tuple(unfinished(state, event.day))
        _require_explained(event.day, left, event.reason)

    def concerns(self, state: State, stream: str, event: DayClosed) -> date:
        return event.day

    def doubts(self, state: State, record: Record, event: DayClosed) -> Doubts:
        if event.ends:
            ends = f"{state.house.calendar.local(event.ends):%Y-%m-%d %H:%M}"
            then = "what is entered before then would count on the next day"
            yield "early", f"{event.day} is not over until {ends}, and {then}."


class MonthClosedRule(NoMoney[MonthClosed]):
    duty = Duty.CLOSE_DAY

    def stream(self, event: MonthClosed) -> str:
        return streams.month(event.month)

    def sentence(self, event: MonthClosed) -> str:
        revenue = money(event.totals.get("counted_win", 0))
        return f"Month {event.month} closed, with revenue of {revenue}"

    def check(self, state: State, record: Record, event: MonthClosed) -> None:
        _require_month_over(state, parse_month(event.month))

    def doubts(self, state: State, record: Record, event: MonthClosed) -> Doubts:
        if periods := event.totals.get("uncounted_periods"):
            left_out = f"periods that lack a count: {periods:,}"
            yield "uncounted", f"The revenue of {event.month} would leave out {left_out}."


def _require_may_close(state: State, day: date, oldest: date, now: datetime) -> None:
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


def _require_explained(day: date, outstanding: Sequence[str], reason: str | None) -> None:
    if outstanding and not reason:
        more = f"; and {len(outstanding) - MOST_LISTED:,} more" if outstanding[MOST_LISTED:] else ""
        raise Refused(
            "items_outstanding",
            f"{day} has items outstanding: {'; '.join(outstanding[:MOST_LISTED])}{more}.",
            "Settle them, or close with --reason TEXT.",
        )


def _require_month_over(state: State, month: Month) -> None:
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


COMMANDS = (
    Handler(
        CloseDay, close_day, Duty.CLOSE_DAY, doubtful=True, signs=True, slow=True, rehearsable=False
    ),
    Handler(
        CloseMonth,
        close_month,
        Duty.CLOSE_DAY,
        doubtful=True,
        signs=True,
        slow=True,
        rehearsable=False,
    ),
)
RULES: Rulebook = {
    DayClosed: DayClosedRule(),
    MonthClosed: MonthClosedRule(),
}
