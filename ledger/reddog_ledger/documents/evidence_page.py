"""The evidence file: JSON, or a page that carries the JSON and shows nothing that it lacks."""

import html
import json
import re
from collections.abc import Callable
from typing import TypeVar

from pydantic import ValidationError

from reddog_ledger.audit.exhibits import is_mispayment, repeated_key, sort_exhibits
from reddog_ledger.audit.replay import rerun
from reddog_ledger.documents.files import File, read_text
from reddog_ledger.documents.pages import render_page
from reddog_ledger.game.hand import Hand
from reddog_ledger.game.play import payouts
from reddog_ledger.game.rules import (
    CONSECUTIVE,
    PAIR,
    SUITS,
    format_cards,
    odds_for,
    spread_in_words,
    spread_of,
)
from reddog_ledger.proof.notes import parse_checkpoint
from reddog_ledger.proof.seals import Page, read_seal
from reddog_ledger.state.words import arithmetic, rules_in_words, who
from reddog_ledger.store import log
from reddog_ledger.subjects.catalogue import describe
from reddog_ledger.values.errors import UPGRADE, damaged
from reddog_schemas.answers.evidence import Bundle, Evidence, Verification
from reddog_schemas.errors import BadInput
from reddog_schemas.text import first_fault, quoted

MEGABYTES = 20
# The largest real evidence has fewer JSON values. The limit bounds the parser's time and memory.
_MOST_VALUES = 700_000
_IN_A_PAGE = '<pre id="reddog-evidence">'
F = TypeVar("F", Evidence, Bundle)


def as_json(proofs: Evidence | Bundle) -> str:
    """Write it in ASCII, so that no change of encoding in transit can alter a record."""
    return json.dumps(proofs.model_dump(mode="json"), indent=1) + "\n"


def read_evidence(file: File) -> tuple[Evidence, Page | None]:
    """The evidence, and the page that it came out of, if any."""
    text = read_text(file, "evidence", MEGABYTES).strip()
    page = read_seal(text) if text.startswith("<") else None
    return parse_evidence(
        Evidence, _out_of_page(file, text) if page else text, file, _malformed
    ), page


def parse_evidence(
    shape: type[F], text: str, file: File, malformed: Callable[[File, str], BadInput]
) -> F:
    if sum(map(text.count, ",[{")) > _MOST_VALUES:
        raise malformed(file, "it holds too many values")
    try:
        proofs: F = shape.model_validate_json(text)
    except ValidationError as error:
        if newer := re.search(r'"format": ?"(reddog-[a-z]{1,9}/(?!1")[0-9]{1,9})"', text):
            cause = f"{file} is in the format {newer[1]}, which this version does not read."
            raise BadInput("newer_format", cause, UPGRADE) from None
        raise malformed(file, first_fault(error)) from None
    if key := repeated_key(text):
        raise malformed(file, f"it has the key {quoted(key)} twice")
    try:
        parse_checkpoint(proofs.checkpoint)
        for each in filter(None, (proofs.since, *proofs.cosigned)):
            parse_checkpoint(each.checkpoint)
    except BadInput:
        raise malformed(file, "a checkpoint in it is damaged") from None
    return proofs


def _out_of_page(file: File, page: str) -> str:
    if page.count(_IN_A_PAGE) != 1:
        raise _malformed(file, "the page does not carry one set of records")
    escaped = page.partition(_IN_A_PAGE)[2].partition("<")[0]
    try:
        return html.unescape(escaped)
    except ValueError:
        raise _malformed(file, "the records in the page are damaged") from None


def _malformed(file: File, why: str) -> BadInput:
    return BadInput(
        "bad_evidence",
        f"{file} is not an evidence file ({why}).",
        "Use the file just as reddog evidence wrote it, or ask the house for it again.",
    )


def evidence_page(evidence: Evidence, checked: Verification, name: str) -> str:
    """Render evidence that the ledger has just made. `name` is the file's name, for `verify`."""
    records = [log.decode(0, proved.line.encode()) for proved in evidence.records]
    exhibits = sort_exhibits(evidence.hand, records)
    house, rules = exhibits.opened, exhibits.rules
    hand = rerun(exhibits.id, rules, exhibits.hand).hand if rules else None
    if not (house and hand):
        raise damaged(checked.verdict)
    zone, end = exhibits.zone, exhibits.end or exhibits.hand[0]
    return render_page(
        "evidence.html",
        name=name,
        house=house,
        hand=hand,
        checked=checked,
        verdict=_verdict_in_plain_words(hand) or checked.verdict,
        # A hand that differs from its replay may hold anything, and is shown without comment.
        result=result_in_words(hand) if checked.ok else None,
        who=who,
        sums={who(s): arithmetic(hand.rules, hand.cards, s) for s in hand.payouts if checked.ok},
        seats=hand.payouts or payouts(hand.antes, hand.raises, 0),
        records=exhibits.hand,
        day=end.dated,
        mispaid=[describe(r.event) for r in exhibits.cases if is_mispayment(r, hand.id)],
        accepted=[describe(r.event) for r in exhibits.cases if r.event.type == "FindingAccepted"],
        rules=rules_in_words(hand.rules),
        signed=parse_checkpoint(evidence.checkpoint),
        since=evidence.since and parse_checkpoint(evidence.since.checkpoint),
        evidence=evidence,
        embedded=as_json(evidence),
        suits=SUITS,
        describe=describe,
        local=lambda instant: instant.astimezone(zone),
    )


def _verdict_in_plain_words(hand: Hand) -> str | None:
    """Explain a settled hand that agrees with its replay, to a reader who knows no seeds."""
    if hand.status != "settled":
        return None
    paid = "Every bet was settled as the table's rules require."
    if hand.seed:
        return f"{paid} The shuffle was done again from its sealed seed, and gave the same cards."
    return f"{paid} The cards were real ones, entered by the house, so no shuffle can be checked."


def result_in_words(hand: Hand) -> str:
    if hand.status == "void":
        return "The hand was voided: nobody wins or loses on it, and every stake goes back."
    if not hand.cards:
        return "Bets are open, and no card has been dealt."
    first, second, third = (format_cards(hand.cards[i : i + 1]) for i in range(3))
    spread = spread_of(hand.cards)
    are = "are" if spread in (CONSECUTIVE, PAIR) else "make"
    dealt = f"{first} and {second} {are} {spread_in_words(hand.cards)}"
    drawn = f"{dealt}. The third card, {third},"
    pays = f"pays {odds_for(hand.rules, spread)} to 1"
    match hand.outcome:
        case "win":
            return f"{drawn} falls between them, so the hand wins and {pays}."
        case "loss":
            return f"{drawn} does not fall strictly between them, so the hand loses."
        case "trips":
            return f"{drawn} makes three of a kind, which {pays}."
        case "push" if spread == PAIR:
            return f"{drawn} does not match, so the hand is a push: each ante goes back."
        case "push":
            return f"{dealt}, so the hand is a push: no card is drawn, and each ante goes back."
    return f"{dealt}. The third card has not been drawn."
