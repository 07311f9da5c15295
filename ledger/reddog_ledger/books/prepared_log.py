"""The log as a prepared import reads it: the stored records up to one position, and then its own.

It notes what it is asked for, so that it can tell which later records would have mattered.
"""

from array import array
from collections.abc import Iterator
from datetime import datetime

from reddog_ledger.books.unplaced import Unplaced
from reddog_ledger.rules import streams
from reddog_ledger.rules.folds import Log
from reddog_ledger.rules.hand import Numbers
from reddog_schemas.record import Record


class Overtaken(Exception):
    """The ledger has changed, or may have, in a way that bears on the prepared records."""


class PreparedLog:
    def __init__(self, stored: Log, until: int, at: datetime) -> None:
        self._stored, self._until, self._at = stored, until, at
        self.own = Unplaced()
        self._preamble: list[Record] = []
        self._latest: dict[str, int] = {}
        """The position of each stream's last record after `until`."""
        self._previous = array("q")
        """For each record after `until`, the position of the one before it in its stream, or 0."""
        self._refs: dict[str, int | None] = {}
        # Only another import can take the ref of a slip or a hand, and it writes to this stream.
        self._read = {streams.IMPORTS}
        self._read_prefixes: set[str] = set()

    def add(self, record: Record, *, is_preamble: bool = False) -> None:
        if is_preamble:
            self._preamble.append(record)
        else:
            self.own.add(record)
        self._previous.append(self._latest.get(record.stream, 0))
        self._latest[record.stream] = record.position
        if record.ref:
            self._refs[record.ref.key] = record.position

    def disregard(self, stream: str) -> None:
        """It still counts as read if it is a hand at a table whose numbers were read."""
        self._read.discard(stream)

    def has_read(self, stream: str) -> bool:
        return stream in self._read or stream.startswith(tuple(self._read_prefixes))

    def record(self, position: int) -> Record | None:
        return self._stored.record(position) if position <= self._until else self._added(position)

    def latest_first(self, stream: str, until: int) -> Iterator[Record]:
        self._read.add(stream)
        yield from self._added_to(stream, until)
        yield from self._stored.latest_first(stream, self._until)

    def last(self, stream: str, until: int) -> Record | None:
        self._read.add(stream)
        return next(self._added_to(stream, until), None) or self._stored.last(stream, self._until)

    def streams(self, prefix: str, until: int, near: str | None = None) -> list[str]:
        self._read_prefixes.add(prefix)
        added = (stream for stream in self._latest if stream.startswith(prefix))
        return list(dict.fromkeys([*self._stored.streams(prefix, self._until, near), *added]))

    def unreadable_version(self, stream: str, until: int) -> int:
        return self._stored.unreadable_version(stream, self._until)

    def first_use(self, ref: str) -> int | None:
        if ref not in self._refs:
            self._refs[ref] = self._stored.first_use(ref)
        return self._refs[ref]

    def balance(self, player: str, until: int) -> int:
        """No rule asks this of a record from paper. One that did would need the lock."""
        raise Overtaken

    def hand_numbers(self, table: str, until: int) -> Numbers:
        """The state asks before it adds a hand at the table, and counts on from there itself."""
        self._read_prefixes.add(streams.hand(f"{table}-"))
        return self._stored.hand_numbers(table, self._until)

    def _added_to(self, stream: str, until: int) -> Iterator[Record]:
        position = self._latest.get(stream, 0)
        while position:
            if position <= until:
                yield self._added(position)
            position = self._previous[position - self._until - 1]

    def _added(self, position: int) -> Record:
        index = position - self._until - 1
        if index < len(self._preamble):
            return self._preamble[index]
        return self.own.record(index - len(self._preamble), position, self._at)
