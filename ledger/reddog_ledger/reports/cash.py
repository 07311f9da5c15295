"""Currency in and out for each player and gaming day, totalled apart and never netted."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import date
from functools import cache

from reddog_ledger.books.books import Books
from reddog_ledger.money import format_money
from reddog_ledger.projections import accounts, cash, notable
from reddog_ledger.reports import doubts
from reddog_ledger.reports.heading import heading
from reddog_ledger.rules.calendar import ONE_DAY, to_micros
from reddog_schemas.answers.reports import CashLine, CashReport, MisdatedCash
from reddog_schemas.record import Record
from reddog_schemas.settings import Thresholds


def cash_report(books: Books, first: date, last: date) -> CashReport:
    closes, grouped = notable.closes(books.db), defaultdict(list)
    for day, row in cash_of_days(books, first, last):
        grouped[day, books.player(row.player).id].append(row)
    lines = []
    for (day, player), rows in sorted(grouped.items()):
        # An empty day from before the ledger began is closed along with the next.
        close = next((position for closed, position in closes.items() if closed >= day), None)
        limits = books.house.thresholds_at(close)
        late = [row for row in rows if close and row.position > close]
        (cash_in, cash_out), (late_in, late_out) = _sums(rows), _sums(late)
        # Someone listed at the close stays listed, so that the amendment can be seen.
        most = max(cash_in, cash_out, cash_in - late_in, cash_out - late_out)
        if most and (most >= limits.cash_listed or _reportable(limits, most)):
            lines.append(
                CashLine(
                    player=player,
                    name=books.name_of(player),
                    day=day,
                    cash_in=cash_in,
                    cash_out=cash_out,
                    reportable=_reportable(limits, max(cash_in, cash_out)),
                    amended_in=late_in,
                    amended_out=late_out,
                )
            )
    limits = books.house.thresholds_at(closes.get(last))
    notes = ["Confidential: never show this to a player."]
    for day in _amended_days(books, first, last):
        notes.append(f"Cash was entered late for {day}. Check: reddog report cash {day}")
    misdated = list(_misdated(books, first, last))
    notes += _misdated_notes(misdated, [row for rows in grouped.values() for row in rows], limits)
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
    )


def cash_of_days(
    books: Books, first: date, last: date, player: str | None = None
) -> Iterator[tuple[date, cash.Cash]]:
    """Each entry of these days in the order entered, with the day on which its cash counts."""
    day_of = _cash_days(books)
    ids = [None] if player is None else books.ids_of(player)
    for row in sorted(row for id in ids for row in cash.dated(books.db, first, last + ONE_DAY, id)):
        if first <= (day := day_of(row)) <= last:
            yield day, row


def _cash_days(books: Books) -> Callable[[cash.Cash], date]:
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
        day = date.fromisoformat(row.dated)
        return day - ONE_DAY if row.at in rest_of(day - ONE_DAY) else day

    return day_of


def _misdated(books: Books, first: date, last: date) -> Iterator[cash.Cash]:
    """What a clock in doubt put on other days, and may really belong to these."""
    for stretch in doubts.stretches(books):
        true = stretch.true_days(books)
        if true and true[0] <= last and first <= true[1]:
            end = stretch.end.position if stretch.end else books.position
            for row in cash.entered(books.db, stretch.first.position, end):
                is_elsewhere = not first <= date.fromisoformat(row.dated) <= last
                if is_elsewhere and not books.record(row.position).paper:
                    yield row


def _misdated_notes(
    misdated: list[cash.Cash], counted: list[cash.Cash], limits: Thresholds
) -> Iterator[str]:
    for player in sorted({row.player for row in misdated}):
        cash_in, cash_out = _sums([row for row in (*counted, *misdated) if row.player == player])
        verdict = ", which is reportable" if _reportable(limits, max(cash_in, cash_out)) else ""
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
    return sorted(day for day in set(map(_cash_days(books), rows)) if day < first)


def crossing_warnings(books: Books, record: Record) -> list[str]:
    """For the cashier, at the transaction that makes a player's day reportable."""
    event = record.event
    if not (event.type == "BoughtIn" or event.type == "CashedOut") or event.tender != "cash":
        return []
    near = cash_of_days(books, record.day - ONE_DAY, record.day, event.player)
    so_far = [(day, row) for day, row in near if row.position <= record.position]
    day, limits = (
        so_far[-1][0] if so_far else record.day,
        books.house.thresholds_at(record.position),
    )
    cash_in, cash_out = _sums([row for on, row in so_far if on == day])
    way, total = ("in", cash_in) if event.type == "BoughtIn" else ("out", cash_out)
    warnings = crossing(limits, event.player, way, day, total - event.amount, total)
    seen = (books.player_as_registered(id).identified for id in books.ids_of(event.player))
    if warnings and not any(position and position < record.position for position in seen):
        identify = f"reddog player identify {event.player} --document TEXT"
        return [f"{warnings[0]} Nobody has seen their document: {identify}"]
    return warnings


def crossing(
    limits: Thresholds, player: str, way: str, day: date, before: int, after: int
) -> list[str]:
    """A warning, if the day's cash "in" or "out" has just passed the line."""
    if _reportable(limits, before) or not _reportable(limits, after):
        return []
    return [
        f"Reportable: {player}'s cash {way} for {day} is now {format_money(after)}, "
        f"above {format_money(limits.cash_reportable)}."
    ]


def _reportable(limits: Thresholds, amount: int) -> bool:
    return amount > limits.cash_reportable


def _sums(rows: list[cash.Cash]) -> tuple[int, int]:
    return sum(row.cash_in for row in rows), sum(row.cash_out for row in rows)
