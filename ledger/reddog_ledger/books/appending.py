"""Turning drafts into records: stamped, checked, chained, appended and projected."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from reddog_ledger.books.books import Books, NewLine
from reddog_ledger.errors import LedgerError
from reddog_ledger.proof.merkle import leaf_hash
from reddog_ledger.rules import book, clock, day, streams
from reddog_ledger.rules.drafts import Draft
from reddog_ledger.store import log
from reddog_schemas.events.house import FORMAT, FormatRaised
from reddog_schemas.record import Record, Ref


class Signature(NamedTuple):
    by: str
    approver: str | None = None
    verified: bool = False
    terminal: str | None = None


def append(
    books: Books, drafts: Iterable[Draft], signature: Signature, ref: Ref | None = None
) -> Record:
    """Append one command's records, each of which the rule book must pass, and give the last.

    It needs the write lock. If it raises, the caller must roll back.
    """
    for draft in preamble(books):
        _append(books, [draft], signature, None)
    return _append(books, drafts, signature, ref)


def preamble(books: Books) -> list[Draft]:
    """The records that must come before those of any command now."""
    if not books.position:
        return []
    drafts = clock.decide(books, books.now, books.server_time)
    if books.house.format < FORMAT:
        # An older program stops at this record, and so never misreads the ones after it.
        drafts.append(Draft(streams.HOUSE, FormatRaised(format=FORMAT)))
    return drafts


def _append(books: Books, drafts: Iterable[Draft], signature: Signature, ref: Ref | None) -> Record:
    page, record = _Page(books), None
    # Each record is held back until the next is known, since the caller's ref goes on the last.
    for draft in drafts:
        if record:
            page.add(record)
        record = stamped(books, draft, signature)
        for refusal in refusals(books, record, page.began_after):
            raise refusal
    if record is None:
        raise ValueError("A command must decide on a record, or refuse.")
    page.add(record := record.model_copy(update={"ref": ref}) if ref else record)
    for _, refusal in book.check_finished(books, None):
        raise refusal
    page.store()
    return record


def refusals(books: Books, record: Record, began_after: int) -> Iterator[LedgerError]:
    """Why this record may not come next, in a command that began after that position.

    A fault in an earlier command's last record is the audit's to report.
    """
    return (refusal for position, refusal in book.check(books, record) if position > began_after)


def stamped(books: Books, draft: Draft, signature: Signature) -> Record:
    on, prior_day = day.stamp(books, draft, books.now)
    return Record(
        position=books.position + 1,
        stream=draft.stream,
        version=books.next_version(draft.stream, books.position + 1),
        prev=books.head.hash.hex(),
        at=books.now,
        day=on,
        by=signature.by,
        event=draft.event,
        verified=signature.verified or None,
        approver=signature.approver,
        prior_day=prior_day,
        ref=draft.ref,
        paper=draft.paper,
        terminal=signature.terminal,
    )


class _Page:
    """Records that are in the state, and go to the database a page at a time."""

    def __init__(self, books: Books) -> None:
        self.began_after, self._books = books.position, books
        self._records: list[Record] = []
        self._lines: list[NewLine] = []

    def add(self, record: Record) -> None:
        if len(self._records) == log.PAGE:
            self.store()
        books, body = self._books, log.encode(record)
        books.head = log.Head(record.position, hashed := leaf_hash(body))
        books.evolve(record)
        self._records.append(record)
        self._lines.append((record.position, record.stream, record.version, body.decode(), hashed))

    def store(self) -> None:
        self._books.store(self._lines, self._records)
        self._records, self._lines = [], []
