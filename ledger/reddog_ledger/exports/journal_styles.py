"""How hledger and beancount each want a journal spelled."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from functools import cache
from typing import NamedTuple

from reddog_ledger.money import format_money
from reddog_ledger.rules.calendar import ONE_DAY
from reddog_ledger.rules.postings import Account, Book
from reddog_ledger.text import printable

Gains = Mapping[Account, int]
"""What each account was given, as the ledger counts it. In a journal, that is a credit."""

_PARENTS: dict[Book, str] = {
    "cage": "Assets:Cage",
    "drop": "Assets:Drop",
    "bankroll": "Liabilities:Bankrolls",
    "stakes": "Liabilities:Stakes",
    "tips": "Liabilities:Tips",
    "other games": "Assets:OtherGames",
    "win": "Income:Win",
    "adjustments": "Expenses:Adjustments",
}


class Transaction(NamedTuple):
    day: date
    words: str
    gains: Gains
    position: int | None = None


class Hledger(NamedTuple):
    currency: str

    def opening(self, first: date, accounts: Iterable[Account]) -> Iterator[str]:
        yield from ("decimal-mark .", f"commodity 1000.00 {self.currency}", "")
        yield from (f"account {_as_typed(account)}" for account in accounts)

    def transaction(self, entry: Transaction) -> Iterator[str]:
        # hledger has no escapes. A semicolon would begin a comment, and a bar would end the payee.
        words = printable(entry.words).replace(";", ",").replace("|", "/")
        yield from ("", f"{entry.day} * {f'({entry.position}) ' * bool(entry.position)}{words}")
        for account, gain in entry.gains.items():
            yield _columns(f"    {_as_typed(account)}", gain, self.currency)

    def assertions(self, day: date, closing: Gains) -> Iterator[str]:
        yield from ("", f"{day} * Closing balances")
        for account, balance in closing.items():
            unmoved = _columns(f"    {_as_typed(account)}", 0, self.currency)
            yield f"{unmoved} = {_debit(balance)} {self.currency}"


class Beancount(NamedTuple):
    currency: str

    def opening(self, first: date, accounts: Iterable[Account]) -> Iterator[str]:
        yield from (f'option "operating_currency" "{self.currency}"', "")
        for account in accounts:
            yield f"{first} open {_respelled(account)} {self.currency}"
            yield f"  id: {_string(account[1])}"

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


Style = Hledger | Beancount


def _debit(gain: int) -> str:
    return format_money(-gain).replace(",", "")


def _columns(start: str, gain: int, end: str) -> str:
    return f"{start:<48}  {_debit(gain):>12} {end}"


def _string(text: str) -> str:
    return '"' + printable(text).replace("\\", "\\\\").replace('"', '\\"') + '"'


def _as_typed(account: Account) -> str:
    return f"{_PARENTS[account[0]]}:{account[1]}"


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
    return f"{_PARENTS[book]}:{'' if can_lead else 'X--'}{spelled}"


def _is_plain(char: str) -> bool:
    return char.isalpha() or char.isdecimal()
