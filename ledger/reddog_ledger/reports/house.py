"""Plain questions about the house, its staff, its tables and its terminals."""

import os
from datetime import date
from itertools import islice

from reddog_ledger.projections import entries
from reddog_ledger.projections.books import Books
from reddog_ledger.reports.receipts import entry_fields
from reddog_ledger.state import streams
from reddog_ledger.state.folded import Table, Terminal
from reddog_ledger.state.trays import running_period
from reddog_ledger.store import keys, side_tables, wrong_pins
from reddog_ledger.store.engines import access_notes
from reddog_ledger.subjects import clock
from reddog_ledger.subjects.staff import hash_token
from reddog_ledger.values.text import natural_order
from reddog_schemas.answers.cage import Entries, ListedEntry
from reddog_schemas.answers.receipts import (
    ClockInfo,
    HouseInfo,
    StaffList,
    StaffRow,
    TableRow,
    Tables,
)
from reddog_schemas.answers.terminals import TerminalReceipt, TerminalRow, Terminals
from reddog_schemas.errors import BadInput, caution
from reddog_schemas.events.cage import Reversible
from reddog_schemas.events.people import TerminalAdded
from reddog_schemas.reads import (
    ListCageEntries,
    ListStaff,
    ListTables,
    ListTerminals,
    RecentEntries,
    ShowClock,
    ShowHouse,
)
from reddog_schemas.record import Record
from reddog_schemas.settings import SEATS
from reddog_schemas.text import id_key

_MOST_ENTRIES, _AT_THE_CAGE = 200, 8
DISPLAYS = "/display/"
_SHOWN_ONCE = "The token was shown the first time. If it is lost, revoke the terminal and add it."


def house_info(books: Books, read: ShowHouse) -> HouseInfo:
    house = books.house
    return HouseInfo(
        ledger=books.db.name,
        origin=house.origin,
        timezone=house.calendar.zone.key,
        day_starts=house.calendar.day_starts,
        currency=house.currency,
        today=books.today,
        closed_through=books.closed_through if books.closed_through > date.min else None,
        records=books.head.position,
        head=books.head.hash.hex(),
        controls=house.controls,
        demo=house.demo,
        thresholds=house.thresholds,
        public_key=house.public_keys[-1],
        retired_keys=house.public_keys[:-1],
        key_files=keys.key_files(books.db),
        access=access_notes(books.db),
        large=house.large,
        min_age=house.controls_at(None).min_age,
        cash_patterns=house.patterns_at(None),
        **dict(house.profile),
        clock_doubt=_doubt_in_words(books),
    )


def clock_info(books: Books, read: ShowClock) -> ClockInfo:
    local, server, doubt = books.house.calendar.local, books.server_time, _doubt_in_words(books)
    return ClockInfo(
        now=local(books.now),
        last_record=local(books.record(books.position).at),
        server=server and local(server),
        in_doubt=bool(doubt),
        doubt=doubt,
    )


def _doubt_in_words(books: Books) -> str | None:
    doubt = books.clock_doubt()
    return clock.doubt_in_words(books, doubt) if doubt else None


def staff_list(books: Books, read: ListStaff) -> StaffList:
    rows, unlogged = [], wrong_pins.waiting(books.db)
    for staff in books.all_staff():
        until = staff.locked_until(books.now, sum(each.staff == staff.id for each in unlogged))
        rows.append(
            StaffRow(
                staff=staff.id,
                name=side_tables.name_of(books.db, "staff", staff.id),
                role=staff.role,
                active=staff.active,
                locked_until=until and books.house.calendar.local(until),
            )
        )
    return StaffList(staff=tuple(rows))


def table_list(books: Books, read: ListTables) -> Tables:
    in_order = sorted(books.tables(), key=lambda table: natural_order(table.id))
    return Tables(tables=tuple(table_row(books, table) for table in in_order))


