"""The one place where events become money.

A posting takes an amount from one account and gives it to another, so the books cannot fail to
balance. An amount below zero runs the other way.
"""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from reddog_ledger.game.hand import table_of
from reddog_ledger.rules.streams import hand_in
from reddog_schemas.events import Event
from reddog_schemas.events.hand import Payout
from reddog_schemas.record import Record

Book = Literal["cage", "drop", "bankroll", "stakes", "win", "tips", "adjustments"]
Account = tuple[Book, str]
"""A book, and the tender, table or player that has a page in it."""

Kind = Literal["buy-in", "cash-out", "stake", "result", "tip", "adjustment"]
Posting = tuple[Kind, Account, Account, int]
"""What for, from, to, how much. A bare tuple, as a rebuild makes millions."""

MOVE_MONEY = (
    *("AntePlaced", "Raised", "Settled", "HandCorrected", "HandVoided"),
    *("BoughtIn", "CashedOut", "Tipped", "Adjusted", "Reversed"),
)


def postings(record: Record) -> list[Posting]:
    event = record.event
    match event.type:
        case "AntePlaced":
            return [_stake(event.player, event.amount - event.replaces)]
        case "Raised":
            return [_stake(event.player, event.amount)]
        case "Settled":
            return _stakes_back(event.seats) + _results(record, event.seats, 1)
        case "HandCorrected":
            return _results(record, event.before, -1) + _results(record, event.seats, 1)
        case "HandVoided" if event.was_settled:
            return _results(record, event.before, -1)
        case "HandVoided":
            return _stakes_back(event.before)
        case "Reversed":
            return [(kind, a, b, -amount) for kind, a, b, amount in _at_cage(event.original)]
    return _at_cage(event)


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


def _at_cage(event: Event) -> list[Posting]:
    match event.type:
        case "BoughtIn":
            source: Account = ("drop", event.table) if event.table else ("cage", event.tender)
            return [("buy-in", source, ("bankroll", event.player), event.amount)]
        case "CashedOut":
            return [("cash-out", ("bankroll", event.player), ("cage", event.tender), event.amount)]
        case "Tipped":
            return [("tip", ("bankroll", event.player), ("tips", event.table), event.amount)]
        case "Adjusted":
            source = ("adjustments", "house")
            return [("adjustment", source, ("bankroll", event.player), event.amount)]
    return []


def _stake(player: str, amount: int) -> Posting:
    return "stake", ("bankroll", player), ("stakes", player), amount


def _stakes_back(seats: Iterable[Payout]) -> list[Posting]:
    return [_stake(seat.player, -seat.ante - seat.raised) for seat in seats]


def _results(record: Record, seats: Iterable[Payout], sign: int) -> list[Posting]:
    win: Account = ("win", table_of(hand_in(record.stream) or ""))
    return [("result", win, ("bankroll", seat.player), sign * seat.net) for seat in seats]
