"""The state of the house at one position of its log, which `decide` and `check` both read.

Each subject is the fold of one stream, and is folded only when it is asked for. So a command costs
the same however long the log is, and an audit can begin at any position.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date, datetime
from typing import Any, Protocol

from reddog_ledger.errors import Refused, damaged, step
from reddog_ledger.game.hand import Hand, hand_id, parse_hand_id, table_of
from reddog_ledger.rules import (
    dispute,
    drawer,
    hand,
    house,
    imports,
    player,
    staff,
    streams,
    table,
    terminal,
    tray,
)
from reddog_ledger.rules.calendar import ONE_DAY
from reddog_ledger.rules.dispute import Dispute
from reddog_ledger.rules.drawer import Drawer
from reddog_ledger.rules.hand import Numbers
from reddog_ledger.rules.house import House
from reddog_ledger.rules.meaning import postings
from reddog_ledger.rules.player import Player
from reddog_ledger.rules.staff import Staff
from reddog_ledger.rules.table import Table
from reddog_ledger.rules.terminal import Terminal
from reddog_ledger.rules.tray import Tray
from reddog_ledger.text import id_key, near_match, parse_id
from reddog_schemas.events.table import TableState
from reddog_schemas.record import Record
from reddog_schemas.settings import Rules

_EVOLVE: dict[str, Any] = {
    "house": house.evolve,
    "player": player.evolve,
    "staff": staff.evolve,
    "terminal": terminal.evolve,
    "table": table.evolve,
    "tray": tray.evolve,
    "drawer": drawer.evolve,
    "dispute": dispute.evolve,
}
_FRESH_STARTS = ("TableOpened", "TrayCounted", "DrawerOpened")
"""Nothing before one of these matters to its stream's state, so a fold can begin there."""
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

    def first_use(self, ref: str) -> int | None: ...

    def balance(self, player: str, until: int) -> int: ...

    def hand_numbers(self, table: str, until: int) -> Numbers: ...


