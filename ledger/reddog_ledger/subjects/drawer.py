"""A cashier's drawer. Each opening is known by the position of its count, as a period is."""

from datetime import date
from typing import TypeVar

from reddog_ledger.state import streams
from reddog_ledger.state.duties import Duty
from reddog_ledger.state.guards import (
    doubt_drawer_holds,
    if_large,
    require_drawer,
    require_new_id,
    require_spelling,
)
from reddog_ledger.state.house import House
from reddog_ledger.state.rule import Context, Decision, Doubts, Handler, NoMoney, Rulebook
from reddog_ledger.state.state import State
from reddog_schemas.commands.drawer import CloseDrawer, MoveFloat, OpenDrawer, RecountDrawer
from reddog_schemas.errors import Refused, step
from reddog_schemas.events.cage import (
    DrawerClosed,
    DrawerEvent,
    DrawerMoved,
    DrawerOpened,
    DrawerRecounted,
)
from reddog_schemas.events.table import InDrawer
from reddog_schemas.money import format_money as money
from reddog_schemas.record import Record

E = TypeVar("E", bound=DrawerEvent)


def open_drawer(state: State, count: OpenDrawer, context: Context) -> Decision:
    id = state.drawer(count.drawer).id if state.last(streams.drawer(count.drawer)) else count.drawer
    yield DrawerOpened(drawer=id, cash=count.cash, chips=count.chips)


def close_drawer(state: State, count: CloseDrawer, context: Context) -> Decision:
    drawer = state.drawer(count.drawer)
    yield DrawerClosed(drawer=drawer.id, opened=drawer.opened, cash=count.cash, chips=count.chips)


def recount_drawer(state: State, count: RecountDrawer, context: Context) -> Decision:
    id, wrong = state.drawer(count.drawer).id, state.record(count.replaces).event
    position = wrong.position if wrong.type == "DrawerRecounted" else count.replaces
    yield DrawerRecounted(
        drawer=id,
        opened=_opening_of_count(state, id, position),
        position=position,
        cash=count.cash,
        chips=count.chips,
        reason=count.reason,
    )


def move_float(state: State, command: MoveFloat, context: Context) -> Decision:
    drawer = state.drawer(command.drawer)
    yield DrawerMoved(
        drawer=InDrawer(id=drawer.id, opened=drawer.opened),
        way=command.way,
        cash=command.cash,
        chips=command.chips,
        reason=command.reason,
    )


class _DrawerRule(NoMoney[E]):
    def stream(self, event: E) -> str:
        return streams.drawer(event.drawer)

    def needs_approver(self, house: House, record: Record, event: E) -> str:
        return "A count"


class DrawerOpenedRule(_DrawerRule[DrawerOpened]):
    duty = Duty.RUN_DRAWER

    def sentence(self, event: DrawerOpened) -> str:
        return f"Drawer {event.drawer} opens with {_held(event)}"

    def check(self, state: State, record: Record, event: DrawerOpened) -> None:
        require_new_id(event.drawer, "drawer")
        if state.last(record.stream):
            require_spelling(event.drawer, (known := state.drawer(event.drawer)).id, "drawer")
            if known.is_open:
                close = step("drawer close", event.drawer, "--cash", "AMOUNT", "--chips", "AMOUNT")
                raise Refused("drawer_open", f"{event.drawer} is open already.", steps=[close])


class DrawerClosedRule(_DrawerRule[DrawerClosed]):
    duty = Duty.RUN_DRAWER

    def sentence(self, event: DrawerClosed) -> str:
        return f"Drawer {event.drawer} closes with {_held(event)}"

    def check(self, state: State, record: Record, event: DrawerClosed) -> None:
        require_drawer(state, InDrawer(id=event.drawer, opened=event.opened))

    def concerns(self, state: State, stream: str, event: DrawerClosed) -> date:
        return state.record(event.opened).day


class DrawerRecountedRule(_DrawerRule[DrawerRecounted]):
    duty, exception = Duty.CORRECT_ENTRY, "recount"

    def sentence(self, event: DrawerRecounted) -> str:
        count = f"Count #{event.position} of drawer {event.drawer}"
        return f"{count} now reads {_held(event)} ({event.reason})"

    def check(self, state: State, record: Record, event: DrawerRecounted) -> None:
        if _opening_of_count(state, event.drawer, event.position) != event.opened:
            raise Refused("wrong_period", "The record names the wrong opening of its drawer.")

    def concerns(self, state: State, stream: str, event: DrawerRecounted) -> date:
        return state.record(event.opened).day


class DrawerMovedRule(NoMoney[DrawerMoved]):
    duty = Duty.RUN_DRAWER

    def stream(self, event: DrawerMoved) -> str:
        return streams.drawer(event.drawer.id)

    def sentence(self, event: DrawerMoved) -> str:
        way = "gets {} from" if event.way == "in" else "sends {} to"
        return f"Drawer {event.drawer.id} {way.format(_held(event))} the vault ({event.reason})"

    def check(self, state: State, record: Record, event: DrawerMoved) -> None:
        require_drawer(state, event.drawer)
        if not (event.cash or event.chips):
            raise Refused("no_change", "That moves nothing.", "Give --cash, --chips or both.")

    def large_amount(self, house: House, record: Record, event: DrawerMoved) -> int:
        return if_large(house, record, event.cash + event.chips)

    def needs_approver(self, house: House, record: Record, event: DrawerMoved) -> str:
        return "A count"

    def doubts(self, state: State, record: Record, event: DrawerMoved) -> Doubts:
        if event.way == "out":
            yield from doubt_drawer_holds(state, event.drawer, "cash", event.cash)
            yield from doubt_drawer_holds(state, event.drawer, "chips", event.chips)


def _held(count: DrawerEvent | DrawerMoved) -> str:
    return f"{money(count.cash)} in cash and {money(count.chips)} in chips"


def _opening_of_count(state: State, id: str, position: int) -> int:
    event = state.record(position).event
    if event.type == "DrawerOpened" and event.drawer == id:
        return position
    if event.type == "DrawerClosed" and event.drawer == id:
        return event.opened
    see = step("drawer list", purpose="See")
    raise Refused("not_a_count", f"Record {position} is not a count of {id}.", steps=[see])


COMMANDS = (
    Handler(OpenDrawer, open_drawer, Duty.RUN_DRAWER, askable=True),
    Handler(CloseDrawer, close_drawer, Duty.RUN_DRAWER, askable=True),
    Handler(RecountDrawer, recount_drawer, Duty.CORRECT_ENTRY, askable=True),
    Handler(MoveFloat, move_float, Duty.RUN_DRAWER, askable=True, doubtful=True),
)
RULES: Rulebook = {
    DrawerOpened: DrawerOpenedRule(),
    DrawerClosed: DrawerClosedRule(),
    DrawerRecounted: DrawerRecountedRule(),
    DrawerMoved: DrawerMovedRule(),
}
