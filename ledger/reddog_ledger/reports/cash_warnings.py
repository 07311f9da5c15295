"""The warnings that staff get as they enter what the cash report covers."""

from collections.abc import Iterator
from datetime import date

from reddog_ledger.books.books import Books
from reddog_ledger.reports.cash_days import cash_days, cash_of_days, is_reportable, sums
from reddog_ledger.rules.calendar import ONE_DAY
from reddog_schemas.errors import in_a_shell, step
from reddog_schemas.events.compliance import CashReportFiled
from reddog_schemas.money import format_money
from reddog_schemas.record import Record
from reddog_schemas.settings import Thresholds


def crossing_warnings(books: Books, record: Record) -> list[str]:
    """For the cashier, at the transaction that makes a player's day reportable."""
    event = record.event
    if not (event.type == "BoughtIn" or event.type == "CashedOut") or event.tender != "cash":
        return []
    near = cash_of_days(books, record.day - ONE_DAY, record.day, event.player)
    so_far = [(day, row) for day, row in near if row.position <= record.position]
    day = so_far[-1][0] if so_far else record.day
    limits = books.house.thresholds_at(record.position)
    cash_in, cash_out = sums([row for on, row in so_far if on == day])
    way, total = ("in", cash_in) if event.type == "BoughtIn" else ("out", cash_out)
    return crossing(limits, event.player, way, day, total - event.amount, total)


def crossing(
    limits: Thresholds, player: str, way: str, day: date, before: int, after: int
) -> list[str]:
    """A warning, if the day's cash "in" or "out" has just passed the line."""
    if is_reportable(limits, before) or not is_reportable(limits, after):
        return []
    return [
        f"Reportable: {player}'s cash {way} for {day} is now {format_money(after)}, "
        f"above {format_money(limits.cash_reportable)}."
    ]


def filing_warnings(books: Books, filing: CashReportFiled, position: int) -> Iterator[str]:
    """Warn of what is most likely a mistyped player or day."""
    days = cash_days(books, filing.day, filing.day, filing.player)
    then = (day._replace(rows=[r for r in day.rows if r.position < position]) for day in days)
    if not any(day.reportable for day in then):
        look = in_a_shell([step("report cash", purpose="For the reports that are due")])
        yield f"This ledger shows no reportable cash of {filing.player}'s on {filing.day}. {look}"
