"""The stored log as an audit reads it: damaged anywhere, beside projections that may be wrong."""

from collections.abc import Iterator, Mapping

from reddog_ledger.books.stored_log import StoredLog
from reddog_ledger.projections import accounts, hands
from reddog_ledger.rules.state import State
from reddog_ledger.store.database import Database
from reddog_schemas.record import Record


class AuditedLog(StoredLog):
    def __init__(self, db: Database, bankrolls: Mapping[str, int] | None = None) -> None:
        super().__init__(db)
        self.lenient = True
        self.assumed: dict[str, int] = {}
        """Each bankroll that `balance` has given."""
        self.first_uses: dict[str, int] = {}
        """The first position of each ref that the page carries."""
        self.new_streams: set[str] = set()
        """The streams with no record before the page. Knowing them saves a query for each hand."""
        self._bankrolls = bankrolls
        self._has_hands, self._has_funds = db.has(hands.HANDS), db.has(accounts.MOVEMENTS)

    def last(self, stream: str, until: int) -> Record | None:
        return None if stream in self.new_streams else super().last(stream, until)

    def latest_first(self, stream: str, until: int) -> Iterator[Record]:
        return iter(()) if stream in self.new_streams else super().latest_first(stream, until)

    def first_use(self, ref: str) -> int | None:
        return self.first_uses.get(ref)

    def balance(self, player: str, until: int) -> int:
        """Until the earlier pages are done, the stored figure is the best guess."""
        if self._bankrolls is not None:
            balance = self._bankrolls[player]
        else:
            balance = accounts.funds(self.db, player, until).balance if self._has_funds else 0
        return self.assumed.setdefault(player, balance if isinstance(balance, int) else 0)

    def _likely_number(self, table: str, at_most: int, *, live: bool) -> int:
        return super()._likely_number(table, at_most, live=live) if self._has_hands else 0


def state_at(db: Database, position: int) -> State:
    state = State(AuditedLog(db))
    state.move_to(position)
    return state
