"""The figures of days, months and drawers: as reported, as recorded at a close, and as audited."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date
from typing import NamedTuple

from reddog_ledger.projections import accounts, entries, hands, notable, periods
from reddog_ledger.projections.hands import Won
from reddog_ledger.projections.projection import needs_rebuild, stored_day
from reddog_ledger.state.counts import (
    Entry,
    EntryKind,
    Figures,
    Period,
    difference,
    figures_of,
    hold,
    total,
)
from reddog_ledger.state.state import State
from reddog_ledger.state.trays import checks_of
from reddog_ledger.store.database import Database
from reddog_ledger.values.calendar import ONE_DAY, Month
from reddog_schemas.answers.cage import DrawerLine
from reddog_schemas.events import Event
from reddog_schemas.events.cage import DrawerEvent

_CHIPS_GAINED = {"buy-in": -1, "cash-out": 1, "tips paid": 1, "fill": -1, "credit": 1}
_RECENT_PERIODS = 6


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
    ids = [period.id for period in wanted]
    # A day from before the ledger began can be closed along with the next.
    closes = {day: notable.first_close_from(db, day) for day in {each.day for each in wanted}}
    entries = periods.entries(db, min(ids), max(ids), counts_only=counts_only)
    return [Counted(each, entries.get(each.id, []), closes[each.day]) for each in wanted]


def cage_payouts(db: Database, first: date, last: date) -> Iterator[Counted]:
    """Winnings that a drawer paid, each as a period in which nothing else happened.

    So they lower the table's counted win of that day, in every figure that sums periods.
    """
    for position, table, day, at, paid, _ in periods.cleared(db, first, last):
        if paid:
            amounts: dict[EntryKind, int] = {"opener": 0, "closer": 0, "drop": 0, "cage": paid}
            entered = [Entry(position, day, kind, amount, 1) for kind, amount in amounts.items()]
            yield Counted(Period(position, table, stored_day(day), at, position), entered, None)


def takings(db: Database, first: date, last: date, *, counts_only: bool = False) -> list[Counted]:
    """All that makes up the counted win of these days."""
    own = counted(db, periods.of_days(db, first, last), counts_only=counts_only)
    return [*own, *cage_payouts(db, first, last)]


def period_with_variance(state: State, db: Database, table: str) -> Period:
    """The latest of a table's last few that is over or short, or else its latest with a count."""
    recent = counted(db, periods.latest(db, table, _RECENT_PERIODS))
    variances = ((each.period, variance_of(state, each)) for each in recent)
    known = [(period, amount) for period, amount in variances if amount is not None]
    return min(known, key=lambda each: not each[1], default=(recent[0].period, 0))[0]


def variance_of(state: State, counts: Counted) -> int | None:
    """As it is now known. Until the period ends, that is what its last check found."""
    if (variance := counts.latest.variance) is not None:
        return variance
    checks = checks_of(state, counts.period.id)
    return checks[-1][1].tray.amount - checks[-1][1].expected if checks else None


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
    figures = [each.figures for each in takings(db, day, day)]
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


def is_prior_month(row: Won) -> bool:
    return Month.of(row.concerns) < Month.of(row.day)


def month_totals(db: Database, month: Month, position: int | None = None) -> dict[str, int]:
    """What `month close` records, from the counts before `position`. The keys are stored data."""
    counts = counts_of(
        each.before(position) for each in takings(db, month.first, month.last, counts_only=True)
    )
    won = hands.won(db, month.first, month.last)
    return {
        "counted_win": counts.counted_win or 0,
        "drop": counts.drop or 0,
        "uncounted_periods": counts.uncounted_periods,
        "win": sum(row.win for row in won if not is_prior_month(row)),
        "prior_month": sum(row.win for row in won if is_prior_month(row)),
    }


def drawer_line(db: Database, state: State, opened: int, until: int | None = None) -> DrawerLine:
    """The drawer that was opened at this position, as it stood at the position `until`."""
    counts: dict[int, DrawerEvent] = {}
    gained, first = Counter[str](), state.record(opened)
    for row in entries.of_drawer(db, opened, until):
        gained["cash"] += cash_taken(row)
        if way := _CHIPS_GAINED.get(row.kind):
            gained["chips"] += way * row.amount
            if row.tender not in ("", "cash"):
                gained["other"] -= way * row.amount
        elif row.kind == "drawer moved":
            gained.update(_from_the_vault(state.record(row.position).event))
        elif isinstance(count := state.record(row.position).event, DrawerEvent):
            counts[count.position if count.type == "DrawerRecounted" else row.position] = count
    opener = counts.pop(opened)
    closed, closer = counts.popitem() if counts else (None, None)
    cash, chips = opener.cash + gained["cash"], opener.chips + gained["chips"]
    closing_cash, closing_chips = (closer.cash, closer.chips) if closer else (None, None)
    return DrawerLine(
        drawer=opener.drawer,
        day=first.day,
        opened=opened,
        closed=closed,
        opening_cash=opener.cash,
        expected_cash=cash,
        closing_cash=closing_cash,
        cash_over_short=difference(closing_cash, cash),
        opening_chips=opener.chips,
        expected_chips=chips,
        closing_chips=closing_chips,
        chips_over_short=difference(closing_chips, chips),
        other_tender=gained["other"],
    )


def cash_taken(row: entries.EntryRow) -> int:
    """What an entry of a drawer's took in at the window, less what it paid out."""
    if row.kind == "debt paid":
        return -row.amount
    return -_CHIPS_GAINED.get(row.kind, 0) * row.amount if row.tender == "cash" else 0


def _from_the_vault(event: Event) -> dict[str, int]:
    moved, sign = (event.original, -1) if event.type == "Reversed" else (event, 1)
    if moved.type != "DrawerMoved":
        raise needs_rebuild("An entry of a drawer's is damaged.")
    sign *= 1 if moved.way == "in" else -1
    return {"cash": sign * moved.cash, "chips": sign * moved.chips}
