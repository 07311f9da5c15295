"""Overdrafts on paper.

Sheets come late and in any order, so a bankroll has two balances: as the books stand, and as it
was at the time on the sheet. Either one covers a payment.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from reddog_ledger.books.posting import Draft
from reddog_ledger.desks.paper.intake import Source
from reddog_ledger.floor.calendar import to_micros
from reddog_ledger.money import format_money
from reddog_ledger.projections import accounts
from reddog_ledger.store.database import Database


@dataclass(slots=True)
class _Purse:
    opening: int
    later: list[tuple[int, int]]
    """(time, -amount) of what the books hold and the sheet has not reached, the next last."""
    unreached: int
    """Their sum."""
    last: Source
    moved: int = 0
    overdrawn_on: date | None = None

    @property
    def balance(self) -> int:
        return self.opening + self.moved


class Purses:
    """Told of each movement in the order of time, before it is posted."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._purses: dict[str, _Purse] = {}

    def receive(self, source: Source, player: str, amount: int) -> None:
        self._purse(source, player).moved += amount

    def pay(self, source: Source, player: str, amount: int, what: str) -> Iterator[Draft]:
        """Lists a player's first overdraft of each gaming day."""
        purse = self._purse(source, player)
        held = max(purse.balance, purse.balance - purse.unreached)
        purse.moved, purse.last = purse.moved - amount, source
        if held < amount and purse.overdrawn_on != source.day:
            purse.overdrawn_on = source.day
            short = f"{player} {what} {format_money(amount)} with {format_money(held)}"
            yield source.irregular("overdraft", player, f"overdraft, as {short} in the bankroll")

    def left_owing(self) -> Iterator[Draft]:
        """Those who were covered at the time, and have spent the same chips since."""
        for player, purse in self._purses.items():
            if purse.balance < 0 and purse.moved < 0 and not purse.overdrawn_on:
                owing = f"overdraft, as {player} is left owing {format_money(-purse.balance)}"
                yield purse.last.irregular("overdraft", player, owing)

    def _purse(self, source: Source, player: str) -> _Purse:
        at = source.paper.at
        if player not in self._purses:
            changes = accounts.changes_after(self._db, player, at - timedelta.resolution)
            self._purses[player] = _Purse(
                opening=accounts.funds(self._db, player).balance,
                later=sorted(((when, -amount) for when, amount in changes), reverse=True),
                unreached=sum(amount for _, amount in changes),
                last=source,
            )
        purse = self._purses[player]
        # Within one moment, what came in is taken to have come first.
        while purse.later and purse.later[-1] < (to_micros(at), 0):
            purse.unreached += purse.later.pop()[1]
        return purse
