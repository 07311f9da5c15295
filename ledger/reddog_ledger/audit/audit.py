"""The audit: one pass over the log, then what is kept beside it.

A finding that the house has accepted stays in every audit, and no longer fails it.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from datetime import date
from typing import NamedTuple

from reddog_ledger.audit import comparison, resuming
from reddog_ledger.audit.exhibits import public_keys_in
from reddog_ledger.audit.page import (
    Checked,
    check_end,
    check_page,
    check_page_apart,
    finding,
    state_at,
)
from reddog_ledger.projections import engine, tree
from reddog_ledger.proof.notes import Checkpoint
from reddog_ledger.state import streams
from reddog_ledger.store import log, side_tables
from reddog_ledger.store.database import Database
from reddog_ledger.store.engines import scratch_database
from reddog_ledger.values.progress import Progress, unwatched
from reddog_schemas.answers.checks import AcceptedFinding, Audit, Finding
from reddog_schemas.base import MAX_TEXT
from reddog_schemas.errors import Refused, step
from reddog_schemas.events.house import DayClosed, FindingAccepted, MonthClosed
from reddog_schemas.record import NO_HASH, Record

MOST_FINDINGS = 10_000
_View = Callable[[], AbstractContextManager[None]]
"""Opens a transaction to read in, or does nothing if the caller is already in one."""
_HAS_A_CURE = ("projection_differs", "missing_record")
"""A rebuild repairs a projection, and a backup brings back a record, so neither is accepted."""


class Outcome(NamedTuple):
    audit: Audit
    first_positions: dict[date, int]
    """Where each gaming day is first named, among the records that were checked."""


def audit(
    db: Database,
    kept: Sequence[Checkpoint] = (),
    progress: Progress = unwatched,
    *,
    since_close: bool = False,
) -> Outcome:
    """With `since_close` it carries on from the last close, unless anything there is in doubt."""
    with db.reading():
        close = resuming.last_close(db) if since_close else None
    with closing(scratch_database()) as rebuilt, rebuilt.writing():
        walk = _Walk(db, rebuilt, progress, close)
        # Short reads let tables play on. What they add, and the comparison, share one last read.
        walk.to_the_end(db.reading, in_workers=True)
        with db.reading():
            walk.to_the_end(nullcontext)
            if not close or close.agrees(db, rebuilt, walk.bankrolls):
                return walk.conclude(kept)
    return audit(db, kept, progress)


def rebuild_and_audit(
    db: Database, kept: Sequence[Checkpoint] = (), progress: Progress = unwatched
) -> Audit:
    """Do both in one pass, in the caller's transaction. On a finding, the caller rolls it back."""
    walk = _Walk(db, db, progress, None)
    walk.to_the_end(nullcontext)
    return walk.conclude(kept).audit


