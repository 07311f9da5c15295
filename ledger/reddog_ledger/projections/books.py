"""The rule book's state, kept in step with one database, beside that database's projections.

Projections only shorten a search: a bankroll is checked before it is used, and a hand's number is
whatever the log says.
"""

from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime
from typing import Self

from reddog_ledger.game.hand import hand_id
from reddog_ledger.projections import accounts, disputes, engine, hands, periods, tree
from reddog_ledger.projections.totals import drawer_line
from reddog_ledger.state import streams
from reddog_ledger.state.counts import figures_of
from reddog_ledger.state.folded import Numbers
from reddog_ledger.state.state import State
from reddog_ledger.store import log, side_tables
from reddog_ledger.store.database import Database
from reddog_ledger.subjects import catalogue
from reddog_ledger.subjects.clock import clock_doubt
from reddog_ledger.values import clock
from reddog_schemas.base import MAX_INTEGER
from reddog_schemas.errors import LedgerError, Unusable
from reddog_schemas.events.house import ClockDoubted
from reddog_schemas.record import Record

_LONGER_THAN_MOST_HANDS = 32
_NEIGHBOURS = 150
# `position + 0` forces the (stream, version) index.
_IN_STREAM = "stream = ? AND version < ? AND position + 0 <= ? ORDER BY version DESC LIMIT ?"
_BEGUN = "SELECT stream FROM events WHERE stream >= ? AND stream < ? AND version = 1"
_BEGUN += " AND position + 0 <= ? ORDER BY"
NewLine = tuple[int, str, int, str, bytes]
"""A row for the log: position, stream, version, body, hash."""


class StoredLog:
    def __init__(self, db: Database) -> None:
        self.db = db
        self.lenient = False
        """Whether to pass over every record that cannot be read, and not just accepted ones."""
        self._unreadable: dict[str, dict[int, int]] = {}

    def note_unreadable(self, line: log.Line) -> None:
        position, stream, version, _, _ = line
        if isinstance(version, int):
            self._unreadable.setdefault(stream, {})[position] = version

    def unreadable_version(self, stream: str, until: int) -> int:
        if not (lost := self._unreadable.get(stream)):
            return 0
        return max((version for at, version in lost.items() if at <= until), default=0)

    def record(self, position: int) -> Record | None:
        return next(self._decoded(log.lines(self.db, position - 1, position)), None)

    def latest_first(self, stream: str, until: int) -> Iterator[Record]:
        before, most = MAX_INTEGER, _LONGER_THAN_MOST_HANDS
        while True:
            lines = self.db.lines(_IN_STREAM, (stream, before, until, most))
            yield from self._decoded(lines)
            if len(lines) < most:
                return
            before, most = lines[-1][2], log.PAGE

    def last(self, stream: str, until: int) -> Record | None:
        # Each new hand asks this of a stream that is still empty, so that case is kept short.
        if not (lines := self.db.lines(_IN_STREAM, (stream, MAX_INTEGER, until, 1))):
            return None
        return next(self._decoded(lines), None) or next(self.latest_first(stream, until), None)

    def streams(self, prefix: str, until: int, near: str | None = None) -> list[str]:
        end = log.after_prefix(prefix)
        if near is None:
            found = self.db.rows(f"{_BEGUN} position + 0", (prefix, end, until))
        else:
            found = self.db.rows(
                f"{_BEGUN} stream DESC LIMIT ?", (prefix, near, until, _NEIGHBOURS)
            )
            found += self.db.rows(f"{_BEGUN} stream LIMIT ?", (near, end, until, _NEIGHBOURS))
        return [name for (name,) in found]

    def pending_disputes(self, until: int) -> list[str]:
        return disputes.maybe_pending(self.db, until)

    def disputes_about(self, hand: str, entry: int | None, until: int) -> list[str]:
        return disputes.about(self.db, hand, entry)

    def first_use(self, ref: str) -> int | None:
        return log.first_uses(self.db, [ref]).get(ref)

    def balance(self, player: str, until: int) -> int:
        return accounts.checked_funds(self.db, player).balance

    def hand_numbers(self, table: str, until: int) -> Numbers:
        def opening(number: int) -> Record | None:
            sql = "stream = ? AND version = 1 AND position + 0 <= ?"
            lines = self.db.lines(sql, (streams.hand(hand_id(table, number)), until))
            return next(self._decoded(lines), None)

        def is_live(number: int) -> bool:
            return (opened := opening(number)) is not None and not opened.paper

        def exists(number: int) -> bool:
            sql = "SELECT 1 FROM events WHERE stream = ? AND position + 0 <= ? LIMIT 1"
            return bool(self.db.rows(sql, (streams.hand(hand_id(table, number)), until)))

        last = self._likely_number(table, until, live=False)
        if (last and not exists(last)) or exists(last + 1):
            last = bisect_left(range(1, until + 1), True, key=lambda number: not exists(number))
        if not last or is_live(last):
            return Numbers(last, last)
        live = self._likely_number(table, last, live=True)
        if (live and not is_live(live)) or is_live(live + 1):
            live = next(filter(is_live, range(last, 0, -1)), 0)
        return Numbers(last, live)

    def _likely_number(self, table: str, at_most: int, *, live: bool) -> int:
        number = hands.last_number(self.db, table, at_most, live=live)
        return number if isinstance(number, int) else 0

    def _decoded(self, lines: list[log.Line]) -> Iterator[Record]:
        for line in lines:
            position, _, _, body, _ = line
            try:
                yield log.decode(position, body)
            except Unusable:
                if not self._may_pass_over(position):
                    raise
                self.note_unreadable(line)

    def _may_pass_over(self, position: int) -> bool:
        """Whether to carry on without a record that cannot be read."""
        return self.lenient or position in log.accepted_positions(self.db, "unreadable_record")


class Books(State):
    """What it has folded is kept from one transaction to the next, until others append to it."""

    def __init__(self, db: Database) -> None:
        self._log = StoredLog(db)
        super().__init__(self._log, catalogue)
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

    def store(self, lines: list[NewLine], changes: engine.Changes) -> None:
        """Append the records that have entered the state since the last call, and project them."""
        self.db.run(log.INSERT, lines)
        changes.write(self.db)
        tree.grow(self.db, self.db, lines[0][0] - 1, lines[-1][0])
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

    def tips_held(self, table: str) -> int:
        return accounts.balance(self.db, ("tips", table))

    def balances_at(self, players: list[str], position: int) -> list[int]:
        """The bankrolls to show beside the record at this position."""
        if position == self.position and all(id in self._balances for id in players):
            return [self.balance(id) for id in players]
        return [accounts.funds(self.db, id, position).balance for id in players]

    def clock_doubt(self) -> ClockDoubted | None:
        """The doubt that a record would be written under now."""
        return clock_doubt(self, self.now, self.server_time)

    @property
    def today(self) -> date:
        return self.day_at(self.now)
