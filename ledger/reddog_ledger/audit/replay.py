"""Playing a hand again: its recorded decisions, through the rules, from its seed."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from reddog_ledger.errors import LedgerError, Refused
from reddog_ledger.game import corrections, play
from reddog_ledger.game.cards import format_cards
from reddog_ledger.game.hand import Hand, begin, evolve
from reddog_ledger.game.shuffle import commitment_to
from reddog_ledger.money import format_money
from reddog_ledger.rules.describe import describe, nets_in_words
from reddog_schemas.answers.checks import Finding, Replay, Step
from reddog_schemas.events import Event
from reddog_schemas.events.hand import HandEvent, HandOpened, Settled
from reddog_schemas.record import Record
from reddog_schemas.settings import Rules


class Compared(NamedTuple):
    record: Record | None
    """None where the rules call for an event that the log lacks."""
    recomputed: Event | str
    """Or, in words, why the rules allow none."""
    agrees: bool


class Rerun(NamedTuple):
    hand: Hand | None
    steps: list[Compared]
    findings: list[Finding]
    """The first difference, and a seed that does not fit."""


def rerun(id: str, rules: Rules, records: Sequence[Record]) -> Rerun:
    first, opened = records[0], records[0].event
    if opened.type != "HandOpened":
        message = f"{id} does not begin with its opening record."
        return Rerun(None, [], [_finding("hand_differs", message, id, first)])
    hand = begin(id, rules, opened, on_paper=bool(first.paper))
    seed, findings = _seed(hand, records)
    steps: list[Compared] = []
    due: list[HandEvent] = []
    for record in records[1:]:
        event = record.event
        try:
            due = due or _decide(hand, event, seed)
            # The fields include the type, and compare in half the time that the models take.
            steps.append(Compared(record, due[0], vars(due.pop(0)) == vars(event)))
        except LedgerError as refusal:
            steps.append(Compared(record, refusal.cause, False))
        except (LookupError, ValueError):
            # Past a difference, the recorded hand may be one that no rule was written for.
            steps.append(Compared(record, "The hand cannot be followed this far.", False))
        hand = evolve(hand, event)
    steps += [Compared(None, event, False) for event in due]
    if differing := [step for step in steps if not step.agrees]:
        findings.append(_difference(id, differing[0], records[-1]))
    return Rerun(hand, steps, findings)


def replay(id: str, rules: Rules, records: Sequence[Record]) -> Replay:
    hand, compared, findings = rerun(id, rules, records)
    steps = [_in_words(step) for step in compared]
    unfinished = None
    if hand and hand.opened.commitment and hand.seed:
        steps.insert(0, _commitment_step(records[0], hand.opened, hand.seed))
        unfinished = None if findings else _unfinished(hand, records, bytes.fromhex(hand.seed))
    return Replay(
        ok=not findings,
        hand=id,
        verdict=_verdict(hand, unfinished) if hand and not findings else findings[0].message,
        steps=tuple(steps),
        findings=tuple(findings),
        would_have_paid=unfinished.seats if unfinished else None,
    )


def _seed(hand: Hand, records: Sequence[Record]) -> tuple[bytes | None, list[Finding]]:
    seeded, commitment = hand.rules.cards == "seeded", hand.opened.commitment
    if seeded != bool(commitment):
        message = (
            f"{hand.id} has {'no' if seeded else 'a'} commitment on a {hand.rules.cards} table."
        )
        return None, [_finding("bad_commitment", message, hand.id, records[0])]
    for record in records if seeded else ():
        event = record.event
        if event.type == "Settled" or (event.type == "HandVoided" and event.seed):
            seed = bytes.fromhex(event.seed) if event.seed else None
            if seed and commitment_to(seed) == commitment:
                return seed, []
            message = f"{hand.id} does not reveal the seed that it was committed to."
            return seed, [_finding("bad_commitment", message, hand.id, record)]
    return None, []


def _decide(hand: Hand, event: Event, seed: bytes | None) -> list[HandEvent]:
    """What the rules make of the decision behind this event."""
    match event.type:
        case "AntePlaced":
            return play.ante(hand, event.player, event.amount)
        case "CardsDealt":
            return play.deal(hand, event.cards, cut=event.cut, seed=seed)
        case "Raised":
            return play.raise_bet(hand, event.player, event.amount)
        case "ThirdCardDrawn":
            return play.draw(hand, event.card, seed=seed)
        case "HandVoided":
            return corrections.void(hand, event.reason, seed)
        case "HandCorrected":
            antes = dict.fromkeys(hand.antes, 0) | {seat.player: seat.ante for seat in event.seats}
            raises = {seat.player: seat.raised for seat in event.seats}
            return corrections.correct(hand, event.reason, event.cards, antes, raises)
    raise Refused("out_of_turn", f"Nothing before it calls for {event.type}.")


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


def _difference(id: str, step: Compared, last: Record) -> Finding:
    words = _in_words(step)
    recorded, recomputed = words.recorded, words.recomputed
    if step.record and recorded == recomputed and not isinstance(step.recomputed, str):
        # The sentence leaves out the field that differs, so the fields are given.
        pairs = zip(step.record.event, step.recomputed, strict=False)
        name, theirs, ours = next((k, a, b) for (k, a), (_, b) in pairs if a != b)
        recorded, recomputed = _field_in_words(name, theirs), _field_in_words(name, ours)
    message = f'{id} records "{recorded}" where the rules give "{recomputed}".'
    return _finding("hand_differs", message, id, step.record or last)


def _field_in_words(name: str, value: Any) -> str:
    if name in ("seats", "before"):
        seats = (
            f"{seat.player}: ante {format_money(seat.ante)}, raise {format_money(seat.raised)}, "
            f"net {format_money(seat.net)}"
            for seat in value
        )
        return "; ".join(seats) or "no seats"
    if name == "cards":
        return f"cards {format_cards(value)}"
    return f"{name}: {'none' if value is None else value or 'empty'}"


def _unfinished(hand: Hand, records: Sequence[Record], seed: bytes) -> Settled | None:
    """How a hand voided between the deal and the draw would have ended."""
    if hand.cards and not any(record.event.type == "Settled" for record in records):
        with suppress(LedgerError):
            end = play.draw(hand._replace(status="dealt"), seed=seed)[-1]
            return end if end.type == "Settled" else None
    return None


def _verdict(hand: Hand, unfinished: Settled | None) -> str:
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
    if unfinished:
        third = format_cards(unfinished.cards[2:])
        verdict += f" The third card would have been {third}: {nets_in_words(unfinished.seats)}."
    return verdict


def _finding(code: str, message: str, hand: str, record: Record) -> Finding:
    return Finding(code=code, message=message, position=record.position, hand=hand)
