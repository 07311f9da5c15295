"""Currency in and out for each player and gaming day, totalled apart and never netted."""

from collections import defaultdict
from datetime import date

from reddog_ledger.books.books import Books
from reddog_ledger.money import format_money
from reddog_ledger.projections import accounts, cash, notable
from reddog_ledger.reports.heading import heading
from reddog_ledger.rules.calendar import ONE_DAY, from_micros
from reddog_ledger.store import side_tables
from reddog_schemas.answers.reports import CashLine, CashReport
from reddog_schemas.record import Record
from reddog_schemas.settings import Thresholds


def cash_report(books: Books, first: date, last: date) -> CashReport:
    calendar, closes = books.house.calendar, notable.closes(books.db)
    grouped = defaultdict(list)
    for row in _rows(books, first, last):
        grouped[calendar.day_of(from_micros(row.at)), row.player].append(row)
    lines = []
    for (day, player), rows in sorted(grouped.items()):
        # An empty day from before the ledger began is closed along with the next.
        close = next((position for closed, position in closes.items() if closed >= day), None)
        limits = books.house.thresholds_at(close)
        late = [row for row in rows if close and row.position > close]
        (cash_in, cash_out), (late_in, late_out) = _sums(rows), _sums(late)
        # Someone listed at the close stays listed, so that the amendment can be seen.
        most = max(cash_in, cash_out, cash_in - late_in, cash_out - late_out)
        if most and (most >= limits.cash_listed or _reportable(limits, most)):
            lines.append(
                CashLine(
                    player=player,
                    name=side_tables.name_of(books.db, "player", player),
                    day=day,
                    cash_in=cash_in,
                    cash_out=cash_out,
                    reportable=_reportable(limits, max(cash_in, cash_out)),
                    amended_in=late_in,
                    amended_out=late_out,
                )
            )
    limits = books.house.thresholds_at(closes.get(last))
    notes = ["Confidential: never show this to a player."]
    for day in _amended_days(books, first, last):
        notes.append(f"Cash was entered late for {day}. Check: reddog report cash {day}")
    if not lines:
        notes.append(f"Nobody moved {format_money(limits.cash_listed)} in cash in a day.")
    return CashReport(
        **heading(books, "Cash report", first, last, *notes),
        listed_from=limits.cash_listed,
        reportable_above=limits.cash_reportable,
        players=tuple(lines),
    )


def _amended_days(books: Books, first: date, last: date) -> list[date]:
    """The closed days before these whose cash was changed during them."""
    day_of = books.house.calendar.day_of
    positions = accounts.prior_day_positions(books.db, first, last)
    days = {day_of(from_micros(at)) for at in cash.times_of(books.db, positions)}
    return sorted(day for day in days if day < first)


def crossing_warnings(books: Books, record: Record) -> list[str]:
    """Warn the cashier at the transaction that makes a player's day reportable."""
    event = record.event
    if not (event.type == "BoughtIn" or event.type == "CashedOut") or event.tender != "cash":
        return []
    day, limits = (
        books.house.calendar.day_of(record.happened),
        books.house.thresholds_at(record.position),
    )
    rows = [row for row in _rows(books, day, day, event.player) if row.position <= record.position]
    way, so_far = ("in", _sums(rows)[0]) if event.type == "BoughtIn" else ("out", _sums(rows)[1])
    return crossing(limits, event.player, way, day, so_far - event.amount, so_far)


def crossing(
    limits: Thresholds, player: str, way: str, day: date, before: int, after: int
) -> list[str]:
    """A warning, if the day's cash "in" or "out" has just passed the line."""
    if _reportable(limits, before) or not _reportable(limits, after):
        return []
    return [
        f"Reportable: {player}'s cash {way} for {day} is now {format_money(after)}, "
        f"above {format_money(limits.cash_reportable)}."
    ]


def _reportable(limits: Thresholds, amount: int) -> bool:
    return amount > limits.cash_reportable


def _rows(books: Books, first: date, last: date, player: str | None = None) -> list[cash.Cash]:
    start_of = books.house.calendar.start_of
    return cash.between(books.db, start_of(first), start_of(last + ONE_DAY), player)


def _sums(rows: list[cash.Cash]) -> tuple[int, int]:
    return sum(row.cash_in for row in rows), sum(row.cash_out for row in rows)
