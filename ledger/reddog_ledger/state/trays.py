"""A table's periods, from one count of its tray to the next.

A period is known by the position of the count that began it.
"""

from collections.abc import Iterator
from datetime import date, datetime

from reddog_ledger.game import corrections
from reddog_ledger.game.hand import Hand
from reddog_ledger.game.rules import pay_table
from reddog_ledger.state import guards, streams
from reddog_ledger.state.rule import Context, Draft
from reddog_ledger.state.state import State
from reddog_ledger.values.calendar import ONE_DAY
from reddog_schemas.errors import Refused, step
from reddog_schemas.events.table import InTray, TrayChecked
from reddog_schemas.record import Record
from reddog_schemas.settings import Rules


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


def require_running_period(
    state: State, at: str | None, period: int | None, *, on_paper: bool = False
) -> None:
    """Live play falls in the running period of an open table; paper may fall in any, or none."""
    if at and on_paper:
        guards.require_table(state, at)
        if period:
            day_of_period(state, at, period)
        return
    running = (
        running_period(state, guards.require_open(guards.require_table(state, at)).id)
        if at
        else None
    )
    if period != running:
        raise Refused("wrong_period", "The record is not put to the period that was running.")


def require_period_day(state: State, day: date, today: date) -> None:
    """A period that starts now belongs to a day that is open, and at the latest to tomorrow."""
    if day <= state.closed_through:
        raise Refused("day_closed", f"{day} is closed.", f"The current day is {today}.")
    if abs(day - today) > ONE_DAY:
        cause = f"A period that starts now cannot belong to {day}."
        raise Refused("wrong_day", cause, f"Give {today}, or the day before or after.")


def rules_of_paper(state: State, table: str, played: datetime) -> int:
    """The position of the rules that a hand on paper was played under.

    A seeded table goes over to physical cards when its terminal fails, and the log hears of that
    afterwards. So later rules serve, if they are the first to be physical and they pay the same.
    """
    since: list[tuple[int, Rules]] = []
    for record in state.latest_first(streams.table(table)):
        since.insert(0, (record.position, state.rules_at(record.position)))
        if record.at <= played:
            break
    position, then = since[0]
    physical = ((at, rules) for at, rules in since if rules.cards == "physical")
    return next((at for at, rules in physical if pay_table(rules) == pay_table(then)), position)


def require_takes_paper(table: str, rules: Rules) -> None:
    if rules.cards != "physical":
        cause = f"{table} dealt seeded cards then, and a hand on paper needs a physical table."
        physical = step("table rules", table, "--cards", "physical", purpose="With the same odds")
        raise Refused("wrong_cards", cause, steps=[physical])


def paying_tray(state: State, typed: str | None) -> InTray | None:
    """What a correction or a payment says of the tray through which its chips move now."""
    at = None if typed is None else state.table(typed).id
    return InTray(table=at, period=running_period(state, at)) if at else None


def require_paying_tray(state: State, tray: InTray | None) -> None:
    if tray:
        require_running_period(state, tray.table, tray.period)


def void_if_empty(state: State, table: str, context: Context) -> Iterator[Draft]:
    """A hand that everyone has left must not keep its table from being counted or closed."""
    if (hand := state.open_hand(table)) and not hand.antes:
        yield Draft(
            streams.hand(hand.id), corrections.void(hand, "No antes", context.seed_of(hand))
        )


def has_ended(state: State, hand: Hand) -> bool:
    """Whether the hand's period has. A hand on paper may fall in none."""
    is_running = hand.opened.period == running_period(state, hand.table)
    return bool(hand.opened.period) and not (is_running and state.table(hand.table).is_open)


def checks_of(state: State, period: int) -> list[tuple[Record, TrayChecked]]:
    records = state.stream(streams.checks(period))
    return [(each, each.event) for each in records if each.event.type == "TrayChecked"]
