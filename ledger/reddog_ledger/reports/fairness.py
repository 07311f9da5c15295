"""The fairness report. Each finished hand is read once and tallied, so memory stays flat."""

from collections.abc import Iterator, Sequence
from datetime import date

from reddog_ledger.books import days
from reddog_ledger.books.books import Books
from reddog_ledger.fairness import corrections, verdicts
from reddog_ledger.fairness.tallies import Tallies
from reddog_ledger.game.cards import format_cards
from reddog_ledger.game.hand import Hand
from reddog_ledger.game.rules import CONSECUTIVE, net_per_unit, spread_of
from reddog_ledger.game.shuffle import top_cards
from reddog_ledger.progress import Progress
from reddog_ledger.projections import hands
from reddog_ledger.reports.heading import heading
from reddog_ledger.rules import streams
from reddog_ledger.rules.calendar import ONE_DAY
from reddog_schemas.answers.fairness import FairnessReport, VoidedHand
from reddog_schemas.base import Card
from reddog_schemas.errors import Unusable, step
from reddog_schemas.record import Record

_HANDS_IN_A_READ = 1_000


def fairness_report(books: Books, first: date, last: date, progress: Progress) -> FairnessReport:
    """Call this outside a transaction. It reads in many short ones, so that no writer waits."""
    seen, voided = Tallies(), list[VoidedHand]()
    with books.db.reading():
        local = books.house.calendar.local
    for hand, records in _hands(books, first, last, progress):
        if any(record.event.type in corrections.TYPES for record in records):
            with books.db.reading():
                seen.corrected(corrections.trials(hand.rules, _steps(books, records)))
        if hand.status == "settled":
            at, cut = local(records[0].happened), bool(hand.cut)
            seen.settled(hand.table, hand.rules, hand.cards, hand.payouts, cut=cut, at=at)
        elif hand.status == "void" and hand.antes:
            cards = _known_cards(hand)
            voided.append(_voided_hand(hand, cards, records))
            if cards:
                seen.voided([voided[-1].dealer, voided[-1].voided_by], hand.rules, cards)
    findings, floor = verdicts.judge(seen), seen.floor_win
    with books.db.reading():
        head = heading(books, "Fairness report", first, last, *_notes(findings))
    return FairnessReport(
        **head,
        verdict=findings.verdict,
        hands=floor.trials,
        win=round(floor.actual),
        standard_deviation=round(floor.deviation),
        **verdicts.band(floor.expected, floor.deviation),
        tests=len(findings.tests),
        false_alarm_rate=100 * verdicts.FALSE_ALARMS,
        win_over_time=verdicts.win_over_time(seen),
        **findings._asdict(),
        voided_hands=tuple(voided),
        ranks=verdicts.rank_counts(seen),
    )


def _hands(
    books: Books, first: date, last: date, progress: Progress
) -> Iterator[tuple[Hand, Sequence[Record]]]:
    """Yield hands in time order, as they stood on the last day, so a closed range never changes."""
    db = books.db
    with db.reading():
        day, end = max(first, days.first_day(db, books.record(1).day)), min(last, books.today)
        done, total = 0, sum(row.hands for row in hands.play(db, day, end))
    while day <= end:
        with db.reading():
            ended = (row for row in hands.of_days(db, day, day) if row.result != "open")
            ids = [id for _, id in sorted((row.at, row.id) for row in ended)]
        for start in range(0, len(ids), _HANDS_IN_A_READ):
            with db.reading():
                page = [_hand(books, id, last) for id in ids[start : start + _HANDS_IN_A_READ]]
            yield from page
            done += len(page)
            progress(min(done, total), total)
        day += ONE_DAY


def _hand(books: Books, id: str, last: date) -> tuple[Hand, Sequence[Record]]:
    records = list(books.stream(streams.hand(id)))
    if not records:
        cause = f"The stored figures list a hand, {id}, that is not in the log."
        raise Unusable("ledger_damaged", cause, steps=[step("rebuild")])
    while records[1:] and records[-1].day > last:
        records.pop()
    return books.fold_hand(records), records


def _steps(books: Books, records: Sequence[Record]) -> list[corrections.Step]:
    """A dispute's remedy is left out, because only a player who stands to gain makes a claim."""

    def is_remedy(record: Record) -> bool:
        following = books.find(record.position + 1)
        return getattr(following and following.event, "remedy", None) == record.position

    return [
        corrections.Step(record.event, record.by, record.approver)
        for record in records
        if not (record.event.type == "HandCorrected" and is_remedy(record))
    ]


def _known_cards(hand: Hand) -> Sequence[Card]:
    """The cards of a hand, including those that a void's revealed seed shows were to come."""
    if hand.seed is None:
        return hand.cards
    cards = top_cards(bytes.fromhex(hand.seed), hand.cut or "", hand.rules.decks)
    return cards[:2] if spread_of(cards) == CONSECUTIVE else cards


def _voided_hand(hand: Hand, cards: Sequence[Card], records: Sequence[Record]) -> VoidedHand:
    dealt = next((record for record in records if record.event.type == "CardsDealt"), records[0])
    finished = len(cards) == 3 or (cards and spread_of(cards) == CONSECUTIVE)
    stake = sum(hand.antes.values()) + sum(hand.raises.values())
    return VoidedHand(
        hand=hand.id,
        dealer=dealt.by,
        voided_by=records[-1].by,
        cards=format_cards(cards),
        would_have_paid=stake * net_per_unit(hand.rules, cards) if finished else None,
    )


def _notes(findings: verdicts.Findings) -> list[str]:
    if findings.verdict == "too few to tell":
        return [
            f"Too few hands to tell: below {verdicts.ENOUGH_HANDS}, only the most blatant cheating "
            "would show, and the band is rough."
        ]
    if findings.verdict == "nothing unusual":
        return ["No test found more than luck explains. That is no proof of fair play."]
    return [*verdicts.flags(findings), "A flag is a reason to look, and no proof of cheating."]
