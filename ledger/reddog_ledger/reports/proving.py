"""The proofs that evidence and bundles carry."""

from collections.abc import Iterable
from contextlib import suppress

from reddog_ledger.books import checkpoints
from reddog_ledger.books.books import Books
from reddog_ledger.books.cosigned import cosigned_checkpoints
from reddog_ledger.projections import tree
from reddog_ledger.proof import merkle
from reddog_ledger.proof.checkpoint import Checkpoint, parse_checkpoint
from reddog_ledger.proof.note import to_base64
from reddog_ledger.store import log, side_tables
from reddog_schemas.answers.evidence import MAX_COSIGNED, ProvedLine, Since
from reddog_schemas.errors import CheckFailed, Unusable, step

CANNOT_SIGN = "signing_key_lost", "bad_key_file", "no_access"
UNLISTED = (
    "Nothing could be signed here, so the file rests on the last checkpoint and has no signed list"
    " of its contents."
)


def checkpoint_over(books: Books, position: int) -> tuple[str, bytes | None]:
    """A new checkpoint and the signing key or, where nothing can be signed, the last one."""
    try:
        with books.writing():
            secret = checkpoints.signing_secret(books)
            return checkpoints.checkpoint(books), secret
    except Unusable as error:
        if error.code in CANNOT_SIGN:
            with books.reading():
                if note := last_checkpoint_over(books, position):
                    return note, None
        raise


def last_checkpoint_over(books: Books, position: int) -> str | None:
    note = side_tables.last_checkpoint(books.db)
    return note if note and parse_checkpoint(note).size >= position else None


def proved_lines(
    books: Books, positions: Iterable[int], signed: Checkpoint
) -> tuple[ProvedLine, ...]:
    hash_of, proved = tree.hasher(books.db, books.db), []
    for position in positions:
        line, index = log.body_at(books.db, position) or b"", position - 1
        proof = [hash_of(span) for span in merkle.inclusion_spans(index, signed.size)]
        if not merkle.is_included(merkle.leaf_hash(line), index, signed.size, signed.root, proof):
            raise _not_as_signed(books, position, signed.size)
        proved.append(ProvedLine(line=line.decode(), proof=tuple(map(to_base64, proof))))
    return tuple(proved)


def _not_as_signed(books: Books, position: int, size: int) -> CheckFailed:
    """Name the edited record, if it is in either block that a proof hashes: its own or the last."""
    starts = [index - index % tree.BLOCK for index in (position - 1, size - 1)]
    edited = (checkpoints.first_edited(books.db, start, start + tree.BLOCK) for start in starts)
    cause = f"The log around record {position} is not the one that was signed."
    if culprit := next(filter(None, edited), None):
        cause = f"Record {culprit} does not match its hash, so no evidence was written."
    return CheckFailed("checkpoint_mismatch", cause, steps=[step("audit")])


def since(books: Books, note: str, signed: Checkpoint) -> Since:
    earlier = parse_checkpoint(note)
    proof = checkpoints.consistency_proof(books.db, earlier, signed.size)
    if proof is None or not earlier.is_signed_by_any(books.house.public_keys):
        raise CheckFailed(
            "checkpoint_mismatch",
            f"This log does not continue that checkpoint of {earlier.size:,} records.",
            steps=[step("audit", "--checkpoint", "FILE", purpose="To see why")],
        )
    return Since(checkpoint=note, proof=tuple(map(to_base64, proof)))


def cosigned(books: Books, position: int, signed: Checkpoint) -> tuple[Since, ...]:
    """Each witness's earliest checkpoint that covers the position, if this log continues it."""
    proved = []
    for note in cosigned_checkpoints(books, position)[:MAX_COSIGNED]:
        with suppress(CheckFailed):
            proved.append(since(books, note, signed))
    return tuple(proved)
