"""The whole audit: one pass over the log, then what is kept beside it."""

from collections.abc import Iterable
from contextlib import closing, suppress

from reddog_ledger.audit import comparison
from reddog_ledger.audit.chain import finding, read_chain
from reddog_ledger.audit.conduct import Conduct
from reddog_ledger.errors import Unusable
from reddog_ledger.progress import Progress, unwatched
from reddog_ledger.projections import engine, tree
from reddog_ledger.proof.checkpoint import Checkpoint
from reddog_ledger.store import log, side_tables
from reddog_ledger.store.database import Database
from reddog_ledger.store.sqlite import scratch
from reddog_schemas.answers.checks import Audit, Finding
from reddog_schemas.record import NO_HASH, Record

MOST_FINDINGS = 10_000


def audit(db: Database, kept: Iterable[Checkpoint] = (), progress: Progress = unwatched) -> Audit:
    with closing(scratch()) as rebuilt, rebuilt.writing():
        engine.reset(rebuilt)
        walk = _Walk(db, rebuilt)
        # Short reads while tables play on, then one view for the last page and the comparison.
        while True:
            with db.reading():
                size = log.head(db).position
                if page := log.lines(db, walk.head.position, size):
                    walk.take(page)
                    progress(walk.head.position, size)
                if len(page) < log.PAGE:
                    return walk.conclude(kept)


class _Walk:
    def __init__(self, db: Database, rebuilt: Database) -> None:
        self.db, self.rebuilt = db, rebuilt
        self.head = log.Head(0, NO_HASH)
        self.conduct = Conduct(self._earlier)
        self.findings: dict[Finding, None] = {}

    def take(self, page: list[log.Line]) -> None:
        start = self.head.position
        records, broken, self.head = read_chain(page, self.head)
        self._note(broken + self.conduct.check(records, self._at))
        try:
            engine.project(self.rebuilt, records)
            if self.head.position - start <= 2 * log.PAGE:
                tree.grow(self.rebuilt, self.db, start, self.head.position)
        except (ValueError, OverflowError, TypeError) as error:
            message = f"Records {start + 1} to {self.head.position} cannot be projected ({error})."
            self._note([finding("unreadable_record", message, start + 1, "")])

    def conclude(self, kept: Iterable[Checkpoint]) -> Audit:
        db, rebuilt, conduct, size = self.db, self.rebuilt, self.conduct, self.head.position
        notes = side_tables.checkpoints(db) if db.has(side_tables.CHECKPOINTS) else {}
        if not conduct.public_keys:
            self._note([finding("missing_record", "The log has no opening record.", 1, "")])
        self._note(conduct.finish())
        self._note(comparison.check_guards(db))
        self._note(comparison.check_closes(rebuilt, conduct.closes))
        keys = conduct.public_keys
        self._note(comparison.check_stored_checkpoints(db, rebuilt, notes, size, keys))
        for signed in kept:
            self._note(comparison.check_checkpoint(db, rebuilt, signed, size, keys, "kept"))
        self._note(comparison.check_projections(db, rebuilt))
        return Audit(
            ok=not self.findings,
            records=size,
            hands=conduct.hands,
            head=self.head.hash.hex(),
            checkpoints=len(notes),
            past_checkpoint=max(0, size - max(notes, default=0)),
            unrevealed=tuple(conduct.unrevealed),
            findings=tuple(self.findings),
        )

    def _note(self, findings: Iterable[Finding]) -> None:
        for found in findings:
            if len(self.findings) >= MOST_FINDINGS:
                message = f"There are more findings; only the first {MOST_FINDINGS:,} are listed."
                found = Finding(code="too_many_findings", message=message)
            self.findings[found] = None

    def _at(self, position: int) -> Record | None:
        with suppress(Unusable):
            return log.decode(position, log.body_at(self.db, position) or b"")
        return None

    def _earlier(self, stream: str, position: int) -> list[Record]:
        with suppress(Unusable):
            return [each for each in log.stream(self.db, stream) if each.position < position]
        return []
