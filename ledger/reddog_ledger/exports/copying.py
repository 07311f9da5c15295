"""Filling a new database from a log, which is how a backup is made and how one is restored.

The new database is inside one transaction throughout, so nothing appears until all is checked.
"""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from reddog_ledger.audit import accepting
from reddog_ledger.audit.audit import rebuild_and_audit
from reddog_ledger.books.appending import Signature, append
from reddog_ledger.books.books import Books
from reddog_ledger.exports.sources import Flawed, Source
from reddog_ledger.progress import Progress
from reddog_ledger.proof.checkpoint import Checkpoint
from reddog_ledger.rules import streams
from reddog_ledger.rules.drafts import drafts
from reddog_ledger.store import log
from reddog_ledger.store.database import Database
from reddog_schemas.answers.checks import Audit, Finding

_MOST_DETAILS = 10
_BATCH = 400
"""A batch needs two SQL variables for each record, and old builds of SQLite allow only 999."""


class Acceptor(NamedTuple):
    """Who accepts whatever the audit finds in the records of a copy, and why."""

    by: str
    reason: str


def fill(
    db: Database,
    source: Source,
    kept: Sequence[Checkpoint],
    acceptor: Acceptor | None,
    progress: Progress,
) -> Audit:
    lines, size = source.lines(_half(progress, 0)), 0
    try:
        while batch := list(islice(lines, _BATCH)):
            _append(db, source, batch)
            size += len(batch)
    except Flawed as flaw:
        # An earlier edit is the likelier cause of whatever could not be copied.
        raise next(iter(source.flaws.values()), flaw) from None
    if not size:
        raise Flawed("the log has no records")
    for table, rows in source.side_rows:
        db.run(table.insert(), rows)
    audited = rebuild_and_audit(db, kept, _half(progress, 1))
    if not audited.findings:
        return audited
    acceptable = all(_can_accept(found, audited, kept) for found in audited.findings)
    if acceptor and acceptable:
        return _accept_all(db, audited, acceptor)
    faults = [_located(source, each) for each in audited.findings[:_MOST_DETAILS]]
    edits = (source.flaws.get(found.position or 0) for found in audited.findings)
    refusal = next(filter(None, edits), Flawed("the audit found a fault", faults))
    refusal.can_be_accepted = acceptable
    raise refusal


def _can_accept(found: Finding, audited: Audit, kept: Sequence[Checkpoint]) -> bool:
    is_of_a_kept = found.code == "checkpoint_mismatch" and found.position in {c.size for c in kept}
    in_log = (found.position or 0) <= audited.records
    return accepting.can_be_accepted(found) and in_log and not is_of_a_kept


def _accept_all(db: Database, audited: Audit, acceptor: Acceptor) -> Audit:
    books, found = Books(db).refresh(), audited.findings
    events = [
        accepting.acceptance(db, found, position, acceptor.reason, on_restore=True)
        for position in sorted({each.position for each in found if each.position})
    ]
    append(books, drafts(streams.FINDINGS, events), Signature(acceptor.by))
    grown = {
        "records": books.position,
        "head": books.head.hash.hex(),
        "past_checkpoint": audited.past_checkpoint + books.position - audited.records,
    }
    judged = {"ok": True, "findings": (), "accepted": accepting.set_apart(db, found)[1]}
    return audited.model_copy(update=grown | judged)


def _append(db: Database, source: Source, batch: list[log.Line]) -> None:
    """Append a batch, checking stream versions first, as the engine's error names no record."""
    firsts: dict[str, tuple[int, int]] = {}
    latest: dict[str, int] = {}
    clashes = []
    for position, stream, version, _, _ in batch:
        firsts.setdefault(stream, (position, version))
        if version <= latest.get(stream, 0):
            clashes.append(position)
        latest[stream] = version
    if firsts:
        taken = db.rows(
            f"SELECT DISTINCT e.stream FROM (VALUES {', '.join(['(?, ?)'] * len(firsts))}) AS v"
            " CROSS JOIN events AS e WHERE e.stream = v.column1 AND e.version >= v.column2",
            [value for stream, (_, version) in firsts.items() for value in (stream, version)],
        )
        clashes += [firsts[stream][0] for (stream,) in taken]
    if clashes:
        raise Flawed(f"{source.place(min(clashes))} does not follow on in its stream")
    db.run(log.INSERT, [(p, s, v, log.as_text(body), hashed) for p, s, v, body, hashed in batch])


def _located(source: Source, finding: Finding) -> str:
    if finding.position is None or finding.code == "checkpoint_mismatch":
        return finding.message
    return f"At {source.place(finding.position)}: {finding.message}"


def _half(progress: Progress, before: int) -> Progress:
    """Map the progress of the copy, or of the audit, onto its half of one bar."""
    return lambda done, total: progress(1_000 * before + 1_000 * done // max(total, 1), 2_000)
