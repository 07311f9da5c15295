"""The figures of gaming days, as reported, as recorded at the close, and as audited."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date
from functools import reduce
from itertools import groupby
from typing import NamedTuple

from reddog_ledger.floor.counts import Figures, difference, total
from reddog_ledger.projections import accounts, hands, notable, periods
from reddog_ledger.projections.periods import Entry, Period
from reddog_ledger.store.database import Database


class Counted(NamedTuple):
    period: Period
    figures: Figures
    """As they stand or, if the period's day has closed, as they stood then."""
    late: list[Entry]
    """What came after that close."""

    @property
    def latest(self) -> Figures:
        return _fold(self.figures, self.late)

    def through(self, day: date) -> Figures:
        return _fold(self.figures, (entry for entry in self.late if entry.day <= str(day)))


class Amendment(NamedTuple):
    """What one day's entries changed in a period of an earlier, closed day."""

    day: date
    period: Period
    before: Figures
    after: Figures


def counted(db: Database, wanted: list[Period], *, counts_only: bool = False) -> list[Counted]:
    if not wanted:
        return []
    ids, closes = [period.id for period in wanted], notable.closes(db)
    entries = periods.entries(db, min(ids), max(ids), counts_only=counts_only)
    result = []
    for period in wanted:
        close, own = closes.get(period.day), entries.get(period.id, [])
        early = [entry for entry in own if close is None or entry.position < close]
        result.append(Counted(period, _fold(Figures(), early), own[len(early) :]))
    return result


def opener_variance(db: Database, period: Period, figures: Figures) -> int | None:
    """The opener, less the closer before it as that stood when this period's day closed."""
    close = notable.closes(db).get(period.day)
    for previous in counted(db, periods.latest(db, period.table, before=period.id)):
        known = [entry for entry in previous.late if close is None or entry.position < close]
        return difference(figures.opener, _fold(previous.figures, known).closer)
    return None


def amendments(db: Database, first: date, last: date) -> Iterator[Amendment]:
    for period, figures, late in counted(db, periods.touched_later(db, first, last)):
        by_day = sorted(late, key=lambda entry: entry.day)
        for day, entries in groupby(by_day, key=lambda entry: date.fromisoformat(entry.day)):
            before, figures = figures, _fold(figures, entries)
            if first <= day <= last and figures != before:
                yield Amendment(day, period, before, figures)


def day_totals(db: Database, day: date) -> dict[str, int | None]:
    """What `day close` records. These keys are stored data."""
    play = [row for row in hands.play(db, day, day) if not row.prior_day]
    figures = [each.figures for each in counted(db, periods.of_days(db, day, day))]
    moved, held = Counter[tuple[str, str]](), Counter[str]()
    for ((book, _), kind), amount in accounts.totals(db, day, day).items():
        moved[book, kind] += amount
    for (book, _), balance in accounts.closing_balances(db, day).items():
        held[book] += balance
    return {
        "hands": sum(row.hands for row in play),
        "antes": sum(row.antes for row in play),
        "raises": sum(row.raises for row in play),
        "win": moved["win", "result"],
        "prior_day_win": moved["win", accounts.PRIOR_DAY],
        "drop": total(each.drop for each in figures),
        "counted_win": total(each.counted_win for each in figures),
        "over_short": total(each.over_short for each in figures),
        "buy_ins": moved["bankroll", "buy-in"],
        "cash_outs": -moved["bankroll", "cash-out"],
        "tips": -moved["bankroll", "tip"],
        "adjustments": moved["bankroll", "adjustment"],
        "bankrolls": held["bankroll"],
        "in_play": held["stakes"],
    }


def first_day(db: Database, opened_on: date) -> date:
    """Sheets can reach back to before the ledger was opened."""
    return min(opened_on, accounts.first_day(db) or opened_on, periods.first_day(db) or opened_on)


def _fold(figures: Figures, entries: Iterable[Entry]) -> Figures:
    return reduce(lambda so_far, e: so_far.after(e.kind, e.amount, e.sign), entries, figures)