def recent_entries(books: Books, read: RecentEntries) -> Entries:
    """Loose chips belong to no table, so those of the players who sit at this one are given."""
    if not 1 <= (limit := read.limit) <= _MOST_ENTRIES:
        raise BadInput("bad_number", f"The limit must be 1 to {_MOST_ENTRIES}.", "Change it.")
    table = books.table(read.table)
    seated = set(seats_at(books, table, books.position))
    elsewhere = entries.latest(books.db, "", _MOST_ENTRIES)
    loose = [row for row in elsewhere if row.kind in entries.LOOSE_CHIPS and row.player in seated]
    records = [books.record(row.position) for row in entries.latest(books.db, table.id, limit)]
    records += (books.record(row.position) for row in loose[:limit] if row.position > table.opened)
    for stream in (
        streams.table(table.id),
        streams.tray(table.id),
        streams.checks(running_period(books, table.id)),
    ):
        records += islice(books.latest_first(stream), limit)
    return _latest(books, records, limit)


def cage_entries(books: Books, read: ListCageEntries) -> Entries:
    records = list[Record]()
    if read.drawer:
        rows = entries.of_drawer(books.db, books.drawer(read.drawer).opened)
        records += (books.record(row.position) for row in rows[-_AT_THE_CAGE:])
    for id in books.ids_of(books.player(read.player).id) if read.player else ():
        for stream in streams.bankroll(id), streams.debts(id):
            records += islice(books.latest_first(stream), _AT_THE_CAGE)
    return _latest(books, records, _AT_THE_CAGE)


def _latest(books: Books, records: list[Record], limit: int) -> Entries:
    by_position, listed = {record.position: record for record in records}, []
    for position, record in sorted(by_position.items())[-limit:]:
        is_reversed = books.last(streams.reversal(position)) is not None
        may_be = isinstance(record.event, Reversible) and not is_reversed
        fields = entry_fields(books, record)
        listed.append(ListedEntry(**fields, reversible=may_be, reversed=is_reversed))
    return Entries(entries=tuple(listed))


def table_row(books: Books, table: Table) -> TableRow:
    hand = books.latest_hand(table.id)
    return TableRow(
        table=table.id,
        open=table.is_open,
        rules=table.rules,
        seats=seats_at(books, table, books.position),
        hand=hand and hand.id,
        status=hand and hand.status,
        has_display=any(each.display for each in terminals_of(books, table.id)),
    )


def seats_at(books: Books, table: Table, position: int) -> tuple[str | None, ...]:
    """Who sat where at this position, which is since the table last opened."""
    seated = books.log.last(streams.seats(table.id), position) if table.is_open else None
    if not (seated and seated.position > table.opened and seated.event.type == "SeatsChanged"):
        return (None,) * SEATS
    # Two ids that have since been merged leave one seat.
    ids = [id and books.player(id).id for id in seated.event.seats]
    return tuple(None if id in ids[:index] else id for index, id in enumerate(ids))


def terminals_of(books: Books, table: str) -> list[Terminal]:
    tied = (each for each in books.terminals() if id_key(each.table or "") == id_key(table))
    return [each for each in tied if each.active]


def new_token() -> tuple[str, str]:
    """A token and its hash."""
    token = os.urandom(32).hex()
    return token, hash_token(token)


def with_token(added: TerminalReceipt, token: str) -> TerminalReceipt:
    """A repeated ref gives the first terminal, whose token is not this one."""
    if added.token_hash != hash_token(token):
        return added.model_copy(update={"cautions": (caution("token_shown", _SHOWN_ONCE),)})
    path = DISPLAYS + token if added.display else None
    return added.model_copy(update={"token": token, "path": path})


def terminal_receipt(books: Books, record: Record) -> TerminalReceipt:
    so_far = (each.event for each in books.log.latest_first(record.stream, record.position))
    added = next(event for event in so_far if isinstance(event, TerminalAdded))
    return TerminalReceipt(
        **entry_fields(books, record),
        name=added.terminal,
        table=added.table,
        display=added.display,
        token_hash=added.token_hash,
    )


def terminal_list(books: Books, read: ListTerminals) -> Terminals:
    rows = (
        TerminalRow(
            name=each.id,
            table=each.table,
            display=each.display,
            active=each.active,
            added=books.house.calendar.local(books.record(each.added).at),
        )
        for each in sorted(books.terminals(), key=lambda each: natural_order(each.id))
    )
    return Terminals(terminals=tuple(rows))
