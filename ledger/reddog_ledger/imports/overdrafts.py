"""Overdrafts on paper.

Sheets come late and in any order, so a bankroll has two balances: as the books stand, and as it
was at the time on the sheet. Either one covers a payment.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from reddog_ledger.imports.source import Source
from reddog_ledger.projections import accounts
from reddog_ledger.rules.calendar import to_micros
from reddog_ledger.rules.drafts import Draft
from reddog_ledger.store.database import Database
from reddog_schemas.money import format_money


@dataclass(slots=True)
class _Bankroll:
    opening: int
    later: list[tuple[int, int]]
    """(time, -amount) of each stored movement that the sheet has not reached, latest first."""
    unreached: int
    """Their sum."""
    last: Source
    moved: int = 0
    overdrawn_on: date | None = None

    @property
    def balance(self) -> int:
        return self.opening + self.moved


class Overdrafts:
    """Tell it of each movement in the order of time, before the movement is posted."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._bankrolls: dict[str, _Bankroll] = {}

    def receive(self, source: Source, player: str, amount: int) -> None:
        self._bankroll(source, player).moved += amount

    def pay(self, source: Source, player: str, amount: int, what: str) -> Iterator[Draft]:
        """Lists a player's first overdraft of each gaming day."""
        bankroll = self._bankroll(source, player)
        held = max(bankroll.balance, bankroll.balance - bankroll.unreached)
        bankroll.moved, bankroll.last = bankroll.moved - amount, source
        if held < amount and bankroll.overdrawn_on != source.day:
            bankroll.overdrawn_on = source.day
            short = f"{player} {what} {format_money(amount)} with {format_money(held)}"
            yield source.irregular("overdraft", player, f"overdraft, as {short} in the bankroll")

    def left_owing(self) -> Iterator[Draft]:
        """Lists the players who were covered at the time, and have spent the same chips since."""
        for player, bankroll in self._bankrolls.items():
            if bankroll.balance < 0 and bankroll.moved < 0 and not bankroll.overdrawn_on:
                owing = f"overdraft, as {player} is left owing {format_money(-bankroll.balance)}"
                yield bankroll.last.irregular("overdraft", player, owing)

    def _bankroll(self, source: Source, player: str) -> _Bankroll:
        at = source.paper.at
        if player not in self._bankrolls:
            changes = accounts.changes_after(self._db, player, at - timedelta.resolution)
            self._bankrolls[player] = _Bankroll(
                opening=accounts.funds(self._db, player).balance,
                later=sorted(((when, -amount) for when, amount in changes), reverse=True),
                unreached=sum(amount for _, amount in changes),
                last=source,
            )
        bankroll = self._bankrolls[player]
        # Within one moment, what came in is taken to have come first.
        while bankroll.later and bankroll.later[-1] < (to_micros(at), 0):
            bankroll.unreached += bankroll.later.pop()[1]
        return bankroll
