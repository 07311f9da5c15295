"""A table's exact odds, and the report that holds the hands against them.

Each finished hand is read once and tallied, so memory stays flat.
"""

from collections.abc import Iterator, Sequence
from datetime import date
from fractions import Fraction

from reddog_ledger.game import tallies, verdicts
from reddog_ledger.game.hand import Hand
from reddog_ledger.game.odds import average_stake, house_edge, should_raise, showings
from reddog_ledger.game.rules import (
    CONSECUTIVE,
    PAIR,
    check_rules,
    format_cards,
    net_per_unit,
    odds_for,
    spread_of,
)
from reddog_ledger.game.shuffle import top_cards
from reddog_ledger.game.tallies import Tallies
from reddog_ledger.projections import hands, totals
from reddog_ledger.projections.books import Books
from reddog_ledger.projections.projection import needs_rebuild
from reddog_ledger.reports.heading import days_asked_or_all, heading
from reddog_ledger.state import streams
from reddog_ledger.values.calendar import ONE_DAY
from reddog_ledger.values.progress import Progress
from reddog_schemas.answers.fairness import FairnessReport, VoidedHand
from reddog_schemas.answers.hands import Odds, Showing
from reddog_schemas.base import Card
from reddog_schemas.reads import ReportFairness
from reddog_schemas.record import Record
from reddog_schemas.settings import Rules, revised

_HANDS_IN_A_READ = 1_000


def fairness_report(books: Books, read: ReportFairness, progress: Progress) -> FairnessReport:
    """Call this outside a transaction. It reads in many short ones, so that no writer waits."""
    seen, voided = Tallies(), list[VoidedHand]()
    with books.reading():
        first, last = days_asked_or_all(books, read.day, read.last)
        local = books.house.calendar.local
    for hand, records in _hands(books, first, last, progress):
        if any(record.event.type in tallies.CORRECTING_TYPES for record in records):
            with books.db.reading():
                seen.corrected(tallies.trials_of_corrections(hand.rules, _steps(books, records)))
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
        day, end = max(first, totals.first_day(db, books.record(1).day)), min(last, books.today)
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
        raise needs_rebuild(cause)
    while records[1:] and records[-1].day > last:
        records.pop()
    return books.fold_hand(records), records


def _steps(books: Books, records: Sequence[Record]) -> list[tallies.Step]:
    """A dispute's remedy is left out, because only a player who stands to gain makes a claim."""

    def is_remedy(record: Record) -> bool:
        following = books.find(record.position + 1)
        return getattr(following and following.event, "remedy", None) == record.position

    return [
        tallies.Step(record.event, record.by, record.approver)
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


def odds(rules: Rules, **changes: object) -> Odds:
    """The house edge, the chances and the best play under `rules`, with any fields changed."""
    rules = revised(rules, **changes)
    check_rules(rules)
    edge = house_edge(rules)
    rows = (
        Showing(
            cards={PAIR: "pair", CONSECUTIVE: "consecutive"}.get(spread, f"spread {spread}"),
            chance=_percent(showing.chance),
            pays=odds_for(rules, spread),
            win_chance=_percent(showing.win_chance),
            expected=_percent(showing.mean),
            best_play="raise" if should_raise(rules, spread) else "stand",
        )
        for spread, showing in showings(rules).items()
    )
    return Odds(
        rules=rules,
        house_edge=str(edge),
        house_edge_percent=_percent(edge),
        per_unit_wagered_percent=_percent(edge / average_stake(rules)),
        raise_on=tuple(spread for spread in showings(rules) if should_raise(rules, spread)),
        showings=tuple(rows),
    )


def _percent(share: Fraction) -> float:
    return float(round(100 * share, 6))
