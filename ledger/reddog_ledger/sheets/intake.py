"""One pass over a sheet: whom it names, what is new on it, and what was irregular."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cache, reduce
from itertools import pairwise
from typing import Literal, NamedTuple

from reddog_ledger.projections import accounts, hands
from reddog_ledger.projections.books import Books
from reddog_ledger.sheets.rows import PaperHand, PaperSlip
from reddog_ledger.sheets.sheet import Doubts, Faults
from reddog_ledger.state import streams
from reddog_ledger.state.folded import evolve_player
from reddog_ledger.state.guards import is_large_on_paper, is_under_age, openings, was_open
from reddog_ledger.state.rule import Draft
from reddog_ledger.store.database import Database
from reddog_ledger.values.calendar import ONE_DAY, to_micros
from reddog_ledger.values.text import near_match
from reddog_schemas.answers.errors import NextStep
from reddog_schemas.errors import Refused, step
from reddog_schemas.events import Event
from reddog_schemas.events.house import Irregularity
from reddog_schemas.events.table import InDrawer
from reddog_schemas.money import format_money
from reddog_schemas.record import Paper, Record, Ref
from reddog_schemas.text import id_key

_CLOCKS_MAY_DIFFER = timedelta(hours=1)
Opening = tuple[Record, datetime | None]
"""A drawer's opening, and when it was closed."""
_A_MINUTE = timedelta(minutes=1)
_MOST_SUGGESTIONS = 20
"""A suggestion searches the whole register, and in the wrong house's sheet every id is unknown."""


class Source(NamedTuple):
    name: str
    day: date
    paper: Paper
    hand: str | None = None

    def draft(self, stream: str, event: Event, ref: Ref | None = None) -> Draft:
        return Draft(stream, event, self.paper, ref)

    def irregular(
        self, kind: Literal["overdraft", "limits", "excluded", "mispaid"], player: str, what: str
    ) -> Draft:
        detail = f"{self.name} of {self.day}: {what}"
        found = Irregularity(kind=kind, player=player, detail=detail, hand=self.hand)
        return self.draft(streams.IMPORTS, found)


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
        self._openings = cache(self._every_opening)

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

    def drawers_open_at(self, at: datetime) -> list[InDrawer]:
        found = []
        for id, (earliest_first, overlapping) in self._openings().items():
            begun = bisect_left(earliest_first, at + _A_MINUTE, key=lambda each: each[0].at)
            # Within the minute of a change of shift, the slip is the earlier one's.
            tried = *overlapping, *earliest_first[max(begun - 2, 0) : begun]
            near = (each for each in tried if was_open(*each, at))
            found += [InDrawer(id=id, opened=opening.position) for opening, _ in near][:1]
        return found

    def _every_opening(self) -> dict[str, tuple[list[Opening], list[Opening]]]:
        """Each drawer's by time, and those that outlast the next because the clock was set back."""
        found = {}
        for drawer in self.books.drawers():
            every = sorted(openings(self.books, drawer.id), key=lambda o: (o[0].at, o[0].position))
            pairs = pairwise(every)
            found[drawer.id] = every, [a for a, (b, _) in pairs if a[1] is None or a[1] > b.at]
        return found

    def earlier(self, key: str) -> Record | None:
        """The record that carries this ref, from an earlier import."""
        position = self.books.log.first_use(key)
        return self.books.record(position) if position else None

    def note_if_large(self, row: int, what: str, amount: int) -> None:
        if is_large_on_paper(house := self.books.house, amount):
            line = f"{format_money(house.large)}, the house's line for a large amount"
            self.doubts.add("large", row, f"The {what} of {format_money(amount)} is above {line}.")

    def exclusion(self, source: Source, player: str) -> Iterator[Draft]:
        """An exclusion that was entered later counts too, as it may have waited on paper."""
        history = self._history(player)
        if len(history) == 1:
            return
        if is_under_age(self.books, self.books.player(player), source.day):
            yield source.irregular("excluded", player, f"{player} was under age")
        then = reduce(
            evolve_player, (record for record in history if record.at <= source.paper.at), None
        )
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
