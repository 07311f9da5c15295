"""The books as a journal: balanced transactions, the counts, and each day's closing balances."""

import shutil
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from io import BytesIO
from tempfile import TemporaryFile
from typing import IO, NamedTuple, TypeVar

from reddog_ledger.documents.chart_of_accounts import (
    EARLIER_RESULTS,
    Account,
    Gains,
    Numbered,
    is_result,
)
from reddog_ledger.documents.journal_styles import (
    Beancount,
    GeneralLedger,
    Hledger,
    Style,
    Transaction,
)
from reddog_ledger.documents.sources import LogRead, read_log
from reddog_ledger.projections import accounts, entries, periods, totals
from reddog_ledger.projections.books import Books
from reddog_ledger.projections.entries import days_of_drawers
from reddog_ledger.projections.projection import stored_day
from reddog_ledger.reports import receipts
from reddog_ledger.reports.heading import days_asked
from reddog_ledger.state.counts import Figures
from reddog_ledger.state.postings import gains
from reddog_ledger.state.streams import hand_in
from reddog_ledger.store import log
from reddog_ledger.store.database import Database
from reddog_ledger.subjects.catalogue import describe, postings
from reddog_ledger.values.calendar import ONE_DAY
from reddog_ledger.values.progress import Progress
from reddog_schemas.answers.cage import DrawerLine
from reddog_schemas.errors import CheckFailed, step
from reddog_schemas.reads import MakeJournal
from reddog_schemas.record import Record
from reddog_schemas.text import printable

A = TypeVar("A", bound=Account)
_STYLES: dict[str, type[Hledger | Beancount | GeneralLedger]] = {
    "hledger": Hledger,
    "beancount": Beancount,
    "csv": GeneralLedger,
}
_HEADINGS = {
    "buy-in": "Buy-ins",
    "stake": "Change in the stakes in play",
    "result": "Results of hands",
    "tip": "Tips",
    "adjustment": "Adjustments",
    "transfer": "Chips passed between players",
    "chips": "Chips from and to other games",
    "unexplained": "Unexplained chips",
    "debt": "Debts made and paid",
    "cash-out": "Cash-outs",
    "tips paid": "Tips cashed",
    accounts.PRIOR_DAY: "Prior-day items",
}
Entry = tuple[str, Account, Account, int]
"""A heading, the account debited, the account credited, and the amount."""
Day = dict[str, Counter[Account]]
"""What each account gained, under each heading."""
CAGE_CHIPS: Account = "cage chips", "cage"
IN_SERVICE: Account = "chips in service", "house"
CASH: Account = "cage", "cash"
_AT_THE_CAGE = "Chips sold and redeemed at the cage"
_LATE = ", for an earlier day"


class Scope(NamedTuple):
    """What a journal holds. By default, each day's sums of the whole history."""

    full: bool = False
    first: date | None = None
    last: date | None = None
    counts: bool = False
    numbers: Mapping[str, Numbered] | None = None


def write_journal(
    db: Database, out: IO[bytes], format: str, scope: Scope, progress: Progress
) -> LogRead:
    """A journal names the head of the log, so the chain that leads to it is checked too."""
    first, last = scope.first or date.min, scope.last or date.max
    # The daily figures are read in the same transaction as the head. They wait in a temporary file,
    # because hledger checks a day's balances against the transactions above them.
    with TemporaryFile() as daily:
        with db.reading():
            books = Books(db).refresh()
            head, style = books.head, _STYLES[format](books.house.currency, scope.numbers)
            if scope.first or scope.last:
                days_asked(books, scope.first, scope.last)
            counts = count_entries(books, last) if scope.counts else {}
            opening = _opening_balances(db, counts, first)
            days = sorted({*accounts.days(db, first, last), *(d for d in counts if d >= first)})
            used = {each for day in counts.values() for moved in day.values() for each in moved}
            begins = scope.first or (days[0] if days else date.min)
            _write(out, style.remarks(_remarks(books, scope)))
            _write(out, style.opening(begins, sorted({*accounts.balances(db), *used, *opening})))
            if scope.first:
                _write(out, style.brought_forward(begins, _moved(opening)))
            _write(daily, _days(db, style, days, opening, counts, summaries=not scope.full))

        def write_record(position: int, body: bytes) -> None:
            if scope.full and first <= (record := log.decode(position, body)).day <= last:
                _write(out, style.transaction(entry) if (entry := _transaction(record)) else ())

        read = read_log(db, head.position, write_record, progress)
        daily.seek(0)
        shutil.copyfileobj(daily, out)
    style.finish()
    return LogRead(head, read.broken_at)


def journal_text(books: Books, read: MakeJournal, progress: Progress) -> str:
    scope, out = Scope(first=read.day, last=read.last or read.day, counts=True), BytesIO()
    if broken := write_journal(books.db, out, read.format, scope, progress).broken_at:
        cause = f"The log's chain is broken at #{broken}, so no journal was made."
        raise CheckFailed("audit_failed", cause, steps=[step("audit")])
    return out.getvalue().decode()


def _remarks(books: Books, scope: Scope) -> Iterator[str]:
    yield f"{printable(books.house.origin)} through record {books.head.position}"
    yield f"Head {books.head.hash.hex()}"
    yield "Dates are gaming days."
    if scope.first or scope.last:
        yield f"From {scope.first or 'the first day'} to {scope.last or 'the last day'}."
    if scope.counts:
        yield "With the counts: income is the counted win."


