"""The master game report: the tables first, then the money, put together."""

from datetime import date
from typing import Literal

from reddog_ledger.books import days
from reddog_ledger.books.books import Books
from reddog_ledger.projections import hands, notable, periods
from reddog_ledger.reports import (
    clock_doubts,
    daily_money,
    daily_tables,
    drawers,
    witnesses,
)
from reddog_ledger.reports.disputes import notices_owed
from reddog_ledger.reports.heading import heading
from reddog_ledger.rules.counts import hold, total
from reddog_ledger.rules.words import outstanding_in_words
from reddog_ledger.store import side_tables
from reddog_schemas.answers.reports import DailyReport


def daily_report(books: Books, first: date, last: date) -> DailyReport:
    db = books.db
    play, counted = hands.play(db, first, last), days.counted(db, periods.of_days(db, first, last))
    money = daily_money.Money.of(books, first, last)
    tables = daily_tables.tables(books, play, counted)
    drop = total(each.figures.drop for each in counted)
    counted_win = total(each.figures.counted_win for each in counted)
    closes = notable.closes(db)
    close = signed = closes.get(last)
    slips = daily_tables.slips(books, first, last)
    late = daily_money.prior_day_items(books, first, last)
    is_quiet = not (play or money.moved or slips or late)
    notes = ["A quiet day: no hands were played, no money moved."] if is_quiet else []
    if first > books.today:
        notes = [f"{first} has not begun."]
    audit: Literal["whole log", "since the last close"] | None = None
    if close and (closed := books.record(close).event).type == "DayClosed":
        audit = "since the last close" if closed.audit and closed.audit.since else "whole log"
        signed = closes.get(closed.through or last)
        if closed.outstanding:
            notes += [
                f"Closed with items outstanding ({closed.reason}):",
                *outstanding_in_words(closed),
            ]
    notes += clock_doubts.notes_for(books, first, last, close)
    notes += witnesses.notes_for(books, first, last, close)
    return DailyReport(
        **heading(books, "Daily report", first, last, *notes),
        hands=sum(table.hands for table in tables),
        win=sum(table.win for table in tables),
        prior_day=sum(table.prior_day for table in tables),
        drop=drop,
        counted_win=counted_win,
        over_short=total(each.figures.over_short for each in counted),
        hold=hold(counted_win, drop),
        checkpoint=side_tables.checkpoint_at(db, signed) if signed else None,
        audit=audit,
        strict_controls=_strict_controls(books, close),
        tables=tables,
        periods=daily_tables.period_lines(counted),
        slips=slips,
        dealers=daily_tables.dealers(books, play),
        days=daily_tables.by_day(books, play) if first != last else (),
        to_date=daily_tables.to_date(books, last),
        as_amended=daily_tables.as_amended(books, counted, first, last) if first != last else (),
        cage=money.cage(),
        drawers=drawers.of_days(books, first, last),
        loose_chips=daily_money.loose_chips(books, first, last),
        tips=money.tips(),
        players=money.players(),
        prior_day_items=late,
        notices_owed=notices_owed(books, last, close),
        trial_balance=money.trial_balance(),
        to_be_signed_by=("Prepared by", "Reviewed by"),
    )


def _strict_controls(books: Books, close: int | None) -> bool | None:
    house = books.house
    return bool(house.controls_at(close).strict) if house.format_at(close) < 3 else None
