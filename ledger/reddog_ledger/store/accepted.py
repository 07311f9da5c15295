"""Which findings the house has accepted, for code that must carry on past a damaged record.

Only the audit judges whether an acceptance was made with authority.
"""

from contextlib import suppress

from reddog_ledger.proof.merkle import leaf_hash
from reddog_ledger.rules import streams
from reddog_ledger.store import log
from reddog_ledger.store.database import Database
from reddog_schemas.errors import Unusable
from reddog_schemas.events.house import FindingAccepted
from reddog_schemas.record import Record


def digest_at(db: Database, position: int) -> str | None:
    """Of the record as it reads now, and as a copy of it would. None if it is missing."""
    lines = log.lines(db, position - 1, position)
    return leaf_hash(log.as_text(lines[0][3]).encode()).hex() if lines else None


def acceptances(db: Database) -> list[tuple[Record, FindingAccepted]]:
    """Those whose record still has the bytes that were accepted, in the order of the log."""
    found = []
    for position, _, _, body, _ in db.lines("stream = ? ORDER BY version", (streams.FINDINGS,)):
        with suppress(Unusable):
            record = log.decode(position, body)
            event = record.event
            if event.type == "FindingAccepted" and event.digest == digest_at(db, event.position):
                found.append((record, event))
    return found


def positions(db: Database, code: str) -> set[int]:
    return {event.position for _, event in acceptances(db) if code in event.findings}
