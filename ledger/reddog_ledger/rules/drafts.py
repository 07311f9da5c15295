"""What `decide` is given besides the state, and what it gives back."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date, datetime
from typing import NamedTuple, Protocol

from reddog_ledger.game.hand import Hand
from reddog_ledger.rules.counts import Entry, Period
from reddog_ledger.values.calendar import Month
from reddog_schemas.answers.checks import Replay
from reddog_schemas.commands import AnyCommand
from reddog_schemas.events import Event
from reddog_schemas.events.approval import Effect
from reddog_schemas.events.house import AuditAtClose, FindingAccepted
from reddog_schemas.record import Paper, Record, Ref


class Draft(NamedTuple):
    """An event on its way to the log."""

    stream: str
    event: Event
    paper: Paper | None = None
    ref: Ref | None = None


def drafts(stream: str, events: Iterable[Event]) -> list[Draft]:
    return [Draft(stream, event) for event in events]


class Context(Protocol):
    """All that a decision can need and the log does not hold. No `check` is given it."""

    now: datetime
    server_time: datetime | None
    today: date
    by: str
    accept: tuple[str, ...]
    """The kinds of doubt that the caller accepts."""

    began: int
    """The position of the command's first record or, if it was asked for, that of the request."""

    def new_seed(self) -> tuple[str, str]:
        """The nonce and the commitment for a hand that is about to open."""

    def seed_of(self, hand: Hand, *, required: bool = False) -> bytes | None:
        """None on a physical table and, unless it is required, where the dealing key is lost."""

    def new_signing_key(self) -> str: ...

    def has_pin(self, staff: str) -> bool: ...

    def excluded_namesake(self, player: str, name: str) -> str | None:
        """Another player, now excluded, who has this name."""

    def last_reportable_day(self, player: str) -> date | None:
        """The last day of theirs for which a cash report is due, or was filed."""

    def effect_of(self, command: AnyCommand) -> Effect:
        """What the command would write if it were approved now. Nothing is written."""

    def carry_out(
        self, command: AnyCommand, asking: Record, accept: tuple[str, ...]
    ) -> tuple[str, ...]:
        """Append its records in the name of whoever asked, with `by` as their approver.

        It gives the details of its answer.
        """

    def replay(self, hand: str) -> Replay: ...

    def periods(self, table: str, day: date | None) -> list[Period]:
        """A table's periods of one day, or else its last two. The latest comes first."""

    def entries(self, period: Period) -> list[Entry]: ...

    def oldest_open_day(self, asked: date | None, closed_through: date) -> date: ...

    def uncounted(self, day: date) -> list[str]:
        """A sentence for each period of the day that lacks a count."""

    def day_totals(self, day: date) -> dict[str, int | None]: ...

    def audit_for_close(self, day: date, *, full: bool) -> AuditAtClose: ...

    def audited_month_totals(self, month: Month) -> dict[str, int]: ...

    def acceptance(self, position: int, reason: str) -> FindingAccepted:
        """The event that would accept what the audit finds at this position."""
