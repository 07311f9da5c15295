"""One pass over a sheet: whom it names, what is new on it, and what was irregular."""

from collections.abc import Callable, Iterator
from functools import cache, reduce

from reddog_ledger.books.books import Books
from reddog_ledger.imports.live import LiveEntries
from reddog_ledger.imports.overdrafts import Overdrafts
from reddog_ledger.imports.sheets.cage import PaperSlip
from reddog_ledger.imports.sheets.doubts import Doubts
from reddog_ledger.imports.sheets.faults import Faults
from reddog_ledger.imports.sheets.hands import PaperHand
from reddog_ledger.imports.source import Source
from reddog_ledger.rules import streams
from reddog_ledger.rules.drafts import Draft
from reddog_ledger.rules.imports import is_large
from reddog_ledger.rules.player import evolve, is_under_age
from reddog_ledger.text import near_match
from reddog_schemas.errors import NextStep, Refused, step
from reddog_schemas.money import format_money
from reddog_schemas.record import Record
from reddog_schemas.text import id_key

_MOST_SUGGESTIONS = 20
"""A suggestion searches the whole register, and in the wrong house's sheet every id is unknown."""


class Intake:
    def __init__(self, books: Books, faults: Faults) -> None:
        self.books, self.faults, self.calendar = books, faults, books.house.calendar
        self.added = self.skipped = 0
        self.warnings: list[str] = []
        self.live, self.doubts = LiveEntries(books), Doubts()
        self.overdrafts = Overdrafts(books.db)
        self.new_rows: dict[int, PaperSlip | PaperHand | None] = {}
        """Each row that adds anything, with its slip or hand."""
        self.names: dict[str, str] = {}
        """The names to keep outside the log, by player."""
        # These stay the same throughout an import, and the books would drop them as it grows.
        self._history = cache(self._stored_history)
        self._known: Callable[[str], list[str]] = cache(self._register)
        self._unknown: dict[tuple[str, str], Refused] = {}
        self.table_state = cache(books.table)

    def player(self, row: int, typed: str) -> str | None:
        """The id as first registered, or None with the fault noted."""
        if self._history(typed):
            return self.books.player(typed).id
        self._note_unknown(
            row, "player", typed, step("import players", "FILE", purpose="Add them first")
        )
        return None

    def table(self, row: int, typed: str) -> str | None:
        if self.books.last(streams.table(typed)):
            return self.table_state(typed).id
        self._note_unknown(row, "table", typed, step("table open", typed, purpose="To open it"))
        return None

    def earlier(self, key: str) -> Record | None:
        """The record that carries this ref, from an earlier import."""
        position = self.books.log.first_use(key)
        return self.books.record(position) if position else None

    def note_if_large(self, row: int, what: str, amount: int) -> None:
        if is_large(house := self.books.house, amount):
            line = f"{format_money(house.large)}, the house's line for a large amount"
            self.doubts.add("large", row, f"The {what} of {format_money(amount)} is above {line}.")

    def exclusion(self, source: Source, player: str) -> Iterator[Draft]:
        """An exclusion that was entered later counts too, as it may have waited on paper."""
        history = self._history(player)
        if len(history) == 1:
            return
        if is_under_age(self.books, self.books.player(player), source.day):
            yield source.irregular("excluded", player, f"{player} was under age")
        then = reduce(evolve, (record for record in history if record.at <= source.paper.at), None)
        if then and then.excluded_on(source.day):
            yield source.irregular("excluded", player, f"{player} was excluded from play")
        elif self.books.player(player).excluded_on(self.books.today):
            yield source.irregular(
                "excluded", player, f"{player} has since been excluded from play"
            )

    def _stored_history(self, typed: str) -> list[Record]:
        return [*self.books.log.latest_first(streams.player(typed), self.books.position)][::-1]

    def _note_unknown(self, row: int, what: str, typed: str, to_add: NextStep) -> None:
        if (what, typed) not in self._unknown:
            known = self._known(what) if len(self._unknown) < _MOST_SUGGESTIONS else []
            padded = [id for id in known if id.lstrip("0") == id_key(typed)]
            hint, steps = near_match(typed, known).strip(), [to_add]
            if padded:
                hint = f"Did a spreadsheet drop the zeros of {padded[0]}? Format ids as text."
                steps = []
            cause = f"There is no {what} {typed}."
            self._unknown[what, typed] = Refused(f"unknown_{what}", cause, hint, steps=steps)
        self.faults.add(row, what, self._unknown[what, typed])

    def _register(self, what: str) -> list[str]:
        if what == "table":
            return [table.id for table in self.books.tables()]
        return [player.id for player in self.books.players()]
