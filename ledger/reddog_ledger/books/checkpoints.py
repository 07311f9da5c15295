"""Signing the log as it stands, and never one that disagrees with what was signed before."""

from reddog_ledger.books.books import Books
from reddog_ledger.errors import BadInput, CheckFailed, Unusable
from reddog_ledger.projections import tree
from reddog_ledger.proof import merkle
from reddog_ledger.proof.checkpoint import Checkpoint, parse_checkpoint, sign_checkpoint
from reddog_ledger.proof.note import verifier_key
from reddog_ledger.store import keys, side_tables
from reddog_ledger.store.database import Database


def checkpoint(books: Books) -> str:
    """Needs the write lock. A log that has not grown keeps the checkpoint it has."""
    db, size = books.db, books.head.position
    if previous := side_tables.last_checkpoint(db):
        _check_agrees(db, previous, size)
    if note := side_tables.checkpoint_at(db, size):
        return note
    root = tree.hasher(db, db)((0, size))
    note = sign_checkpoint(books.house.origin, size, root, signing_secret(books))
    side_tables.keep_checkpoint(db, size, note)
    return note


def signing_secret(books: Books) -> bytes:
    path, house = keys.key_path(books.db, "signing"), books.house
    secret = keys.read_key(path)
    if secret is None or str(verifier_key(house.origin, secret)) != house.public_keys[-1]:
        raise Unusable(
            "signing_key_lost",
            f"The signing key {path} is {'another ledger’s, or retired' if secret else 'missing'}.",
            "Put back its copy, or have a manager run: reddog key replace --reason TEXT",
        )
    return secret


def consistency_proof(db: Database, earlier: Checkpoint, size: int) -> list[bytes] | None:
    """That the first `size` records extend the checkpoint, or None if they do not."""
    if earlier.size > size:
        return None
    hash_of, last = tree.hasher(db, db), earlier.size - 1
    proof = [hash_of(span) for span in merkle.consistency_spans(earlier.size, size)]
    # The stored subtrees could be stale. The last record signed is hashed afresh, and its chain
    # link stands for all before it.
    path = [hash_of(span) for span in merkle.inclusion_spans(last, earlier.size)]
    holds = merkle.is_included(hash_of((last, last + 1)), last, earlier.size, earlier.root, path)
    holds &= merkle.is_consistent(earlier.size, earlier.root, size, hash_of((0, size)), proof)
    return proof if holds else None


def _check_agrees(db: Database, previous: str, size: int) -> None:
    try:
        agrees = consistency_proof(db, parse_checkpoint(previous), size) is not None
    except BadInput:
        agrees = False
    if not agrees:
        raise CheckFailed(
            "checkpoint_mismatch",
            "The log disagrees with its last checkpoint, so it was not signed.",
            "Next: reddog audit",
        )
