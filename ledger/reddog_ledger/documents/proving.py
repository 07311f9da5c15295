"""Gathering the records that evidence and bundles carry, each with its proof."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from reddog_ledger.audit.exhibits import (
    CASE_EVENTS,
    is_accepted_finding,
    is_key_record,
    is_mispayment,
)
from reddog_ledger.projections import checkpoints, tree
from reddog_ledger.projections.books import Books
from reddog_ledger.projections.checkpoints import cosigned_checkpoints
from reddog_ledger.proof import merkle
from reddog_ledger.proof.notes import Checkpoint, parse_checkpoint, sign, to_base64
from reddog_ledger.proof.seals import contents_text, seal
from reddog_ledger.reports.hands import debts_on
from reddog_ledger.state import streams
from reddog_ledger.state.folded import Dispute
from reddog_ledger.store import log, side_tables
from reddog_schemas.answers.evidence import MAX_COSIGNED, MAX_RECORDS, Evidence, ProvedLine, Since
from reddog_schemas.errors import CheckFailed, Refused, Unusable, step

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


def proved_since(books: Books, note: str, signed: Checkpoint) -> Since:
    earlier = parse_checkpoint(note)
    proof = checkpoints.consistency_proof(books.db, earlier, signed.size)
    if proof is None or not earlier.is_signed_by_any(books.house.public_keys):
        raise CheckFailed(
            "checkpoint_mismatch",
            f"This log does not continue that checkpoint of {earlier.size:,} records.",
            steps=[step("audit", "--checkpoint", "FILE", purpose="To see why")],
        )
    return Since(checkpoint=note, proof=tuple(map(to_base64, proof)))


def proved_cosigned(books: Books, position: int, signed: Checkpoint) -> tuple[Since, ...]:
    """Each witness's earliest checkpoint that covers the position, if this log continues it."""
    proved = []
    for note in cosigned_checkpoints(books, position)[:MAX_COSIGNED]:
        with suppress(CheckFailed):
            proved.append(proved_since(books, note, signed))
    return tuple(proved)


def gather_evidence(
    books: Books, hand: str, since: str | None, case: Dispute | None = None
) -> Evidence:
    """Any player at the table may be handed it, so only a case file's holds a claim."""
    try:
        with books.writing():
            return _signed_now(books, *_what_belongs(books, hand, case), since)
    except Unusable as error:
        if error.code in CANNOT_SIGN:
            with books.reading():
                if evidence := _signed_before(books, *_what_belongs(books, hand, case), since):
                    return evidence
        raise


def sealed(books: Books, evidence: Evidence, page: str) -> str:
    """A page that carries this evidence, signed if the evidence could be."""
    with books.reading():
        secret = checkpoints.signing_secret(books) if evidence.contents else None
        return seal(page, books.house.origin, secret)


def _signed_now(books: Books, id: str, positions: list[int], since: str | None) -> Evidence:
    """Gather evidence under a new checkpoint. This needs the write lock and the signing key."""
    secret, note = checkpoints.signing_secret(books), checkpoints.checkpoint(books)
    signed = parse_checkpoint(note)
    contents = sign(contents_text(id, signed.root, positions), signed.origin, secret)
    return _evidence(books, id, positions, note, contents, since)


def _signed_before(
    books: Books, id: str, positions: list[int], since: str | None
) -> Evidence | None:
    """Gather evidence without the signing key, if the last checkpoint covers the whole hand."""
    note = last_checkpoint_over(books, positions[-1])
    if note is None or books.hand(id).is_open:
        return None
    return _evidence(books, id, positions, note, None, since)


def _what_belongs(books: Books, typed: str, case: Dispute | None) -> tuple[str, list[int]]:
    hand = books.hand(typed)
    positions = {hand.opened.rules, *(record.position for record in books.hand_records(typed))}
    positions |= {r.position for r in books.stream(streams.HOUSE) if is_key_record(r)}
    positions |= {*_mispayments(books, hand.id), *(r.position for r in debts_on(books, hand.id))}
    if case:
        positions |= {r.position for r in case.records if r.event.type in CASE_EVENTS}
        positions |= set(case.remedies)
    for record in books.stream(streams.FINDINGS):
        if is_accepted_finding(record, hand.id, positions):
            positions.add(record.position)
    if len(positions) > MAX_RECORDS:
        raise too_large(hand.id)
    return hand.id, sorted(positions)


def _mispayments(books: Books, hand: str) -> Iterator[int]:
    """Yield the positions of the records that say a paper hand was paid against the rules."""
    for settled in books.hand_records(hand):
        if settled.paper and settled.event.type == "Settled":
            for position in range(settled.position + 1, books.head.position + 1):
                record = books.record(position)
                if record.event.type != "Irregularity":
                    break
                if is_mispayment(record, hand):
                    yield position


def too_large(hand: str) -> Refused:
    cause = f"{hand} has more records than an evidence file can hold."
    export = step("export", "-o", "FILE", purpose="Hand over the whole log")
    return Refused("file_too_large", cause, steps=[export])


def _evidence(
    books: Books, id: str, positions: list[int], note: str, contents: str | None, since: str | None
) -> Evidence:
    signed = parse_checkpoint(note)
    return Evidence(
        hand=id,
        checkpoint=note,
        records=proved_lines(books, positions, signed),
        contents=contents,
        since=None if since is None else proved_since(books, since, signed),
        cosigned=proved_cosigned(books, books.hand_records(id)[-1].position, signed),
    )
