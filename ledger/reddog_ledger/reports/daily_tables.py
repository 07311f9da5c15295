"""The daily report's figures for the tables: what was played, against what was counted."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from functools import cache

from reddog_ledger.books import days
from reddog_ledger.books.books import Books
from reddog_ledger.books.days import Counted
from reddog_ledger.books.months import counts_of
from reddog_ledger.game.odds import house_edge
from reddog_ledger.projections import hands, house_win, notable, periods
from reddog_ledger.projections.hands import Play
from reddog_ledger.rules import streams
from reddog_ledger.rules.counts import hold, total
from reddog_ledger.text import natural_order
from reddog_schemas.answers.reports import (
    DayLine,
    DealerDay,
    PeriodLine,
    SlipLine,
    TableDay,
    ToDate,
)

_house_edge = cache(house_edge)


def tables(books: Books, play: Sequence[Play], counted: Sequence[Counted]) -> tuple[TableDay, ...]:
    played = _grouped(play, lambda row: row.table_id)
    names = sorted({*played, *(each.period.table for each in counted)}, key=natural_order)
    return tuple(
        _table(books, name, played[name], [each for each in counted if each.period.table == name])
        for name in names
    )


def _table(books: Books, name: str, play: Sequence[Play], counted: Sequence[Counted]) -> TableDay:
    figures = [each.figures for each in counted]
    drop, counted_win = total(f.drop for f in figures), total(f.counted_win for f in figures)
    variances = (days.opener_variance(books.db, each) for each in counted)
    return TableDay(
        table=name,
        **_play_figures(books, play),
        prior_day=sum(row.win for row in play if row.prior_day),
        opener=figures[0].opener if figures else None,
        fills=sum(f.fills for f in figures),
        credits=sum(f.credits for f in figures),
        drop=drop,
        closer=figures[-1].closer if figures else None,
        counted_win=counted_win,
        period_win=sum(f.win for f in figures),
        paid_out=sum(f.paid_out for f in figures),
        over_short=total(f.over_short for f in figures),
        hold=hold(counted_win, drop),
        buy_ins=sum(f.buy_ins for f in figures),
        drop_variance=total(f.drop_variance for f in figures),
        opener_variance=total(variance for variance in variances if variance is not None),
    )


def period_lines(counted: Sequence[Counted]) -> tuple[PeriodLine, ...]:
    """One line for each period, since one shift's shortage can hide behind another's overage."""
    lines = []
    for each in sorted(counted, key=lambda each: natural_order(each.period.table)):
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
                over_short=figures.over_short,
            )
        )
    return tuple(lines)


def dealers(books: Books, play: Sequence[Play]) -> tuple[DealerDay, ...]:
    own = _grouped((row for row in play if not row.prior_day), lambda row: row.dealer)
    return tuple(DealerDay(dealer=name, **_play_figures(books, own[name])) for name in sorted(own))


def by_day(books: Books, play: Sequence[Play]) -> tuple[DayLine, ...]:
    lines = []
    for day, rows in sorted(_grouped(play, lambda row: row.day).items()):
        figures = _play_figures(books, rows)
        del figures["antes"], figures["raises"]
        lines.append(DayLine(day=date.fromisoformat(day), **figures))
    return tuple(lines)


def slips(books: Books, first: date, last: date) -> tuple[SlipLine, ...]:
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


def to_date(books: Books, day: date) -> tuple[ToDate, ...]:
    """The totals to date, without later amendments, so that a closed day's lines never change."""
    db, new_year, lines = books.db, day.replace(month=1, day=1), []
    year = days.counted(db, periods.of_days(db, new_year, day), counts_only=True)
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


def as_amended(
    books: Books, counted: Sequence[Counted], first: date, last: date
) -> tuple[ToDate, ...]:
    """The range as now known, if later entries changed it. The other lines are as closed."""
    won_late = house_win.won_late(books.db, (first, date.max), (first, last))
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
