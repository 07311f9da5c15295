"""A journal as CSV, for a general ledger to import: one row for each debit and each credit."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from decimal import Decimal

from reddog_ledger.exports.journal_styles import Style, Transaction
from reddog_ledger.exports.report_cells import Cell, safe_text
from reddog_ledger.exports.report_csv import inert
from reddog_ledger.reports.chart_of_accounts import PARENTS, Account, Gains, Numbered, name_of
from reddog_schemas.errors import BadInput

_COLUMNS = "date", "entry", "account", "name", "description", "debit", "credit", "currency"


class GeneralLedger(Style):
    """CSV has no balances, since a general ledger holds its own and would count them twice."""

    def __init__(self, currency: str, numbers: Mapping[str, Numbered] | None = None) -> None:
        super().__init__(currency, numbers)
        self._sums_of_day = Counter[date]()
        self._unnumbered: set[str] = set()

    def remarks(self, remarks: Iterable[str]) -> Iterator[str]:
        return iter(())

    def opening(self, first: date, accounts: Iterable[Account]) -> Iterator[str]:
        yield _row(*_COLUMNS)

    def brought_forward(self, first: date, balances: Gains) -> Iterator[str]:
        return iter(())

    def transaction(self, entry: Transaction) -> Iterator[str]:
        gains = Counter[Numbered]()
        for account, gain in entry.gains.items():
            gains[self._line_for(account)] += gain
        reference, words = self._reference(entry), safe_text(entry.words)
        for (number, name), gain in sorted(gains.items(), key=lambda each: each[1] > 0):
            if gain:
                amount = Decimal(abs(gain)).scaleb(-2)
                sides = (amount, None) if gain < 0 else (None, amount)
                yield _row(entry.day, reference, number, name, words, *sides, self.currency)

    def assertions(self, day: date, closing: Gains) -> Iterator[str]:
        return iter(())

    def finish(self) -> None:
        if self._unnumbered:
            cause = f"The list of accounts has no number for {', '.join(sorted(self._unnumbered))}."
            raise BadInput("bad_rows", cause, "Add a row for each. Nothing was written.")

    def _line_for(self, account: Account) -> Numbered:
        if own := self.numbered(account):
            return own
        if self.numbers is not None:
            self._unnumbered.add(PARENTS[account[0]])
        return Numbered(name_of(account), name_of(account))

    def _reference(self, entry: Transaction) -> str:
        """A closed day keeps its references in every export, so that a second import shows."""
        if entry.position:
            return f"R{entry.position}"
        self._sums_of_day[entry.day] += 1
        return f"D{entry.day:%Y%m%d}-{self._sums_of_day[entry.day]}"


def _row(*cells: Cell) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="").writerow(map(inert, cells))
    return text.getvalue()
