"""The log as it stands at one position, with each stream folded into the state of its subject.

A stream is folded only when it is asked for. So a command costs the same however long the log is,
and an audit can begin at any position.
"""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import cached_property
from typing import Any, Protocol

from reddog_ledger.game.hand import Hand, parse_hand_id, table_of
from reddog_ledger.state import streams
from reddog_ledger.state.folded import (
    Numbers,
    PaperRun,
    evolve_dispute,
    evolve_drawer,
    evolve_hand,
    evolve_paper,
    evolve_player,
    evolve_staff,
    evolve_table,
    evolve_terminal,
    evolve_tray,
)
from reddog_ledger.state.house import House, doubt_in_force, evolve_house
from reddog_ledger.state.postings import Posting
from reddog_ledger.values.errors import damaged
from reddog_schemas.commands import AnyCommand
from reddog_schemas.errors import Refused, step
from reddog_schemas.events import Event
from reddog_schemas.events.house import ClockDoubted
from reddog_schemas.events.table import TableState
from reddog_schemas.record import Record
from reddog_schemas.settings import Rules

_EVOLVE: dict[str, Any] = {
    "house": evolve_house,
    "player": evolve_player,
    "staff": evolve_staff,
    "terminal": evolve_terminal,
    "table": evolve_table,
    "tray": evolve_tray,
    "drawer": evolve_drawer,
    "dispute": evolve_dispute,
}
_FRESH_STARTS = ("TableOpened", "TrayCounted", "DrawerOpened")
"""Nothing before one of these matters to its stream's state, so a fold can begin there."""
_HOUSE_WIDE = frozenset({streams.HOUSE, streams.DAYS, streams.CLOCK})
"""Every record is checked against these streams, so what they say is kept as attributes."""
_FROM_HOUSE_WIDE = "house", "closed_through", "running_doubt"
_CACHED = "previous", *_FROM_HOUSE_WIDE
_MOST_REMEMBERED = 5_000


class Log(Protocol):
    """The stored log, as far as the position `until`."""

    def record(self, position: int) -> Record | None: ...

    def latest_first(self, stream: str, until: int) -> Iterator[Record]: ...

    def last(self, stream: str, until: int) -> Record | None: ...

    def streams(self, prefix: str, until: int, near: str | None = None) -> list[str]:
        """All of them in the order in which they began, or just some that sort near a name."""

    def unreadable_version(self, stream: str, until: int) -> int:
        """The highest that it has passed over in this stream, or 0."""

    def pending_disputes(self, until: int) -> list[str]:
        """The streams of those that were then open or owed notice, and perhaps of others."""

    def disputes_about(self, hand: str, entry: int | None, until: int) -> list[str]:
        """The streams of those on this hand or entry, and perhaps of others."""

    def first_use(self, ref: str) -> int | None: ...

    def balance(self, player: str, until: int) -> int: ...

    def hand_numbers(self, table: str, until: int) -> Numbers: ...


class Catalogue(Protocol):
    """What one subject may know of the others. `subjects.catalogue` is the only one."""

    def describe(self, event: Event) -> str: ...

    def postings_in(self, stream: str, event: Event) -> Sequence[Posting]: ...

    def is_askable(self, command: AnyCommand) -> bool: ...


