"""Exports, backups and restoring from them. Either end may be on any engine."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from reddog_ledger.audit import audit
from reddog_ledger.audit.audit import rebuild_and_audit
from reddog_ledger.documents.files import File, checked_ending, opened, output
from reddog_ledger.documents.journal import Scope, write_journal
from reddog_ledger.documents.sources import (
    UNREADABLE,
    Export,
    Flawed,
    Source,
    Stored,
    not_an_archive,
    write_lines,
)
from reddog_ledger.projections.appending import Signature, append
from reddog_ledger.projections.books import Books
from reddog_ledger.projections.checkpoints import signing_secret
from reddog_ledger.proof.notes import Checkpoint, parse_checkpoint
from reddog_ledger.state import streams
from reddog_ledger.state.rule import drafts
from reddog_ledger.store import keys, log, side_tables
from reddog_ledger.store.database import Database
from reddog_ledger.store.engines import (
    Location,
    access_notes,
    create_backup,
    create_database,
    holds_database,
    open_backup,
    open_database,
)
from reddog_ledger.store.keys import acting
from reddog_ledger.subjects.staff import managers_to_recover
from reddog_ledger.values.progress import Progress
from reddog_schemas.answers.archives import BackedUp, Exported, ExportFormat, Restored
from reddog_schemas.answers.checks import Audit, Finding
from reddog_schemas.answers.errors import Caution
from reddog_schemas.errors import BadInput, CheckFailed, Unusable, caution, step
from reddog_schemas.text import one_of, reason_text

_FORMAT_OF_ENDING = {
    ".jsonl": "jsonl",
    ".csv": "csv",
    ".journal": "hledger",
    ".hledger": "hledger",
    ".beancount": "beancount",
    ".bean": "beancount",
}
_MOST_DETAILS = 10
_BATCH = 400
"""A batch needs two SQL variables for each record, and old builds of SQLite allow only 999."""


class Acceptor(NamedTuple):
    """Who accepts whatever the audit finds in the records of a copy, and why."""

    by: str
    reason: str


def export(
    db: Database, file: File, format: str | None, scope: Scope, progress: Progress
) -> Exported:
    chosen = _format_of(file, format)
    if chosen == "jsonl" and scope != Scope(scope.full):
        cause = "A range, the counts and account numbers are for a journal. The log goes whole."
        raise BadInput("bad_usage", cause, "Add --format hledger, beancount or csv.")
    with output(file) as partial, partial.open("wb") as out:
        if chosen == "jsonl":
            head, broken = write_lines(db, out, progress)
        else:
            head, broken = write_journal(db, out, chosen, scope, progress)
    return Exported(
        ok=broken is None,
        file=os.fspath(file),
        format=chosen,
        records=head.position,
        head=head.hash.hex(),
        broken_at=broken,
    )


def _format_of(file: File, named: str | None) -> ExportFormat:
    """The ending decides. A format can be named for a file whose ending names none."""
    by_ending = _FORMAT_OF_ENDING.get(Path(file).suffix.lower())
    if named is None:
        named = _FORMAT_OF_ENDING[checked_ending(file, "An export", list(_FORMAT_OF_ENDING))]
    chosen: ExportFormat = one_of(named, ExportFormat, "format")
    if by_ending not in (None, chosen):
        cause = f"{Path(file).name} is named as {by_ending}, and would hold {chosen}."
        raise BadInput("bad_format", cause, "Change the ending, or leave out --format.")
    return chosen


def backup(db: Database, file: File, progress: Progress) -> BackedUp:
    copy = back_up(db, file, progress)
    return BackedUp(
        file=os.fspath(file),
        records=copy.records,
        head=copy.head,
        hands=copy.hands,
        checkpoints=copy.checkpoints,
        key_files=keys.key_files(db),
        accepted=copy.accepted,
    )


def acceptor_of(accept_findings: bool, reason: str | None, by: str | None) -> Acceptor | None:
    if accept_findings != (reason is not None):
        cause = "Findings are accepted with a reason, and a reason is only for accepting them."
        raise BadInput("bad_usage", cause, "Give both --accept-findings and --reason, or neither.")
    return None if reason is None else Acceptor(acting(by), reason_text(reason))


def restore(
    file: File,
    location: Location,
    checkpoints: Iterable[str],
    acceptor: Acceptor | None,
    progress: Progress,
) -> Restored:
    kept = [parse_checkpoint(note) for note in checkpoints]
    with restoring(file, location, kept, acceptor, progress) as (db, audit, from_backup):
        cautions = tuple(_before_play(Books(db).refresh()))
    with closing(open_database(location)) as db, db.reading():
        access = access_notes(db)
    uncovered = min([audit.past_checkpoint, *(audit.records - each.size for each in kept)])
    return Restored(
        ledger=db.name,
        source="backup" if from_backup else "export",
        records=audit.records,
        head=audit.head,
        hands=audit.hands,
        past_checkpoint=uncovered,
        cautions=cautions,
        access=access,
        accepted=audit.accepted,
    )


def _before_play(books: Books) -> Iterator[Caution]:
    if managers := managers_to_recover(books, lambda id: bool(side_tables.pin_hash(books.db, id))):
        cause = "Nobody has a PIN, and until a manager has one, anyone can take it."
        yield caution("no_pin", cause, step("staff pin", managers[0], "--recover"))
    try:
        signing_secret(books)
    except Unusable as lost:
        yield lost.as_caution()
    if not os.path.lexists(dealing := keys.key_path(books.db, "dealing")):
        yield caution(
            "dealing_key_lost",
            f"The dealing key {dealing} is missing. Only hands that were open need its copy; "
            "otherwise the next seeded hand makes a new one.",
        )
    for table in books.tables():
        hand = books.open_hand(table.id)
        if hand and hand.opened.commitment:
            why = "If it was played on after this copy was made, its cards are known"
            void = step("void", hand.id, "--reason", "TEXT", "--db", "RESTORED", purpose=why)
            yield caution("hand_open", f"{hand.id} is open.", void)


def back_up(db: Database, file: File, progress: Progress) -> Audit:
    _check_may_read_pins(db)
    try:
        # Only its owner may read the backup, because it holds names and PIN hashes.
        with output(file) as partial, create_backup(Path(file), partial) as copy:
            return _fill_from(copy, Stored(db), (), None, progress)
    except Flawed as flaw:
        cause = f"No backup was made. In {db.name}, {flaw}"
        hint = "Keep the backups that you have."
        raise CheckFailed(
            "audit_failed", cause, hint, flaw.details, steps=[step("audit")]
        ) from None


@contextmanager
def restoring(
    file: File,
    location: Location,
    kept: Sequence[Checkpoint],
    acceptor: Acceptor | None,
    progress: Progress,
) -> Iterator[tuple[Database, Audit, bool]]:
    """Yield the new ledger, its audit, and whether the file was a backup.

    The ledger appears at `location` only after the block has ended without an error.
    """
    try:
        with _source(file) as source, create_database(location) as db:
            yield db, _fill_from(db, source, kept, acceptor, progress), isinstance(source, Stored)
    except Flawed as flaw:
        hint, cause = "Nothing was restored. Try another copy.", f"In {file}, {flaw}"
        accept = step("restore", "FILE", "--accept-findings", "--reason", "TEXT", purpose="Or")
        steps = [accept] if flaw.can_be_accepted else []
        raise CheckFailed("archive_damaged", cause, hint, flaw.details, steps=steps) from None


def _check_may_read_pins(db: Database) -> None:
    try:
        with db.reading():
            side_tables.pin_hash(db, "")
    except Unusable as error:
        if error.code != "no_access":
            raise
        raise Unusable(
            "no_access",
            f"A backup holds the PIN hashes, and this role may not read them at {db.name}.",
            "Connect as the ledger's owner, or with the server's role.",
            steps=[step("export", "-o", "FILE", purpose="Or take the log alone")],
        ) from None


@contextmanager
def _source(file: File) -> Iterator[Source]:
    if not holds_database(Path(file)):
        with opened(file) as stream:
            yield Export(file, stream)
        return
    # The store's advice is for the ledger that --db names, and would mislead about a backup.
    try:
        with closing(open_backup(Path(file))) as db:
            yield Stored(db)
    except Unusable as error:
        if error.code == "not_a_ledger" and error.cause.startswith(str(Path(file))):
            raise not_an_archive(file, "it is another program's database") from None
        if error.code == "ledger_damaged":
            raise Flawed(UNREADABLE) from None
        raise


def _fill_from(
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
    return audit.can_be_accepted(found) and in_log and not is_of_a_kept


def _accept_all(db: Database, audited: Audit, acceptor: Acceptor) -> Audit:
    books, found = Books(db).refresh(), audited.findings
    events = [
        audit.acceptance(db, found, position, acceptor.reason, on_restore=True)
        for position in sorted({each.position for each in found if each.position})
    ]
    append(books, drafts(streams.FINDINGS, events), Signature(acceptor.by))
    grown = {
        "records": books.position,
        "head": books.head.hash.hex(),
        "past_checkpoint": audited.past_checkpoint + books.position - audited.records,
    }
    judged = {"ok": True, "findings": (), "accepted": audit.set_apart(db, found)[1]}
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
