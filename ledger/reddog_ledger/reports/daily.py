"""The master game report: what was played against what was counted, and then the money."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from functools import cache
from typing import Literal

from reddog_ledger.game.hand import table_of
from reddog_ledger.game.odds import house_edge
from reddog_ledger.projections import accounts, hands, notable, periods, totals
from reddog_ledger.projections.books import Books
from reddog_ledger.projections.hands import Play
from reddog_ledger.projections.totals import Counted, counts_of
from reddog_ledger.reports import debts, receipts, variances, witnesses
from reddog_ledger.reports.daily_money import DayMoney, cash_by_drawer, loose_chips
from reddog_ledger.reports.disputes import notices_owed
from reddog_ledger.reports.heading import clock_notes, days_asked, heading
from reddog_ledger.state import streams
from reddog_ledger.state.counts import difference, hold, total
from reddog_ledger.state.postings import gain
from reddog_ledger.state.streams import hand_in
from reddog_ledger.state.words import outstanding_in_words
from reddog_ledger.store import side_tables
from reddog_ledger.subjects.catalogue import describe, postings
from reddog_ledger.values.text import natural_order
from reddog_schemas.answers.reports import (
    DailyReport,
    DayLine,
    DealerDay,
    PeriodLine,
    PriorDayItem,
    SlipLine,
    TableDay,
    ToDate,
)
from reddog_schemas.money import format_money
from reddog_schemas.reads import ReportDaily

_house_edge = cache(house_edge)
_AMENDABLE = {name: name for name in ("opener", "fills", "credits", "drop", "closer")} | {
    "buy_ins": "buy-ins",
    "win": "win from the hands",
    "paid_out": "paid out",
    "owed": "owed",
}


def daily_report(books: Books, read: ReportDaily) -> DailyReport:
    db, (first, last) = books.db, days_asked(books, read.day, read.last)
    play, counted = hands.play(db, first, last), totals.takings(db, first, last)
    money = DayMoney.of(books, first, last)
    tables = _table_lines(books, play, counted)
    drop = total(each.figures.drop for each in counted)
    counted_win = total(each.figures.counted_win for each in counted)
    closes = notable.closes(db)
    close = signed = closes.get(last)
    slips = _slip_lines(books, first, last)
    late = _prior_day_items(books, first, last)
    varied = variances.variance_lines(books, first, last)
    owed = debts.debt_lines(books, money.closing, last, close)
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
    notes += clock_notes(books, first, last, close)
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
        periods=_period_lines(counted),
        variances=varied,
        open_variances=sum(line.open for line in varied),
        owed=owed,
        owed_to_players=sum(max(line.amount, 0) for line in owed),
        owed_by_players=sum(max(-line.amount, 0) for line in owed),
        unexplained=debts.unexplained_lines(books, first, last),
        slips=slips,
        dealers=_dealer_lines(books, play),
        days=_day_lines(books, play) if first != last else (),
        to_date=_to_date(books, last),
        as_amended=_as_amended(books, counted, first, last) if first != last else (),
        cage=money.cage(),
        drawers=receipts.drawers_of_days(books, first, last),
        cash_by_drawer=cash_by_drawer(books, first, last, close, -money.change["cage", "cash"]),
        loose_chips=loose_chips(books, first, last),
        tips=money.tips(),
        players=money.players(),
        chips_out=debts.chips_out(books, money.closing, last),
        prior_day_items=late,
        notices_owed=notices_owed(books, last, close),
        trial_balance=money.trial_balance(),
        to_be_signed_by=("Prepared by", "Reviewed by"),
    )


def _strict_controls(books: Books, close: int | None) -> bool | None:
    house = books.house
    return bool(house.controls_at(close).strict) if house.format_at(close) < 3 else None


def _table_lines(
    books: Books, play: Sequence[Play], counted: Sequence[Counted]
) -> tuple[TableDay, ...]:
    played = _grouped(play, lambda row: row.table_id)
    names = sorted({*played, *(each.period.table for each in counted)}, key=natural_order)
    return tuple(
        _table(books, name, played[name], [each for each in counted if each.period.table == name])
        for name in names
    )


def _table(books: Books, name: str, play: Sequence[Play], counted: Sequence[Counted]) -> TableDay:
    figures = [each.figures for each in counted]
    drop, counted_win = total(f.drop for f in figures), total(f.counted_win for f in figures)
    trays = [each for each in counted if not each.figures.at_cage]
    openers = (totals.opener_variance(books.db, each) for each in trays)
    return TableDay(
        table=name,
        **_play_figures(books, play),
        prior_day=sum(row.win for row in play if row.prior_day),
        periods=len(counted),
        opener=trays[0].figures.opener if trays else None,
        fills=sum(f.fills for f in figures),
        credits=sum(f.credits for f in figures),
        drop=drop,
        closer=trays[-1].figures.closer if trays else None,
        counted_win=counted_win,
        period_win=sum(f.win for f in figures),
        paid_out=sum(f.paid_out for f in figures),
        owed=sum(f.owed - f.at_cage for f in figures),
        paid_at_cage=sum(f.at_cage for f in figures),
        over_short=total(f.over_short for f in figures),
        hold=hold(counted_win, drop),
        buy_ins=sum(f.buy_ins for f in figures),
        drop_variance=total(f.drop_variance for f in figures),
        opener_variance=total(variance for variance in openers if variance is not None),
    )


def _period_lines(counted: Sequence[Counted]) -> tuple[PeriodLine, ...]:
    """One line for each period, since one shift's shortage can hide behind another's overage."""
    lines = []
    trays = (each for each in counted if not each.figures.at_cage)
    for each in sorted(trays, key=lambda each: natural_order(each.period.table)):
        period, figures = each.period, each.figures
        ended_late = each.close and period.ended and period.ended > each.close
        lines.append(
            PeriodLine(
                table=period.table,
                day=period.day,
                opened=period.id,
                ended=None if ended_late else period.ended,
                drop=figures.drop,
                counted_win=figures.counted_win,
                period_win=figures.win,
                paid_out=figures.paid_out,
                owed=figures.owed,
                over_short=figures.over_short,
            )
        )
    return tuple(lines)


def _dealer_lines(books: Books, play: Sequence[Play]) -> tuple[DealerDay, ...]:
    own = _grouped((row for row in play if not row.prior_day), lambda row: row.dealer)
    return tuple(DealerDay(dealer=name, **_play_figures(books, own[name])) for name in sorted(own))


def _day_lines(books: Books, play: Sequence[Play]) -> tuple[DayLine, ...]:
    lines = []
    for day, rows in sorted(_grouped(play, lambda row: row.day).items()):
        figures = _play_figures(books, rows)
        del figures["antes"], figures["raises"]
        lines.append(DayLine(day=date.fromisoformat(day), **figures))
    return tuple(lines)


def _slip_lines(books: Books, first: date, last: date) -> tuple[SlipLine, ...]:
    lines, closes = [], notable.closes(books.db)
    for position in notable.positions(books.db, ["SlipEntered"], first, last):
        record, reversal = books.record(position), books.last(streams.reversal(position))
        if (slip := record.event).type == "SlipEntered":
            close = closes.get(record.day, books.head.position)
            lines.append(
                SlipLine(
                    kind=slip.kind,
                    slip=slip.slip,
                    position=position,
                    table=slip.table,
                    day=periods.by_id(books.db, slip.period).day,
                    amount=slip.count.amount,
                    by=record.by,
                    approver=record.approver,
                    reversed=reversal is not None and reversal.position <= close,
                )
            )
    return tuple(sorted(lines, key=lambda line: (line.kind, line.slip)))


def _to_date(books: Books, day: date) -> tuple[ToDate, ...]:
    """The totals to date, without later amendments, so that a closed day's lines never change."""
    db, new_year, lines = books.db, day.replace(month=1, day=1), []
    year = totals.takings(db, new_year, day, counts_only=True)
    for span, start in (("month", day.replace(day=1)), ("year", new_year)):
        figures = [each.through(day) for each in year if each.period.day >= start]
        whole = [f for f in figures if not f.missing()]
        drop, counted_win = total(f.drop for f in whole), total(f.counted_win for f in whole)
        win, prior_day = hands.win(db, start, day)
        lines.append(
            ToDate(
                span=span,
                win=win,
                prior_day=prior_day,
                drop=drop,
                counted_win=counted_win,
                hold=hold(counted_win, drop),
                uncounted_periods=len(figures) - len(whole),
            )
        )
    return tuple(lines)


