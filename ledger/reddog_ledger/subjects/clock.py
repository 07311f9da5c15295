"""Holding the clock against the log, and against the database server's."""

from datetime import UTC, date, datetime, timedelta
from typing import Any, TypeVar

from reddog_ledger.state import streams
from reddog_ledger.state.duties import Duty
from reddog_ledger.state.house import LEEWAY
from reddog_ledger.state.rule import Context, Decision, Handler, NoMoney, Rule, Rulebook
from reddog_ledger.state.state import State
from reddog_schemas.commands.house import ConfirmClock
from reddog_schemas.errors import Refused, step
from reddog_schemas.events import Event
from reddog_schemas.events.house import ClockAgreed, ClockConfirmed, ClockDoubted
from reddog_schemas.record import Record

E = TypeVar("E", bound=ClockDoubted | ClockAgreed)

LONGEST_QUIET = timedelta(days=3)


_NEVER_REFUSED = (None, Duty.OWN_PIN, Duty.CONFIRM_CLOCK)
"""A manager must be able to sign in, and if need be to recover a PIN, to confirm the clock."""


def confirm_clock(state: State, command: ConfirmClock, context: Context) -> Decision:
    lead = (context.server_time or context.now) - context.now
    yield ClockConfirmed(server_lead=round(lead.total_seconds()))


def clock_doubt(state: State, now: datetime, server: datetime | None) -> ClockDoubted | None:
    """The doubt that a record would be written under, if the two clocks read this."""
    earlier, last = state.running_doubt, state.previous
    if (trusted := earlier.trusted if earlier else last.at if last else None) is None:
        return None
    if server and _differs(server - now) and _differs(server - now - state.house.server_lead):
        cause = "server"
    elif -LEEWAY <= now - trusted <= LONGEST_QUIET:
        return None
    else:
        cause, server = "behind" if now < trusted else "ahead", None
    day = state.day_at(trusted)
    fields = {"cause": cause, "trusted": trusted, "trusted_day": day, "server": server}
    return earlier or ClockDoubted.model_validate(fields)


def _differs(by: timedelta) -> bool:
    return abs(by) > LEEWAY


def clock_records(state: State, now: datetime, server: datetime | None) -> list[Event]:
    """The record that must come before any other now, if a doubt begins or ends."""
    was, present = state.running_doubt, clock_doubt(state, now, server)
    if was and not present:
        return [ClockAgreed()]
    return [present] if present and not was else []


def check_trusted(state: State, record: Record, rule: Rule[Any]) -> None:
    """The first release never held the clock against anything, so its records are let be."""
    if record.stream == streams.CLOCK or state.house.format == 1:
        return
    if not (present := state.running_doubt):
        if clock_doubt(state, record.at, None):
            raise Refused("wrong_doubt", "The clock jumped before this record, and none says so.")
    elif state.house.strict and rule.duty_of(state, record, record.event) not in _NEVER_REFUSED:
        confirm = step("house clock", "--confirm", purpose="If it is right, have a manager run")
        hint = "Nothing was written. Set the clock right."
        raise Refused("clock_in_doubt", doubt_in_words(state, present), hint, steps=[confirm])


def doubt_in_words(state: State, doubted: ClockDoubted) -> str:
    against = {
        "behind": "behind the last trusted record",
        "ahead": f"over {LONGEST_QUIET.days} days ahead of the last trusted record",
        "server": "at odds with the database server's",
    }[doubted.cause]
    then = state.house.calendar.local(doubted.server or doubted.trusted)
    return f"The clock is in doubt: it is {against} ({then:%Y-%m-%d %H:%M})."


class _DoubtRule(NoMoney[E]):
    duty = None

    def stream(self, event: E) -> str:
        return streams.CLOCK

    def check(self, state: State, record: Record, event: E) -> None:
        """The log cannot show what the server's clock read, so that is taken as recorded."""
        if [event] != clock_records(state, record.at, getattr(event, "server", None)):
            raise Refused("wrong_doubt", "The times in the log do not begin or end a doubt here.")


class ClockDoubtedRule(_DoubtRule[ClockDoubted]):
    exception = "clock"

    def sentence(self, event: ClockDoubted) -> str:
        against = "the database server's" if event.server else "the last trusted record"
        then = (event.server or event.trusted).astimezone(UTC)
        how = "at odds with" if event.server else event.cause + " of" * (event.cause == "ahead")
        return f"The clock is in doubt, {how} {against} ({then:%Y-%m-%d %H:%M} UTC)"

    def concerns(self, state: State, stream: str, event: ClockDoubted) -> date:
        return event.trusted_day


class ClockAgreedRule(_DoubtRule[ClockAgreed]):
    def sentence(self, event: ClockAgreed) -> str:
        return "The clock agrees with the log again"


class ClockConfirmedRule(NoMoney[ClockConfirmed]):
    duty, exception = Duty.CONFIRM_CLOCK, "time confirmed"

    def stream(self, event: ClockConfirmed) -> str:
        return streams.HOUSE

    def sentence(self, event: ClockConfirmed) -> str:
        return "The time is confirmed"

    def check(self, state: State, record: Record, event: ClockConfirmed) -> None:
        if not state.running_doubt:
            raise Refused("no_change", "The clock is not in doubt.", "There is nothing to confirm.")


COMMANDS = (
    Handler(ConfirmClock, confirm_clock, Duty.CONFIRM_CLOCK, rehearsable=False, of_no_table=True),
)
RULES: Rulebook = {
    ClockDoubted: ClockDoubtedRule(),
    ClockAgreed: ClockAgreedRule(),
    ClockConfirmed: ClockConfirmedRule(),
}
