"""What each drawer should hold, against what was counted in it."""

from collections.abc import Iterator
from datetime import date

from reddog_ledger.books.books import Books
from reddog_ledger.books.drawers import drawer_line
from reddog_ledger.projections import entries, notable
from reddog_ledger.reports.receipts import entry_fields
from reddog_ledger.rules import streams
from reddog_ledger.rules.calendar import ONE_DAY
from reddog_ledger.rules.counts import difference
from reddog_ledger.text import natural_order
from reddog_schemas.answers.cage import DrawerLine, DrawerReceipt, DrawerRow, Drawers
from reddog_schemas.money import format_money
from reddog_schemas.record import Record


def of_days(books: Books, first: date, last: date) -> tuple[DrawerLine, ...]:
    """Those opened in these days, and any of an earlier, closed day whose result they changed."""
    closes, lines = notable.closes(books.db), []
    for opened in entries.drawers_of_days(books.db, first, last):
        line = drawer_line(books.db, books, opened, closes.get(last))
        if first <= line.day <= last:
            lines.append(line)
        elif line.day < first and line.day in closes:
            before = drawer_line(
                books.db, books, opened, closes.get(first - ONE_DAY) or closes[line.day]
            )
            lines += [line] if _results(before) != _results(line) else []
    return tuple(sorted(lines, key=lambda line: (natural_order(line.drawer), line.opened)))


def _results(line: DrawerLine) -> tuple[int | None, int | None]:
    return line.cash_over_short, line.chips_over_short


def drawer_list(books: Books) -> Drawers:
    rows = (
        DrawerRow(**dict(drawer_line(books.db, books, drawer.opened)), open=drawer.is_open)
        for drawer in sorted(books.drawers(), key=lambda drawer: natural_order(drawer.id))
    )
    return Drawers(drawers=tuple(rows))


def drawer_receipt(books: Books, record: Record) -> DrawerReceipt:
    line = drawer_line(
        books.db, books, getattr(record.event, "opened", record.position), record.position
    )
    return DrawerReceipt(
        **entry_fields(books, record),
        warnings=tuple(_against_the_last_closer(books, record, line)),
        drawer=line.drawer,
        open=line.closed is None,
        cash_over_short=line.cash_over_short,
        chips_over_short=line.chips_over_short,
    )


def _against_the_last_closer(books: Books, record: Record, line: DrawerLine) -> Iterator[str]:
    if record.event.type != "DrawerOpened":
        return
    earlier = books.log.latest_first(streams.drawer(line.drawer), record.position - 1)
    if opening := next((each for each in earlier if each.event.type == "DrawerOpened"), None):
        last = drawer_line(books.db, books, opening.position, record.position)
        for what, now, then in (
            ("cash", line.opening_cash, last.closing_cash),
            ("chips", line.opening_chips, last.closing_chips),
        ):
            if off := difference(now, then):
                by = format_money(off, signed=True)
                yield f"The count of {what} differs from the last by {by}."
