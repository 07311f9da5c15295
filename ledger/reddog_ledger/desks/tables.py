"""The pit: tables opened, changed, seated and closed."""

from collections.abc import Sequence
from datetime import date
from typing import Literal, TypedDict, Unpack

from reddog_ledger.books.books import Books
from reddog_ledger.books.posting import Draft
from reddog_ledger.desks.desk import Desk, try_checkpoint
from reddog_ledger.desks.seeds import clear_table
from reddog_ledger.errors import BadInput, Refused
from reddog_ledger.game.rules import check_rules
from reddog_ledger.projections import periods
from reddog_ledger.reports.receipts import receipt, table_receipt
from reddog_ledger.rules import streams
from reddog_ledger.rules.calendar import ONE_DAY
from reddog_ledger.rules.counts import checked_count
from reddog_ledger.rules.staff import Duty
from reddog_ledger.text import id_key, natural_order, parse_id, revised
from reddog_schemas.answers.receipts import Receipt, TableReceipt, TableRow, Tables
from reddog_schemas.base import Dealing
from reddog_schemas.events.table import (
    Count,
    RulesChanged,
    SeatsChanged,
    TableClosed,
    TableOpened,
    TableState,
)
from reddog_schemas.record import Record
from reddog_schemas.settings import SEATS, Rules


class RuleChanges(TypedDict, total=False):
    """The fields of `Rules`. One left out, or None, stays as it was."""

    cards: Dealing | None
    decks: int | None
    min_ante: int | None
    max_ante: int | None
    chips: tuple[int, ...] | None
    raises: Literal["equal", "up-to"] | None
    pays: tuple[int, ...] | None
    trips_pay: int | None
    cuts: bool | None


class TableDesk(Desk):
    def open_table(
        self,
        table: str,
        *,
        tray: int | Count | None = None,
        day: date | None = None,
        ref: str | None = None,
        **rules: Unpack[RuleChanges],
    ) -> TableReceipt:
        """Open a table with its opener. It keeps any earlier rules, unless they are changed."""
        typed = parse_id(table, "table")

        def decide(books: Books) -> list[Draft]:
            last = books.table(typed) if books.last(streams.table(typed)) else None
            if last and last.type != "TableClosed":
                advice = f"To change its limits: reddog table rules {last.table}"
                raise Refused("table_open", f"{last.table} is open already.", advice)
            settled = _revised_rules(last.rules if last else Rules(), rules)
            opened = TableOpened(
                table=last.table if last else typed,
                rules=settled,
                day=period_day(books, day),
                tray=None if tray is None else checked_count(tray, settled.chips),
            )
            return [Draft(streams.table(typed), opened)]

        request = "table open", id_key(typed), tray, day, _given(rules)
        return self._write(Duty.RUN_TABLE, request, decide, table_receipt, ref)

    def change_rules(
        self, table: str, *, ref: str | None = None, **rules: Unpack[RuleChanges]
    ) -> TableReceipt:
        """Change the limits, or any other rule, between hands."""

        def decide(books: Books) -> list[Draft]:
            state = books.open_table(table)
            changed = RulesChanged(table=state.table, rules=_revised_rules(state.rules, rules))
            if changed.rules == state.rules:
                cause = f"{state.table} has those rules already."
                raise Refused("no_change", cause, "Give a setting that differs.")
            cleared = clear_table(books, state.table, "change its rules")
            return [*cleared, Draft(streams.table(table), changed)]

        request = "table rules", id_key(table), _given(rules)
        return self._write(Duty.CHANGE_RULES, request, decide, table_receipt, ref)

    def close_table(
        self, table: str, *, tray: int | Count | None = None, ref: str | None = None
    ) -> TableReceipt:
        """Close a table with its closer, and sign a checkpoint."""

        def decide(books: Books) -> list[Draft]:
            state = books.open_table(table)
            period = periods.running(books.db, state.table)
            closer = None if tray is None else checked_count(tray, state.rules.chips)
            closed = TableClosed(
                table=state.table, rules=state.rules, period=period.id, tray=closer
            )
            return [*clear_table(books, state.table, "close"), Draft(streams.table(table), closed)]

        def answer(books: Books, record: Record) -> TableReceipt:
            return table_receipt(books, record, *try_checkpoint(books, record))

        return self._write(
            Duty.RUN_TABLE, ("table close", id_key(table), tray), decide, answer, ref
        )

    def seat_players(
        self, table: str, seats: Sequence[str | None], *, ref: str | None = None
    ) -> Receipt:
        """Say who sits where, from seat 1. Seats only help the dealer: a bet names its player."""
        keys = [player and id_key(player) for player in seats]
        taken = list(filter(None, keys))
        if len(keys) > SEATS or len(set(taken)) < len(taken):
            raise BadInput(
                "bad_seats", f"There are {SEATS} seats, one for each player.", "Check them."
            )

        def decide(books: Books) -> list[Draft]:
            state = books.open_table(table)
            ids = [books.player(player).id if player else None for player in seats]
            padded = (*ids, *[None] * (SEATS - len(ids)))
            return [Draft(streams.seats(table), SeatsChanged(table=state.table, seats=padded))]

        return self._write(Duty.DEAL, ("seats", id_key(table), keys), decide, receipt, ref)

    def table(self, table: str) -> TableRow:
        """One table: its rules, its seats and its last hand."""
        with self._reading() as books:
            return _table_row(books, books.table(table))

    def tables(self) -> Tables:
        """Every table that has been opened."""
        with self._reading() as books:
            in_order = sorted(books.tables(), key=lambda state: natural_order(state.table))
            return Tables(tables=tuple(_table_row(books, state) for state in in_order))


def period_day(books: Books, day: date | None) -> date:
    """The day for a period that starts now: an open one, and at the latest tomorrow."""
    if day and day <= books.closed_through:
        raise Refused("day_closed", f"{day} is closed.", f"The current day is {books.today}.")
    if day and abs(day - books.today) > ONE_DAY:
        cause = f"A period that starts now cannot belong to {day}."
        raise Refused("wrong_day", cause, f"Give {books.today}, or the day before or after.")
    return day or books.today


def _revised_rules(rules: Rules, changes: RuleChanges) -> Rules:
    rules = revised(rules, **changes)
    check_rules(rules)
    return rules


def _given(changes: RuleChanges) -> dict[str, object]:
    return {name: value for name, value in changes.items() if value is not None}


def _table_row(books: Books, state: TableState) -> TableRow:
    hand, seated = books.latest_hand(state.table), books.last(streams.seats(state.table))
    is_open, seats = state.type != "TableClosed", tuple[str | None, ...]([None] * SEATS)
    if is_open and seated and seated.event.type == "SeatsChanged":
        records = books.stream(streams.table(state.table))
        opened = max(record.position for record in records if record.event.type == "TableOpened")
        seats = seated.event.seats if seated.position > opened else seats
    return TableRow(
        table=state.table,
        open=is_open,
        rules=state.rules,
        seats=seats,
        hand=hand and hand.id,
        status=hand and hand.status,
    )
