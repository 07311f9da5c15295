"""Everything out of the ordinary, with who asked and approved, and its totals by person."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import Any

from reddog_ledger.projections import entries, hands, notable, periods, totals
from reddog_ledger.projections.books import Books
from reddog_ledger.projections.totals import counted
from reddog_ledger.reports import receipts
from reddog_ledger.reports.heading import days_asked, heading
from reddog_ledger.reports.receipts import odd_opening
from reddog_ledger.reports.variances import windows_of
from reddog_ledger.state import streams
from reddog_ledger.state.counts import Figures, Period
from reddog_ledger.state.postings import gain, gains
from reddog_ledger.state.streams import hand_in
from reddog_ledger.state.trays import checks_of
from reddog_ledger.store.database import Database
from reddog_ledger.subjects import catalogue, dispute
from reddog_ledger.subjects.catalogue import describe, exception_of, postings
from reddog_ledger.values.calendar import ONE_DAY
from reddog_ledger.values.text import natural_order
from reddog_schemas.answers.reports import (
    ApproverExceptions,
    DealerOverShort,
    ExceptionLine,
    ExceptionsReport,
    PlayerExceptions,
    StaffExceptions,
)
from reddog_schemas.base import MAX_INTEGER
from reddog_schemas.money import format_money
from reddog_schemas.reads import ReportExceptions
from reddog_schemas.record import Record
from reddog_schemas.settings import Controls

_SET_UP = "StaffAdded", "PinSet", "TerminalAdded", "ProfileChanged", "WitnessAdded"
_OPENER = "opener against the last closer"
VARIANCE, LARGE_AMOUNT = "variance", "large amount"
"""The two kinds of exception whose amounts gave the players nothing."""


def exceptions_report(books: Books, read: ReportExceptions) -> ExceptionsReport:
    first, last = days_asked(books, read.day, read.last)
    positions = notable.positions(books.db, notable.EXCEPTIONS, first, last)
    records = *map(books.record, positions), *_back_dated(books, first, last)
    lines = [_event_line(books, record) for record in _after_set_up(books, records)]
    lines = [*_each_doubt_once(books, lines), *_openings(books, first, last)]
    lines += _variances(books, first, last)
    lines += _drawer_variances(books, first, last)
    lines += _large_amounts(books, first, last)
    lines += _dispute_payments(books, first, last)
    lines += _accepted_doubts(books, first, last)
    return ExceptionsReport(
        **heading(books, "Exceptions", first, last, *["No exceptions."] * (not lines)),
        exceptions=tuple(sorted(lines, key=lambda line: (line.day, line.position))),
        by_staff=by_staff(lines),
        by_approver=by_approver(lines),
        by_player=by_player(books, lines),
        by_dealer=by_dealer(books, first, last),
    )


def _after_set_up(books: Books, records: Iterable[Record]) -> Iterator[Record]:
    """Leave out what came before the first player's entry, in a ledger begun in format 3."""
    began = entries.business_began(books.db) or MAX_INTEGER
    set_up = range(began if books.house.format_at(1) >= 3 else 0)
    return (r for r in records if not (r.event.type in _SET_UP and r.position in set_up))


def _each_doubt_once(books: Books, lines: list[ExceptionLine]) -> Iterator[ExceptionLine]:
    """Drop repeats, as a wrong clock among right ones is doubted again each time it writes."""
    seen = set()
    for line in lines:
        if (event := books.record(line.position).event).type == "ClockDoubted":
            if (doubt := (line.day, event.cause, line.by)) in seen:
                continue
            seen.add(doubt)
        yield line


def _openings(books: Books, first: date, last: date) -> Iterator[ExceptionLine]:
    for period in periods.of_days(books.db, first - ONE_DAY, last + ONE_DAY):
        record = books.record(period.id)
        if first <= record.day <= last and (summary := odd_opening(books, record)):
            yield _line(books, record, record.day, "unusual rules", summary, None, None)


def _large_amounts(books: Books, first: date, last: date) -> Iterator[ExceptionLine]:
    house = books.house
    least = min(each.large for each in (Controls(), *(each for _, each in house.all_controls)))
    for row in entries.above(books.db, first, last, least):
        if catalogue.is_large(house, record := books.record(row.position)):
            summary, amount = f"Large: {describe(record.event)}", gain(postings(record), "bankroll")
            yield _line(books, record, record.day, LARGE_AMOUNT, summary, amount, None)


def _accepted_doubts(books: Books, first: date, last: date) -> Iterator[ExceptionLine]:
    for record in map(books.record, notable.positions(books.db, [notable.ACCEPTED], first, last)):
        for doubt in record.accepted or ():
            summary = f"{doubt.detail} Accepted as {doubt.kind}."
            yield _line(
                books, record, record.day, "doubt accepted", summary, None, record.prior_day
            )


def _dispute_payments(books: Books, first: date, last: date) -> Iterator[ExceptionLine]:
    """These lines have no amount, since each payment has a line of its own."""
    for ruled in map(books.record, notable.positions(books.db, ["DisputeResolved"], first, last)):
        case = books.dispute(ruled.stream.removeprefix(streams.DISPUTES))
        for ruling, words in dispute.odd_payments(books, case, dispute.claims_alike(books, case)):
            if ruling.position == ruled.position:
                yield _line(books, ruling, ruling.day, "dispute payment", words, None, None)


