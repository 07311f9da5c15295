"""Entries that were keyed live and may be the same as one on paper.

A terminal can fail just after it has taken an entry, and a slip can be keyed once the terminal is
back. So a live entry matches from an hour before the paper's time to the end of that gaming day.
"""

from bisect import bisect_left
from collections import defaultdict
from datetime import date, datetime, timedelta
from functools import cache

from reddog_ledger.books.books import Books
from reddog_ledger.imports.sheets.cage import PaperSlip
from reddog_ledger.imports.sheets.hands import PaperHand
from reddog_ledger.projections import accounts, hands
from reddog_ledger.rules import streams
from reddog_ledger.rules.calendar import ONE_DAY, to_micros
from reddog_schemas.record import Record
from reddog_schemas.text import id_key

_CLOCKS_MAY_DIFFER = timedelta(hours=1)


class LiveEntries:
    """Ask about slips in the order of time, each before it is posted."""

    def __init__(self, books: Books) -> None:
        self._books, self._calendar = books, books.house.calendar
        self._movements: dict[str, dict[int, list[int]]] = {}
        self._keyed = cache(self._keyed_live)
        self._hands = cache(self._hands_of)

    def slip(self, slip: PaperSlip) -> Record | None:
        """A buy-in or cash-out of the same player and amount, which has not been reversed."""
        earliest, latest = self._window(slip.at)
        if slip.player not in self._movements:
            by_amount = self._movements[slip.player] = defaultdict(list)
            for position, amount in accounts.unstaked_since(self._books.db, slip.player, earliest):
                by_amount[amount].append(position)
        amount = slip.amount if slip.type == "buy-in" else -slip.amount
        if amount not in self._movements[slip.player]:
            return None
        keyed = self._keyed(slip.player, amount)
        first = bisect_left(keyed, earliest, key=lambda record: record.at)
        return next((record for record in keyed[first : first + 1] if record.at <= latest), None)

    def hand(self, paper: PaperHand) -> str | None:
        """The id of a hand at the same table with the same cards, and a player in common."""
        earliest, latest = self._window(paper.at)
        players = {id_key(seat.player) for seat in paper.seats}
        for day in sorted({self._calendar.day_of(earliest), paper.day, paper.day + ONE_DAY}):
            for row in self._hands(day).get((paper.key[0], *sorted(paper.cards)), ()):
                shared = players.intersection(map(id_key, row.players.split()))
                if shared and to_micros(earliest) <= row.at <= to_micros(latest):
                    return row.id
        return None

    def _window(self, at: datetime) -> tuple[datetime, datetime]:
        day_ends = self._calendar.start_of(self._calendar.day_of(at) + ONE_DAY)
        return at - _CLOCKS_MAY_DIFFER, max(at + _CLOCKS_MAY_DIFFER, day_ends)

    def _keyed_live(self, player: str, amount: int) -> list[Record]:
        return [
            record
            for record in map(self._books.record, self._movements[player][amount])
            if record.event.type in ("BoughtIn", "CashedOut") and not record.paper
            if not self._books.last(streams.reversal(record.position))
        ]

    def _hands_of(self, day: date) -> dict[tuple[str, ...], list[hands.HandRow]]:
        found = defaultdict(list)
        for row in hands.dealt_live(self._books.db, day):
            found[id_key(row.table_id), *sorted(row.cards.split())].append(row)
        return found
