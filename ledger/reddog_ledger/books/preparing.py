"""Preparing an import's records while others write, so that the lock is needed only to store them.

The rule book is pure. So if nothing that it read has changed, and the gaming day is the same, its
verdict on each record still stands at a later position and time.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from reddog_ledger.books.appending import Signature, preamble, stamped
from reddog_ledger.books.books import Books
from reddog_ledger.books.prepared_log import Overtaken, PreparedLog
from reddog_ledger.errors import LedgerError
from reddog_ledger.projections import engine, tree
from reddog_ledger.rules import book, streams
from reddog_ledger.rules.drafts import Draft
from reddog_ledger.store import log
from reddog_schemas.events import Event

_SINCE = "SELECT position, stream FROM events WHERE position > ? ORDER BY position"


class Prepared:
    def __init__(self, now: Books, signature: Signature, sign_ins: Sequence[Draft]) -> None:
        """It is made in a read of `now`, and keeps books of its own that go on from there."""
        self._signature, self._began_after = signature, now.position
        self.books = books = Books(now.db)
        books.log = self._log = PreparedLog(books.log, now.position, now.now)
        books.head, books.now = now.head, now.now
        books.move_to(now.position)
        # The write path appends these itself. They are here for the records after them to see.
        opening = [*preamble(books), *sign_ins]
        for draft in opening:
            self._log.add(record := stamped(books, draft, signature), is_preamble=True)
            books.evolve(record)
        self._expected = [draft.event for draft in opening]
        self._start, self._day = books.position, books.today
        self._changes = engine.Changes()

    def take(self, drafts: Iterator[Draft]) -> None:
        """A refusal waits for the end of the drafts, which may raise a more helpful one."""
        refusal, is_more = None, True
        while is_more:
            is_more = False
            # Each page has a read of its own, as one long read makes the write-ahead file swell.
            with self.books.db.reading():
                for draft in islice(drafts, log.PAGE):
                    refusal, is_more = refusal or self._add(draft), True
                self.books.stored()
        if refusal:
            raise refusal

    def append_to(self, books: Books) -> None:
        """Under the lock, as the start of a command whose last record is still to come."""
        grown = self._bankrolls_grown(books)
        if books.today != self._day or books.now < self.books.now:
            raise Overtaken
        if not self._log.own:
            return
        db, after, leaves = books.db, books.position, list[bytes]()
        rows = self._log.own.chained(books.head, books.now, grown)
        while page := list(islice(rows, log.PAGE)):
            db.run(log.INSERT, page)
            leaves += [row[-1] for row in page]
        books.head = log.Head(after + len(leaves), leaves[-1])
        self._changes.shift(after - self._start)
        self._changes.keep(db)
        tree.grow(db, db, after, books.head.position, tree.blocks_in(after, leaves))
        books.move_into_import(books.head.position, self.books.paper_run)

    def _add(self, draft: Draft) -> LedgerError | None:
        record = stamped(self.books, draft, self._signature)
        for position, refusal in book.check(self.books, record):
            if position > self._start:
                return refusal
        self.books.evolve(record)
        self._log.add(record)
        self._changes.take(record)
        return None

    def _bankrolls_grown(self, books: Books) -> dict[str, int]:
        """How many records each bankroll's stream has gained meanwhile.

        The rule book reads those streams only for the next version. A record in any other stream
        that it has read overtakes the preparation.
        """
        grown, bearing = Counter[str](), list[Event]()
        for position, stream in books.db.rows(_SINCE, (self._began_after,)):
            if streams.kind(stream) == "bankroll":
                grown[stream] += 1
            elif self._log.has_read(stream):
                bearing.append(books.record(position).event)
            if len(bearing) > len(self._expected):
                break
        if bearing != self._expected:
            raise Overtaken
        return grown
