"""Reading the whole log for an export, and following its chain on the way."""

from collections.abc import Callable
from typing import NamedTuple

from reddog_ledger.progress import Progress
from reddog_ledger.proof.merkle import leaf_hash
from reddog_ledger.store import log
from reddog_ledger.store.database import Database
from reddog_schemas.record import NO_HASH


class LogRead(NamedTuple):
    head: log.Head
    broken_at: int | None


def read_log(
    db: Database, size: int, take: Callable[[int, bytes], object], progress: Progress
) -> LogRead:
    """Give `take` each position and body, even past a break. The head is hashed afresh."""
    link, broken_at = NO_HASH, None
    for page in log.pages(db, size):
        for position, _, _, stored, stored_hash in page:
            take(position, body := stored or b"")
            follows, link = link.hex().encode() in body, leaf_hash(body)
            if not (broken_at or (follows and link == stored_hash)):
                broken_at = position
        progress(page[-1][0], size)
    return LogRead(log.Head(size, link), broken_at)