class _Walk:
    """Checks the log in `db` page by page, and projects it afresh into `rebuilt`."""

    def __init__(
        self, db: Database, rebuilt: Database, progress: Progress, close: resuming.Close | None
    ) -> None:
        engine.reset(rebuilt)
        self._db, self._rebuilt, self._progress, self._close = db, rebuilt, progress, close
        self._since = self._position = close.resume if close else 0
        self.bankrolls: dict[str, int] = Counter() if close is None else close.bankrolls(db)
        self._hands, self._unrevealed = 0, list[str]()
        self._closes: list[tuple[Record, DayClosed]] = []
        self._filings: list[tuple[Record, MonthClosed]] = []
        self._first_positions: dict[date, int] = {}
        self._findings: dict[Finding, None] = {}

    def to_the_end(self, view: _View, *, in_workers: bool = False) -> None:
        with view():
            size = log.head(self._db).position
        is_shared = in_workers and self._db.handle()
        # Imported late, as a dealer's command would wait for `multiprocessing` to load.
        from reddog_ledger.store.workers import Connected, WorkerPool

        with WorkerPool(size - self._position if is_shared else 0) as pool:
            pages = self._pages(view, size)
            if pool.size:
                results = pool.map(Connected(check_page_apart, self._db), pages)
            else:
                results = (self._check_here(view, *page) for page in pages)
            for checked in results:
                with view():
                    self._apply(checked)
                self._progress(checked.end - self._since, size - self._since)

    def conclude(self, kept: Sequence[Checkpoint]) -> Outcome:
        db, rebuilt, size = self._db, self._rebuilt, self._position
        notes = side_tables.checkpoints(db) if db.has(side_tables.CHECKPOINTS) else {}
        house = state_at(db, size).stream(streams.HOUSE)
        keys = public_keys_in(house)
        if not (house and house[0].event.type == "LedgerOpened"):
            self._report([finding("missing_record", "The log has no opening record.", 1, "")])
        self._report(check_end(db, size))
        self._report(comparison.check_guards(db))
        recent = {signed: note for signed, note in notes.items() if signed >= self._since}
        hashes = db if self._close else rebuilt
        self._report(comparison.check_stored_checkpoints(db, hashes, recent, size, keys))
        if not self._close:
            self._report(comparison.check_closes(rebuilt, self._closes))
            self._report(comparison.check_filings(rebuilt, self._filings))
            if rebuilt is not db:
                self._report(comparison.check_projections(db, rebuilt))
        findings, accepted = set_apart(db, self._findings)
        # These come after, as the house may not accept a mismatch with an outsider's checkpoint.
        for signed in kept:
            findings += comparison.check_checkpoint(db, hashes, signed, size, keys, "kept")
        last = log.lines(db, size - 1, size)
        answer = Audit(
            ok=not findings,
            records=size,
            hands=self._hands,
            head=(log.head_at(last[0]).hash if last else NO_HASH).hex(),
            checkpoints=len(notes),
            past_checkpoint=max(0, size - max(notes, default=0)),
            unrevealed=tuple(self._unrevealed),
            findings=tuple(findings),
            accepted=accepted,
            since=self._since,
        )
        return Outcome(answer, self._first_positions)

    def _pages(self, view: _View, size: int) -> Iterator[tuple[int, int]]:
        start = self._position
        while start < size:
            with view():
                end = log.end_of_page(self._db, start, size)
            yield start, end
            start = end

    def _check_here(self, view: _View, start: int, end: int) -> Checked:
        with view():
            return check_page(self._db, start, end, self.bankrolls)

    def _apply(self, checked: Checked) -> None:
        db, start, end = self._db, checked.start, checked.end
        # A worker began from the stored bankrolls. If one was wrong, so may its findings be.
        if any(self.bankrolls[player] != guess for player, guess in checked.assumed.items()):
            checked = check_page(db, start, end, self.bankrolls)
        for player, moved in checked.moved.items():
            self.bankrolls[player] += moved
        self._position, self._hands = end, self._hands + checked.hands
        self._unrevealed += checked.unrevealed
        self._closes += checked.closes
        self._filings += checked.filings
        for day, position in checked.first_positions.items():
            self._first_positions[day] = min(position, self._first_positions.get(day, position))
        try:
            if self._close:
                self._close.supply(db, self._rebuilt, checked.rests_on)
            checked.changes.write(self._rebuilt)
            # A position edited to a huge number would have the tree grow across the whole gap.
            if end - start <= 2 * log.PAGE:
                tree.grow(self._rebuilt, db, start, end, checked.blocks)
        except engine.CANNOT_PROJECT as error:
            message = f"Records {start + 1} to {end} cannot be projected ({error})."
            checked.findings.append(finding("unreadable_record", message, start + 1, ""))
        self._report(sorted(checked.findings, key=lambda found: found.position or 0))

    def _report(self, findings: Iterable[Finding]) -> None:
        for found in findings:
            if len(self._findings) >= MOST_FINDINGS:
                message = f"There are more findings; only the first {MOST_FINDINGS:,} are listed."
                found = Finding(code="too_many_findings", message=message)
            self._findings[found] = None


def can_be_accepted(finding: Finding) -> bool:
    return (finding.position or 0) > 0 and finding.code not in _HAS_A_CURE


def acceptance(
    db: Database,
    findings: Sequence[Finding],
    position: int,
    reason: str,
    *,
    on_restore: bool = False,
) -> FindingAccepted:
    """The event that accepts what was found at one position, in that record as it reads now."""
    here = [found for found in findings if found.position == position]
    wanted, digest = list(filter(can_be_accepted, here)), log.digest_at(db, position)
    if here and not (wanted and digest):
        raise Refused(
            "cannot_accept",
            f"That is not a finding in a record that is there. {here[0].message}",
            "Rebuild a table that differs, and restore a backup for a record that is missing.",
        )
    if not (wanted and digest):
        cause = f"The audit finds nothing to accept at {position}."
        raise Refused("no_finding", cause, steps=[step("audit", purpose="See")])
    return FindingAccepted(
        position=position,
        digest=digest,
        findings={found.code: found.message[:MAX_TEXT] for found in reversed(wanted)},
        hand=wanted[0].hand,
        reason=reason,
        on_restore=on_restore,
    )


def set_apart(
    db: Database, findings: Iterable[Finding]
) -> tuple[list[Finding], tuple[AcceptedFinding, ...]]:
    """The findings that stand, and those that were accepted."""
    standing, taken = list(findings), list[AcceptedFinding]()
    # The latest comes first, since an acceptance counts only if no finding stands against it.
    for record, event in reversed(log.acceptances(db)):
        if any(found.position == record.position for found in standing):
            continue
        standing = [found for found in standing if not _covers(event, found)]
        taken[:0] = (
            AcceptedFinding(
                code=code,
                message=message,
                position=event.position,
                hand=event.hand,
                accepted_at=record.position,
                by=record.by,
                approver=record.approver,
                verified=bool(record.verified) and not event.on_restore,
                reason=event.reason,
            )
            for code, message in event.findings.items()
        )
    return standing, tuple(taken)


def _covers(event: FindingAccepted, found: Finding) -> bool:
    same = found.position == event.position and found.code in event.findings
    return same and can_be_accepted(found)
