"""Replaying a hand from the ledger, whose lines must first be the ones that were written."""

from reddog_ledger.audit.chain import read_chain
from reddog_ledger.audit.replay import replay
from reddog_ledger.books.books import Books
from reddog_ledger.store import log
from reddog_schemas.answers.checks import Finding, Replay
from reddog_schemas.record import Record


def replay_stored(books: Books, id: str) -> Replay:
    books.forget()
    records = books.hand_records(id)
    hand = books.fold_hand(records)
    replayed = replay(hand.id, books.rules_at(hand.opened.rules), records)
    altered = [f for r in (books.record(hand.opened.rules), *records) for f in _faults(books, r)]
    if not altered:
        return replayed
    findings = (*replayed.findings, *altered)
    return replayed.model_copy(
        update={"ok": False, "verdict": findings[0].message, "findings": findings}
    )


def _faults(books: Books, record: Record) -> list[Finding]:
    """An edit shows in the line's own hash or, if that was made anew, in the next line's link."""
    lines = log.lines(books.db, record.position - 1, record.position + 1)
    found: list[Finding] = []
    list(read_chain(lines, log.Head(record.position - 1, b""), found.append))
    # A record's own link to the past is checked with the record before it.
    return [f for f in found if (f.position == record.position) != (f.code == "chain_broken")]
