"""Turning drafts into records: stamped, checked, chained, appended and projected."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from reddog_ledger.projections import engine
from reddog_ledger.projections.books import Books, NewLine
from reddog_ledger.proof.merkle import leaf_hash
from reddog_ledger.state.rule import Doubted, Draft
from reddog_ledger.store import log
from reddog_ledger.subjects import clock, rulebook
from reddog_schemas.errors import LedgerError
from reddog_schemas.events import Event
from reddog_schemas.events.house import FORMAT, FormatRaised
from reddog_schemas.record import Doubt, Record, Ref


class Signature(NamedTuple):
    by: str
    approver: str | None = None
    verified: bool = False
    terminal: str | None = None
    accept: Collection[str] = ()
    """The kinds of doubt that are accepted."""


def append(
    books: Books, drafts: Iterable[Event | Draft], signature: Signature, ref: Ref | None = None
) -> Record:
    """Append one command's records, each of which the rule book must pass, and give the last.

    It needs the write lock. If it raises, the caller must roll back.
    """
    prepare_for_a_command(books, signature)
    return _append(books, drafts, signature, ref)


def prepare_for_a_command(books: Books, signature: Signature) -> int:
    """Append the records that must come before any command's now, and give the log's length."""
    if books.position:
        drafts = clock.clock_records(books, books.now, books.server_time)
        if books.house.format < FORMAT:
            # An older program stops at this record, and so never misreads the ones after it.
            drafts.append(FormatRaised(format=FORMAT))
        for draft in drafts:
            _append(books, [draft], signature, None)
    return books.position


def _append(
    books: Books, drafts: Iterable[Event | Draft], signature: Signature, ref: Ref | None
) -> Record:
    page, objections, record = _Page(books), _Objections(books, signature.accept), None
    # Each record is held back until the next is known, since the caller's ref goes on the last.
    for draft in drafts:
        if record:
            page.add(record)
        record = objections.checked(_stamped(books, rulebook.as_draft(draft), signature))
    if record is None:
        raise ValueError("A command must decide on a record, or refuse.")
    page.add(record := record.model_copy(update={"ref": ref}) if ref else record)
    for _, refusal in rulebook.check_finished(books, None):
        raise refusal
    page.store()
    objections.raise_any()
    return record


class _Objections:
    """What a person could still clear. It waits for the command's end, so that nobody is asked to
    accept or approve what cannot succeed, and so that every doubt is raised at once."""

    def __init__(self, books: Books, accept: Collection[str]) -> None:
        self._books, self._began_after, self._accept = books, books.position, accept
        self._doubts: list[Doubt] = []
        self._unapproved: LedgerError | None = None

    def checked(self, record: Record) -> Record:
        """The record with the doubts that it accepts. Any other refusal is raised at once."""
        for position, refusal in rulebook.check(self._books, record):
            if position <= self._began_after:
                continue  # A fault in an earlier command is the audit's to report.
            if isinstance(refusal, Doubted):
                accepted = tuple(each for each in refusal.doubts if each.kind in self._accept)
                self._doubts += (each for each in refusal.doubts if each not in accepted)
                record = record.model_copy(update={"accepted": accepted or None})
            elif unapproved := rulebook.missing_approval(refusal):
                self._unapproved = unapproved
            else:
                raise refusal
        return record

    def raise_any(self) -> None:
        if self._doubts:
            raise Doubted(self._doubts)
        if self._unapproved:
            raise self._unapproved


def _stamped(books: Books, draft: Draft, signature: Signature) -> Record:
    on, prior_day = rulebook.stamp(books, draft, books.now)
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
        self._books = books
        self._changes = engine.Changes()
        self._lines: list[NewLine] = []

    def add(self, record: Record) -> None:
        if len(self._lines) == log.PAGE:
            self.store()
        books, body = self._books, log.encode(record)
        books.head = log.Head(record.position, hashed := leaf_hash(body))
        self._changes.apply(record, books.evolve(record))
        self._lines.append((record.position, record.stream, record.version, body.decode(), hashed))

    def store(self) -> None:
        self._books.store(self._lines, self._changes)
        self._lines, self._changes = [], engine.Changes()
