"""Tables opened, changed, seated and closed."""

from collections.abc import Sequence
from typing import TypeVar

from reddog_ledger.game.odds import house_edge
from reddog_ledger.game.rules import check_rules
from reddog_ledger.state import streams
from reddog_ledger.state.duties import Duty
from reddog_ledger.state.folded import Table
from reddog_ledger.state.guards import (
    require_between_hands,
    require_new_id,
    require_open,
    require_player,
    require_table,
)
from reddog_ledger.state.house import House
from reddog_ledger.state.rule import Context, Decision, Doubts, Handler, NoMoney, Rulebook
from reddog_ledger.state.state import State
from reddog_ledger.state.trays import (
    require_period_day,
    require_running_period,
    running_period,
    void_if_empty,
)
from reddog_ledger.state.words import rules_in_words, tray_in_words
from reddog_ledger.values.money import check_count, counted
from reddog_schemas.commands.table import ChangeRules, CloseTable, OpenTable, SeatPlayers
from reddog_schemas.errors import BadInput, Refused, step
from reddog_schemas.events.table import (
    Count,
    RulesChanged,
    SeatsChanged,
    TableClosed,
    TableOpened,
    TableState,
)
from reddog_schemas.record import Record
from reddog_schemas.settings import SEATS, Rules, revised
from reddog_schemas.text import id_key

E = TypeVar("E", bound=TableState)


def open_table(state: State, command: OpenTable, context: Context) -> Decision:
    """A table that was open before keeps its id's spelling, and the rules that are not given."""
    earlier = _earlier(state, command.table)
    yield TableOpened(
        table=earlier.id if earlier else command.table,
        rules=revised(earlier.rules if earlier else Rules(), **command.rules),
        day=command.day or context.today,
        tray=None if command.tray is None else counted(command.tray),
    )


def change_rules(state: State, command: ChangeRules, context: Context) -> Decision:
    table = require_open(state.table(command.table))
    changed = RulesChanged(table=table.id, rules=revised(table.rules, **command.rules))
    yield from void_if_empty(state, table.id, context)
    yield changed


def close_table(state: State, command: CloseTable, context: Context) -> Decision:
    table = require_open(state.table(command.table))
    period = running_period(state, table.id)
    closer = None if command.tray is None else counted(command.tray)
    yield from void_if_empty(state, table.id, context)
    yield TableClosed(table=table.id, rules=table.rules, period=period, tray=closer)


def seat_players(state: State, command: SeatPlayers, context: Context) -> Decision:
    table = require_open(state.table(command.table))
    _require_seats(command.seats)
    ids = [state.player(seated).id if seated else None for seated in command.seats]
    yield SeatsChanged(table=table.id, seats=(*ids, *[None] * (SEATS - len(ids))))


class _TableRule(NoMoney[E]):
    def stream(self, event: E) -> str:
        return streams.table(event.table)


class TableOpenedRule(_TableRule[TableOpened]):
    duty = Duty.RUN_TABLE

    def sentence(self, event: TableOpened) -> str:
        return f"{event.table} opens, {tray_in_words(event.tray)}: {rules_in_words(event.rules)}"

    def check(self, state: State, record: Record, event: TableOpened) -> None:
        require_new_id(event.table, "table")
        if _earlier(state, event.table) and require_table(state, event.table).is_open:
            change = step("table rules", event.table, purpose="To change its limits")
            raise Refused("table_open", f"{event.table} is open already.", steps=[change])
        check_rules(event.rules)
        require_period_day(state, event.day, record.day)
        check_count(event.tray, event.rules.chips)

    def needs_approver(self, house: House, record: Record, event: TableOpened) -> str | None:
        return _if_counted(house, event.tray)

    def doubts(self, state: State, record: Record, event: TableOpened) -> Doubts:
        return _doubt_odds(event.rules)


class RulesChangedRule(_TableRule[RulesChanged]):
    duty, exception = Duty.CHANGE_RULES, "rules changed"

    def sentence(self, event: RulesChanged) -> str:
        return f"{event.table} changes its rules: {rules_in_words(event.rules)}"

    def check(self, state: State, record: Record, event: RulesChanged) -> None:
        table = require_open(require_table(state, event.table))
        check_rules(event.rules)
        if event.rules == table.rules:
            cause = f"{table.id} has those rules already."
            raise Refused("no_change", cause, "Give a setting that differs.")
        # A hand names the rules that it opened under, so new limits wait for the next.
        limits = {"min_ante": table.rules.min_ante, "max_ante": table.rules.max_ante}
        if revised(event.rules, **limits) != table.rules:
            require_between_hands(state, table.id, "change more than its limits")

    def doubts(self, state: State, record: Record, event: RulesChanged) -> Doubts:
        if house_edge(event.rules) != house_edge(state.table(event.table).rules):
            yield from _doubt_odds(event.rules)


class TableClosedRule(_TableRule[TableClosed]):
    duty = Duty.RUN_TABLE

    def sentence(self, event: TableClosed) -> str:
        return f"{event.table} closes, {tray_in_words(event.tray)}"

    def check(self, state: State, record: Record, event: TableClosed) -> None:
        table = require_open(require_table(state, event.table))
        require_running_period(state, table.id, event.period)
        if event.rules != table.rules:
            raise Refused("wrong_rules", f"{table.id} cannot change its rules as it closes.")
        check_count(event.tray, table.rules.chips)
        require_between_hands(state, table.id, "close")

    def needs_approver(self, house: House, record: Record, event: TableClosed) -> str | None:
        return _if_counted(house, event.tray)


class SeatsChangedRule(NoMoney[SeatsChanged]):
    duty = Duty.DEAL

    def stream(self, event: SeatsChanged) -> str:
        return streams.seats(event.table)

    def sentence(self, event: SeatsChanged) -> str:
        taken = [f"{number} {player}" for number, player in enumerate(event.seats, 1) if player]
        return f"Seats at {event.table}: {', '.join(taken) or 'all empty'}"

    def check(self, state: State, record: Record, event: SeatsChanged) -> None:
        require_open(require_table(state, event.table))
        _require_seats(event.seats)
        for seated in filter(None, event.seats):
            require_player(state, seated)


def _if_counted(house: House, tray: Count | None) -> str | None:
    """Format 2 asked for an approver even where nobody counted."""
    return "A count" if tray or house.format < 3 else None


def _doubt_odds(rules: Rules) -> Doubts:
    if (edge := house_edge(rules)) < 0:
        yield "odds", f"The odds favour the players: the house's edge is {float(edge):.1%}."


def _require_seats(seats: Sequence[str | None]) -> None:
    taken = [id_key(seated) for seated in seats if seated]
    if len(seats) > SEATS or len(set(taken)) < len(taken):
        raise BadInput("bad_seats", f"There are {SEATS} seats, one for each player.", "Check them.")


def _earlier(state: State, id: str) -> Table | None:
    return state.table(id) if state.last(streams.table(id)) else None


COMMANDS = (
    Handler(OpenTable, open_table, Duty.RUN_TABLE, askable=True, doubtful=True),
    Handler(ChangeRules, change_rules, Duty.CHANGE_RULES, doubtful=True),
    Handler(CloseTable, close_table, Duty.RUN_TABLE, askable=True, signs=True),
    Handler(SeatPlayers, seat_players, Duty.DEAL),
)
RULES: Rulebook = {
    TableOpened: TableOpenedRule(),
    RulesChanged: RulesChangedRule(),
    TableClosed: TableClosedRule(),
    SeatsChanged: SeatsChangedRule(),
}
