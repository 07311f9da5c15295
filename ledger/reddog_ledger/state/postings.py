"""Accounts, and the postings that move money between them.

A posting takes an amount from one account and gives it to another, so the books cannot fail to
balance. An amount below zero runs the other way.
"""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from reddog_ledger.game.hand import table_of
from reddog_ledger.state.streams import hand_in
from reddog_schemas.events.hand import Payout

Book = Literal[
    "cage",
    "drop",
    "bankroll",
    "stakes",
    "win",
    "tips",
    "adjustments",
    "other games",
    "owed",
    "unexplained",
]
Account = tuple[Book, str]
"""A book, and the tender, table or player that has a page in it."""

Kind = Literal[
    "buy-in",
    "cash-out",
    "stake",
    "result",
    "tip",
    "adjustment",
    "transfer",
    "chips",
    "debt",
    "unexplained",
    "tips paid",
]
Posting = tuple[Kind, Account, Account, int]
"""What for, from, to, how much. A bare tuple, as a rebuild makes millions."""


def gains(moved: Iterable[Posting]) -> Counter[Account]:
    """What these postings add to each account."""
    gained = Counter[Account]()
    for _, source, destination, amount in moved:
        gained[source] -= amount
        gained[destination] += amount
    return gained


def gain(moved: Iterable[Posting], book: Book) -> int:
    """What they add to one book as a whole."""
    return sum(amount for (of, _), amount in gains(moved).items() if of == book)


def stake(player: str, amount: int) -> Posting:
    return "stake", ("bankroll", player), ("stakes", player), amount


def stakes_back(seats: Iterable[Payout]) -> list[Posting]:
    return [stake(seat.player, -seat.ante - seat.raised) for seat in seats]


def results(stream: str, seats: Iterable[Payout], sign: int) -> list[Posting]:
    table, moved = table_of(hand_in(stream) or ""), list[Posting]()
    for seat in seats:
        moved.append(("result", ("win", table), ("bankroll", seat.player), sign * seat.net))
        if tip := tip_from(seat):
            moved.append(("tip", ("bankroll", seat.player), ("tips", table), sign * tip))
    return moved


def tip_from(seat: Payout) -> int:
    """A bet for the dealer that wins goes to the table's tips, stake and all."""
    return seat.ante + seat.raised + seat.net if seat.spot == "dealer" and seat.net > 0 else 0


def transfer(source: str, destination: str, amount: int) -> Posting:
    return "transfer", ("bankroll", source), ("bankroll", destination), amount