class Folds:
    def __init__(self, log: Log, catalogue: Catalogue) -> None:
        self.log, self.catalogue = log, catalogue
        self.position = 0
        self.forget()

    # Moving on

    def forget(self) -> None:
        self._stored = self.position
        """Only the records after this position may be missing from `log`."""
        self._folded: dict[str, Any] = {}
        self._last: dict[str, Record | None] = {}
        self._records: dict[int, Record] = {}
        self._numbers: dict[str, Numbers] = {}
        self._balances: dict[str, int] = {}
        self._moved: dict[str, int] = {}
        self._unstored: dict[str, list[Record]] = {}
        """By stream."""
        self._paper: PaperRun | None = None
        self._in_play: dict[str, Hand] | None = None
        self._drop(*_CACHED)

    def move_to(self, position: int, changed: Iterable[str] | None = None) -> None:
        """Pass over records that others wrote. `changed` are their streams, if those are known."""
        moved, self.position = position != self.position, position
        if changed is None:
            self.forget()
        elif moved:
            self._stored, self._balances, self._paper = position, {}, None
            self._forget_streams(changed)

    def evolve(self, record: Record) -> Sequence[Posting]:
        """Take the record in, and give its postings."""
        stream, position, moved = record.stream, record.position, self._moved
        # An import that began before this state did is read back only if its end asks for it.
        is_followed = record.paper and (self._paper or not (self.previous and self.previous.paper))
        postings = self.catalogue.postings_in(stream, record.event)
        self._paper = evolve_paper(self._paper, record, postings) if is_followed else None
        for _, (book, holder), (other_book, other), amount in postings:
            if book == "bankroll":
                moved[holder] = moved.get(holder, 0) - amount
            if other_book == "bankroll":
                moved[other] = moved.get(other, 0) + amount
        try:
            if (kind := streams.kind(stream)) == "hand" or kind in _EVOLVE:
                self._folded[stream] = self._evolved(kind, self.fold(stream), record)
            if kind == "hand":
                self._follow_hand(record)
        finally:
            # An audit carries on past a record that makes no sense.
            self._last[stream] = self._records[position] = self.previous = record
            self._unstored.setdefault(stream, []).append(record)
            self.position = position
            if stream in _HOUSE_WIDE:
                self._drop(*_FROM_HOUSE_WIDE)
        return postings

    def stored(self) -> dict[str, int]:
        """Note that `log` now holds every record so far, and give what they moved, by player."""
        moved, self._moved, self._stored = self._moved, {}, self.position
        self._unstored = {}
        for id, amount in moved.items():
            if id in self._balances:
                self._balances[id] += amount
        self._trim()
        return moved

    @property
    def is_stored(self) -> bool:
        """Whether `log` holds every record so far."""
        return self._stored == self.position

    # What every record is checked against

    @cached_property
    def previous(self) -> Record | None:
        """The last record so far, if it can be read."""
        return self.find(self.position)

    @cached_property
    def house(self) -> House:
        found: House | None = self.fold(streams.HOUSE)
        if found is None:
            raise damaged("The log does not begin with the ledger's opening record.")
        return found

    @cached_property
    def closed_through(self) -> date:
        last = self.last(streams.DAYS)
        return last.event.day if last and last.event.type == "DayClosed" else date.min

    @cached_property
    def running_doubt(self) -> ClockDoubted | None:
        """The doubt about the clock that the last record was written under."""
        return doubt_in_force(self.house, self.last(streams.CLOCK), self.last(streams.DAYS))

    # Records

    def last(self, stream: str) -> Record | None:
        if stream not in self._last:
            self._last[stream] = self.log.last(stream, self._stored)
        return self._last[stream]

    def next_version(self, stream: str, position: int) -> int:
        """For a record at this position. One that cannot be read still takes up its version."""
        version = last.version if (last := self.last(stream)) else 0
        return max(version, self.log.unreadable_version(stream, position - 1)) + 1

    def stream(self, name: str) -> list[Record]:
        return [*self.latest_first(name)][::-1]

    def latest_first(self, stream: str) -> Iterator[Record]:
        yield from reversed(self._unstored.get(stream, ()))
        yield from self.log.latest_first(stream, self._stored)

    def find(self, position: int) -> Record | None:
        if position not in self._records and 0 < position <= self._stored:
            self._trim()
            if record := self.log.record(position):
                self._records[position] = record
        return self._records.get(position)

    def record(self, position: int) -> Record:
        if record := self.find(position):
            return record
        raise Refused(
            "unknown_record",
            f"There is no record {position}; the log ends at {self.position}.",
            "Find the position on the receipt.",
            steps=[step("report statement", "PLAYER", purpose="Or see")],
        )

    def just_before(self, *types: str, until: int | None = None) -> list[Event]:
        """The last events so far, or through `until`, as far back as they are of these types."""
        found, position = list[Event](), until or self.position
        while (record := self.find(position)) and record.event.type in types:
            found, position = [record.event, *found], position - 1
        return found

    def streams_under(self, prefix: str) -> list[str]:
        """In the order in which they began."""
        stored = self.log.streams(prefix, self._stored)
        return list(dict.fromkeys([*stored, *(s for s in self._unstored if s.startswith(prefix))]))

    # What the records add up to

    def fold(self, stream: str) -> Any:
        """The state of this stream's subject, or None if it has no records."""
        if stream not in self._folded:
            self._trim()
            folded, records, kind = None, [], streams.kind(stream)
            if self._last.get(stream, True):
                for record in self.log.latest_first(stream, self._stored):
                    records.append(record)
                    if record.event.type in _FRESH_STARTS:
                        break
            for record in reversed(records):
                folded = self._evolved(kind, folded, record)
            self._folded[stream], self._last[stream] = folded, records[0] if records else None
        return self._folded[stream]

    def postings(self, record: Record) -> Sequence[Posting]:
        return self.catalogue.postings_in(record.stream, record.event)

    def balance(self, player: str) -> int:
        if player not in self._balances:
            self._balances[player] = self.log.balance(player, self._stored)
        return self._balances[player] + self._moved.get(player, 0)

    def hand_numbers(self, table: str) -> Numbers:
        if table not in self._numbers:
            self._numbers[table] = self.log.hand_numbers(table, self._stored)
        return self._numbers[table]

    @property
    def paper_run(self) -> PaperRun | None:
        """The import that is under way, if the last record came from paper."""
        if self._paper is None:
            start = self.position
            while (record := self.find(start)) and record.paper:
                start -= 1
            for record in map(self.record, range(start + 1, self.position + 1)):
                self._paper = evolve_paper(self._paper, record, self.postings(record))
        return self._paper

    def _evolved(self, kind: str, before: Any, record: Record) -> Any:
        if kind == "hand":
            return evolve_hand(before, record, self._rules_or_default)
        return _EVOLVE[kind](before, record)

    def _rules_or_default(self, position: int) -> Rules:
        """The audit reports a hand that names no rules, and its table must still be usable."""
        event = (record := self.find(position)) and record.event
        return event.rules if isinstance(event, TableState) else Rules()

    def _follow_hand(self, record: Record) -> None:
        if record.event.type == "HandOpened":
            table, number = parse_hand_id(record.stream.removeprefix(streams.HANDS))
            live = self.hand_numbers(table).live if record.paper else number
            self._numbers[table] = Numbers(number, live)
        if self._in_play is not None and not record.paper and (now := self._folded[record.stream]):
            if now.is_open:
                self._in_play[now.id] = now
            else:
                self._in_play.pop(now.id, None)

    def _forget_streams(self, changed: Iterable[str]) -> None:
        self._drop(*_CACHED)
        self._in_play = None
        for stream in changed:
            self._folded.pop(stream, None)
            self._last.pop(stream, None)
            self._numbers.pop(table_of(streams.hand_in(stream) or ""), None)

    def _drop(self, *cached: str) -> None:
        for name in cached:
            vars(self).pop(name, None)

    def _trim(self) -> None:
        """What is not stored yet is known only here, so nothing is dropped while there is any."""
        if self.is_stored and len(self._last) + len(self._records) > _MOST_REMEMBERED:
            self._folded, self._last, self._records = {}, {}, {}
