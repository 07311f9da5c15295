"""How hledger, beancount and a general ledger's CSV each want a journal spelled."""

import csv
import io
import unicodedata
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from reddog_ledger.documents.chart_of_accounts import (
    PARENTS,
    Account,
    Gains,
    Numbered,
    name_of,
    number_of,
)
from reddog_ledger.documents.report_sheets import Cell, inert, safe_text
from reddog_ledger.values.calendar import ONE_DAY
from reddog_schemas.errors import BadInput
from reddog_schemas.money import format_money
from reddog_schemas.text import printable

_COLUMNS = "date", "entry", "account", "name", "description", "debit", "credit", "currency"


class Transaction(NamedTuple):
    day: date
    words: str
    gains: Gains
    position: int | None = None
    number: int = 0
    """A sum's place among its day's, whichever of them the journal holds."""


class Style(ABC):
    """The lines that spell each part of a journal."""

    def __init__(self, currency: str, numbers: Mapping[str, Numbered] | None = None) -> None:
        self.currency, self.numbers = currency, numbers

    def remarks(self, remarks: Iterable[str]) -> Iterator[str]:
        yield from (f"; {remark}" for remark in remarks)
        yield ""

    @abstractmethod
    def opening(self, first: date, accounts: Iterable[Account]) -> Iterator[str]: ...

    def brought_forward(self, first: date, balances: Gains) -> Iterator[str]:
        if balances:
            yield from self.transaction(Transaction(first, "Opening balances", balances))

    @abstractmethod
    def transaction(self, entry: Transaction) -> Iterator[str]: ...

    @abstractmethod
    def assertions(self, day: date, closing: Gains) -> Iterator[str]: ...

    def finish(self) -> None:  # noqa: B027
        """Refuse the journal here, if it lacks something."""

    def numbered(self, account: Account) -> Numbered | None:
        return number_of(account, self.numbers) if self.numbers else None


class Hledger(Style):
    def opening(self, first: date, accounts: Iterable[Account]) -> Iterator[str]:
        yield from ("decimal-mark .", f"commodity 1000.00 {self.currency}", "")
        for account in accounts:
            own = self.numbered(account)
            yield f"account {name_of(account)}" + (f"  ; number: {own.number}" if own else "")

    def transaction(self, entry: Transaction) -> Iterator[str]:
        # hledger has no escapes. A semicolon would begin a comment, and a bar would end the payee.
        words = printable(entry.words).replace(";", ",").replace("|", "/")
        yield from ("", f"{entry.day} * {f'({entry.position}) ' * bool(entry.position)}{words}")
        for account, gain in entry.gains.items():
            yield _columns(f"    {name_of(account)}", gain, self.currency)

    def assertions(self, day: date, closing: Gains) -> Iterator[str]:
        yield from ("", f"{day} * Closing balances")
        for account, balance in closing.items():
            unmoved = _columns(f"    {name_of(account)}", 0, self.currency)
            yield f"{unmoved} = {_debit(balance)} {self.currency}"


class Beancount(Style):
    def opening(self, first: date, accounts: Iterable[Account]) -> Iterator[str]:
        yield from (f'option "operating_currency" "{self.currency}"', "")
        for account in accounts:
            yield f"{first} open {_respelled(account)} {self.currency}"
            yield f"  id: {_string(account[1])}"
            if own := self.numbered(account):
                yield f"  number: {_string(own.number)}"

    def transaction(self, entry: Transaction) -> Iterator[str]:
        yield from ("", f"{entry.day} * {_string(entry.words)}")
        yield from [f"  position: {entry.position}"] * bool(entry.position)
        for account, gain in entry.gains.items():
            yield _columns(f"  {_respelled(account)}", gain, self.currency)

    def assertions(self, day: date, closing: Gains) -> Iterator[str]:
        yield ""
        # Beancount checks a balance at the start of a day, and by default tolerates a cent.
        for account, balance in closing.items():
            start = f"{day + ONE_DAY} balance {_respelled(account)}"
            yield _columns(start, balance, f"~ 0.00 {self.currency}")


def _debit(gain: int) -> str:
    return format_money(-gain).replace(",", "")


def _columns(start: str, gain: int, end: str) -> str:
    return f"{start:<48}  {_debit(gain):>12} {end}"


def _string(text: str) -> str:
    return '"' + printable(text).replace("\\", "\\\\").replace('"', '\\"') + '"'


@cache
def _respelled(account: Account) -> str:
    """Spell an account for Beancount, which takes a capital or digit, then letters, digits and -.

    Other characters are spelled by number, `a.b` as `A--2E-b`, so that two ids never share an
    account.
    """
    book, id = account
    capital = id[0].upper()
    same_letter = len(capital) == 1 and capital.casefold() == id[0].casefold()
    can_lead = same_letter and unicodedata.category(capital) in ("Lu", "Nd")
    name = capital + id[1:] if can_lead else id
    spelled = "".join(
        char if _is_plain(char) or (char == "-" and _is_plain(after)) else f"--{ord(char):X}-"
        for char, after in zip(name, name[1:] + " ", strict=True)
    )
    return f"{PARENTS[book]}:{'' if can_lead else 'X--'}{spelled}"


def _is_plain(char: str) -> bool:
    return char.isalpha() or char.isdecimal()


class GeneralLedger(Style):
    """CSV has no balances, since a general ledger holds its own and would count them twice."""

    def __init__(self, currency: str, numbers: Mapping[str, Numbered] | None = None) -> None:
        super().__init__(currency, numbers)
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
        return f"R{entry.position}" if entry.position else f"D{entry.day:%Y%m%d}-{entry.number}"


def _row(*cells: Cell) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="").writerow(map(inert, cells))
    return text.getvalue()
