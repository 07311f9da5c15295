"""Everything out of the ordinary, with who asked and who approved."""

import re
from collections.abc import Iterator
from datetime import date

from reddog_ledger.books import days
from reddog_ledger.books.books import Books
from reddog_ledger.floor.describe import describe
from reddog_ledger.floor.postings import gain, postings
from reddog_ledger.floor.streams import hand_in
from reddog_ledger.money import format_money
from reddog_ledger.projections import notable, periods
from reddog_ledger.projections.periods import Period
from reddog_ledger.reports.heading import heading
from reddog_schemas.answers.reports import ExceptionLine, ExceptionsReport
from reddog_schemas.record import Record

_KINDS = {
    "HandVoided": "void",
    "HandCorrected": "correction",
    "Reversed": "reversal",
    "Adjusted": "adjustment",
    "TrayRecounted": "recount",
}


def exceptions_report(books: Books, first: date, last: date) -> ExceptionsReport:
    positions = notable.positions(books.db, notable.EXCEPTIONS, first, last)
    lines = [_event_line(books, books.record(position)) for position in positions]
    lines += _variances(books, first, last)
    return ExceptionsReport(
        **heading(books, "Exceptions", first, last, *["No exceptions."] * (not lines)),
        exceptions=tuple(sorted(lines, key=lambda line: (line.day, line.position))),
    )


def _event_line(books: Books, record: Record) -> ExceptionLine:
    event, moved = record.event, postings(record)
    spelled_out = re.sub(r"(?<=.)([A-Z])", r" \1", event.type).lower()
    kind = event.kind if event.type == "Irregularity" else _KINDS.get(event.type, spelled_out)
    amount = gain(moved, "bankroll") + gain(moved, "stakes") if moved else None
    return _line(books, record, record.day, kind, describe(event), amount, record.prior_day)


def _variances(books: Books, first: date, last: date) -> Iterator[ExceptionLine]:
    db, closes = books.db, notable.closes(books.db)
    found: list[tuple[date, Period, str, int | None]] = []
    for period, figures, _ in days.counted(db, periods.of_days(db, first, last)):
        found += [
            (period.day, period, "over/short", figures.over_short),
            (period.day, period, "drop against buy-ins", figures.drop_variance),
            (
                period.day,
                period,
                "opener against closer",
                days.opener_variance(db, period, figures),
            ),
        ]
    for day, period, before, after in days.amendments(db, first, last):
        if after.over_short != before.over_short:
            found.append((day, period, "over/short", after.over_short))
        if after.drop_variance != before.drop_variance:
            found.append((day, period, "drop against buy-ins", after.drop_variance))
    for day, period, what, amount in found:
        if amount and abs(amount) > books.thresholds_at(closes.get(day)).variance:
            at_opening = what.startswith("opener") or not period.ended
            count = books.record(period.id if at_opening else period.ended or period.id)
            summary = f"{period.table} {what}: {format_money(amount, signed=True)}"
            prior_day = period.day if period.day != day else None
            yield _line(books, count, day, "variance", summary, amount, prior_day)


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
        hand=hand_in(record.stream),
        summary=summary,
        amount=amount,
        by=record.by,
        approver=record.approver,
        verified=bool(record.verified),
        prior_day=prior_day,
    )
