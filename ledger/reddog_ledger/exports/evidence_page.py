"""The evidence as a page for a patron or a regulator. It shows nothing that its records lack."""

from reddog_ledger.audit.exhibits import Exhibits, is_mispayment, sort_exhibits
from reddog_ledger.audit.replay import rerun
from reddog_ledger.errors import damaged
from reddog_ledger.exports.evidence import as_json
from reddog_ledger.exports.pages import render_page
from reddog_ledger.game.cards import SUITS, format_cards
from reddog_ledger.game.hand import Hand
from reddog_ledger.game.play import payouts
from reddog_ledger.game.rules import CONSECUTIVE, PAIR, odds_for, spread_in_words, spread_of
from reddog_ledger.proof.checkpoint import parse_checkpoint
from reddog_ledger.rules import dispute, streams
from reddog_ledger.rules.dispute import Dispute
from reddog_ledger.rules.meaning import describe
from reddog_ledger.rules.words import arithmetic, rules_in_words, who
from reddog_ledger.store import log
from reddog_schemas.answers.evidence import Evidence, Verification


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
        day=end.prior_day or end.day,
        mispaid=[describe(r.event) for r in exhibits.cases if is_mispayment(r, hand.id)],
        accepted=[describe(r.event) for r in exhibits.cases if r.event.type == "FindingAccepted"],
        disputes=_disputes(exhibits),
        by_position={record.position: record for record in records},
        rules=rules_in_words(hand.rules),
        signed=parse_checkpoint(evidence.checkpoint),
        since=evidence.since and parse_checkpoint(evidence.since.checkpoint),
        evidence=evidence,
        embedded=as_json(evidence),
        suits=SUITS,
        describe=describe,
        local=lambda instant: instant.astimezone(zone),
    )


def _disputes(exhibits: Exhibits) -> list[Dispute]:
    cases = [record for record in exhibits.cases if record.stream.startswith(streams.DISPUTES)]
    names = dict.fromkeys(record.stream for record in cases)
    folded = (dispute.fold(record for record in cases if record.stream == name) for name in names)
    return list(filter(None, folded))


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
