"""The rule book's state, kept in step with one database, beside that database's projections."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime
from typing import Self

from reddog_ledger import clock
from reddog_ledger.books.drawers import drawer_line
from reddog_ledger.books.stored_log import StoredLog
from reddog_ledger.projections import accounts, engine, periods, tree
from reddog_ledger.rules.clock import doubt
from reddog_ledger.rules.counts import figures_of
from reddog_ledger.rules.state import State
from reddog_ledger.store import log, side_tables
from reddog_ledger.store.database import Database
from reddog_schemas.errors import LedgerError
from reddog_schemas.events.clock import ClockDoubted
from reddog_schemas.record import Record

NewLine = tuple[int, str, int, str, bytes]
"""A row for the log: position, stream, version, body, hash."""


class Books(State):
    """What it has folded is kept from one transaction to the next, until others append to it."""

    def __init__(self, db: Database) -> None:
        self._log = StoredLog(db)
        super().__init__(self._log)
        self.db = db
        self.head = log.Head(0, b"")
        self.now = clock.now()

    @contextmanager
    def reading(self) -> Iterator[Self]:
        with self.db.reading():
            yield self.refresh()

    @contextmanager
    def writing(self) -> Iterator[Self]:
        with self.db.writing():
            yield self.refresh()

    @contextmanager
    def all_or_nothing(self, *, undo: bool = False) -> Iterator[None]:
        """Within a write: what the block did is undone if it is refused or, with `undo`, anyway."""
        head = self.head
        self.db.rows("SAVEPOINT attempt")
        try:
            yield
        except LedgerError:
            self._roll_back_to(head)
            raise
        if undo:
            self._roll_back_to(head)
        else:
            self.db.rows("RELEASE SAVEPOINT attempt")

    def _roll_back_to(self, head: log.Head) -> None:
        self.db.rows("ROLLBACK TO SAVEPOINT attempt")
        self.db.rows("RELEASE SAVEPOINT attempt")
        if self.head != head:
            self.head = head
            self.move_to(head.position)

    @contextmanager
    def past_unreadable_records(self) -> Iterator[None]:
        """For accepting a finding, which the damaged record itself must not prevent."""
        self._log.lenient = True
        try:
            yield
        finally:
            self._log.lenient = False
            self.forget()

    def refresh(self) -> Self:
        """Call this at the start of each transaction."""
        self.now = clock.now()
        # Records that were rolled back leave a head that is not in the log, so all is forgotten.
        since = log.since(self.db, self.head) if self.position == self.head.position else None
        self.head, changed = since or (log.head(self.db), None)
        self.move_to(self.head.position, changed)
        return self

    def store(self, lines: list[NewLine], records: list[Record]) -> None:
        """Append the records that have entered the state since the last call, and project them."""
        self.db.run(log.INSERT, lines)
        engine.project(self.db, records)
        tree.grow(self.db, self.db, records[0].position - 1, records[-1].position)
        self.stored()

    @property
    def server_time(self) -> datetime | None:
        return None if clock.is_pretended() else self.db.server_time()

    def name_of(self, player: str) -> str | None:
        """Their own or, failing that, the one kept under an id that was merged into theirs."""
        names = (side_tables.name_of(self.db, "player", id) for id in self.ids_of(player))
        return next(filter(None, names), None)

    def born(self, player: str) -> date | None:
        seen = [(self.player_as_registered(id).identified or 0, id) for id in self.ids_of(player)]
        written = (side_tables.name_of(self.db, "born", id) for _, id in sorted(seen, reverse=True))
        return next(map(date.fromisoformat, filter(None, written)), None)

    def drawer_holds(self, opened: int) -> tuple[int, int]:
        line = drawer_line(self.db, self, opened)
        return line.expected_cash, line.expected_chips

    def tray_holds(self, period: int) -> int | None:
        entered = periods.entries(self.db, period, period, counts_only=False)
        return figures_of(entered[period]).expected_tray

    def balances_at(self, players: list[str], position: int) -> list[int]:
        """The bankrolls to show beside the record at this position."""
        if position == self.position and all(id in self._balances for id in players):
            return [self.balance(id) for id in players]
        return [accounts.funds(self.db, id, position).balance for id in players]

    def clock_doubt(self) -> ClockDoubted | None:
        """The doubt that a record would be written under now."""
        return doubt(self, self.now, self.server_time)

    @property
    def today(self) -> date:
        return self.day_at(self.now)
