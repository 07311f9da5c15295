"""The guards that subjects share. Each refuses a record, or gives what the record names."""

from collections.abc import Iterator
from datetime import date
from typing import Literal

from reddog_ledger.state import streams
from reddog_ledger.state.folded import Player, Staff, Table
from reddog_ledger.state.house import House
from reddog_ledger.state.postings import gains
from reddog_ledger.state.rule import Doubts, Draft
from reddog_ledger.state.state import State
from reddog_ledger.values.calendar import years_after
from reddog_schemas.answers.errors import NextStep
from reddog_schemas.errors import Refused, step
from reddog_schemas.events import Event
from reddog_schemas.events.people import BalanceCarried
from reddog_schemas.events.table import InDrawer
from reddog_schemas.money import format_money
from reddog_schemas.record import Record
from reddog_schemas.text import parse_id, quoted


def require_new_id(id: str, what: str) -> None:
    require_spelling(id, parse_id(id, what), what)


def require_spelling(id: str, registered: str, what: str) -> None:
    """Accounts are kept by the exact id, so a second spelling would be a second account."""
    if id != registered:
        raise Refused("bad_id", f"The {what} {registered} is misspelled as {quoted(id)}.")


def require_player(state: State, id: str) -> Player:
    """The player that a record names, under the id that they now have."""
    player = state.player(id)
    require_spelling(id, player.id, "player")
    return player


def require_player_ever(state: State, id: str) -> None:
    """What concerns the past may name an id that has since been merged."""
    require_spelling(id, state.player_as_registered(id).id, "player")


def require_may_play(state: State, player: Player, day: date) -> None:
    if player.exclusion and player.excluded_on(day):
        until = f" through {player.exclusion.until}" if player.exclusion.until else ""
        raise Refused(
            "player_excluded",
            f"{player.id} is excluded from play{until}.",
            "They may still cash out. Call a supervisor.",
            figures={"player": player.id},
        )
    if is_under_age(state, player, day):
        raise Refused(
            "under_age",
            f"{player.id} is under {state.house.controls_at(None).min_age}, by their document.",
            "They may still cash out. If the date of birth is wrong, identify them again.",
            figures={"player": player.id},
        )


def is_under_age(state: State, player: Player, day: date) -> bool:
    born = state.born(player.id) if player.identified or player.links else None
    return born is not None and day < years_after(born, state.house.controls_at(None).min_age)


def require_covered(state: State, player: str, amount: int) -> None:
    """`amount` is what would leave the bankroll; giving chips back needs no cover."""
    if amount <= 0 or amount <= (balance := state.balance(player)):
        return
    buy_in = [step("buy-in", player, "AMOUNT")]
    figures: dict[str, str | int] = {"player": player, "has": balance, "needs": amount}
    if balance < 0:
        cause = f"{player} owes {format_money(-balance)}."
        raise Refused("player_owes", cause, steps=buy_in, figures=figures)
    cause = f"{player} has {format_money(balance)}, and that takes {format_money(amount)}."
    hint = "Make it smaller, or buy in."
    raise Refused("insufficient_bankroll", cause, hint, steps=buy_in, figures=figures)


def require_staff(state: State, id: str) -> Staff:
    """The member of staff that a record names."""
    staff = state.staff(id)
    require_spelling(id, staff.id, "staff")
    return staff


def require_table(state: State, id: str) -> Table:
    """The table that a record names."""
    table = state.table(id)
    require_spelling(id, table.id, "table")
    return table


def require_open(table: Table) -> Table:
    if not table.is_open:
        raise Refused(
            "table_closed", f"{table.id} is closed.", steps=[step("table open", table.id)]
        )
    return table


def require_between_hands(state: State, table: str, doing: str) -> None:
    if hand := state.open_hand(table):
        raise Refused(
            "live_stake",
            f"{table} cannot {doing} while {hand.id} has stakes on it.",
            "Finish the hand.",
            steps=[step("void", hand.id, "--reason", "TEXT", purpose="Or")],
        )


