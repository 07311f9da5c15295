"""The exceptions summed by person, since a habit shows in a total and not in any one line."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import Any

from reddog_ledger.books import days
from reddog_ledger.books.books import Books
from reddog_ledger.projections import hands, periods
from reddog_ledger.rules.meaning import postings
from reddog_ledger.rules.postings import gains
from reddog_ledger.text import natural_order
from reddog_schemas.answers.reports import (
    ApproverExceptions,
    DealerOverShort,
    ExceptionLine,
    PlayerExceptions,
    StaffExceptions,
)

VARIANCE, LARGE_AMOUNT = "variance", "large amount"
"""The two kinds of exception whose amounts gave the players nothing."""


def by_staff(lines: Sequence[ExceptionLine]) -> tuple[StaffExceptions, ...]:
    totals = _totals((line.by, line, line.amount or 0) for line in lines)
    return tuple(StaffExceptions(staff=id, **figures) for id, figures in totals)


def by_approver(lines: Sequence[ExceptionLine]) -> tuple[ApproverExceptions, ...]:
    totals = _totals((line.approver, line, line.amount or 0) for line in lines if line.approver)
    return tuple(ApproverExceptions(approver=id, **figures) for id, figures in totals)


def by_player(books: Books, lines: Sequence[ExceptionLine]) -> tuple[PlayerExceptions, ...]:
    totals = _totals((id, line, part) for line in lines for id, part in _parts(books, line).items())
    return tuple(PlayerExceptions(player=id, **figures) for id, figures in totals)


def _parts(books: Books, line: ExceptionLine) -> dict[str, int]:
    """Each player whom a line concerns, with their part of its amount.

    Ids stand as they were recorded, so that a later merge does not change a closed day.
    """
    record, parts = books.record(line.position), defaultdict[str, int](int)
    for (book, holder), gained in gains(postings(record)).items():
        # A correction posts every seat again, and concerns only those that it changed.
        if book in ("bankroll", "stakes") and (gained or record.event.type != "HandCorrected"):
            parts[holder] += gained
    if named := getattr(record.event, "player", None):
        parts.setdefault(named, 0)
    return parts


def _totals(parts: Iterable[tuple[str, ExceptionLine, int]]) -> list[tuple[str, dict[str, Any]]]:
    """Each person's figures, starting with whoever has the most lines."""
    totals = defaultdict[str, dict[str, Any]](Counter)
    for id, line, amount in parts:
        totals[id]["count"] += 1
        totals[id]["amount"] += amount
        totals[id]["to_players"] += 0 if line.kind in (VARIANCE, LARGE_AMOUNT) else amount
    return sorted(totals.items(), key=lambda each: (-each[1]["count"], natural_order(each[0])))


def by_dealer(books: Books, first: date, last: date) -> tuple[DealerOverShort, ...]:
    """Starting with whoever's share is the most short."""
    results = defaultdict[str, list[tuple[int, int]]](list)
    for over_short, dealt in _counted_periods(books, first, last):
        for dealer, number in dealt.items():
            results[dealer].append((over_short, round(over_short * number / dealt.total())))
    lines = (
        DealerOverShort(
            dealer=dealer,
            periods=len(own),
            periods_short=sum(whole < 0 for whole, _ in own),
            over=sum(max(whole, 0) for whole, _ in own),
            short=sum(min(whole, 0) for whole, _ in own),
            over_short=sum(whole for whole, _ in own),
            share=sum(share for _, share in own),
        )
        for dealer, own in results.items()
    )
    return tuple(sorted(lines, key=lambda line: (line.share, natural_order(line.dealer))))


def _counted_periods(books: Books, first: date, last: date) -> Iterator[tuple[int, Counter[str]]]:
    """Yield each period's over/short, with the hands that each dealer dealt in it."""
    for counts in days.counted(books.db, periods.of_days(books.db, first, last)):
        if (over_short := counts.through(last).over_short) is not None:
            yield over_short, hands.dealt_in(books.db, counts.period.id, counts.close, last)
