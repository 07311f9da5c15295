"""Checkpoints with the cosignatures that witnesses gave them."""

from contextlib import suppress

from reddog_ledger.books.books import Books
from reddog_ledger.proof.cosignature import Cosignature, cosignature_by, parse_witness_key
from reddog_ledger.proof.note import parse_note
from reddog_ledger.rules import streams
from reddog_ledger.store import side_tables, witnessed
from reddog_ledger.store.database import Database
from reddog_schemas.errors import BadInput


def cosigned_checkpoints(books: Books, position: int) -> list[str]:
    """For each witness, past or present, its earliest checkpoint that covers this position.

    They are signed notes with the cosignatures as further lines, the shortest log first. There is
    only one, unless a witness was away or came later. Each has the house's key of its time.
    """
    sizes = {witnessed.first_cosigned(books.db, key, position) for key in _every_key(books)}
    return [note for size in sorted(filter(None, sizes)) if (note := cosigned_at(books, size))]


def cosigned_at(books: Books, size: int) -> str | None:
    """The checkpoint of this size with every sound cosignature on it, if it has any."""
    found = (cosignature_at(books.db, key, size) for key in _every_key(books))
    lines = "".join(each.line for each in found if each)
    return f"{side_tables.checkpoint_at(books.db, size)}{lines}" if lines else None


def cosignature_at(db: Database, key: str, size: int) -> Cosignature | None:
    """It is verified at each use, as nothing else vouches for the table that it is kept in."""
    with suppress(BadInput):
        note = f"{side_tables.checkpoint_at(db, size)}{witnessed.line_of(db, key, size)}"
        return cosignature_by(parse_witness_key(key), parse_note(note))
    return None


def _every_key(books: Books) -> list[str]:
    events = (record.event for record in books.stream(streams.HOUSE))
    return list(dict.fromkeys(event.key for event in events if event.type == "WitnessAdded"))
