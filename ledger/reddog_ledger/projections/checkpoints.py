"""Signing the log as it stands, never against what was signed before, and finding cosignatures."""

from collections.abc import Callable
from contextlib import suppress

from reddog_ledger.projections import tree
from reddog_ledger.projections.books import Books
from reddog_ledger.proof import merkle
from reddog_ledger.proof.notes import (
    Checkpoint,
    Cosignature,
    cosignature_by,
    parse_checkpoint,
    parse_note,
    parse_witness_key,
    sign_checkpoint,
    verifier_key,
)
from reddog_ledger.state import streams
from reddog_ledger.store import keys, log, side_tables, witnessed
from reddog_ledger.store.database import Database
from reddog_schemas.answers.receipts import Signed
from reddog_schemas.errors import BadInput, CheckFailed, Unusable, step

Hasher = Callable[[merkle.Span], bytes]


def sign_now(books: Books) -> Signed:
    with books.writing():
        note = checkpoint(books)
    signed = parse_checkpoint(note)
    return Signed(checkpoint=note, size=signed.size, root=signed.root.hex())


def checkpoint(books: Books) -> str:
    """Needs the write lock. A log that has not grown keeps the checkpoint it has."""
    db, size = books.db, books.head.position
    previous = side_tables.last_checkpoint(db)
    signed_size = _check_agrees(db, previous, size) if previous else 0
    if previous and signed_size == size:
        return previous
    root = _checked_root(books, signed_size)
    note = sign_checkpoint(books.house.origin, size, root, signing_secret(books))
    side_tables.store_checkpoint(db, size, note)
    return note


def public_key(db: Database, origin: str) -> str:
    """The public half of the signing key, whose file is made if it is not there."""
    return str(verifier_key(origin, keys.ensure_key(keys.key_path(db, "signing"))))


def signing_secret(books: Books) -> bytes:
    path, house = keys.key_path(books.db, "signing"), books.house
    secret = keys.read_key(path)
    if secret is None or str(verifier_key(house.origin, secret)) != house.public_keys[-1]:
        raise Unusable(
            "signing_key_lost",
            f"The signing key {path} is {'another ledger’s, or retired' if secret else 'missing'}.",
            "Sign where the key is kept, or put back its copy.",
            steps=[
                step("key replace", "--reason", "TEXT", purpose="If it is lost, have a manager run")
            ],
        )
    return secret


def consistency_proof(db: Database, earlier: Checkpoint, size: int) -> list[bytes] | None:
    """The proof that the first `size` records extend the checkpoint, or None if they do not."""
    if earlier.size > size:
        return None
    hash_of = tree.hasher(db, db)
    proof = [hash_of(span) for span in merkle.consistency_spans(earlier.size, size)]
    extends = merkle.is_consistent(earlier.size, earlier.root, size, hash_of((0, size)), proof)
    return proof if extends and _ends_as_hashed(hash_of, (0, earlier.size), earlier.root) else None


def first_edited(db: Database, after: int, until: int) -> int | None:
    """The first of these few records that does not match its hash, unless that was accepted."""
    for position, _, _, body, stored in log.lines(db, after, until):
        is_edited = merkle.leaf_hash(body or b"") != stored
        if is_edited and position not in log.accepted_positions(db, "hash_mismatch"):
            return position
    return None


def _ends_as_hashed(hash_of: Hasher, span: merkle.Span, root: bytes) -> bool:
    """Whether the span's last record leads to this root.

    Stored subtrees could be stale. A rewritten chain changes every later record, so the last one
    stands for them all.
    """
    start, end = span
    last, width = end - start - 1, end - start
    path = [hash_of((start + a, start + b)) for a, b in merkle.inclusion_spans(last, width)]
    return merkle.is_included(hash_of((end - 1, end)), last, width, root, path)


def _check_agrees(db: Database, previous: str, size: int) -> int:
    """Gives the number of records that it covers."""
    with suppress(BadInput):
        signed = parse_checkpoint(previous)
        if consistency_proof(db, signed, size) is not None:
            return signed.size
        if signed.size in log.accepted_positions(db, "checkpoint_mismatch"):
            return 0
    raise _not_signed("The log disagrees with its last checkpoint")


def _checked_root(books: Books, signed_size: int) -> bytes:
    """A wrong root, once signed, would condemn the true log for ever."""
    size, hash_of = books.head.position, tree.hasher(books.db, books.db)
    if position := first_edited(books.db, max(0, size - tree.BLOCK), size):
        raise _not_signed(f"Record {position} does not match its hash")
    # The siblings of the next leaf to come are the whole subtrees that the root is made of.
    for span in merkle.inclusion_spans(size, size + 1):
        if span[1] > signed_size and not _ends_as_hashed(hash_of, span, hash_of(span)):
            raise _not_signed("The log disagrees with its stored tree of hashes")
    return hash_of((0, size))


def _not_signed(why: str) -> CheckFailed:
    return CheckFailed(
        "checkpoint_mismatch", f"{why}, so nothing was signed.", steps=[step("audit")]
    )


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
    """A cosignature is verified at each use, as nothing else vouches for its table."""
    with suppress(BadInput):
        note = f"{side_tables.checkpoint_at(db, size)}{witnessed.line_of(db, key, size)}"
        return cosignature_by(parse_witness_key(key), parse_note(note))
    return None


def _every_key(books: Books) -> list[str]:
    events = (record.event for record in books.stream(streams.HOUSE))
    return list(dict.fromkeys(event.key for event in events if event.type == "WitnessAdded"))
