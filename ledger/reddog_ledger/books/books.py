"""The state of the house, its people, its tables and its hands, folded from the log on demand."""

from collections.abc import Sequence
from datetime import date

from reddog_ledger import clock
from reddog_ledger.errors import Refused, step
from reddog_ledger.game.hand import Hand, begin, evolve, hand_id, parse_hand_id
from reddog_ledger.projections import hands
from reddog_ledger.rules import streams
from reddog_ledger.rules.calendar import ONE_DAY
from reddog_ledger.rules.dispute import Dispute, fold_dispute, parse_dispute_id
from reddog_ledger.rules.house import House, fold_house
from reddog_ledger.rules.player import Player, fold_player
from reddog_ledger.rules.staff import Staff, fold_staff
from reddog_ledger.store import log
from reddog_ledger.store.database import Database
from reddog_ledger.text import near_match, parse_id
from reddog_schemas.events.table import TableState
from reddog_schemas.record import Record
from reddog_schemas.settings import Rules, Thresholds

_MOST_REMEMBERED = 2_000
_LONGEST_KEPT_UP = 50
"""A longer stream that grows, such as a bankroll in an import, is seldom wanted whole again."""


class Books:
    """Remembers each stream that it has read, until someone else appends to it."""

    def __init__(self, db: Database) -> None:
        self.db = db
        self.head = log.Head(0, b"")
        self.now = clock.now()
        self._streams: dict[str, list[Record]] = {}
        self._last: dict[str, Record | None] = {}
        self._records: dict[int, Record] = {}
        # An action asks for each of these several times. With each, the last record folded.
        self._house: tuple[Record, House] | None = None
        self._hand: tuple[Record, Hand] | None = None

    def refresh(self) -> None:
        """Call at the start of each transaction."""
        self.now = clock.now()
        if since := log.since(self.db, self.head):
            self.head, changed = since
            for name in changed:
                self._streams.pop(name, None)
                self._last.pop(name, None)
        else:
            self.forget()
            self.head = log.head(self.db)

    def forget(self) -> None:
        self._streams, self._last, self._records = {}, {}, {}

    def appended(self, record: Record, hashed: bytes) -> None:
        self.head = log.Head(record.position, hashed)
        self._last[record.stream] = record
        if record.version == 1:
            self._streams[record.stream] = [record]
        elif 0 < len(whole := self._streams.pop(record.stream, [])) < _LONGEST_KEPT_UP:
            self._streams[record.stream] = [*whole, record]

    def trim(self) -> None:
        """Call only when all that was appended is in the database."""
        if len(self._streams) + len(self._last) + len(self._records) > _MOST_REMEMBERED:
            self.forget()

    def stream(self, name: str) -> Sequence[Record]:
        if name not in self._streams:
            self.trim()
            self._streams[name] = log.stream(self.db, name)
        return self._streams[name]

    def last(self, name: str) -> Record | None:
        if name not in self._last:
            whole = self._streams.get(name)
            self._last[name] = log.last_in(self.db, name) if whole is None else [None, *whole][-1]
        return self._last[name]

    def record(self, position: int) -> Record:
        if position not in self._records:
            body = log.body_at(self.db, position) if 0 < position <= self.head.position else None
            if body is None:
                raise Refused(
                    "unknown_record",
                    f"There is no record {position}; the log ends at {self.head.position}.",
                    "Find the position on the receipt, or in: reddog report statement PLAYER",
                )
            self.trim()
            self._records[position] = log.decode(position, body)
        return self._records[position]

    @property
    def house(self) -> House:
        records = self.stream(streams.HOUSE)
        if not records or records[0].event.type != "LedgerOpened":
            raise log.damaged("The log does not begin with the ledger's opening record.")
        if self._house is None or self._house[0] is not records[-1]:
            self._house = records[-1], fold_house(records[0].event, records)
        return self._house[1]

    def thresholds_at(self, position: int | None) -> Thresholds:
        """Those in force then, so that a new setting does not change a closed day's reports."""
        for record in reversed(self.stream(streams.HOUSE)):
            event, in_force = record.event, position is None or record.position <= position
            if in_force and (event.type == "ThresholdsChanged" or event.type == "LedgerOpened"):
                return event.thresholds
        return self.house.thresholds

    @property
    def closed_through(self) -> date:
        last = self.last(streams.DAYS)
        return last.event.day if last and last.event.type == "DayClosed" else date.min

    @property
    def today(self) -> date:
        """The gaming day now, which after an early close is the next one."""
        return max(self.house.calendar.day_of(self.now), self.closed_through + ONE_DAY)

    def player(self, id: str) -> Player:
        if records := self.stream(streams.player(id)):
            return fold_player(records)
        known = [player.id for player in self.players()]
        raise _unknown("player", id, known, "player add", "To add them")

    def players(self) -> list[Player]:
        return [fold_player(self.stream(name)) for name in self._under(streams.PLAYERS)]

    def staff(self, id: str) -> Staff:
        if records := self.stream(streams.staff(id)):
            return fold_staff(records)
        known = [staff.id for staff in self.all_staff()]
        raise _unknown("staff", id, known, "staff add", "A manager can add them")

    def all_staff(self) -> list[Staff]:
        return [fold_staff(self.stream(name)) for name in self._under(streams.STAFF)]

    def table(self, id: str) -> TableState:
        if last := self.last(streams.table(id)):
            return _table_state(last)
        known = [table.table for table in self.tables()]
        raise _unknown("table", id, known, "table open", "To open it")

    def tables(self) -> list[TableState]:
        return [_table_state(last) for last in map(self.last, self._under(streams.TABLES)) if last]

    def open_table(self, id: str) -> TableState:
        table = self.table(id)
        if table.type == "TableClosed":
            advice = f"Next: reddog table open {table.table}"
            raise Refused("table_closed", f"{table.table} is closed.", advice)
        return table

    def rules_position(self, table: str) -> int:
        last = self.last(streams.table(table))
        return last.position if last else 0

    def rules_at(self, position: int) -> Rules:
        return _table_state(self.record(position)).rules

    def hand_records(self, id: str) -> Sequence[Record]:
        if records := self.stream(streams.hand(id)):
            return records
        typed, number = parse_hand_id(id)
        table = self.table(typed).table
        if records := self.stream(streams.hand(hand_id(table, number))):
            return records
        raise Refused(
            "unknown_hand",
            f"There is no hand {hand_id(table, number)}.",
            f"See: reddog hand list --table {table}",
        )

    def hand(self, id: str, until: int | None = None) -> Hand:
        """As it stands, or as it stood at the position `until`."""
        records = self.hand_records(id)
        if until is not None and until < records[-1].position:
            records = [records[0], *(record for record in records[1:] if record.position <= until)]
        hand, done = self._folded_so_far(records)
        for record in records[done:]:
            hand = evolve(hand, record.event)
        self._hand = records[-1], hand
        return hand

    def _folded_so_far(self, records: Sequence[Record]) -> tuple[Hand, int]:
        """The hand, and how many of these records are in it."""
        for done, record in enumerate(records, 1):
            if self._hand and self._hand[0] is record:
                return self._hand[1], done
        first = records[0]
        id = first.stream.removeprefix(streams.HANDS)
        if first.event.type != "HandOpened":
            raise log.damaged(f"The first record of {id} is missing.")
        rules = self.rules_at(first.event.rules)
        return begin(id, rules, first.event, on_paper=bool(first.paper)), 1

    def latest_hand(self, table: str) -> Hand | None:
        """The last one dealt live, which is the only one that can be open."""
        number = hands.last_number(self.db, table, live=True)
        return self.hand(hand_id(table, number)) if number else None

    def dispute(self, id: str, until: int | None = None) -> Dispute:
        id = parse_dispute_id(id)
        records = self.stream(streams.dispute(id))
        if not records or records[0].event.type != "DisputeOpened":
            raise Refused(
                "unknown_dispute", f"There is no dispute {id}.", "See: reddog dispute list"
            )
        known = [record for record in records if until is None or record.position <= until]
        return fold_dispute(records[0].event, known)

    def disputes(self) -> list[Dispute]:
        names = self._under(streams.DISPUTES)
        return [self.dispute(name.removeprefix(streams.DISPUTES)) for name in names]

    def _under(self, prefix: str) -> list[str]:
        return log.streams_under(self.db, prefix)


def _table_state(record: Record) -> TableState:
    event = record.event
    if event.type == "TableOpened" or event.type == "RulesChanged" or event.type == "TableClosed":
        return event
    raise log.damaged(f"Record {record.position} should hold a table's rules, and does not.")


def _unknown(what: str, typed: str, known: list[str], command: str, purpose: str) -> Refused:
    id = parse_id(typed, what)
    cause = f"There is no {what} {id}."
    steps = [step(command, id, purpose=purpose)]
    return Refused(f"unknown_{what}", cause, near_match(id, known).strip(), steps=steps)