def _drawer_variances(books: Books, first: date, last: date) -> Iterator[ExceptionLine]:
    most = books.house.thresholds_at(notable.closes(books.db).get(last)).variance
    for line in receipts.drawers_of_days(books, first, last):
        day, late = max(line.day, first), line.day if line.day < first else None
        for what, amount in ("cash", line.cash_over_short), ("chips", line.chips_over_short):
            if line.closed and amount and abs(amount) > most:
                summary = (
                    f"Drawer {line.drawer} {what} over/short: {format_money(amount, signed=True)}"
                )
                yield _line(books, books.record(line.closed), day, VARIANCE, summary, amount, late)


def _back_dated(books: Books, first: date, last: date) -> Iterator[Record]:
    """Yield the records entered in these days that count on an earlier day that was still open."""
    day_of, since = books.house.calendar.day_of, date.min
    for day, position in reversed(notable.closes(books.db).items()):
        if day < first and day_of(books.record(position).at) < first:
            since = day + ONE_DAY
            break
    earlier = notable.positions(books.db, notable.EXCEPTIONS, since, first - ONE_DAY)
    return (record for record in map(books.record, earlier) if first <= day_of(record.at) <= last)


def _event_line(books: Books, record: Record) -> ExceptionLine:
    moved, kind = postings(record), exception_of(record.event)
    amount = gain(moved, "bankroll") + gain(moved, "stakes") if moved else None
    return _line(
        books, record, record.day, kind or "", describe(record.event), amount, record.prior_day
    )


def _variances(books: Books, first: date, last: date) -> Iterator[ExceptionLine]:
    """Yield the variances, each listed at the count that ended its period, or else began it."""
    closes = notable.closes(books.db)
    for day, period, what, amount in _differences(books.db, first, last):
        close = closes.get(day, books.head.position)
        if amount and abs(amount) > books.house.thresholds_at(close).variance:
            ended = period.ended if what != _OPENER and period.ended else period.id
            count = books.record(ended if ended <= close else period.id)
            summary = f"{period.table} {what}: {format_money(amount, signed=True)}"
            prior_day = period.day if period.day != day else None
            yield _line(books, count, day, VARIANCE, summary, amount, prior_day)


def _differences(
    db: Database, first: date, last: date
) -> Iterator[tuple[date, Period, str, int | None]]:
    changes = list(totals.amendments(db, first, last))
    for counts in totals.counted(db, periods.of_days(db, first, last)):
        period = counts.period
        changes.append(totals.Amendment(period.day, period, Figures(), counts.figures))
        yield period.day, period, _OPENER, totals.opener_variance(db, counts)
    for day, period, before, after in changes:
        if after.over_short != before.over_short:
            yield day, period, "over/short", after.over_short
        if after.drop_variance != before.drop_variance:
            yield day, period, "drop against buy-ins", after.drop_variance


def _line(
    books: Books,
    record: Record,
    day: date,
    kind: str,
    summary: str,
    amount: int | None,
    prior_day: date | None,
) -> ExceptionLine:
    return ExceptionLine(
        position=record.position,
        day=day,
        at=books.house.calendar.local(record.happened),
        kind=kind,
        hand=record.event.hand if record.event.type == "Irregularity" else hand_in(record.stream),
        summary=summary,
        amount=amount,
        by=record.by,
        approver=record.approver,
        verified=bool(record.verified),
        prior_day=prior_day,
    )


def by_staff(lines: Sequence[ExceptionLine]) -> tuple[StaffExceptions, ...]:
    totals = _totals((line.by, line, line.amount or 0) for line in lines)
    return tuple(StaffExceptions(staff=id, **figures) for id, figures in totals)


def by_approver(lines: Sequence[ExceptionLine]) -> tuple[ApproverExceptions, ...]:
    totals = _totals((line.approver, line, line.amount or 0) for line in lines if line.approver)
    return tuple(ApproverExceptions(approver=id, **figures) for id, figures in totals)


def by_player(books: Books, lines: Sequence[ExceptionLine]) -> tuple[PlayerExceptions, ...]:
    # A line without an amount remarks on a record whose money is on another line.
    parts = ((id, line, part) for line in lines for id, part in _parts(books, line).items())
    totals = _totals((id, line, 0 if line.amount is None else part) for id, line, part in parts)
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
    for counts in counted(books.db, periods.of_days(books.db, first, last)):
        whole, share = Counter[str](), Counter[str]()
        for over_short, dealt in _over_short_by_window(books, counts, last):
            for dealer, number in dealt.items():
                whole[dealer] += over_short
                share[dealer] += round(over_short * number / dealt.total())
        for dealer in whole:
            results[dealer].append((whole[dealer], share[dealer]))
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


def _over_short_by_window(
    books: Books, counts: totals.Counted, last: date
) -> Iterator[tuple[int, Counter[str]]]:
    """Each with the hands that each dealer dealt. What no check places is the whole period's."""
    period, figures = counts.period, counts.through(last)
    if (unplaced := figures.over_short) is None:
        return
    for window in windows_of(books, period, figures) if checks_of(books, period.id) else ():
        unplaced -= window.over_short
        # A later void or sheet must not change a closed day's shares.
        yield window.over_short, Counter(row.dealer for row in window.settled if not row.on_paper)
    yield unplaced, hands.dealt_in(books.db, period.id, counts.close, last)
