"""How hledger and beancount each want a journal spelled."""

import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from functools import cache
from typing import NamedTuple

from reddog_ledger.reports.chart_of_accounts import (
    PARENTS,
    Account,
    Gains,
    Numbered,
    name_of,
    number_of,
)
from reddog_ledger.rules.calendar import ONE_DAY
from reddog_schemas.money import format_money
from reddog_schemas.text import printable


class Transaction(NamedTuple):
    day: date
    words: str
    gains: Gains
    position: int | None = None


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
