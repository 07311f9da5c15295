"""What the counts add to a journal, so that each day's income is its counted win.

Chips in the house's hands are assets, held against one liability for the chips in service. A chip
that a player holds is in their bankroll instead.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date

from reddog_ledger.books import days
from reddog_ledger.books.books import Books
from reddog_ledger.projections import accounts, periods
from reddog_ledger.projections.entries import days_of_drawers
from reddog_ledger.reports import drawers
from reddog_ledger.reports.chart_of_accounts import Account
from reddog_ledger.rules.counts import Figures
from reddog_schemas.answers.cage import DrawerLine

Entry = tuple[str, Account, Account, int]
"""A heading, the account debited, the account credited, and the amount."""
Day = dict[str, Counter[Account]]
"""What each account gained, under each heading."""

CAGE_CHIPS: Account = "cage chips", "cage"
IN_SERVICE: Account = "chips in service", "house"
CASH: Account = "cage", "cash"
_LATE = ", for an earlier day"


def count_entries(books: Books, last: date) -> dict[date, Day]:
    """The entries through `last`. A change to a closed day is booked when it was entered."""
    booked = defaultdict[date, Day](lambda: defaultdict(Counter))
    for day, (heading, debit, credit, amount) in (
        *_tables(books, last),
        *_cage_and_win(books, last),
        *_drawers(books, last),
    ):
        if amount:
            booked[day][heading][debit] -= amount
            booked[day][heading][credit] += amount
    return dict(booked)


def _tables(books: Books, last: date) -> Iterator[tuple[date, Entry]]:
    counted = days.counted(books.db, periods.of_days(books.db, date.min, last))
    changes = [days.Amendment(c.period.day, c.period, Figures(), c.figures) for c in counted]
    changes += days.amendments(books.db, date.min, last)
    in_tray = Counter[Account]()
    for day, period, before, after in sorted(changes, key=lambda each: (each.day, each.period.id)):
        tray: Account = "tray", period.table
        entries = [*_period(period.table, after), *_undone(_period(period.table, before))]
        if day == period.day and after.opener is not None:
            # A tray's first chips, and any change between two periods, come from the cage.
            entries.insert(0, ("Trays opened", tray, CAGE_CHIPS, after.opener - in_tray[tray]))
        for heading, debit, credit, amount in entries:
            in_tray.update({debit: amount, credit: -amount})
            yield day, (heading + _LATE * (day != period.day), debit, credit, amount)


def _period(table: str, figures: Figures) -> Iterator[Entry]:
    """Until all its counts are in, a period's win and its differences wait as uncounted."""
    tray: Account = "tray", table
    box: Account = "drop", table
    uncounted: Account = "uncounted", table
    is_whole = figures.counted_win is not None
    differences: Account = ("over/short", table) if is_whole else uncounted
    taken = figures.win - figures.buy_ins - figures.paid_out
    yield "Fills", tray, CAGE_CHIPS, figures.fills
    yield "Credits", CAGE_CHIPS, tray, figures.credits
    yield "Chips won, paid and sold at the tables", tray, IN_SERVICE, taken
    if figures.drop is not None:
        yield "Drop to the cage", ("cage", "drop"), box, figures.drop
        yield "Over/short", box, differences, figures.drop - figures.buy_ins
    if figures.opener is not None and figures.closer is not None:
        expected = figures.opener + figures.fills - figures.credits + taken
        yield "Over/short", tray, differences, figures.closer - expected
    if is_whole:
        yield "Win between the counts", uncounted, ("timing", table), figures.win
        yield (
            "Paid from the trays",
            ("tray payouts", table),
            ("adjustments", "house"),
            figures.paid_out,
        )


def _cage_and_win(books: Books, last: date) -> Iterator[tuple[date, Entry]]:
    """Each day's win from the hands waits until its period is counted, mostly that same day."""
    for day in accounts.days(books.db, date.min, last):
        for ((book, holder), _), gain in accounts.totals(books.db, day, day).items():
            if book == "cage":
                yield day, ("Chips sold and redeemed at the cage", CAGE_CHIPS, IN_SERVICE, gain)
            elif book == "win":
                yield (
                    day,
                    ("Win between the counts", ("timing", holder), ("uncounted", holder), gain),
                )


def _drawers(books: Books, last: date) -> Iterator[tuple[date, Entry]]:
    booked: dict[int, DrawerLine] = {}
    for day in days_of_drawers(books.db, last):
        for line in drawers.of_days(books, day, day):
            before = booked.get(line.opened)
            undone = _undone(_drawer(before)) if before else ()
            yield from ((day, entry) for entry in (*_drawer(line), *undone))
            booked[line.opened] = line


def _drawer(line: DrawerLine) -> Iterator[Entry]:
    drawer: Account = "drawer", line.drawer
    for cage, opening, expected, closing in (
        (CASH, line.opening_cash, line.expected_cash, line.closing_cash),
        (CAGE_CHIPS, line.opening_chips, line.expected_chips, line.closing_chips),
    ):
        yield "Drawers opened", drawer, cage, opening
        yield "Business through the drawers", drawer, cage, expected - opening
        if closing is not None:
            yield (
                "Drawers over/short",
                drawer,
                ("drawer over/short", line.drawer),
                closing - expected,
            )
            yield "Drawers closed", cage, drawer, closing


def _undone(entries: Iterable[Entry]) -> Iterator[Entry]:
    return ((heading, debit, credit, -amount) for heading, debit, credit, amount in entries)
