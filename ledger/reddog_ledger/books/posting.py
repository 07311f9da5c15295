"""Turning events into records: stamped, chained, appended and projected."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple

from reddog_ledger.books.books import Books
from reddog_ledger.projections import engine, tree
from reddog_ledger.proof.merkle import leaf_hash
from reddog_ledger.store import log
from reddog_schemas.events import Event
from reddog_schemas.record import Paper, Record, Ref


class Draft(NamedTuple):
    """An event on its way to the log."""

    stream: str
    event: Event
    concerns: date | None = None
    """The gaming day that it belongs to, where that need not be the current one."""
    paper: Paper | None = None
    ref: Ref | None = None


class Signature(NamedTuple):
    by: str
    approver: str | None = None
    verified: bool = False


def drafts(stream: str, events: Iterable[Event], concerns: date | None = None) -> list[Draft]:
    return [Draft(stream, event, concerns) for event in events]


def post(books: Books, batch: Sequence[Draft], signature: Signature, today: date) -> Record:
    """Append a batch that is not empty, and give its last record."""
    old_size, closed_through = books.head.position, books.closed_through
    records, lines = [], []
    for stream, event, concerns, paper, ref in batch:
        late = concerns is not None and concerns <= closed_through
        before = books.last(stream)
        record = Record(
            position=books.head.position + 1,
            stream=stream,
            version=before.version + 1 if before else 1,
            prev=books.head.hash.hex(),
            at=books.now,
            day=today if late else concerns or today,
            by=signature.by,
            event=event,
            verified=signature.verified or None,
            approver=signature.approver,
            prior_day=concerns if late else None,
            ref=ref,
            paper=paper,
        )
        body = log.encode(record)
        books.appended(record, leaf_hash(body))
        records.append(record)
        lines.append((record.position, stream, record.version, body.decode(), books.head.hash))
    books.db.run(log.INSERT, lines)
    engine.project(books.db, records)
    tree.grow(books.db, books.db, old_size, books.head.position)
    books.trim()
    return records[-1]