def _as_amended(
    books: Books, counted: Sequence[Counted], first: date, last: date
) -> tuple[ToDate, ...]:
    """The range as now known, if later entries changed it. The other lines are as closed."""
    won_late = hands.won_late(books.db, (first, date.max), (first, last))
    if not won_late and all(
        each.latest.counted_win == each.figures.counted_win for each in counted
    ):
        return ()
    counts = counts_of(each.latest for each in counted)
    line = ToDate(
        span="as now known",
        win=hands.win(books.db, first, last)[0] + sum(row.win for row, _ in won_late),
        drop=counts.drop,
        counted_win=counts.counted_win,
        hold=counts.hold,
        uncounted_periods=counts.uncounted_periods,
    )
    return (line,)


def _play_figures(books: Books, play: Iterable[Play]) -> dict[str, int]:
    own = [row for row in play if not row.prior_day]
    expected = (row.antes * _house_edge(books.rules_at(row.rules)) for row in own)
    return {
        "hands": sum(row.hands for row in own),
        "antes": sum(row.antes for row in own),
        "raises": sum(row.raises for row in own),
        "win": sum(row.win for row in own),
        # Each row is rounded, so that the tables, the dealers and the days all add up to one sum.
        "theoretical_win": sum(map(round, expected)),
    }


