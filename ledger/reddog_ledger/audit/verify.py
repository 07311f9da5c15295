"""Checking the evidence for a hand, with no ledger and no secret."""

import re
from collections.abc import Iterator

from reddog_ledger.audit import signatures
from reddog_ledger.audit.exhibits import Exhibits, check_exhibits, sort_exhibits
from reddog_ledger.audit.replay import rerun, verdict_on
from reddog_ledger.audit.signatures import Given
from reddog_ledger.game.hand import Hand
from reddog_ledger.proof.notes import parse_checkpoint
from reddog_ledger.proof.seals import Page, contents_text
from reddog_ledger.subjects.catalogue import describe, entry_in_words
from reddog_schemas.answers.checks import Finding
from reddog_schemas.answers.evidence import Evidence, Verification
from reddog_schemas.answers.receipts import Entry
from reddog_schemas.errors import BadInput
from reddog_schemas.settings import revised
from reddog_schemas.text import quoted


def verify(evidence: Evidence, given: Given, page: Page | None = None) -> Verification:
    signed = parse_checkpoint(evidence.checkpoint)
    records, findings = signatures.read_lines(evidence, signed)
    exhibits = sort_exhibits(evidence.hand, records)
    key = signatures.signer(signed, exhibits.keys)
    findings += check_exhibits(exhibits)
    findings += signatures.check_signer(key, given.key, exhibits.keys)
    listed = contents_text(evidence.hand, signed.root, [record.position for record in records])
    findings += signatures.check_contents(evidence.contents, listed, key, evidence.hand)
    findings += signatures.check_growth(signed, evidence, given.checkpoint, exhibits.keys)
    hand = None
    if exhibits.rules:
        hand, _, differences = rerun(exhibits.id, exhibits.rules, exhibits.hand)
        findings += differences
    if hand:
        findings += _check_hand(evidence, hand, given.commitment)
    if page:
        findings += signatures.check_page(page, evidence, key, exhibits)
    doubts = signatures.doubts_of_evidence(evidence, page, given)
    last = exhibits.hand[-1].position if exhibits.hand else signed.size
    checked = signatures.conclude(evidence, evidence.hand, key, findings, doubts, last, given)
    if not (checked.ok and hand):
        return checked
    held = given.checkpoint
    return revised(
        checked,
        verdict=verdict_on(hand, exhibits.hand),
        established=(*_established(evidence, exhibits, page, given), *checked.established),
        not_established=tuple(_left_open(evidence, exhibits, hand, page, given)),
        in_earlier_checkpoint=held and exhibits.ended_by(held.size),
        status=hand.status,
        cards=hand.cards,
        seats=hand.payouts,
        rules=hand.rules,
        commitment=hand.opened.commitment,
        seed=hand.seed,
        events=_events(exhibits),
    )


def parse_commitment(text: str) -> str:
    """People copy it in groups, and in either case."""
    if re.fullmatch("[0-9a-f]{12,64}", digits := "".join(text.lower().split())):
        return digits
    raise BadInput(
        "bad_commitment",
        f"{quoted(text)} is not a commitment.",
        "Give the hexadecimal digits that were shown when the hand opened: 12 to 64 of them.",
    )


def _events(exhibits: Exhibits) -> tuple[Entry, ...]:
    told = sorted([*exhibits.hand, *exhibits.cases], key=lambda record: record.position)
    return tuple(Entry(**entry_in_words(record, exhibits.zone)) for record in told)


def _check_hand(evidence: Evidence, hand: Hand, commitment: str | None) -> Iterator[Finding]:
    if hand.is_open and evidence.contents is None:
        message = f"The records stop before {hand.id} ends, and no signed list says that is all."
        yield Finding(code="missing_record", message=message, hand=hand.id)
    if commitment and not (hand.opened.commitment or "").startswith(commitment):
        logged = f"was opened with {hand.opened.commitment or 'physical cards and none'}"
        message = f"The commitment given is not that of {hand.id}, which {logged}."
        yield Finding(code="wrong_commitment", message=message, hand=hand.id)


def _established(
    evidence: Evidence, exhibits: Exhibits, page: Page | None, given: Given
) -> Iterator[str]:
    held, commitment = given.checkpoint, given.commitment
    by = "the key given" if given.key else "the key that the file names"
    yield f"All {len(evidence.records)} records are in a log that was signed by {by}."
    up_to = "its end" if exhibits.end else "the last one here"
    yield f"No record of {exhibits.id} is missing up to {up_to}."
    if evidence.contents:
        yield "The file holds just the records that the signer listed."
    if page and page.signature:
        yield "The page's words and pictures are those that the signer wrote."
    if commitment:
        yield "The commitment given is the one that the hand opened with."
    if held:
        yield f"The log has only grown since the checkpoint given, of {held.size:,} records."
        if exhibits.ended_by(held.size):
            mended = ", but it was mended later" * (exhibits.hand[-1].position > held.size)
            yield f"{exhibits.id} was already in that checkpoint{mended}."


def _left_open(
    evidence: Evidence, exhibits: Exhibits, hand: Hand, page: Page | None, given: Given
) -> Iterator[str]:
    held, commitment = given.checkpoint, given.commitment
    if page and not page.signature:
        yield (
            "That the page's words and pictures are true: only the records embedded in it were"
            " checked."
        )
    for record in exhibits.cases:
        if record.event.type == "FindingAccepted":
            yield f"That the house's own audit finds these records sound. {describe(record.event)}."
    if not given.key:
        yield signatures.WHO_SIGNED
    if hand.is_open:
        yield "How the hand ended: it was still in play."
    if evidence.contents:
        yield "That no later correction or void exists. Only an audit of the whole log shows that."
    else:
        yield "That no later correction or void exists, or was taken out: no signed list is here."
    if not (held or given.witnesses):
        yield "That the records are as old as they say. Give a kept checkpoint with --checkpoint."
    elif held and not (given.witnesses or exhibits.ended_by(held.size)):
        yield "That the records are as old as they say: the hand had not ended by that checkpoint."
    if hand.on_paper:
        yield (
            "That the bets were within the table's limits, or made when the records say: the hand"
            f" was copied from paper on {exhibits.hand[0].at.astimezone(exhibits.zone):%Y-%m-%d}."
        )
    if not hand.opened.commitment:
        yield "That these were the cards on the table: they are as the house entered them."
        return
    if not commitment:
        yield "That this commitment was the one shown at the table. Give that with --commitment."
    yield from signatures.unseen_digits(given)
    if not (hand.seed or hand.is_open):
        yield "That the cards came from the seed: it was never revealed."
    if hand.cut:
        yield "That a player chose the cut, and did so after seeing the commitment."
    elif hand.cards:
        yield "That the house did not pick a seed to suit it: no player cut the shoe."