def drawer_for(state: State, typed: str | None, *, at_the_cage: bool = True) -> InDrawer | None:
    """What an entry says of its drawer. At the cage, the only open one need not be named."""
    named = [] if typed is None else [state.drawer(typed)]
    if at_the_cage and not named:
        named = [each for each in state.drawers() if each.is_open]
    return InDrawer(id=named[0].id, opened=named[0].opened) if len(named) == 1 else None


def require_drawer(state: State, named: InDrawer | None, *, at_the_cage: bool = True) -> None:
    """`at_the_cage` is false for what never passes its window, such as a buy-in at a table."""
    if named is None:
        # Format 2 asked for a drawer only if the house chose so, and then always.
        if at_the_cage and state.house.strict and (state.house.format < 3 or state.drawers()):
            raise _drawer_required(state)
        return
    if not at_the_cage:
        raise Refused("wrong_drawer", "That does not go through a drawer.", "Leave the drawer out.")
    drawer = state.drawer(named.id)
    require_spelling(named.id, drawer.id, "drawer")
    if not drawer.is_open or drawer.opened != named.opened:
        raise Refused("drawer_closed", f"{drawer.id} is closed.", steps=[_open_drawer(drawer.id)])


def _drawer_required(state: State) -> Refused:
    open_now = [each.id for each in state.drawers() if each.is_open]
    return Refused(
        "drawer_required",
        f"That goes through an open drawer. Open now: {', '.join(open_now) or 'none'}.",
        "Name it with --drawer or REDDOG_DRAWER." if open_now else "",
        steps=[] if open_now else [_open_drawer("ID")],
    )


def _open_drawer(id: str) -> NextStep:
    return step("drawer open", id, "--cash", "AMOUNT", "--chips", "AMOUNT")


def if_large(house: House, record: Record, amount: int, *, since_format: int = 1) -> int:
    """The amount if it is large, or else 0. A sheet's large amounts are among its own doubts."""
    if record.paper or house.format_at(record.position) < since_format:
        return 0
    return amount if amount > house.controls_at(record.position).large else 0


def doubt_drawer_holds(
    state: State, drawer: InDrawer | None, what: Literal["cash", "chips"], amount: int
) -> Doubts:
    if drawer and (held := state.drawer_holds(drawer.opened)) and amount > held[what == "chips"]:
        cause = (
            f"{format_money(amount)} is more than the {what} that drawer {drawer.id} should hold."
        )
        yield "exceeds", cause


def doubt_tray_holds(state: State, table: str | None, period: int | None, amount: int) -> Doubts:
    if period and (held := state.tray_holds(period)) is not None and amount > held:
        yield "exceeds", f"{format_money(amount)} is more than the tray at {table} should hold."


def with_carries(state: State, draft: Draft) -> list[Draft]:
    """A correction or a reversal, after the records that keep the merged ids in it at zero."""
    due = _carries(state, draft.stream, draft.event)
    return [*(Draft(streams.player(each.player), each) for each in due), draft]


def require_carries(state: State, record: Record) -> None:
    """The balances carried just before a record must be exactly those that it calls for."""
    made, position = list[Event](), state.position
    while (earlier := state.find(position)) and earlier.event.type == "BalanceCarried":
        made, position = [earlier.event, *made], position - 1
    if made != list(_carries(state, record.stream, record.event)):
        raise Refused("wrong_merge", "The record leaves a balance on an id that has been merged.")


def _carries(state: State, stream: str, event: Event) -> Iterator[BalanceCarried]:
    for (book, id), amount in gains(state.catalogue.postings_in(stream, event)).items():
        passed = set()
        while book == "bankroll" and amount and id not in passed:
            passed.add(id)
            if into := state.player_as_registered(id).leads_to():
                yield BalanceCarried(player=id, into=into, amount=amount)
                id = into


def is_large_on_paper(house: House, amount: int) -> bool:
    return amount > house.large