def _opening_balances(db: Database, counts: Mapping[date, Day], first: date) -> Counter[Account]:
    """Work back from the ledger's own balances, so that those are what the journal asserts."""
    held, eve = Counter[Account](), first if first == date.min else first - ONE_DAY
    for account, balance in accounts.closing_balances(db, eve).items():
        held[account] = balance
    for moved in (moved for day in counts if day < first for moved in counts[day].values()):
        held.update(moved)
    if first > date.min:
        held[EARLIER_RESULTS] = sum([held.pop(each) for each in list(held) if is_result(each)])
    return held


def _days(
    db: Database,
    style: Style,
    days: Iterable[date],
    opening: Counter[Account],
    counts: Mapping[date, Day],
    *,
    summaries: bool,
) -> Iterator[str]:
    balances = opening.copy()
    for day in days:
        posted: Day = {heading: Counter() for heading in _HEADINGS.values()}
        for (account, kind), gain in accounts.totals(db, day, day).items():
            posted[_HEADINGS[kind]][account] = gain
        counted = {words: _moved(moved) for words, moved in counts.get(day, {}).items()}
        sums = ((heading, _moved(moved)) for heading, moved in (posted | counted).items())
        for number, (heading, in_order) in enumerate((each for each in sums if each[1]), 1):
            if summaries or heading in counted:
                yield from style.transaction(Transaction(day, heading, in_order, number=number))
        touched = set[Account]()
        for moved in *posted.values(), *counted.values():
            balances.update(moved)
            touched.update(moved)
        yield from style.assertions(day, {each: balances[each] for each in sorted(touched)})


def _transaction(record: Record) -> Transaction | None:
    if not (moved := _moved(gains(postings(record)))):
        return None
    hand, late = hand_in(record.stream), record.prior_day
    words = f"{hand}: " * bool(hand) + describe(record.event) + f", for {late}" * bool(late)
    return Transaction(record.day, words, moved, record.position)


def _moved(gained: Mapping[A, int]) -> Gains:
    """Order the movements with debits first, as an accountant writes them."""
    in_order = sorted(gained.items(), key=lambda each: (each[1] > 0, each[0]))
    return {account: gain for account, gain in in_order if gain}


def _write(out: IO[bytes], lines: Iterable[str]) -> None:
    out.writelines(f"{line}\n".encode() for line in lines)


def count_entries(books: Books, last: date) -> dict[date, Day]:
    """The entries through `last`. A change to a closed day is booked when it was entered."""
    booked = defaultdict[date, Day](lambda: defaultdict(Counter))
    for day, (heading, debit, credit, amount) in (
        *_tables(books, last),
        *_cage_and_win(books, last),
        *_debts(books, last),
        *_drawers(books, last),
    ):
        if amount:
            booked[day][heading][debit] -= amount
            booked[day][heading][credit] += amount
    return dict(booked)


def _tables(books: Books, last: date) -> Iterator[tuple[date, Entry]]:
    counted = totals.counted(books.db, periods.of_days(books.db, date.min, last))
    changes = [totals.Amendment(c.period.day, c.period, Figures(), c.figures) for c in counted]
    changes += totals.amendments(books.db, date.min, last)
    in_tray = Counter[Account]()
    for day, period, before, after in sorted(changes, key=lambda each: (each.day, each.period.id)):
        tray: Account = "tray", period.table
        changed = [*_period(period.table, after), *_undone(_period(period.table, before))]
        if day == period.day and after.opener is not None:
            # A tray's first chips, and any change between two periods, come from the cage.
            changed.insert(0, ("Trays opened", tray, CAGE_CHIPS, after.opener - in_tray[tray]))
        for heading, debit, credit, amount in changed:
            in_tray.update({debit: amount, credit: -amount})
            yield day, (heading + _LATE * (day != period.day), debit, credit, amount)


def _period(table: str, figures: Figures) -> Iterator[Entry]:
    """Until all its counts are in, a period's win and its differences wait as uncounted."""
    tray: Account = "tray", table
    box: Account = "drop", table
    uncounted: Account = "uncounted", table
    is_whole = figures.counted_win is not None
    differences: Account = ("over/short", table) if is_whole else uncounted
    taken = figures.kept - figures.buy_ins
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
        yield "Win between the counts", uncounted, ("timing", table), figures.win + figures.owed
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
                yield day, (_AT_THE_CAGE, CAGE_CHIPS, IN_SERVICE, gain)
            elif book == "win":
                yield (
                    day,
                    ("Win between the counts", ("timing", holder), ("uncounted", holder), gain),
                )


def _debts(books: Books, last: date) -> Iterator[tuple[date, Entry]]:
    """Winnings that are owed wait as uncounted, until they are paid or written off."""
    for row in periods.cleared(books.db, date.min, last):
        day = stored_day(row.day)
        waiting: Account = "uncounted", row.table
        yield day, ("Winnings paid at the cage", ("timing", row.table), waiting, row.paid)
        yield day, ("Winnings written off", ("adjustments", "house"), waiting, row.written_off)
    for paid in entries.of_days(books.db, date.min, last, ["debt paid"]):
        if not paid.table_id:
            # No chips come back for this cash, as they do for all the rest that the cage pays.
            yield stored_day(paid.day), (_AT_THE_CAGE, IN_SERVICE, CAGE_CHIPS, paid.amount)


def _drawers(books: Books, last: date) -> Iterator[tuple[date, Entry]]:
    booked: dict[int, DrawerLine] = {}
    for day in days_of_drawers(books.db, last):
        for line in receipts.drawers_of_days(books, day, day):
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


def _undone(booked: Iterable[Entry]) -> Iterator[Entry]:
    return ((heading, debit, credit, -amount) for heading, debit, credit, amount in booked)
