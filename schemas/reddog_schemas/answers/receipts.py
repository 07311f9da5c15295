"""The answers to commands that write, and to plain questions about people and tables."""

from datetime import time

from pydantic import Field

from reddog_schemas.answers.errors import Warned
from reddog_schemas.base import Day, Instant, Money, Role, Shape
from reddog_schemas.settings import CashPatterns, Controls, Rules, Shift, Thresholds


class Entry(Shape):
    """A record of the log, in words."""

    position: int
    at: Instant
    day: Day
    type: str
    summary: str
    by: str
    approver: str | None
    verified: bool
    prior_day: Day | None
    imported: bool
    entered: Instant
    """The same as `at`, unless that is the time on a paper sheet."""
    paper_number: str | None
    terminal: str | None = None
    """The terminal that sent it to a server."""


class Receipt(Entry, Warned):
    """The answer to a command: its last record, in words."""


class PlayerReceipt(Receipt):
    player: str
    balance: Money
    in_play: Money
    owed: Money = 0


class TableReceipt(Receipt):
    """With the figures of the period concerned."""

    table: str
    open: bool
    rules: Rules
    slip: int | None
    period: int
    """The position of its first count."""
    period_day: Day
    period_began: Instant
    win: Money | None
    """From the hands, once the period has ended."""
    counted_win: Money | None
    over_short: Money | None
    tray_over_short: Money | None = None
    """The closer, less what the tray should hold. It is known before the drop is counted."""
    not_counted: tuple[str, ...]
    checkpoint: str | None


class DayReceipt(Receipt):
    """Here `day` is the day that was closed."""

    totals: dict[str, int | None]
    outstanding: tuple[str, ...]
    checkpoint: str | None
    audited_since: int = 0
    """The close's audit checked the records after this position. 0 is the whole log."""
    closed: tuple[Day, ...] = ()
    """Every day that the command closed. The totals are those of the last."""


class MonthReceipt(Receipt):
    month: str
    filed_win: Money
    totals: dict[str, int]
    checkpoint: str | None


class Bankroll(Shape):
    player: str
    name: str | None
    balance: Money
    in_play: Money
    excluded: bool
    owed: Money = 0
    """What the house has yet to hand over or, below zero, to take back."""


class Bankrolls(Shape):
    as_of: Instant | None
    bankrolls: tuple[Bankroll, ...]


class TableRow(Shape):
    table: str
    open: bool
    rules: Rules
    seats: tuple[str | None, ...]
    hand: str | None
    """The last hand dealt live."""
    status: str | None
    has_display: bool = False


class Tables(Shape):
    tables: tuple[TableRow, ...]


class StaffRow(Shape):
    staff: str
    name: str | None
    role: Role
    active: bool
    locked_until: Instant | None


class StaffList(Shape):
    staff: tuple[StaffRow, ...]


class HouseInfo(Shape):
    ledger: str
    origin: str
    timezone: str
    day_starts: time
    currency: str
    today: Day
    closed_through: Day | None
    records: int
    head: str
    controls: bool
    demo: bool
    thresholds: Thresholds
    public_key: str
    retired_keys: tuple[str, ...]
    key_files: tuple[str, ...]
    access: tuple[str, ...]
    """On a server: its roles, or how to prepare them."""
    large: Money = Controls.model_fields["large"].default
    min_age: int = Controls.model_fields["min_age"].default
    clock_doubt: str | None = None
    """Why the clock is in doubt now, if it is."""
    name: str = ""
    licence: str = ""
    cash_patterns: CashPatterns = Field(default_factory=CashPatterns)
    shifts: tuple[Shift, ...] = ()


class ClockInfo(Shape):
    now: Instant
    last_record: Instant
    server: Instant | None
    """What the database server's clock reads. A file has no server."""
    in_doubt: bool
    doubt: str | None


class Signed(Shape):
    """A checkpoint, and what it says."""

    checkpoint: str
    size: int
    root: str
    file: str | None = None


class PublicKey(Shape):
    public_key: str
    retired_keys: tuple[str, ...]


class Rebuilt(Shape):
    records: int
