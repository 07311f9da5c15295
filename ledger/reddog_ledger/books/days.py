"""The figures of gaming days, as reported, as recorded at the close, and as audited."""

from collections import Counter
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from reddog_ledger.projections import accounts, hands, notable, periods
from reddog_ledger.projections.projection import stored_day
from reddog_ledger.rules.calendar import ONE_DAY
from reddog_ledger.rules.counts import Entry, Figures, Period, difference, figures_of, total
from reddog_ledger.store.database import Database


class Counted(NamedTuple):
    period: Period
    entries: list[Entry]
    close: int | None
    """The position at which the period's day was closed."""

    def before(self, position: int | None) -> Figures:
        return figures_of(e for e in self.entries if not position or e.position < position)

    @property
    def figures(self) -> Figures:
        """As they stand or, if the period's day has closed, as they stood then."""
        return self.before(self.close)

    @property
    def latest(self) -> Figures:
        return self.before(None)

    @property
    def late(self) -> list[Entry]:
        return [entry for entry in self.entries if self.close and entry.position >= self.close]

    def through(self, day: date) -> Figures:
        return figures_of((entry for entry in self.late if entry.day <= str(day)), self.figures)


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
    return [Counted(each, entries.get(each.id, []), closes.get(each.day)) for each in wanted]


def opener_variance(db: Database, counts: Counted, position: int | None = None) -> int | None:
    """The opener less the closer before it, as they stood before `position` or the day's close."""
    period, position = counts.period, position or counts.close
    for previous in counted(db, periods.latest(db, period.table, before=period.id)):
        return difference(counts.before(position).opener, previous.before(position).closer)
    return None


def amendments(db: Database, first: date, last: date) -> Iterator[Amendment]:
    for counts in counted(db, periods.touched_later(db, first, last)):
        for day in sorted({stored_day(entry.day) for entry in counts.late}):
            before, after = counts.through(day - ONE_DAY), counts.through(day)
            if first <= day <= last and after != before:
                yield Amendment(day, counts.period, before, after)


def day_totals(db: Database, day: date, held: Counter[str] | None = None) -> dict[str, int | None]:
    """What `day close` records. These keys are stored data. An audit gives `held` for each day."""
    play = [row for row in hands.play(db, day, day) if not row.prior_day]
    figures = [each.figures for each in counted(db, periods.of_days(db, day, day))]
    moved = accounts.moved_by_book(db, day)
    held = accounts.held_at_close(db, [day])[day] if held is None else held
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


def first_day(db: Database, opened_on: date, since: date = date.min) -> date:
    """Sheets can reach back to before the ledger was opened."""
    used = accounts.first_day(db, since), periods.first_day(db, since)
    return min([opened_on, *filter(None, used)])
