"""The cash report."""

from collections.abc import Iterator
from datetime import date

from reddog_ledger.books.books import Books
from reddog_ledger.projections import accounts, cash, notable
from reddog_ledger.reports import cash_filings, clock_doubts
from reddog_ledger.reports.cash_days import (
    CashDay,
    cash_days,
    day_finder,
    is_reportable,
    sums,
)
from reddog_ledger.reports.cash_patterns import patterns_found
from reddog_ledger.reports.heading import heading
from reddog_schemas.answers.reports import CashLine, CashReport, MisdatedCash
from reddog_schemas.errors import in_a_shell, step
from reddog_schemas.money import format_money
from reddog_schemas.settings import Thresholds


def cash_report(books: Books, first: date, last: date) -> CashReport:
    # A pattern can begin before these days, and an earlier report can still be due.
    history = cash_days(books, date.min, last)
    days = [each for each in history if each.day >= first]
    lines = [line for each in days if (line := _line(books, each))]
    close = notable.closes(books.db).get(last)
    limits = books.house.thresholds_at(close)
    notes = ["Confidential: never show this to a player."]
    for day in _amended_days(books, first, last):
        check = in_a_shell([step("report cash", day, purpose="Check")])
        notes.append(f"Cash was entered late for {day}. {check}")
    misdated = list(_misdated(books, first, last))
    notes += _misdated_notes(books, misdated, days, limits)
    if not (lines or misdated):
        notes.append(f"Nobody moved {format_money(limits.cash_listed)} in cash in a day.")
    return CashReport(
        **heading(books, "Cash report", first, last, *notes),
        listed_from=limits.cash_listed,
        reportable_above=limits.cash_reportable,
        players=tuple(lines),
        misdated=tuple(
            MisdatedCash(
                position=row.position,
                player=row.player,
                dated=date.fromisoformat(row.dated),
                cash_in=row.cash_in,
                cash_out=row.cash_out,
            )
            for row in misdated
        ),
        patterns=patterns_found(books, history, first, books.house.patterns_at(close)),
        due=tuple(cash_filings.due(books, history)),
        filed=tuple(cash_filings.filed(books, days)),
    )


def _line(books: Books, each: CashDay) -> CashLine | None:
    late = [row for row in each.rows if each.close and row.position > each.close]
    (cash_in, cash_out), (late_in, late_out) = sums(each.rows), sums(late)
    # Someone listed at the close stays listed, so that the amendment can be seen.
    most = max(cash_in, cash_out, cash_in - late_in, cash_out - late_out)
    if not (most and (most >= each.limits.cash_listed or is_reportable(each.limits, most))):
        return None
    return CashLine(
        player=each.player,
        name=books.name_of(each.player),
        day=each.day,
        cash_in=cash_in,
        cash_out=cash_out,
        reportable=each.reportable,
        amended_in=late_in,
        amended_out=late_out,
    )


def _misdated(books: Books, first: date, last: date) -> Iterator[cash.Cash]:
    """What a clock in doubt put on other days, and may really belong to these."""
    for stretch in clock_doubts.stretches(books):
        true = stretch.true_days(books)
        if true and true[0] <= last and first <= true[1]:
            end = stretch.end.position if stretch.end else books.position
            for row in cash.entered(books.db, stretch.first.position, end):
                is_elsewhere = not first <= date.fromisoformat(row.dated) <= last
                if is_elsewhere and not books.record(row.position).paper:
                    yield row


def _misdated_notes(
    books: Books, misdated: list[cash.Cash], days: list[CashDay], limits: Thresholds
) -> Iterator[str]:
    """The true day of misdated cash is not known, so it is added to the player's largest."""
    for player in sorted({books.player(row.player).id for row in misdated}):
        strays = [row for row in misdated if row.player in books.ids_of(player)]
        totals = (sums([*each.rows, *strays]) for each in days if each.player == player)
        cash_in, cash_out = max(totals, key=max, default=sums(strays))
        verdict = ", which is reportable" if is_reportable(limits, max(cash_in, cash_out)) else ""
        yield (
            f"The clock was in doubt, and cash of {player}'s was misdated. With it, {player} has "
            f"{format_money(cash_in)} in and {format_money(cash_out)} out{verdict}."
        )


def _amended_days(books: Books, first: date, last: date) -> list[date]:
    """The closed days before these whose cash was changed during them."""
    if not (late := accounts.prior_day_positions(books.db, first, last)):
        return []
    wanted = set(late)
    rows = (row for row in cash.entered(books.db, late[0], late[-1]) if row.position in wanted)
    return sorted(day for day in set(map(day_finder(books), rows)) if day < first)
