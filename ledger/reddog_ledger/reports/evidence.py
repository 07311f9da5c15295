"""Gathering the evidence for a hand: its records, each with its proof."""

from collections.abc import Iterator

from reddog_ledger.audit.exhibits import (
    CASE_EVENTS,
    is_accepted_finding,
    is_key_record,
    is_mispayment,
)
from reddog_ledger.books import checkpoints
from reddog_ledger.books.books import Books
from reddog_ledger.proof.checkpoint import parse_checkpoint
from reddog_ledger.proof.contents import contents_text
from reddog_ledger.proof.note import sign
from reddog_ledger.proof.seal import seal
from reddog_ledger.reports import proving
from reddog_ledger.rules import streams
from reddog_schemas.answers.evidence import MAX_RECORDS, Evidence
from reddog_schemas.errors import Refused, Unusable, step


def gather(books: Books, hand: str, since: str | None) -> Evidence:
    try:
        with books.writing():
            return _signed_now(books, hand, since)
    except Unusable as error:
        if error.code in proving.CANNOT_SIGN:
            with books.reading():
                if evidence := _signed_before(books, hand, since):
                    return evidence
        raise


def sealed(books: Books, evidence: Evidence, page: str) -> str:
    """A page that carries this evidence, signed if the evidence could be."""
    with books.reading():
        secret = checkpoints.signing_secret(books) if evidence.contents else None
        return seal(page, books.house.origin, secret)


def _signed_now(books: Books, hand: str, since: str | None) -> Evidence:
    """Gather evidence under a new checkpoint. This needs the write lock and the signing key."""
    id, positions = _what_belongs(books, hand)
    secret, note = checkpoints.signing_secret(books), checkpoints.checkpoint(books)
    signed = parse_checkpoint(note)
    contents = sign(contents_text(id, signed.root, positions), signed.origin, secret)
    return _evidence(books, id, positions, note, contents, since)


def _signed_before(books: Books, hand: str, since: str | None) -> Evidence | None:
    """Gather evidence without the signing key, if the last checkpoint covers the whole hand."""
    id, positions = _what_belongs(books, hand)
    note = proving.last_checkpoint_over(books, positions[-1])
    if note is None or books.hand(id).is_open:
        return None
    return _evidence(books, id, positions, note, None, since)


def _what_belongs(books: Books, typed: str) -> tuple[str, list[int]]:
    hand = books.hand(typed)
    positions = {hand.opened.rules, *(record.position for record in books.hand_records(typed))}
    positions |= {r.position for r in books.stream(streams.HOUSE) if is_key_record(r)}
    positions |= set(_mispayments(books, hand.id))
    for case in books.disputes():
        if case.claim.hand == hand.id:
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
        records=proving.proved_lines(books, positions, signed),
        contents=contents,
        since=None if since is None else proving.since(books, since, signed),
        cosigned=proving.cosigned(books, books.hand_records(id)[-1].position, signed),
    )
