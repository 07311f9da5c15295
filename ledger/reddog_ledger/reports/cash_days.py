"""Currency in and out for each player and gaming day, totalled apart and never netted."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from functools import cache
from typing import NamedTuple

from reddog_ledger.projections import cash, notable
from reddog_ledger.projections.books import Books
from reddog_ledger.projections.projection import stored_day
from reddog_ledger.state.currency import cash_moved
from reddog_ledger.values.calendar import ONE_DAY, to_micros
from reddog_schemas.answers.errors import Caution
from reddog_schemas.errors import caution, step
from reddog_schemas.events.house import CashReportFiled
from reddog_schemas.money import format_money
from reddog_schemas.record import Record
from reddog_schemas.settings import Thresholds


class CashDay(NamedTuple):
    """One person's gaming day, under all their ids."""

    day: date
    player: str
    rows: list[cash.Cash]
    close: int | None
    """The position at which the day was closed."""
    limits: Thresholds

    @property
    def cash_in(self) -> int:
        return sums(self.rows)[0]

    @property
    def cash_out(self) -> int:
        return sums(self.rows)[1]

    @property
    def reportable(self) -> bool:
        return is_reportable(self.limits, max(sums(self.rows)))


def cash_days(books: Books, first: date, last: date, player: str | None = None) -> list[CashDay]:
    """In order of day, and then of player."""
    grouped = defaultdict(list)
    person = cache(lambda id: books.player(id).id)
    for day, row in cash_of_days(books, first, last, player):
        grouped[day, person(row.player)].append(row)

    @cache
    def close_and_limits(day: date) -> tuple[int | None, Thresholds]:
        # An empty day from before the ledger began is closed along with the next.
        close = notable.first_close_from(books.db, day)
        return close, books.house.thresholds_at(close)

    in_order = sorted(grouped.items())
    return [CashDay(day, id, rows, *close_and_limits(day)) for (day, id), rows in in_order]


def maybe_unfiled(books: Books, last: date) -> list[CashDay]:
    """Every day through `last` that is reportable and has no filing, among a few others."""
    db, line = books.db, min(limits.cash_reportable for _, limits in books.house.all_thresholds)
    wanted: set[tuple[str | None, date]] = {
        (books.player(id).id, day) for id, day in cash.unfiled_above(db, line)
    }
    for merge in map(books.record, notable.positions(db, ["PlayerMerged"], date.min, date.max)):
        player = books.player(getattr(merge.event, "into", "")).id
        wanted |= {(player, day) for day in cash.unfiled_together(db, books.ids_of(player), line)}
    # After an early close, some of a day's cash is stored under the next.
    wanted |= {(None, day) for day in notable.days_of(db, notable.CLOSED_EARLY)}
    found = (each for id, day in wanted if day <= last for each in cash_days(books, day, day, id))
    return [each for _, each in sorted({each[:2]: each for each in found}.items())]


def cash_of_days(
    books: Books, first: date, last: date, player: str | None = None
) -> Iterator[tuple[date, cash.Cash]]:
    """Each entry of these days in the order entered, with the day on which its cash counts."""
    day_of = day_finder(books)
    ids = [None] if player is None else books.ids_of(player)
    for row in sorted(row for id in ids for row in cash.dated(books.db, first, last + ONE_DAY, id)):
        if first <= (day := day_of(row)) <= last:
            yield day, row


def sums_by_person(books: Books, day: date, until: int) -> Counter[tuple[str, str]]:
    """Each person's cash "in" and "out" on a day, as entered by this position."""
    found = Counter[tuple[str, str]]()
    for _, row in cash_of_days(books, day, day):
        if row.position <= until:
            player = books.player(row.player).id
            found.update({(player, "in"): row.cash_in, (player, "out"): row.cash_out})
    return found


def day_finder(books: Books) -> Callable[[cash.Cash], date]:
    """After an early close records are stamped with the next day, but cash goes by the clock."""
    start_of = books.house.calendar.start_of

    @cache
    def rest_of(day: date) -> range:
        closes = notable.positions(books.db, ["DayClosed"], day, day)
        close = books.record(closes[0]) if closes else None
        ends = getattr(close and close.event, "ends", None) or start_of(day + ONE_DAY)
        is_early = close is not None and close.at < ends
        return range(to_micros(start_of(day)), to_micros(ends)) if is_early else range(0)

    def day_of(row: cash.Cash) -> date:
        day = stored_day(row.dated)
        return day - ONE_DAY if row.at in rest_of(day - ONE_DAY) else day

    return day_of


def is_reportable(limits: Thresholds, amount: int) -> bool:
    return amount > limits.cash_reportable


def sums(rows: Sequence[cash.Cash]) -> tuple[int, int]:
    """Cash in, and cash out."""
    return sum(row.cash_in for row in rows), sum(row.cash_out for row in rows)


def crossing_warnings(books: Books, record: Record) -> list[Caution]:
    """For the cashier, at the transaction that makes a player's day reportable."""
    if not (moved := cash_moved(record.event)):
        return []
    player, handed_in, handed_out = moved
    near = cash_of_days(books, record.day - ONE_DAY, record.day, player)
    so_far = [(day, row) for day, row in near if row.position <= record.position]
    day = so_far[-1][0] if so_far else record.day
    limits = books.house.thresholds_at(record.position)
    cash_in, cash_out = sums([row for on, row in so_far if on == day])
    way, total = ("in", cash_in) if handed_in else ("out", cash_out)
    return crossing(limits, player, way, day, total - handed_in - handed_out, total)


def crossing(
    limits: Thresholds, player: str, way: str, day: date, before: int, after: int
) -> list[Caution]:
    """A warning, if the day's cash "in" or "out" has just passed the line."""
    if is_reportable(limits, before) or not is_reportable(limits, after):
        return []
    now, line = format_money(after), format_money(limits.cash_reportable)
    cause = f"Reportable: {player}'s cash {way} for {day} is now {now}, above {line}."
    return [caution("reportable", cause)]


def filing_warnings(books: Books, filing: CashReportFiled, position: int) -> Iterator[Caution]:
    """Warn of what is most likely a mistyped player or day."""
    days = cash_days(books, filing.day, filing.day, filing.player)
    then = (day._replace(rows=[r for r in day.rows if r.position < position]) for day in days)
    if not any(day.reportable for day in then):
        cause = f"This ledger shows no reportable cash of {filing.player}'s on {filing.day}."
        look = step("report cash", purpose="For the reports that are due")
        yield caution("not_reportable", cause, look)
