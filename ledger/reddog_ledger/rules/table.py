"""Tables opened, changed, seated and closed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple, assert_never

from reddog_ledger.game.rules import check_rules, pay_table
from reddog_ledger.rules import hand, player, streams, tray
from reddog_ledger.rules.drafts import Context, Draft
from reddog_ledger.rules.spelling import check_new_id, check_spelling
from reddog_ledger.values.money import check_count, counted
from reddog_schemas.commands.table import OpenTable, TableCommand
from reddog_schemas.errors import BadInput, Refused, step
from reddog_schemas.events.table import RulesChanged, SeatsChanged, TableClosed, TableOpened
from reddog_schemas.record import Record
from reddog_schemas.settings import SEATS, Rules, revised
from reddog_schemas.text import id_key

if TYPE_CHECKING:
    from reddog_ledger.rules.state import State


class Table(NamedTuple):
    id: str
    rules: Rules
    position: int
    """That of the record that last gave its rules, which each hand names."""
    opened: int
    """The position at which it was last opened."""
    closed: TableClosed | None = None

    @property
    def is_open(self) -> bool:
        return self.closed is None


def evolve(table: Table | None, record: Record) -> Table | None:
    event, position = record.event, record.position
    if event.type == "TableOpened":
        return Table(event.table, event.rules, position, position)
    if table and event.type == "RulesChanged":
        return table._replace(rules=event.rules, position=position)
    if table and event.type == "TableClosed":
        return table._replace(rules=event.rules, position=position, closed=event)
    return table


def decide(state: State, command: TableCommand, context: Context) -> Iterator[Draft]:
    if command.type == "table open":
        yield Draft(streams.table(command.table), _opened(state, command, context))
        return
    id, rules, *_ = check_open(state.table(command.table))
    match command.type:
        case "table rules":
            changed = RulesChanged(table=id, rules=revised(rules, **command.rules))
            yield from hand.void_if_empty(state, id, context)
            yield Draft(streams.table(id), changed)
        case "table close":
            period = tray.running_period(state, id)
            closer = None if command.tray is None else counted(command.tray)
            yield from hand.void_if_empty(state, id, context)
            closed = TableClosed(table=id, rules=rules, period=period, tray=closer)
            yield Draft(streams.table(id), closed)
        case "seats":
            check_seats(command.seats)
            ids = [state.player(seated).id if seated else None for seated in command.seats]
            seats = (*ids, *[None] * (SEATS - len(ids)))
            yield Draft(streams.seats(id), SeatsChanged(table=id, seats=seats))
        case _:
            assert_never(command)


def _opened(state: State, command: OpenTable, context: Context) -> TableOpened:
    """A table that was open before keeps its id's spelling, and the rules that are not given."""
    earlier = _earlier(state, command.table)
    return TableOpened(
        table=earlier.id if earlier else command.table,
        rules=revised(earlier.rules if earlier else Rules(), **command.rules),
        day=command.day or context.today,
        tray=None if command.tray is None else counted(command.tray),
    )


def check(state: State, record: Record) -> None:
    event = record.event
    match event.type:
        case "TableOpened":
            _check_opening(state, record, event)
        case "RulesChanged":
            table = check_open(registered(state, event.table))
            check_rules(event.rules)
            if event.rules == table.rules:
                cause = f"{table.id} has those rules already."
                raise Refused("no_change", cause, "Give a setting that differs.")
            # A hand names the rules that it opened under, so new limits wait for the next.
            limits = {"min_ante": table.rules.min_ante, "max_ante": table.rules.max_ante}
            if revised(event.rules, **limits) != table.rules:
                hand.check_between_hands(state, table.id, "change more than its limits")
        case "TableClosed":
            table = check_open(registered(state, event.table))
            tray.check_placed(state, table.id, event.period)
            if event.rules != table.rules:
                raise Refused("wrong_rules", f"{table.id} cannot change its rules as it closes.")
            check_count(event.tray, table.rules.chips)
            hand.check_between_hands(state, table.id, "close")
        case "SeatsChanged":
            check_open(registered(state, event.table))
            check_seats(event.seats)
            for seated in filter(None, event.seats):
                player.registered(state, seated)


def registered(state: State, id: str) -> Table:
    """The table that a record names."""
    table = state.table(id)
    check_spelling(id, table.id, "table")
    return table


def check_open(table: Table) -> Table:
    if not table.is_open:
        raise Refused(
            "table_closed", f"{table.id} is closed.", steps=[step("table open", table.id)]
        )
    return table


def rules_of_paper(state: State, table: str, played: datetime) -> int:
    """The position of the rules that a hand on paper was played under.

    A seeded table goes over to physical cards when its terminal fails, and the log hears of that
    afterwards. So later rules serve, if they are the first to be physical and they pay the same.
    """
    since: list[tuple[int, Rules]] = []
    for record in state.latest_first(streams.table(table)):
        since.insert(0, (record.position, state.rules_at(record.position)))
        if record.at <= played:
            break
    position, then = since[0]
    physical = ((at, rules) for at, rules in since if rules.cards == "physical")
    return next((at for at, rules in physical if pay_table(rules) == pay_table(then)), position)


def check_seats(seats: Sequence[str | None]) -> None:
    taken = [id_key(seated) for seated in seats if seated]
    if len(seats) > SEATS or len(set(taken)) < len(taken):
        raise BadInput("bad_seats", f"There are {SEATS} seats, one for each player.", "Check them.")


def _check_opening(state: State, record: Record, event: TableOpened) -> None:
    check_new_id(event.table, "table")
    if _earlier(state, event.table) and registered(state, event.table).is_open:
        change = step("table rules", event.table, purpose="To change its limits")
        raise Refused("table_open", f"{event.table} is open already.", steps=[change])
    check_rules(event.rules)
    tray.check_period_day(state, event.day, record.day)
    check_count(event.tray, event.rules.chips)


def _earlier(state: State, id: str) -> Table | None:
    return state.table(id) if state.last(streams.table(id)) else None
