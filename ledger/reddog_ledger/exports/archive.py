"""Exports, backups and restoring from them."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from reddog_ledger.books.books import Books
from reddog_ledger.books.checkpoints import signing_secret
from reddog_ledger.exports.backups import back_up, restoring
from reddog_ledger.exports.copying import Acceptor
from reddog_ledger.exports.endings import checked_ending
from reddog_ledger.exports.journal import Scope, write_journal
from reddog_ledger.exports.jsonl import write_lines
from reddog_ledger.files.output import File, output
from reddog_ledger.progress import Progress
from reddog_ledger.proof.checkpoint import parse_checkpoint
from reddog_ledger.rules.staff import managers_to_recover
from reddog_ledger.sign_in import acting
from reddog_ledger.store import keys, side_tables
from reddog_ledger.store.database import Database
from reddog_ledger.store.engines import Location, access_notes, open_database
from reddog_schemas.answers.archives import BackedUp, Exported, ExportFormat, Restored
from reddog_schemas.errors import BadInput, Unusable, in_a_shell, step
from reddog_schemas.text import one_of, reason_text

_FORMAT_OF_ENDING = {
    ".jsonl": "jsonl",
    ".csv": "csv",
    ".journal": "hledger",
    ".hledger": "hledger",
    ".beancount": "beancount",
    ".bean": "beancount",
}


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
        warnings = tuple(_before_play(Books(db).refresh()))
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
        warnings=warnings,
        access=access,
        accepted=audit.accepted,
    )


def _before_play(books: Books) -> Iterator[str]:
    if managers := managers_to_recover(books, lambda id: bool(side_tables.pin_hash(books.db, id))):
        why = "Nobody has a PIN, and until a manager has one, whoever runs this first can take it"
        yield in_a_shell([step("staff pin", managers[0], "--recover", purpose=why)])
    try:
        signing_secret(books)
    except Unusable as lost:
        yield str(lost)
    if not os.path.lexists(dealing := keys.key_path(books.db, "dealing")):
        yield (
            f"The dealing key {dealing} is missing. Only hands that were open need its copy; "
            "otherwise the next seeded hand makes a new one."
        )
    for table in books.tables():
        hand = books.open_hand(table.id)
        if hand and hand.opened.commitment:
            why = "If it was played on after this copy was made, its cards are known"
            void = step("void", hand.id, "--reason", "TEXT", purpose=why)
            yield f"{hand.id} is open. {in_a_shell([void])}"
