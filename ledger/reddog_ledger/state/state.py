"""The state of the house at one position of its log, which `decide` and `check` both read."""

from collections.abc import Iterable
from datetime import date, datetime
from functools import reduce
from typing import Any

from reddog_ledger.game.hand import Hand, hand_id, parse_hand_id, table_of
from reddog_ledger.state import streams
from reddog_ledger.state.folded import (
    Dispute,
    Drawer,
    Player,
    Staff,
    Table,
    Terminal,
    Tray,
    as_it_stood,
    evolve_hand,
    evolve_player,
)
from reddog_ledger.state.folds import Folds
from reddog_ledger.values.calendar import ONE_DAY
from reddog_ledger.values.errors import damaged
from reddog_ledger.values.text import near_match
from reddog_schemas.errors import Refused, step
from reddog_schemas.events.table import TableState
from reddog_schemas.record import Record
from reddog_schemas.settings import Rules
from reddog_schemas.text import id_key, parse_dispute_id, parse_id


class State(Folds):
    """Each subject by its id, with a refusal for an id that is not known."""

    def day_at(self, instant: datetime) -> date:
        """The gaming day then, which after an early close is the next one."""
        day, closed = self.house.calendar.day_of(instant), self.closed_through
        return day if day > closed else closed + ONE_DAY

    # People

    def player(self, id: str, until: int | None = None) -> Player:
        """The player that this id stands for, now or at `until`. After a merge that is another."""
        found, passed = self.player_as_registered(id), set()
        while found.merges and (into := found.leads_to(until)) and found.id not in passed:
            passed.add(found.id)
            found = self.player_as_registered(into)
        return found

    def ids_of(self, player: str, until: int | None = None) -> list[str]:
        """This id first, and then every one that was merged into it, now or at `until`."""
        ids = [player]
        for id in ids:
            known: Player | None = self.player_as_registered(id)
            if until and (last := self.last(streams.player(id))) and last.position > until:
                then = (each for each in self.stream(last.stream) if each.position <= until)
                known = reduce(evolve_player, then, None)
            ids += (each.other for each in (known.links if known else ()) if each.other not in ids)
        return ids

    def player_as_registered(self, id: str) -> Player:
        found: Player | None = self.fold(streams.player(id))
        return found or self._unknown("player", streams.PLAYERS, id, "player add", "To add them")

    def players(self) -> list[Player]:
        return [each for each in self._all(streams.PLAYERS) if not each.leads_to()]

    def staff(self, id: str) -> Staff:
        found: Staff | None = self.fold(streams.staff(id))
        if found is None:
            # What was typed is never repeated, as it may be a PIN typed in the wrong place.
            see = step("staff list", purpose="See")
            raise Refused("unknown_staff", "Nobody on the staff has that id.", steps=[see])
        return found

    def all_staff(self) -> list[Staff]:
        return self._all(streams.STAFF)

    def terminal(self, id: str) -> Terminal | None:
        found: Terminal | None = self.fold(streams.terminal(id))
        return found

    def terminals(self) -> list[Terminal]:
        return self._all(streams.TERMINALS)

    # Tables and hands

    def table(self, id: str) -> Table:
        found: Table | None = self.fold(streams.table(id))
        return found or self._unknown("table", streams.TABLES, id, "table open", "To open it")

    def tables(self) -> list[Table]:
        return self._all(streams.TABLES)

    def tray(self, table: str) -> Tray:
        return self.fold(streams.tray(table)) or Tray()

    def rules_at(self, position: int) -> Rules:
        record = self.find(position)
        if record and isinstance(record.event, TableState):
            return record.event.rules
        raise damaged(f"Record {position} should hold a table's rules, and does not.")

    def hand(self, id: str, until: int | None = None) -> Hand:
        """As it stands, or as it stood at the position `until`."""
        found: Hand | None = self.fold(streams.hand(id))
        if found is None:
            found = self.fold(streams.hand(self._spelled_as_stored(id)))
        if found is None:
            raise damaged(f"The first record of {id} is missing.")
        if until is None or until >= self.position:
            return found
        if (last := self.last(streams.hand(found.id))) and last.position <= until:
            return found
        first, *rest = self.hand_records(found.id)
        return self.fold_hand([first, *(record for record in rest if record.position <= until)])

    def hand_of(self, record: Record) -> Hand:
        """The hand that a record belongs to, as it stands now."""
        found = record.stream.startswith(streams.HANDS) and self.fold(record.stream)
        return found or self.hand(record.stream.removeprefix(streams.HANDS))

    def hand_records(self, id: str) -> list[Record]:
        return self.stream(streams.hand(id)) or self.stream(streams.hand(self.hand(id).id))

    def fold_hand(self, records: Iterable[Record]) -> Hand:
        folded = None
        for record in records:
            folded = evolve_hand(folded, record, self.rules_at)
        if folded is None:
            raise damaged("The first record of a hand is missing.")
        return folded

    def latest_hand(self, table: str) -> Hand | None:
        """The last one dealt live, which is the only one that can be open."""
        number = self.hand_numbers(table).live
        return self.hand(hand_id(table, number)) if number else None

    def open_hand(self, table: str) -> Hand | None:
        latest = self.latest_hand(table)
        return latest if latest and latest.is_open else None

    def open_hands(self) -> Iterable[Hand]:
        """At every table. They are found once and then followed, as each ante may ask."""
        if self._in_play is None:
            found = (self.open_hand(table.id) for table in self.tables())
            self._in_play = {hand.id: hand for hand in found if hand}
        return self._in_play.values()

    # Drawers

    def drawer(self, id: str) -> Drawer:
        found: Drawer | None = self.fold(streams.drawer(id))
        return found or self._unknown("drawer", streams.DRAWERS, id, "drawer open", "To open it")

    def drawers(self) -> list[Drawer]:
        return self._all(streams.DRAWERS)

    # What is kept beside the log. An audit has none of it, and takes the writer's word.

    def born(self, player: str) -> date | None:
        """The date of birth on their document."""
        return None

    def drawer_holds(self, opened: int) -> tuple[int, int] | None:
        """The cash and the chips that the drawer opened at this position should hold."""
        return None

    def tray_holds(self, period: int) -> int | None:
        """The chips that the tray should hold, if the period began with a count."""
        return None

    def tips_held(self, table: str) -> int | None:
        """The chips that the table's tip box should hold."""
        return None

    # Disputes

    def dispute(self, id: str) -> Dispute:
        id = parse_dispute_id(id)
        found: Dispute | None = self.fold(streams.dispute(id))
        if found is None:
            see = step("dispute list", purpose="See")
            raise Refused("unknown_dispute", f"There is no dispute {id}.", steps=[see])
        return found

    def disputes(self) -> list[Dispute]:
        return self._all(streams.DISPUTES)

    def pending_disputes(self, until: int | None = None) -> list[Dispute]:
        """Those that are open or owe notice, as they stand or as they stood at `until`."""
        until = until or self.position
        cases = self._disputes_among(self.log.pending_disputes(min(until, self._stored)))
        then = (as_it_stood(case, until) for case in cases if case.records[0].position <= until)
        return [case for case in then if case.owes_notice or not case.resolution]

    def disputes_about(self, hand: str, entry: int | None = None) -> list[Dispute]:
        cases = self._disputes_among(self.log.disputes_about(hand, entry, self._stored))
        return [case for case in cases if (case.claim.hand, case.claim.entry) == (hand, entry)]

    def _disputes_among(self, stored: list[str]) -> list[Dispute]:
        """These and any that have a record not yet stored, the oldest first."""
        names = {*stored, *(name for name in self._unstored if name.startswith(streams.DISPUTES))}
        return sorted(
            filter(None, map(self.fold, names)), key=lambda case: case.records[0].position
        )

    def _all(self, prefix: str) -> list[Any]:
        return list(filter(None, map(self.fold, self.streams_under(prefix))))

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
        return str(getattr(self.fold(stream), "id", stream))
