"""Exports, backups and restoring from them."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from reddog_ledger.books.books import Books
from reddog_ledger.desks.desk import Desk
from reddog_ledger.desks.staff import managers_to_recover
from reddog_ledger.errors import Unusable
from reddog_ledger.files.output import File, output
from reddog_ledger.progress import Progress, unwatched
from reddog_ledger.store import keys
from reddog_ledger.store.engines import Location, access_notes, open_database
from reddog_ledger.text import one_of
from reddog_schemas.answers.archives import BackedUp, Exported, ExportFormat, Restored

_FORMAT_OF_ENDING = {
    ".journal": "hledger",
    ".hledger": "hledger",
    ".beancount": "beancount",
    ".bean": "beancount",
}


class ArchiveDesk(Desk):
    def export(
        self,
        file: File,
        *,
        format: str | None = None,
        full: bool = False,
        progress: Progress = unwatched,
    ) -> Exported:
        """Write the log as `jsonl`, or the books as an `hledger` or `beancount` journal.

        Without a format, the file's ending decides. A journal sums up each day, unless `full`.
        """
        from reddog_ledger.exports.journal import write_journal
        from reddog_ledger.exports.jsonl import write_lines

        if format is None:
            format = _FORMAT_OF_ENDING.get(Path(file).suffix.lower(), "jsonl")
        chosen = one_of(format, ExportFormat, "format")
        with output(file) as partial, partial.open("wb") as out:
            if chosen == "jsonl":
                head, broken = write_lines(self._db, out, progress)
            else:
                head = write_journal(self._db, out, chosen, full, progress)
                # A journal names the head, so the chain that leads to it is checked too.
                _, broken = write_lines(self._db, None, progress)
        return Exported(
            ok=broken is None,
            file=os.fspath(file),
            format=chosen,
            records=head.position,
            head=head.hash.hex(),
            broken_at=broken,
        )

    def backup(self, file: File, *, progress: Progress = unwatched) -> BackedUp:
        """Copy the ledger into one audited SQLite file, while tables play. It holds no key."""
        from reddog_ledger.exports.backups import back_up

        copy = back_up(self._db, file, progress)
        return BackedUp(
            file=os.fspath(file),
            records=copy.records,
            head=copy.head,
            hands=copy.hands,
            checkpoints=copy.checkpoints,
            key_files=keys.key_files(self._db),
        )

    @classmethod
    def restore(
        cls,
        file: File,
        location: Location,
        *,
        checkpoints: Iterable[str] = (),
        progress: Progress = unwatched,
    ) -> Restored:
        """Make a new ledger from a backup or a JSON Lines export, if all of it passes the audit.

        Only `checkpoints` that were kept elsewhere can show that its end was cut off or changed.
        """
        from reddog_ledger.exports.backups import restoring
        from reddog_ledger.proof.checkpoint import parse_checkpoint

        kept = [parse_checkpoint(note) for note in checkpoints]
        with restoring(file, location, kept, progress) as (db, audit, from_backup):
            books = Books(db)
            books.refresh()
            warnings = tuple(_before_play(books))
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
        )


def _before_play(books: Books) -> Iterator[str]:
    from reddog_ledger.books.checkpoints import signing_secret

    if managers := managers_to_recover(books):
        yield (
            "Nobody has a PIN, and until a manager has one, whoever runs this first can take it: "
            f"reddog staff pin {managers[0]} --recover"
        )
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
        hand = books.latest_hand(table.table)
        if hand and hand.is_open and hand.opened.commitment:
            yield (
                f"{hand.id} is open. If it was played on after this copy was made, its cards are "
                f"known: reddog void {hand.id} --reason TEXT"
            )
