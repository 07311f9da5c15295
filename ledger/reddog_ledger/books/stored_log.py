"""The stored log, as the rule book's state reads it.

Projections only shorten the search: a bankroll is checked before it is used, and a hand's number
is whatever the log says.
"""

from bisect import bisect_left
from collections.abc import Iterator

from reddog_ledger.game.hand import hand_id
from reddog_ledger.projections import accounts, hands
from reddog_ledger.rules import streams
from reddog_ledger.rules.hand import Numbers
from reddog_ledger.store import accepted, log
from reddog_ledger.store.database import Database
from reddog_schemas.base import MAX_INTEGER
from reddog_schemas.errors import Unusable
from reddog_schemas.record import Record

_LONGER_THAN_MOST_HANDS = 32
_NEIGHBOURS = 150
# The sum keeps a planner from reading the log by position, where the stream's index is wanted.
_IN_STREAM = "stream = ? AND version < ? AND position + 0 <= ? ORDER BY version DESC LIMIT ?"
_BEGUN = "SELECT stream FROM events WHERE stream >= ? AND stream < ? AND version = 1"
_BEGUN += " AND position + 0 <= ? ORDER BY"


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
        return self.lenient or position in accepted.positions(self.db, "unreadable_record")
