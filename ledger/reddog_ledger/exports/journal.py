"""The books as a plain-text journal: balanced transactions, and each day's closing balances."""

import shutil
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from tempfile import TemporaryFile
from typing import IO

from reddog_ledger.books.books import Books
from reddog_ledger.exports.journal_styles import Beancount, Gains, Hledger, Style, Transaction
from reddog_ledger.progress import Progress
from reddog_ledger.projections import accounts
from reddog_ledger.rules.meaning import describe, postings
from reddog_ledger.rules.postings import Account, gains
from reddog_ledger.rules.streams import hand_in
from reddog_ledger.store import log
from reddog_ledger.store.database import Database
from reddog_ledger.text import printable
from reddog_schemas.record import Record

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


def write_journal(
    db: Database, out: IO[bytes], format: str, full: bool, progress: Progress
) -> log.Head:
    # The daily figures are read in the same transaction as the head. They wait in a temporary file,
    # because hledger checks a day's balances against the transactions above them.
    with TemporaryFile() as daily:
        with db.reading():
            books = Books(db).refresh()
            head, house = books.head, books.house
            style = (Hledger if format == "hledger" else Beancount)(house.currency)
            _write(out, [f"; {printable(house.origin)} through record {head.position}"])
            _write(out, [f"; Head {head.hash.hex()}", "; Dates are gaming days.", ""])
            first = accounts.first_day(db) or date.min
            _write(out, style.opening(first, sorted(accounts.balances(db))))
            _write(daily, _days(db, style, summaries=not full))
        if full:
            for page in log.pages(db, head.position):
                for entry in (_transaction(log.decode(line[0], line[3])) for line in page):
                    _write(out, style.transaction(entry) if entry else ())
                progress(page[-1][0], head.position)
        daily.seek(0)
        shutil.copyfileobj(daily, out)
    return head


def _days(db: Database, style: Style, *, summaries: bool) -> Iterator[str]:
    # The opening balances are worked back from the ledger's, so that the journal asserts those.
    balances = Counter(accounts.closing_balances(db, date.min))
    for (stored,) in db.rows("SELECT DISTINCT day FROM totals ORDER BY day"):
        day, by_kind = date.fromisoformat(stored), defaultdict[str, dict[Account, int]](dict)
        totals = accounts.totals(db, day, day)
        for (account, kind), gain in totals.items():
            by_kind[kind][account] = gain
            balances[account] += gain
        for kind, heading in _HEADINGS.items():
            if summaries and (moved := _moved(by_kind[kind])):
                yield from style.transaction(Transaction(day, heading, moved))
        yield from style.assertions(day, {each: balances[each] for each, _ in sorted(totals)})


def _transaction(record: Record) -> Transaction | None:
    if not (moved := _moved(gains(postings(record)))):
        return None
    hand, late = hand_in(record.stream), record.prior_day
    words = f"{hand}: " * bool(hand) + describe(record.event) + f", for {late}" * bool(late)
    return Transaction(record.day, words, moved, record.position)


def _moved(gained: Gains) -> Gains:
    """Order the movements with debits first, as an accountant writes them."""
    in_order = sorted(gained.items(), key=lambda each: (each[1] > 0, each[0]))
    return {account: gain for account, gain in in_order if gain}


def _write(out: IO[bytes], lines: Iterable[str]) -> None:
    out.writelines(f"{line}\n".encode() for line in lines)
