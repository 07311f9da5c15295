"""The whole audit: one pass over the log, then what is kept beside it."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, nullcontext, suppress

from reddog_ledger.audit import comparison
from reddog_ledger.audit.chain import finding, head_at
from reddog_ledger.audit.conduct import Conduct
from reddog_ledger.audit.page import Checked, check_page, is_of_a_hand
from reddog_ledger.audit.standing import Standing
from reddog_ledger.errors import Unusable
from reddog_ledger.progress import Progress, unwatched
from reddog_ledger.projections import engine, tree
from reddog_ledger.proof.checkpoint import Checkpoint
from reddog_ledger.store import log, side_tables
from reddog_ledger.store.database import Database
from reddog_ledger.store.engines import scratch_database
from reddog_ledger.workers import WorkerPool
from reddog_schemas.answers.checks import Audit, Finding
from reddog_schemas.record import NO_HASH, Record

MOST_FINDINGS = 10_000

_View = Callable[[], AbstractContextManager[None]]


def audit(db: Database, kept: Iterable[Checkpoint] = (), progress: Progress = unwatched) -> Audit:
    with closing(scratch_database()) as rebuilt, rebuilt.writing():
        walk = _Walk(db, rebuilt, progress)
        # Short reads while tables play on, then one view for what they added and the comparison.
        walk.to_the_end(db.reading)
        with db.reading():
            walk.to_the_end(nullcontext)
            return walk.conclude(kept)


def rebuild_and_audit(
    db: Database, kept: Iterable[Checkpoint] = (), progress: Progress = unwatched
) -> Audit:
    """Both in one pass, inside the caller's transaction, which a finding should roll back."""
    walk = _Walk(db, db, progress)
    walk.to_the_end(nullcontext)
    return walk.conclude(kept)


class _Walk:
    def __init__(self, db: Database, rebuilt: Database, progress: Progress) -> None:
        engine.reset(rebuilt)
        self._db, self._rebuilt, self._progress = db, rebuilt, progress
        self._conduct, self._standing = Conduct(db), Standing()
        self._head = log.Head(0, NO_HASH)
        self._outside_hands = deque[list[Record]]()
        """Those records of each page that has been sent to be checked, and is not back yet."""
        self._hands, self._unrevealed = 0, list[str]()
        self._findings: dict[Finding, None] = {}

    def to_the_end(self, view: _View) -> None:
        with view():
            size = log.head(self._db).position
        with WorkerPool(size - self._head.position) as pool:
            for checked in pool.map(check_page, self._pages(view, size)):
                with view():
                    self._take(checked)
                self._progress(checked.end, size)

    def conclude(self, kept: Iterable[Checkpoint]) -> Audit:
        db, rebuilt, conduct, size = self._db, self._rebuilt, self._conduct, self._head.position
        notes = side_tables.checkpoints(db) if db.has(side_tables.CHECKPOINTS) else {}
        if not (keys := conduct.public_keys):
            self._note([finding("missing_record", "The log has no opening record.", 1, "")])
        self._note(conduct.finish())
        self._note(comparison.check_guards(db))
        self._note(comparison.check_closes(rebuilt, conduct.closes))
        self._note(comparison.check_stored_checkpoints(db, rebuilt, notes, size, keys))
        for signed in kept:
            self._note(comparison.check_checkpoint(db, rebuilt, signed, size, keys, "kept"))
        if rebuilt is not db:
            self._note(comparison.check_projections(db, rebuilt))
        if not self._findings:
            self._note(comparison.check_opened_once(rebuilt, self._hands))
        return Audit(
            ok=not self._findings,
            records=size,
            hands=self._hands,
            head=self._head.hash.hex(),
            checkpoints=len(notes),
            past_checkpoint=max(0, size - max(notes, default=0)),
            unrevealed=tuple(self._unrevealed),
            findings=tuple(self._findings),
        )

    def _pages(self, view: _View, size: int) -> Iterator[tuple[list[log.Line], log.Head, Standing]]:
        """Each with all that it needs to know of those before it."""
        while True:
            with view():
                page = log.lines(self._db, self._head.position, size, log.PAGE)
            if not page:
                return
            job = page, self._head, self._standing.copy()
            self._head = head_at(page[-1])
            self._outside_hands.append(records := list(_outside_hands(page)))
            for record in records:
                self._standing.follow(record)
            yield job

    def _take(self, checked: Checked) -> None:
        findings, start, end = checked.findings, checked.start, checked.end
        for record in self._outside_hands.popleft():
            findings += self._conduct.check(record)
        for stream, records in checked.loose.items():
            findings += self._conduct.continue_hand(stream, records)
        self._hands += checked.hands
        self._unrevealed += checked.unrevealed
        try:
            checked.changes.keep(self._rebuilt)
            # A position that was changed to a huge one would be a long way to hash.
            if end - start <= 2 * log.PAGE:
                tree.grow(self._rebuilt, self._db, start, end, checked.blocks)
        except engine.CANNOT_PROJECT as error:
            message = f"Records {start + 1} to {end} cannot be projected ({error})."
            findings.append(finding("unreadable_record", message, start + 1, ""))
        self._note(sorted(findings, key=lambda found: found.position or 0))

    def _note(self, findings: Iterable[Finding]) -> None:
        for found in findings:
            if len(self._findings) >= MOST_FINDINGS:
                message = f"There are more findings; only the first {MOST_FINDINGS:,} are listed."
                found = Finding(code="too_many_findings", message=message)
            self._findings[found] = None


def _outside_hands(page: list[log.Line]) -> Iterator[Record]:
    """A line that is passed over here has its finding from the chain."""
    for position, stream, _, body, _ in page:
        if not is_of_a_hand(stream):
            with suppress(Unusable):
                if (record := log.decode(position, body)).position == position:
                    yield record
