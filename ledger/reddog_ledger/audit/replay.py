"""Playing a hand again: its recorded decisions, through the rules, from its seed."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from reddog_ledger.audit.page import read_chain
from reddog_ledger.game import play, recompute
from reddog_ledger.game.hand import Hand, begin, evolve
from reddog_ledger.game.rules import format_cards
from reddog_ledger.game.shuffle import commitment_to
from reddog_ledger.projections.books import Books
from reddog_ledger.state.words import nets_in_words
from reddog_ledger.store import log
from reddog_ledger.subjects.catalogue import describe
from reddog_schemas.answers.checks import Finding, Replay, Step
from reddog_schemas.errors import LedgerError, Refused
from reddog_schemas.events import Event
from reddog_schemas.events.hand import HandOpened, Settled
from reddog_schemas.record import Record
from reddog_schemas.settings import Rules


class Compared(NamedTuple):
    record: Record | None
    """None where the rules call for an event that the log lacks."""
    recomputed: Event | str
    """The event that the rules give or, in words, why they allow none."""
    agrees: bool


class Rerun(NamedTuple):
    hand: Hand | None
    steps: list[Compared]
    findings: list[Finding]
    """At most two: a seed that does not fit, and the first step that differs."""


def rerun(id: str, rules: Rules, records: Sequence[Record]) -> Rerun:
    first, opened = records[0], records[0].event
    if opened.type != "HandOpened":
        message = f"{id} does not begin with its opening record."
        return Rerun(None, [], [_finding("hand_differs", message, id, first)])
    hand = begin(id, rules, opened, on_paper=bool(first.paper))
    seed, findings = _seed(hand, records)
    steps: list[Compared] = []
    for record in records[1:]:
        expected = recompute.recomputed(hand, record.event, seed)
        steps.append(Compared(record, expected, recompute.agrees(record.event, expected)))
        hand = evolve(hand, record.event)
    if due := _still_due(hand, seed):
        steps.append(Compared(None, due, False))
    for step in [step for step in steps if not step.agrees][:1]:
        event = step.record.event if step.record else None
        message = recompute.difference(id, event, step.recomputed, describe)
        findings.append(_finding("hand_differs", message, id, step.record or records[-1]))
    return Rerun(hand, steps, findings)


def _still_due(hand: Hand, seed: bytes | None) -> Event | str | None:
    """What the same action would have written next, if the records stop in the middle of one."""
    if play.is_decided(hand) and len(hand.cards) <= 3:
        return play.settled(hand, seed)
    if hand.status == "dealt" and play.due_after_deal(hand):
        return "A seeded pair takes its third card at once."
    return None


def replay(id: str, rules: Rules, records: Sequence[Record]) -> Replay:
    hand, compared, findings = rerun(id, rules, records)
    steps = [_in_words(step) for step in compared]
    if hand and hand.opened.commitment and hand.seed:
        steps.insert(0, _commitment_step(records[0], hand.opened, hand.seed))
    unfinished = _unfinished(hand, records) if hand and not findings else None
    return Replay(
        ok=not findings,
        hand=id,
        verdict=verdict_on(hand, records) if hand and not findings else findings[0].message,
        steps=tuple(steps),
        findings=tuple(findings),
        would_have_paid=unfinished.seats if unfinished else None,
    )


def _seed(hand: Hand, records: Sequence[Record]) -> tuple[bytes | None, list[Finding]]:
    """The seed that the hand reveals, with which every step is then played from the start."""
    record = records[0]
    try:
        recompute.check_commitment(hand.id, hand.rules, hand.opened)
        for record in records:
            if seed := recompute.check_revealed_seed(hand, record.event):
                return seed, []
    except Refused as refusal:
        wrong = bytes.fromhex(getattr(record.event, "seed", None) or "") or None
        return wrong, [_finding(refusal.code, refusal.cause, hand.id, record)]
    return None, []


def _in_words(step: Compared) -> Step:
    return Step(
        position=step.record.position if step.record else None,
        recorded=describe(step.record.event) if step.record else "(nothing)",
        recomputed=step.recomputed
        if isinstance(step.recomputed, str)
        else describe(step.recomputed),
        agrees=step.agrees,
    )


def _commitment_step(first: Record, opened: HandOpened, seed: str) -> Step:
    hashed = commitment_to(bytes.fromhex(seed))
    return Step(
        position=first.position,
        recorded=f"Commitment {opened.commitment:.16}...",
        recomputed=f"Seed's hash {hashed:.16}...",
        agrees=hashed == opened.commitment,
    )


def _unfinished(hand: Hand, records: Sequence[Record]) -> Settled | None:
    """How a hand voided between the deal and the draw would have ended."""
    if hand.seed and hand.cards and not any(record.event.type == "Settled" for record in records):
        with suppress(LedgerError):
            end = play.draw(hand._replace(status="dealt"), seed=bytes.fromhex(hand.seed))[-1]
            return end if end.type == "Settled" else None
    return None


def verdict_on(hand: Hand, records: Sequence[Record]) -> str:
    """What a rerun that found nothing shows, in words."""
    if hand.rules.cards == "physical":
        verdict = (
            "The bets and payouts follow the rules. The cards were physical: no seed backs them."
        )
    elif hand.seed:
        verdict = "The seed fits the commitment, and the cards and payouts follow from it."
    elif hand.is_open:
        verdict = "The bets follow the rules so far. The seed stays secret until the hand ends."
    else:
        verdict = "The bets follow the rules. The seed was lost, so the cards cannot be checked."
    if hand.status == "void":
        verdict += " The hand is void."
    if unfinished := _unfinished(hand, records):
        third = format_cards(unfinished.cards[2:])
        verdict += f" The third card would have been {third}: {nets_in_words(unfinished.seats)}."
    return verdict


def _finding(code: str, message: str, hand: str, record: Record) -> Finding:
    return Finding(code=code, message=message, position=record.position, hand=hand)


def replay_stored(books: Books, id: str) -> Replay:
    books.forget()
    records = books.hand_records(id)
    hand = books.fold_hand(records)
    replayed = replay(hand.id, books.rules_at(hand.opened.rules), records)
    altered = [f for r in (books.record(hand.opened.rules), *records) for f in _faults(books, r)]
    if not altered:
        return replayed
    findings = (*replayed.findings, *altered)
    return replayed.model_copy(
        update={"ok": False, "verdict": findings[0].message, "findings": findings}
    )


def _faults(books: Books, record: Record) -> list[Finding]:
    """An edit shows in the line's own hash or, if that was made anew, in the next line's link."""
    lines = log.lines(books.db, record.position - 1, record.position + 1)
    found: list[Finding] = []
    list(read_chain(lines, log.Head(record.position - 1, b""), found.append))
    # A record's own link to the past is checked with the record before it.
    own_faults = [f for f in found if f.position == record.position and f.code != "chain_broken"]
    broken_link = [f for f in found if f.position != record.position and f.code == "chain_broken"]
    return own_faults + broken_link
