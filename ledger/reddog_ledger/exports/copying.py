"""Filling a new database from a log, which is how a backup is made and how one is restored.

The new database is inside one transaction throughout, so nothing appears until all is checked.
"""

from collections.abc import Iterator, Sequence
from typing import Protocol

from reddog_ledger.audit.audit import rebuild_and_audit
from reddog_ledger.errors import LedgerError, Unusable
from reddog_ledger.progress import Progress
from reddog_ledger.proof.checkpoint import Checkpoint
from reddog_ledger.proof.merkle import leaf_hash
from reddog_ledger.rules.calendar import parse_zone
from reddog_ledger.store import log, side_tables
from reddog_ledger.store.database import Database, Row, Table
from reddog_schemas.answers.checks import Audit, Finding
from reddog_schemas.record import NO_HASH, Record

_MOST_DETAILS = 10
_BATCH = 400
"""A batch needs two SQL variables for each record, and old builds of SQLite allow only 999."""


class Source(Protocol):
    @property
    def side_rows(self) -> Sequence[tuple[Table, list[Row]]]:
        """The rows of the tables that are kept beside the log, such as names and PIN hashes."""

    def bodies(self, progress: Progress) -> Iterator[bytes]: ...

    def place(self, position: int) -> str:
        """Where a person would look for this record: `line 7`, or `record 7`."""


class Flawed(Exception):
    """The log is too damaged to copy. A backup and a restore each word this in their own way."""

    def __init__(self, fault: str, details: Sequence[str] = ()) -> None:
        super().__init__(fault + (":" if details else "."))
        self.details = details


class Stored:
    """A ledger or a backup as it stood at one instant, even if play goes on in it."""

    def __init__(self, db: Database) -> None:
        self._db = db
        # The log only grows, so noting its head now fixes what every later read will find.
        with db.reading():
            self._size = log.head(db).position
            self.side_rows = [(table, db.rows(table.select())) for table in side_tables.TABLES]

    def place(self, position: int) -> str:
        return f"record {position}"

    def bodies(self, progress: Progress) -> Iterator[bytes]:
        expected = 1
        for page in log.pages(self._db, self._size):
            for position, _, _, body, stored_hash in page:
                if position != expected:
                    raise Flawed(f"record {expected} is missing")
                if leaf_hash(body or b"") != stored_hash:
                    raise Flawed(f"record {position} does not match its hash: it was changed")
                yield body
                expected += 1
            progress(expected - 1, self._size)


def fill(db: Database, source: Source, kept: Sequence[Checkpoint], progress: Progress) -> Audit:
    batch: list[log.Line] = []
    for line in _chained(source, _half(progress, 0)):
        batch.append(line)
        if len(batch) == _BATCH:
            _append(db, source, batch)
            batch = []
    _append(db, source, batch)
    for table, rows in source.side_rows:
        db.run(table.insert(), rows)
    audited = rebuild_and_audit(db, kept, _half(progress, 1))
    if audited.findings:
        faults = [_located(source, each) for each in audited.findings[:_MOST_DETAILS]]
        raise Flawed("the audit found a fault", faults)
    return audited


def _chained(source: Source, progress: Progress) -> Iterator[log.Line]:
    """Yield a line only after checking the next one's link, so that an edit is reported as one."""
    held, link, bodies = None, NO_HASH, source.bodies(progress)
    for position, body in enumerate(bodies, 1):
        try:
            record = _decoded(source, position, body)
        except LedgerError:
            # A line that seems to be from a newer version was edited, if the next line's link
            # differs.
            if (after := next(bodies, None)) and leaf_hash(body).hex().encode() not in after:
                raise _broken_link(source, position + 1) from None
            raise
        if record.position != position:
            raise Flawed(
                f"{source.place(position)} holds record {record.position} where {position} "
                "belongs: records were removed, repeated or reordered"
            )
        if record.prev != link.hex():
            raise _broken_link(source, position)
        if held:
            yield held
        link = leaf_hash(body)
        held = position, record.stream, record.version, body, link
    if not held:
        raise Flawed("the log has no records")
    yield held


def _broken_link(source: Source, position: int) -> Flawed:
    if position == 1:
        return Flawed(f"{source.place(1)} does not begin a chain: it was changed")
    fault = f"{source.place(position)} does not follow from {source.place(position - 1)}"
    return Flawed(f"{fault}: one of the two was changed")


def _decoded(source: Source, position: int, body: bytes) -> Record:
    if position == 1:
        log.check_format(body)
    try:
        record = log.decode(position, body)
    except Unusable as error:
        fault = error.cause.replace(f"Record {position}", source.place(position), 1).rstrip(".")
        if error.code == "newer_format":
            cause = f"{fault[0].upper()}{fault[1:]}: it is from a newer one, or was changed."
            raise Unusable("newer_format", cause, error.hint, steps=error.steps) from None
        raise Flawed(fault) from None
    if (position == 1) != (record.event.type == "LedgerOpened") and record.position == position:
        raise Flawed(f"{source.place(position)} is wrong: a log has one opening record, its first")
    if record.event.type == "LedgerOpened":
        parse_zone(record.event.timezone)
    return record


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
    db.run(log.INSERT, [(p, s, v, body.decode(), hashed) for p, s, v, body, hashed in batch])


def _located(source: Source, finding: Finding) -> str:
    if finding.position is None or finding.code == "checkpoint_mismatch":
        return finding.message
    return f"At {source.place(finding.position)}: {finding.message}"


def _half(progress: Progress, before: int) -> Progress:
    """Map the progress of the copy, or of the audit, onto its half of one bar."""
    return lambda done, total: progress(1_000 * before + 1_000 * done // max(total, 1), 2_000)
