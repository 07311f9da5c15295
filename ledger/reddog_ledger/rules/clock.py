"""Holding the clock against the log, and against the database server's."""

from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from reddog_ledger.rules import streams
from reddog_ledger.rules.drafts import Draft
from reddog_ledger.rules.duties import Duty
from reddog_ledger.rules.meaning import meaning
from reddog_schemas.errors import Refused, step
from reddog_schemas.events.house import ClockAgreed, ClockDoubted
from reddog_schemas.record import Record

if TYPE_CHECKING:
    from reddog_ledger.rules.house import House
    from reddog_ledger.rules.state import State

LEEWAY = timedelta(minutes=5)
LONGEST_QUIET = timedelta(days=3)
_MOST_BEHIND = -LEEWAY

_NEVER_REFUSED = (None, Duty.OWN_PIN, Duty.CONFIRM_CLOCK)
"""A manager must be able to sign in, and if need be to recover a PIN, to confirm the clock."""


def running(house: "House", last: Record | None, close: Record | None) -> ClockDoubted | None:
    """The doubt that is in force, given the last record of the clock and the last close."""
    if last is None or last.event.type != "ClockDoubted":
        return None
    ended = max(house.clock_confirmed, close.position if close else 0)
    return last.event if last.position > ended else None


def doubt(state: "State", now: datetime, server: datetime | None) -> ClockDoubted | None:
    """The doubt that a record would be written under, if the two clocks read this."""
    earlier, last = state.running_doubt, state.previous
    if not (earlier or last):
        return None
    trusted = earlier.trusted if earlier else last.at if last else now
    if server and _differs(server - now) and _differs(server - now - state.house.server_lead):
        cause = "server"
    elif _MOST_BEHIND <= now - trusted <= LONGEST_QUIET:
        return None
    else:
        cause, server = "behind" if now < trusted else "ahead", None
    day = state.day_at(trusted)
    fields = {"cause": cause, "trusted": trusted, "trusted_day": day, "server": server}
    return earlier or ClockDoubted.model_validate(fields)


def _differs(by: timedelta) -> bool:
    return abs(by) > LEEWAY


def decide(state: "State", now: datetime, server: datetime | None) -> list[Draft]:
    """The record that must come before any other now, if a doubt begins or ends."""
    was, present = state.running_doubt, doubt(state, now, server)
    if was and not present:
        return [Draft(streams.CLOCK, ClockAgreed())]
    return [Draft(streams.CLOCK, present)] if present and not was else []


def check(state: "State", record: Record) -> None:
    """The log cannot show what the server's clock read, so that part is taken as recorded."""
    event = record.event
    if [event] != [each.event for each in decide(state, record.at, getattr(event, "server", None))]:
        raise Refused("wrong_doubt", "The times in the log do not begin or end a doubt here.")


def check_trusted(state: "State", record: Record) -> None:
    """The first release never held the clock against anything, so its records are let be."""
    if record.stream == streams.CLOCK or state.house.format == 1:
        return
    if not (present := state.running_doubt):
        if doubt(state, record.at, None):
            raise Refused("wrong_doubt", "The clock jumped before this record, and none says so.")
    elif state.house.strict and meaning(record.event).duty not in _NEVER_REFUSED:
        confirm = step("house clock", "--confirm", purpose="If it is right, have a manager run")
        hint = "Nothing was written. Set the clock right."
        raise Refused("clock_in_doubt", in_words(state, present), hint, steps=[confirm])


def in_words(state: "State", doubted: ClockDoubted) -> str:
    against = {
        "behind": "behind the last trusted record",
        "ahead": f"over {LONGEST_QUIET.days} days ahead of the last trusted record",
        "server": "at odds with the database server's",
    }[doubted.cause]
    then = state.house.calendar.local(doubted.server or doubted.trusted)
    return f"The clock is in doubt: it is {against} ({then:%Y-%m-%d %H:%M})."
