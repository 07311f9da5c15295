"""The books as a journal: balanced transactions, and each day's closing balances."""

import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from tempfile import TemporaryFile
from typing import IO, NamedTuple, TypeVar

from reddog_ledger.books.books import Books
from reddog_ledger.exports.journal_counts import Day, count_entries
from reddog_ledger.exports.journal_csv import GeneralLedger
from reddog_ledger.exports.journal_styles import Beancount, Hledger, Style, Transaction
from reddog_ledger.exports.log_reading import LogRead, read_log
from reddog_ledger.progress import Progress
from reddog_ledger.projections import accounts
from reddog_ledger.reports.chart_of_accounts import (
    EARLIER_RESULTS,
    Account,
    Gains,
    Numbered,
    is_result,
)
from reddog_ledger.reports.spans import span
from reddog_ledger.rules.calendar import ONE_DAY
from reddog_ledger.rules.meaning import describe, postings
from reddog_ledger.rules.postings import gains
from reddog_ledger.rules.streams import hand_in
from reddog_ledger.store import log
from reddog_ledger.store.database import Database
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
    "cash-out": "Cash-outs",
    accounts.PRIOR_DAY: "Prior-day items",
}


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
                span(books, scope.first, scope.last)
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
        for heading, moved in ((posted if summaries else {}) | counted).items():
            if in_order := _moved(moved):
                yield from style.transaction(Transaction(day, heading, in_order))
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
