"""A cashier's drawer. Each stretch from an opening count to a closing one is known by the position
of the first, as a table's period is."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date
from typing import TYPE_CHECKING, NamedTuple, assert_never

from reddog_ledger.rules import streams
from reddog_ledger.rules.drafts import Context, Draft
from reddog_ledger.rules.spelling import check_new_id, check_spelling
from reddog_schemas.commands.drawer import DrawerCommand
from reddog_schemas.errors import Refused, step
from reddog_schemas.events import Event
from reddog_schemas.events.cage import DrawerClosed, DrawerEvent, DrawerOpened, DrawerRecounted
from reddog_schemas.events.table import InDrawer
from reddog_schemas.record import Record

if TYPE_CHECKING:
    from reddog_ledger.rules.state import State


class Drawer(NamedTuple):
    id: str
    opened: int
    day: date
    is_open: bool = True


def evolve(drawer: Drawer | None, record: Record) -> Drawer | None:
    if record.event.type == "DrawerOpened":
        return Drawer(record.event.drawer, record.position, record.day)
    closes = drawer and record.event.type == "DrawerClosed"
    return drawer._replace(is_open=False) if drawer and closes else drawer


def decide(state: State, command: DrawerCommand, context: Context) -> Iterator[Draft]:
    stream, cash, chips = streams.drawer(command.drawer), command.cash, command.chips
    is_new = command.type == "drawer open" and not state.last(stream)
    id = command.drawer if is_new else state.drawer(command.drawer).id
    event: DrawerEvent
    match command.type:
        case "drawer open":
            event = DrawerOpened(drawer=id, cash=cash, chips=chips)
        case "drawer close":
            event = DrawerClosed(drawer=id, opened=state.drawer(id).opened, cash=cash, chips=chips)
        case "drawer recount":
            wrong = state.record(command.replaces).event
            position = wrong.position if wrong.type == "DrawerRecounted" else command.replaces
            event = DrawerRecounted(
                drawer=id,
                opened=_check_is_count(state, id, position),
                position=position,
                cash=cash,
                chips=chips,
                reason=command.reason,
            )
        case _:
            assert_never(command)
    yield Draft(stream, event)


def through(state: State, typed: str | None, *, at_the_cage: bool = True) -> InDrawer | None:
    """What an entry says of its drawer. At the cage, the only open one need not be named."""
    named = [] if typed is None else [state.drawer(typed)]
    if at_the_cage and not named:
        named = [each for each in state.drawers() if each.is_open]
    return InDrawer(id=named[0].id, opened=named[0].opened) if len(named) == 1 else None


def is_missing_from(event: Event) -> bool:
    """Whether this passed the cage's window, and names no drawer."""
    match event.type:
        case "BoughtIn":
            return not (event.table or event.drawer)
        case "CashedOut":
            return not event.drawer
        case "SlipEntered":
            return event.kind != "drop" and not event.drawer
    return False


def check(state: State, record: Record) -> None:
    event = record.event
    match event.type:
        case "DrawerOpened":
            check_new_id(event.drawer, "drawer")
            if state.last(record.stream) and _registered(state, event.drawer).is_open:
                close = step("drawer close", event.drawer, "--cash", "AMOUNT", "--chips", "AMOUNT")
                raise Refused("drawer_open", f"{event.drawer} is open already.", steps=[close])
        case "DrawerClosed":
            check_through(state, InDrawer(id=event.drawer, opened=event.opened))
        case "DrawerRecounted":
            if _check_is_count(state, event.drawer, event.position) != event.opened:
                raise Refused("wrong_period", "The record names the wrong opening of its drawer.")


def check_through(state: State, named: InDrawer | None, *, may: bool = True) -> None:
    """`may` is false for what never passes the cage's window, such as a buy-in at a table."""
    if named is None:
        return
    if not may:
        raise Refused("wrong_drawer", "That does not go through a drawer.", "Leave the drawer out.")
    drawer = _registered(state, named.id)
    if not drawer.is_open or drawer.opened != named.opened:
        reopen = step("drawer open", drawer.id, "--cash", "AMOUNT", "--chips", "AMOUNT")
        raise Refused("drawer_closed", f"{drawer.id} is closed.", steps=[reopen])


def _registered(state: State, id: str) -> Drawer:
    drawer = state.drawer(id)
    check_spelling(id, drawer.id, "drawer")
    return drawer


def _check_is_count(state: State, id: str, position: int) -> int:
    """Gives the position of the opening that this count belongs to."""
    event = state.record(position).event
    if event.type == "DrawerOpened" and event.drawer == id:
        return position
    if event.type == "DrawerClosed" and event.drawer == id:
        return event.opened
    see = step("drawer list", purpose="See")
    raise Refused("not_a_count", f"Record {position} is not a count of {id}.", steps=[see])
