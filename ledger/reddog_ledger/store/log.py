"""The append-only log: one line of JSON for each record, chained by its hash."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from pydantic import ValidationError

from reddog_ledger.proof.merkle import leaf_hash
from reddog_ledger.state import streams
from reddog_ledger.store.database import Database, Table
from reddog_ledger.store.database import Line as Line
from reddog_ledger.values.errors import UPGRADE, damaged, newer_format
from reddog_schemas.errors import Unusable
from reddog_schemas.events.house import FORMAT, FindingAccepted
from reddog_schemas.record import NO_HASH, Record
from reddog_schemas.text import first_fault

EVENTS = Table(
    "events", {"position": int}, {"stream": str, "version": int, "body": str, "hash": bytes}
)
INSERT = EVENTS.insert()
PAGE = 4_096
_NEAR = 500


class Head(NamedTuple):
    position: int
    hash: bytes


def encode(record: Record) -> bytes:
    return one_line(record.__pydantic_serializer__.to_json(record, exclude_none=True))


def one_line(body: bytes) -> bytes:
    """Escape the two characters that JSON allows and at which some readers end a line."""
    return body.replace(b"\xe2\x80\xa8", rb"\u2028").replace(b"\xe2\x80\xa9", rb"\u2029")


def decode(position: int, body: bytes) -> Record:
    try:
        record: Record = Record.__pydantic_validator__.validate_json(body or b"")
        return record
    except ValidationError as error:
        if error.errors()[0]["type"] == "union_tag_invalid":
            cause = f"Record {position} holds an event that this version does not know."
            raise Unusable("newer_format", cause, UPGRADE) from None
        cause = f"Record {position} cannot be read ({first_fault(error)})."
        raise damaged(cause) from None


def missing(position: int) -> Unusable:
    return damaged(f"Record {position} is missing from its place in the log.")


def check_format(first_body: bytes) -> None:
    """Looks only for the number, since a newer first record may differ in any other way."""
    named = re.search(rb'"format": ?([0-9]{1,9})', first_body)
    if named and int(named[1]) > FORMAT:
        raise newer_format(int(named[1]))


def head(db: Database) -> Head:
    last = db.rows("SELECT position, hash FROM events ORDER BY position DESC LIMIT 1")
    return Head(*last[0]) if last else Head(0, NO_HASH)


def head_at(line: Line) -> Head:
    """What the next line must follow from."""
    position, _, _, body, stored_hash = line
    intact = isinstance(stored_hash, bytes)
    return Head(position, stored_hash if intact else leaf_hash(body or b""))


def since(db: Database, known: Head) -> tuple[Head, set[str]] | None:
    """The head and the streams that grew after `known`, if that is in the log and not far back."""
    found = db.rows(
        "SELECT position, hash, stream FROM events WHERE position >= ? ORDER BY position LIMIT ?",
        (known.position, _NEAR + 1),
    )
    if not 0 < len(found) <= _NEAR or found[0][:2] != known:
        return None
    return Head(*found[-1][:2]), {stream for _, _, stream in found[1:]}


def lines(db: Database, after: int, until: int, most: int = PAGE) -> list[Line]:
    clause = "position > ? AND position <= ? ORDER BY position LIMIT ?"
    return db.lines(clause, (after, until, most))


def unbroken(db: Database, after: int, until: int) -> list[tuple[bytes, bytes]]:
    """The body and hash of every position in the range, or else it refuses."""
    found = lines(db, after, until, until - after)
    if len(found) < until - after:
        raise missing(min(set(range(after + 1, until + 1)) - {line[0] for line in found}))
    return [line[3:] for line in found]


def pages(db: Database, until: int, after: int = 0) -> Iterator[list[Line]]:
    """Each in a read of its own, as one long read would make the write-ahead file swell."""
    while True:
        with db.reading():
            page = lines(db, after, until, PAGE)
        if not page:
            return
        yield page
        after = page[-1][0]


def body_at(db: Database, position: int) -> bytes | None:
    found = lines(db, position - 1, position)
    return found[0][3] if found else None


def first_uses(db: Database, keys: Collection[str]) -> dict[str, int]:
    """For each of these refs that is in the log, the lowest position that carries it."""
    return dict(sorted(db.ref_uses(keys), reverse=True)) if keys else {}


def end_of_page(db: Database, after: int, until: int) -> int:
    """A damaged log can have holes, so a page is counted in rows and not in positions."""
    sql = "SELECT position FROM events WHERE position > ? ORDER BY position LIMIT 1 OFFSET ?"
    return min([until, *(position for (position,) in db.rows(sql, (after, PAGE - 1)))])


def streams_begun(db: Database, after: int, until: int) -> set[str]:
    """The streams that have their first version in this range, and no row before it."""
    earlier = "SELECT 1 FROM events WHERE stream = first.stream AND position + 0 <= ? LIMIT 1"
    found = db.rows(
        "SELECT stream FROM events AS first WHERE position > ? AND position <= ?"
        f" AND version + 0 = 1 AND ({earlier}) IS NULL",
        (after, until, after),
    )
    return {stream for (stream,) in found}


def after_prefix(prefix: str) -> str:
    """The first name that sorts after all those that begin with this."""
    return prefix[:-1] + chr(ord(prefix[-1]) + 1)


def as_text(body: bytes | None) -> str:
    """A body as any engine can hold it, even if it is garbled."""
    return (body or b"").decode(errors="replace").replace("\0", "\ufffd")


def digest_at(db: Database, position: int) -> str | None:
    """Of the record as it reads now, and as a copy of it would. None if it is missing."""
    found = lines(db, position - 1, position)
    return leaf_hash(as_text(found[0][3]).encode()).hex() if found else None


def acceptances(db: Database) -> list[tuple[Record, FindingAccepted]]:
    """Those whose record still has the bytes that were accepted, in the order of the log."""
    found = []
    for position, _, _, body, _ in db.lines("stream = ? ORDER BY version", (streams.FINDINGS,)):
        with suppress(Unusable):
            record = decode(position, body)
            event = record.event
            if event.type == "FindingAccepted" and event.digest == digest_at(db, event.position):
                found.append((record, event))
    return found


def accepted_positions(db: Database, code: str) -> set[int]:
    return {event.position for _, event in acceptances(db) if code in event.findings}
