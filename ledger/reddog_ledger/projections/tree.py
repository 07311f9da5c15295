"""The upper part of the log's Merkle tree.

Only whole subtrees of BLOCK leaves or more are kept. A write seldom adds one, and a proof reads a
few of them and at most two blocks of the log.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

from reddog_ledger.projections.projection import Into, in_use
from reddog_ledger.proof import merkle
from reddog_ledger.store import log
from reddog_ledger.store.database import Database, Table

VERSION = 1
BLOCK = 256
SUBTREES = Table("subtrees", {"width": int, "start": int}, {"hash": bytes})


def blocks_in(after: int, leaves: Sequence[bytes]) -> dict[int, bytes]:
    """The root of each whole block among the leaves that follow `after`, by where it ends."""
    starts = range(-after % BLOCK, len(leaves) - BLOCK + 1, BLOCK)
    return {after + at + BLOCK: merkle.root_of(leaves[at : at + BLOCK]) for at in starts}


def grow(
    db: Database,
    source: Database,
    old_size: int,
    size: int,
    known: Mapping[int, bytes] | None = None,
    into: Into = in_use,
) -> None:
    """Keep in `db` the subtrees that the log in `source` completed between these sizes."""
    table = into(SUBTREES)
    for end in range(old_size - old_size % BLOCK + BLOCK, size + 1, BLOCK):
        width, hashed = BLOCK, known[end] if known and end in known else _block(source, end)
        db.run(table.insert(), [(width, end - width, hashed)])
        while end % (2 * width) == 0:
            hashed = merkle.node_hash(_subtree(db, table, end - 2 * width, width), hashed)
            width *= 2
            db.run(table.insert(), [(width, end - width, hashed)])


def hasher(db: Database, source: Database) -> Callable[[merkle.Span], bytes]:
    """Gives the hash of any span of a proof. Its leaves are the hashes in the log."""

    @cache
    def leaves(block: int) -> list[bytes]:
        return [log.head_at(line).hash for line in log.lines(source, block, block + BLOCK)]

    @cache
    def hash_of(span: merkle.Span) -> bytes:
        start, end = span
        width, offset = end - start, start % BLOCK
        if width < BLOCK:
            return merkle.root_of(leaves(start - offset)[offset : offset + width])
        if width.bit_count() == 1:
            return _subtree(db, SUBTREES, start, width)
        middle = merkle.split(start, end)
        return merkle.node_hash(hash_of((start, middle)), hash_of((middle, end)))

    return hash_of


def copy_edge(source: Database, db: Database, size: int) -> None:
    """Give `db` just the subtrees that it needs to grow on from this size."""
    for start, end in merkle.inclusion_spans(size, size + 1):
        if (width := end - start) >= BLOCK:
            db.run(SUBTREES.insert(), [(width, start, _subtree(source, SUBTREES, start, width))])


def are_among(few: Database, db: Database) -> bool:
    """Whether `db` holds each subtree of `few`, with the same hash."""
    rows = few.rows(SUBTREES.select())
    return all(_subtree(db, SUBTREES, start, width) == hashed for width, start, hashed in rows)


def _block(source: Database, end: int) -> bytes:
    sql = "SELECT hash FROM events WHERE position > ? AND position <= ? ORDER BY position"
    return merkle.root_of([leaf for (leaf,) in source.rows(sql, (end - BLOCK, end))])


def _subtree(db: Database, table: Table, start: int, width: int) -> bytes:
    """A missing subtree is given as empty. That makes a wrong root, which every caller checks."""
    found = db.rows(f"SELECT hash FROM {table.name} WHERE width = ? AND start = ?", (width, start))
    return found[0][0] if found else b""