def _grouped(play: Iterable[Play], key: Callable[[Play], str]) -> defaultdict[str, list[Play]]:
    groups = defaultdict(list)
    for row in play:
        groups[key(row)].append(row)
    return groups


def _prior_day_items(books: Books, first: date, last: date) -> tuple[PriorDayItem, ...]:
    """List each record that moved a closed day's money, then the changes to that day's counts."""
    items = []
    for record in map(books.record, accounts.prior_day_positions(books.db, first, last)):
        if record.prior_day and record.event.type not in ("AntePlaced", "SpotAntePlaced", "Raised"):
            hand = hand_in(record.stream)
            items.append(
                PriorDayItem(
                    concerns=record.prior_day,
                    table=hand and table_of(hand),
                    position=record.position,
                    summary=f"{hand}: " * bool(hand) + describe(record.event),
                    win=gain(postings(record), "win"),
                    counted_win=0,
                    over_short=0,
                )
            )
    for _, period, before, after in totals.amendments(books.db, first, last):
        pairs = {name: (getattr(before, name), getattr(after, name)) for name in _AMENDABLE}
        changes = (
            f"{_AMENDABLE[name]} {_change(old, new)}"
            for name, (old, new) in pairs.items()
            if old != new
        )
        items.append(
            PriorDayItem(
                concerns=period.day,
                table=period.table,
                position=None,
                summary=f"Period from #{period.id}: {', '.join(changes)}",
                win=0,
                counted_win=difference(after.counted_win, before.counted_win or 0),
                over_short=difference(after.over_short, before.over_short or 0),
            )
        )
    return tuple(items)


def _change(old: int | None, new: int | None) -> str:
    was, now = ("not counted" if each is None else format_money(each) for each in (old, new))
    return f"counted as {now}" if old is None else f"{was} to {now}"
