"""Preparing an import's records while others write, so that the lock is needed only to store them.

The rule book is pure. So if nothing that it read has changed, and the gaming day is the same, its
verdict on each record still stands at a later position and time.
"""

import pickle
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

from reddog_ledger.books.appending import Signature, preamble, refusals, stamped
from reddog_ledger.books.books import Books
from reddog_ledger.books.prepared_log import Overtaken, PreparedLog
from reddog_ledger.errors import LedgerError
from reddog_ledger.projections import engine, tree
from reddog_ledger.rules import streams
from reddog_ledger.rules.drafts import Draft
from reddog_ledger.store import log
from reddog_schemas.events import Event

_SINCE = "SELECT position, stream FROM events WHERE position > ? ORDER BY position"
_PAGES_IN_A_RUN = 16
"""The projections' changes are pickled this often, which keeps a large import's memory down."""


class Prepared:
    def __init__(self, now: Books, signature: Signature, sign_ins: Sequence[Draft]) -> None:
        """Make it, and call `take`, in one read of `now`. Its own books go on from there."""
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
        self._changes, self._runs = engine.Changes(), list[bytes]()

    def take(self, drafts: Iterable[Draft]) -> None:
        """A refusal waits for the end of the drafts, which may raise a more helpful one."""
        refusal, before = None, self.books.previous
        for count, draft in enumerate(drafts, 1):
            refusal = refusal or self._add(draft)
            if count % log.PAGE == 0:
                self.books.stored()
            if count % (_PAGES_IN_A_RUN * log.PAGE) == 0:
                self._end_run()
        if refusal:
            raise refusal
        self._end_run()
        if before and streams.hand_in(before.stream):
            # This hand was read only to judge the command before, which is the audit's business.
            self._log.disregard(before.stream)

    def append_to(self, books: Books) -> None:
        """Call it under the lock, at the start of a command whose last record is still to come."""
        grown = self._bankrolls_grown(books)
        if books.today != self._day or books.now < self.books.now:
            raise Overtaken
        db, later_by = books.db, books.position - self._start
        rows = self._log.own.chained(books.head, books.now, grown)
        while page := list(islice(rows, log.PAGE)):
            after, leaves = books.head.position, [row[-1] for row in page]
            books.head = log.Head(after + len(page), leaves[-1])
            db.run(log.INSERT, page)
            tree.grow(db, db, after, books.head.position, tree.blocks_in(after, leaves))
        for changes in map(pickle.loads, self._runs):
            changes.shift(later_by)
            changes.keep(db)
        books.move_into_import(books.head.position, self.books.paper_run)

    def _add(self, draft: Draft) -> LedgerError | None:
        record = stamped(self.books, draft, self._signature)
        for refusal in refusals(self.books, record, self._start):
            return refusal
        self.books.evolve(record)
        self._log.add(record)
        self._changes.take(record)
        return None

    def _end_run(self) -> None:
        self._runs.append(pickle.dumps(self._changes))
        self._changes = engine.Changes()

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
