"""Backing a ledger up, and restoring one. Either end may be on any engine."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from reddog_ledger.exports.copying import Acceptor, fill
from reddog_ledger.exports.jsonl import UNREADABLE, Export, not_an_archive
from reddog_ledger.exports.sources import Flawed, Source, Stored
from reddog_ledger.files.output import File, output
from reddog_ledger.files.reading import opened
from reddog_ledger.progress import Progress
from reddog_ledger.proof.checkpoint import Checkpoint
from reddog_ledger.store import side_tables
from reddog_ledger.store.database import Database
from reddog_ledger.store.engines import (
    Location,
    create_backup,
    create_database,
    holds_database,
    open_backup,
)
from reddog_schemas.answers.checks import Audit
from reddog_schemas.errors import CheckFailed, Unusable, step


def back_up(db: Database, file: File, progress: Progress) -> Audit:
    _check_may_read_pins(db)
    try:
        # Only its owner may read the backup, because it holds names and PIN hashes.
        with output(file) as partial, create_backup(Path(file), partial) as copy:
            return fill(copy, Stored(db), (), None, progress)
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
            yield db, fill(db, source, kept, acceptor, progress), isinstance(source, Stored)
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
