"""Filling a new database from a log, which is how a backup is made and how one is restored.

The new database is inside one transaction throughout, so nothing appears until all is checked.
"""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any, Protocol, cast

from reddog_ledger.audit.audit import audit
from reddog_ledger.errors import Unusable
from reddog_ledger.floor.calendar import parse_zone
from reddog_ledger.progress import Progress
from reddog_ledger.projections import engine
from reddog_ledger.proof.checkpoint import Checkpoint
from reddog_ledger.proof.merkle import leaf_hash
from reddog_ledger.store import log, side_tables
from reddog_ledger.store.database import Database, Row, Table
from reddog_schemas.answers.checks import Audit, Finding
from reddog_schemas.record import NO_HASH, Record

_MOST_DETAILS = 10
_BATCH = 400
"""Few enough for two values a record in one statement, on any build of SQLite."""


class Source(Protocol):
    @property
    def side_rows(self) -> Sequence[tuple[Table, list[Row]]]:
        """What goes beside the log."""

    def bodies(self, progress: Progress) -> Iterator[bytes]: ...

    def place(self, position: int) -> str:
        """Where a person would look for this record: `line 7`, or `record 7`."""


class Flawed(Exception):
    """The log is not one to copy. Whoever asked says what that means for them."""

    def __init__(self, fault: str, details: Sequence[str] = ()) -> None:
        super().__init__(fault + (":" if details else "."))
        self.details = details


class Stored:
    """A ledger or a backup, as it stood at one instant. Its tables may play on."""

    def __init__(self, db: Database) -> None:
        self._db = db
        # The log only grows, so this one short read fixes all that the later ones will find.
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
    for line in _chained(source, _stage(progress, 0)):
        batch.append(line)
        if len(batch) == _BATCH:
            _append(db, source, batch)
            batch = []
    _append(db, source, batch)
    for table, rows in source.side_rows:
        db.run(table.insert(), rows)
    # A record that cannot be projected stops this, and is then named by the audit.
    with suppress(ValueError, OverflowError, TypeError):
        engine.rebuild(db, _stage(progress, 1))
    audited = audit(cast(Database, _AlreadyReading(db)), kept, _stage(progress, 2))
    if audited.findings:
        # The projections were made from this very log, so their differences only echo its faults.
        own = [each for each in audited.findings if each.code != "projection_differs"]
        faults = [_located(source, each) for each in (own or audited.findings)[:_MOST_DETAILS]]
        raise Flawed("the audit found a fault", faults)
    return audited


def _chained(source: Source, progress: Progress) -> Iterator[log.Line]:
    """Each line once the next has vouched for it, so that an edit is reported as an edit."""
    held, link = None, NO_HASH
    for position, body in enumerate(source.bodies(progress), 1):
        record = _decoded(source, position, body)
        if record.position != position:
            raise Flawed(
                f"{source.place(position)} holds record {record.position} where {position} "
                "belongs: records were removed, repeated or reordered"
            )
        if record.prev != link.hex():
            before = source.place(position - 1) if held else "the start of a log"
            fault = f"{source.place(position)} does not follow from {before}"
            raise Flawed(f"{fault}: one of the two was changed" if held else fault)
        if held:
            yield held
        link = leaf_hash(body)
        held = position, record.stream, record.version, body, link
    if not held:
        raise Flawed("the log has no records")
    yield held


def _decoded(source: Source, position: int, body: bytes) -> Record:
    if position == 1:
        log.check_format(body)
    try:
        record = log.decode(position, body)
    except Unusable as error:
        fault = error.cause.replace(f"Record {position}", source.place(position), 1).rstrip(".")
        if error.code == "newer_format":
            cause = f"{fault[0].upper()}{fault[1:]}: it is from a newer one, or was changed."
            raise Unusable("newer_format", cause, error.advice) from None
        raise Flawed(fault) from None
    if (position == 1) != (record.event.type == "LedgerOpened") and record.position == position:
        raise Flawed(f"{source.place(position)} is wrong: a log has one opening record, its first")
    if record.event.type == "LedgerOpened":
        parse_zone(record.event.timezone)
    return record


def _append(db: Database, source: Source, batch: list[log.Line]) -> None:
    """The engine would refuse a stream's version that is taken, but could not say whose it was."""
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


def _stage(progress: Progress, before: int) -> Progress:
    """One bar for copying, projecting and auditing, each of which counts in its own way."""
    return lambda done, total: progress(1_000 * before + 1_000 * done // max(total, 1), 3_000)


class _AlreadyReading:
    """A database inside its own transaction, for code that would begin one."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def reading(self) -> AbstractContextManager[None]:
        return nullcontext()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._db, name)