class State:
    def __init__(self, log: Log) -> None:
        self.log = log
        self.position = 0
        self.forget()

    def forget(self) -> None:
        self._stored = self.position
        """Only the records after this position may be missing from `log`."""
        self._folded: dict[str, Any] = {}
        self._last: dict[str, Record | None] = {}
        self._records: dict[int, Record] = {}
        self._numbers: dict[str, Numbers] = {}
        self._balances: dict[str, int] = {}
        self._moved = Counter[str]()
        self._begun: list[str] = []
        self._paper: imports.PaperRun | None = None

    def move_to(self, position: int, changed: Iterable[str] | None = None) -> None:
        """Pass over records that others wrote. `changed` are their streams, if those are known."""
        moved, self.position = position != self.position, position
        if changed is None:
            self.forget()
        elif moved:
            self._stored, self._balances, self._paper = position, {}, None
            for stream in changed:
                self._folded.pop(stream, None)
                self._last.pop(stream, None)
                self._numbers.pop(table_of(streams.hand_in(stream) or ""), None)

    def evolve(self, record: Record) -> None:
        stream, event = record.stream, record.event
        # An import that began before this state did is read back only if its end asks for it.
        is_followed = record.paper and (self._paper or not self._last_is_paper())
        self._paper = imports.evolve(self._paper, record) if is_followed else None
        for _, (book, holder), (other_book, other), amount in postings(record):
            if book == "bankroll":
                self._moved[holder] -= amount
            if other_book == "bankroll":
                self._moved[other] += amount
        try:
            if (kind := streams.kind(stream)) == "hand" or kind in _EVOLVE:
                self._folded[stream] = self._evolved(self._fold(stream), record)
            if kind == "hand" and event.type == "HandOpened":
                self._number(record)
            elif record.version == 1:
                self._begun.append(stream)
        finally:
            # An audit carries on past a record that makes no sense.
            self._last[stream] = self._records[record.position] = record
            self.position = record.position

    def stored(self) -> Counter[str]:
        """Note that `log` now holds every record so far, and give what they moved, by player."""
        moved, self._moved, self._stored = self._moved, Counter(), self.position
        self._begun = []
        for id in moved.keys() & self._balances.keys():
            self._balances[id] += moved[id]
        self._trim()
        return moved

    @property
    def is_stored(self) -> bool:
        """Whether `log` holds every record so far."""
        return self._stored == self.position

    # Records

    def last(self, stream: str) -> Record | None:
        if stream not in self._last:
            self._last[stream] = self.log.last(stream, self._stored)
        return self._last[stream]

    def next_version(self, stream: str, position: int) -> int:
        """For a record at this position. One that cannot be read still takes up its version."""
        last = self.last(stream)
        lost = self.log.unreadable_version(stream, position - 1)
        return max(last.version if last else 0, lost) + 1

    def stream(self, name: str) -> list[Record]:
        return [*self.latest_first(name)][::-1]

    def latest_first(self, stream: str) -> Iterator[Record]:
        unstored = map(self._records.get, range(self.position, self._stored, -1))
        yield from (record for record in unstored if record and record.stream == stream)
        yield from self.log.latest_first(stream, self._stored)

    def find(self, position: int) -> Record | None:
        if position not in self._records and 0 < position <= self._stored:
            self._trim()
            if record := self.log.record(position):
                self._records[position] = record
        return self._records.get(position)

    def last_is(self, type: str) -> bool:
        last = self.find(self.position)
        return last is not None and last.event.type == type

    def count(self, prefix: str) -> int:
        return len(self._streams(prefix))

    def record(self, position: int) -> Record:
        if record := self.find(position):
            return record
        raise Refused(
            "unknown_record",
            f"There is no record {position}; the log ends at {self.position}.",
            "Find the position on the receipt.",
            steps=[step("report statement", "PLAYER", purpose="Or see")],
        )

    # The house

    @property
    def house(self) -> House:
        found: House | None = self._fold(streams.HOUSE)
        if found is None:
            raise damaged("The log does not begin with the ledger's opening record.")
        return found

    @property
    def closed_through(self) -> date:
        last = self.last(streams.DAYS)
        return last.event.day if last and last.event.type == "DayClosed" else date.min

    def day_at(self, instant: datetime) -> date:
        """The gaming day then, which after an early close is the next one."""
        return max(self.house.calendar.day_of(instant), self.closed_through + ONE_DAY)

    @property
    def paper_run(self) -> imports.PaperRun | None:
        """The import that is under way, if the last record came from paper."""
        if self._paper is None:
            start = self.position
            while (record := self.find(start)) and record.paper:
                start -= 1
            for position in range(start + 1, self.position + 1):
                self._paper = imports.evolve(self._paper, self.record(position))
        return self._paper

    # People

    def player(self, id: str, until: int | None = None) -> Player:
        """The player that this id stands for, now or at `until`. After a merge that is another."""
        found, passed = self.player_as_registered(id), set()
        while found.merges and (into := found.leads_to(until)) and found.id not in passed:
            passed.add(found.id)
            found = self.player_as_registered(into)
        return found

    def ids_of(self, player: str) -> list[str]:
        """This id first, and then every one that was merged into it."""
        ids = [player]
        for id in ids:
            ids += (
                each.other for each in self.player_as_registered(id).links if each.other not in ids
            )
        return ids

    def player_as_registered(self, id: str) -> Player:
        found: Player | None = self._fold(streams.player(id))
        return found or self._unknown("player", streams.PLAYERS, id, "player add", "To add them")

    def players(self) -> list[Player]:
        return [each for each in self._all(streams.PLAYERS) if not each.leads_to()]

    def balance(self, player: str) -> int:
        if player not in self._balances:
            self._balances[player] = self.log.balance(player, self._stored)
        return self._balances[player] + self._moved[player]

    def remembers_balance(self, player: str) -> bool:
        return player in self._balances

    def staff(self, id: str) -> Staff:
        found: Staff | None = self._fold(streams.staff(id))
        if found is None:
            # What was typed is never repeated, as it may be a PIN typed in the wrong place.
            see = step("staff list", purpose="See")
            raise Refused("unknown_staff", "Nobody on the staff has that id.", steps=[see])
        return found

    def all_staff(self) -> list[Staff]:
        return self._all(streams.STAFF)

    def terminal(self, id: str) -> Terminal | None:
        found: Terminal | None = self._fold(streams.terminal(id))
        return found

    def terminals(self) -> list[Terminal]:
        return self._all(streams.TERMINALS)

    # Tables and hands

    def table(self, id: str) -> Table:
        found: Table | None = self._fold(streams.table(id))
        return found or self._unknown("table", streams.TABLES, id, "table open", "To open it")

    def tables(self) -> list[Table]:
        return self._all(streams.TABLES)

    def tray(self, table: str) -> Tray:
        return self._fold(streams.tray(table)) or Tray()

    def rules_at(self, position: int) -> Rules:
        record = self.find(position)
        if record and isinstance(record.event, TableState):
            return record.event.rules
        raise damaged(f"Record {position} should hold a table's rules, and does not.")

    def hand(self, id: str, until: int | None = None) -> Hand:
        """As it stands, or as it stood at the position `until`."""
        found: Hand | None = self._fold(streams.hand(id))
        if found is None:
            found = self._fold(streams.hand(self._spelled_as_stored(id)))
        if found is None:
            raise damaged(f"The first record of {id} is missing.")
        last = self.last(streams.hand(found.id))
        if until is None or (last and last.position <= until):
            return found
        first, *rest = self.hand_records(found.id)
        return self.fold_hand([first, *(record for record in rest if record.position <= until)])

    def hand_of(self, record: Record) -> Hand:
        return self.hand(record.stream.removeprefix(streams.HANDS))

    def hand_records(self, id: str) -> list[Record]:
        return self.stream(streams.hand(id)) or self.stream(streams.hand(self.hand(id).id))

    def fold_hand(self, records: Iterable[Record]) -> Hand:
        folded = None
        for record in records:
            folded = hand.evolve(folded, record, self.rules_at)
        if folded is None:
            raise damaged("The first record of a hand is missing.")
        return folded

    def hand_numbers(self, table: str) -> Numbers:
        if table not in self._numbers:
            self._numbers[table] = self.log.hand_numbers(table, self._stored)
        return self._numbers[table]

    def latest_hand(self, table: str) -> Hand | None:
        """The last one dealt live, which is the only one that can be open."""
        number = self.hand_numbers(table).live
        return self.hand(hand_id(table, number)) if number else None

    def open_hand(self, table: str) -> Hand | None:
        latest = self.latest_hand(table)
        return latest if latest and latest.is_open else None

    # Drawers

    def drawer(self, id: str) -> Drawer:
        found: Drawer | None = self._fold(streams.drawer(id))
        return found or self._unknown("drawer", streams.DRAWERS, id, "drawer open", "To open it")

    def drawers(self) -> list[Drawer]:
        return self._all(streams.DRAWERS)

    # Disputes

    def dispute(self, id: str) -> Dispute:
        id = dispute.parse_dispute_id(id)
        found: Dispute | None = self._fold(streams.dispute(id))
        if found is None:
            see = step("dispute list", purpose="See")
            raise Refused("unknown_dispute", f"There is no dispute {id}.", steps=[see])
        return found

    def disputes(self) -> list[Dispute]:
        return self._all(streams.DISPUTES)

    def _last_is_paper(self) -> bool:
        last = self.find(self.position)
        return bool(last and last.paper)

    def _fold(self, stream: str) -> Any:
        if stream not in self._folded:
            self._trim()
            folded, records = None, []
            if self._last.get(stream, True):
                for record in self.log.latest_first(stream, self._stored):
                    records.append(record)
                    if record.event.type in _FRESH_STARTS:
                        break
            for record in reversed(records):
                folded = self._evolved(folded, record)
            self._folded[stream], self._last[stream] = folded, records[0] if records else None
        return self._folded[stream]

    def _evolved(self, before: Any, record: Record) -> Any:
        kind = streams.kind(record.stream)
        if kind == "hand":
            return hand.evolve(before, record, self._rules_or_default)
        return _EVOLVE[kind](before, record)

    def _rules_or_default(self, position: int) -> Rules:
        """The audit reports a hand that names no rules, and its table must still be usable."""
        event = (record := self.find(position)) and record.event
        return event.rules if isinstance(event, TableState) else Rules()

    def _number(self, opened: Record) -> None:
        table, number = parse_hand_id(streams.hand_in(opened.stream) or "")
        live = self.hand_numbers(table).live if opened.paper else number
        self._numbers[table] = Numbers(number, live)

    def _all(self, prefix: str) -> list[Any]:
        return list(filter(None, map(self._fold, self._streams(prefix))))

    def _streams(self, prefix: str) -> list[str]:
        stored = self.log.streams(prefix, self._stored)
        return list(dict.fromkeys([*stored, *(s for s in self._begun if s.startswith(prefix))]))

    def _spelled_as_stored(self, typed: str) -> str:
        at, number = parse_hand_id(typed)
        id = hand_id(self.table(at).id, number)
        if not self.last(streams.hand(id)):
            see = step("hand list", "--table", table_of(id), purpose="See")
            raise Refused("unknown_hand", f"There is no hand {id}.", steps=[see])
        return id

    def _unknown(self, what: str, prefix: str, typed: str, command: str, purpose: str) -> Any:
        """Refuse an id that is not registered. Only the ids that sort near it are suggested."""
        id = parse_id(typed, what)
        near = self.log.streams(prefix, self._stored, near=prefix + id_key(id))
        suggestion = near_match(
            id, (name.removeprefix(prefix) for name in near), lambda key: self._id_in(prefix + key)
        )
        raise Refused(
            f"unknown_{what}",
            f"There is no {what} {id}.",
            suggestion.strip(),
            steps=[step(command, id, purpose=purpose)],
        )

    def _id_in(self, stream: str) -> str:
        return str(getattr(self._fold(stream), "id", stream))

    def _trim(self) -> None:
        """What is not stored yet is known only here, so nothing is dropped while there is any."""
        remembered = len(self._last) + len(self._records)
        if remembered > _MOST_REMEMBERED and self.is_stored:
            self._folded, self._last, self._records = {}, {}, {}
