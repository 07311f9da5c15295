"""The accounts of a journal, and the house's own numbers for them."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Literal, NamedTuple

from reddog_ledger.state.postings import Book
from reddog_schemas.errors import BadInput
from reddog_schemas.text import id_key, quoted

CountBook = Literal[
    "cage chips",
    "tray",
    "chips in service",
    "over/short",
    "tray payouts",
    "timing",
    "uncounted",
    "drawer",
    "drawer over/short",
]
Account = tuple[Book | CountBook | Literal["equity"], str]
"""The ledger's own accounts, and those that only a journal has."""
Gains = Mapping[Account, int]
"""What each account was given, as the ledger counts it. In a journal, that is a credit."""

EARLIER_RESULTS: Account = "equity", "house"
PARENTS: dict[Book | CountBook | Literal["equity"], str] = {
    "cage": "Assets:Cage",
    "drop": "Assets:Drop",
    "bankroll": "Liabilities:Bankrolls",
    "stakes": "Liabilities:Stakes",
    "tips": "Liabilities:Tips",
    "other games": "Assets:OtherGames",
    "owed": "Liabilities:Owed",
    "unexplained": "Assets:Unexplained",
    "win": "Income:Win",
    "adjustments": "Expenses:Adjustments",
    "cage chips": "Assets:Chips",
    "tray": "Assets:Trays",
    "chips in service": "Liabilities:Chips",
    "over/short": "Income:OverShort",
    "tray payouts": "Income:TrayPayouts",
    "timing": "Income:Timing",
    "uncounted": "Liabilities:Uncounted",
    "drawer": "Assets:Drawers",
    "drawer over/short": "Expenses:OverShort",
    "equity": "Equity:EarlierResults",
}
_NUMBER = re.compile(r"(?=.*[0-9])\w[\w./-]{0,39}")


def name_of(account: Account) -> str:
    return f"{PARENTS[account[0]]}:{account[1]}"


def is_result(account: Account) -> bool:
    """Whether it is income or an expense, which a range of days starts at nothing."""
    return PARENTS[account[0]].startswith(("Income", "Expenses"))


class Numbered(NamedTuple):
    """One line of the house's list. Its name is that of an account, or of any parent of one."""

    number: str
    name: str


def parse_name(typed: str) -> str:
    parts = [part.strip() for part in typed.split(":")]
    for parent in (parent.split(":") for parent in PARENTS.values()):
        if len(parts) <= 3 and all(parts) and _key(parts[:2]) == _key(parent[: len(parts)]):
            return ":".join([*parent[: len(parts)], *parts[2:]])
    hint = f"Give one of these, alone or with :ID after it: {', '.join(sorted(PARENTS.values()))}."
    raise BadInput("bad_choice", f"{quoted(typed)} is not an account of the journal.", hint)


def parse_number(typed: str) -> str:
    """An account number is text, so its leading zeros and its dots are kept."""
    if not _NUMBER.fullmatch(number := unicodedata.normalize("NFKC", typed)):
        hint = "Give digits with any letters, dots, dashes or slashes, up to 40 in all: 4010-20."
        raise BadInput("bad_choice", f"{quoted(typed)} is not an account number.", hint)
    return number


def name_key(name: str) -> str:
    return _key(name.split(":"))


def number_of(account: Account, numbers: Mapping[str, Numbered]) -> Numbered | None:
    """The line that names the account most closely. `numbers` are by `name_key`."""
    parts = name_of(account).split(":")
    closest_first = (numbers.get(_key(parts[:length])) for length in (3, 2, 1))
    return next(filter(None, closest_first), None)


def _key(parts: list[str]) -> str:
    return ":".join(map(id_key, parts))
