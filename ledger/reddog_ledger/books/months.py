"""The figures of a month, as reported, as filed at its close, and as audited."""

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from reddog_ledger.books import days
from reddog_ledger.projections import house_win, periods
from reddog_ledger.projections.house_win import Won
from reddog_ledger.rules.calendar import Month
from reddog_ledger.rules.counts import Figures, hold
from reddog_ledger.store.database import Database


class Counts(NamedTuple):
    """The sums over the periods that are fully counted. None is for when none of them is."""

    drop: int | None
    counted_win: int | None
    hold: float | None
    over_short: int | None
    uncounted_periods: int


def counts_of(figures: Iterable[Figures]) -> Counts:
    every = list(figures)
    whole = [each for each in every if each.counted_win is not None]
    if every and not whole:
        return Counts(None, None, None, None, len(every))
    drop, won = sum(each.dropped for each in whole), sum(each.counted_win or 0 for each in whole)
    over_short = sum(each.over_short or 0 for each in whole)
    return Counts(drop, won, hold(won, drop), over_short, len(every) - len(whole))


def counted(db: Database, first: date, last: date) -> list[days.Counted]:
    return days.counted(db, periods.of_days(db, first, last), counts_only=True)


def is_prior_month(row: Won) -> bool:
    return Month.of(row.concerns) < Month.of(row.day)


def month_totals(db: Database, month: Month, position: int | None = None) -> dict[str, int]:
    """What `month close` records, from the counts before `position`. The keys are stored data."""
    counts = counts_of(each.before(position) for each in counted(db, month.first, month.last))
    won = house_win.won(db, month.first, month.last)
    return {
        "counted_win": counts.counted_win or 0,
        "drop": counts.drop or 0,
        "uncounted_periods": counts.uncounted_periods,
        "win": sum(row.win for row in won if not is_prior_month(row)),
        "prior_month": sum(row.win for row in won if is_prior_month(row)),
    }
