"""Large amounts, and cash that makes a player's day reportable."""

from datetime import datetime
from itertools import takewhile
from typing import TYPE_CHECKING

from reddog_ledger.rules import clock, streams
from reddog_ledger.rules.house import House
from reddog_schemas.events import Event
from reddog_schemas.record import Record

if TYPE_CHECKING:
    from reddog_ledger.rules.state import State


_LARGE_SINCE_FORMAT_3 = "ChipsTransferred", "Tipped", "SlipEntered"
_MAY_BE_LARGE = "BoughtIn", "CashedOut", "Adjusted", "ChipsMoved", *_LARGE_SINCE_FORMAT_3


def is_large(house: House, record: Record) -> bool:
    """A sheet's large amounts are among its own doubts, and so are left out here."""
    event = record.event
    if record.paper or event.type not in _MAY_BE_LARGE:
        return False
    if event.type in _LARGE_SINCE_FORMAT_3 and house.format_at(record.position) < 3:
        return False
    return amount_of(event) > house.controls_at(record.position).large


def amount_of(event: Event) -> int:
    """What an entry moves. A drop is a count, and moves nothing."""
    if event.type == "SlipEntered":
        return 0 if event.kind == "drop" else event.count.amount
    return abs(getattr(event, "amount", 0))


def was_identified(state: "State", player: str, until: int | None = None) -> bool:
    """Whether anyone had seen the player's document, under any of their ids, by this position."""
    seen = (state.player_as_registered(id).identified for id in state.ids_of(player))
    return any(position and position <= (until or position) for position in seen)


def needs_identity(state: "State", record: Record) -> bool:
    """Whether this record, coming next, would leave a player reportable and unidentified."""
    event = record.event
    if not (event.type == "BoughtIn" or event.type == "CashedOut") or event.tender != "cash":
        return False
    if record.paper or was_identified(state, event.player):
        return False
    calendar, total = state.house.calendar, event.amount
    day = calendar.day_of(record.at)
    horizon = _horizon(state, calendar.start_of(day))
    for id in state.ids_of(event.player):
        latest = state.latest_first(streams.bankroll(id))
        for each in takewhile(lambda each: not horizon or each.at >= horizon, latest):
            earlier = each.event
            is_alike = earlier.type == event.type and getattr(earlier, "tender", None) == "cash"
            stands = is_alike and not state.last(streams.reversal(each.position))
            if stands and calendar.day_of(each.happened) == day:
                total += getattr(earlier, "amount", 0)
    return total > state.house.thresholds.cash_reportable


def _horizon(state: "State", start: datetime) -> datetime | None:
    """No entry of the day that began at `start` comes before a record older than this.

    It is None if the clock has been doubted since then, as the log's times may be in any order.
    """
    if state.house.format < 3:
        return start  # Format 2 made no allowance for a clock that went back.
    events = (
        (record.event for record in state.stream(streams.CLOCK))
        if state.last(streams.CLOCK)
        else ()
    )
    was_doubted = any(each.type == "ClockDoubted" and each.trusted >= start for each in events)
    return None if was_doubted else start - clock.LEEWAY
