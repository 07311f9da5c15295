"""The guards that subjects share. Each refuses a record, or gives what the record names."""

from collections.abc import Iterator
from datetime import date, datetime
from typing import Literal

from reddog_ledger.game.corrections import CORRECTIONS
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
from reddog_schemas.text import id_key, parse_id, quoted

IF_THE_CHIPS_ARE_THERE = "If the chips are really there, repeat it with --accept chips."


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
    hint = f"Make it smaller, or buy in. {IF_THE_CHIPS_ARE_THERE}"
    raise Refused(
        "insufficient_bankroll", cause, hint, steps=buy_in, figures=figures, accept=["chips"]
    )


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
    if (
        drawer
        and (held := state.drawer_holds(drawer.opened))
        and amount > max(held[what == "chips"], 0)
    ):
        cause = (
            f"{format_money(amount)} is more than the {what} that drawer {drawer.id} should hold."
        )
        yield "exceeds", cause


def doubt_tray_holds(state: State, table: str | None, period: int | None, amount: int) -> Doubts:
    if period and (held := state.tray_holds(period)) is not None and amount > max(held, 0):
        yield "exceeds", f"{format_money(amount)} is more than the tray at {table} should hold."


def with_carries(state: State, draft: Draft) -> list[Draft]:
    """A correction or a reversal, after the records that keep the merged ids in it at zero."""
    due = _carries(state, draft.stream, draft.event)
    return [*(Draft(streams.player(each.player), each) for each in due), draft]


def require_carries(state: State, record: Record) -> None:
    """The balances carried just before a record must be exactly those that it calls for."""
    if state.just_before("BalanceCarried") != list(_carries(state, record.stream, record.event)):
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


def require_impartial(state: State, hand: str, approver: str | None) -> None:
    if not (approver and state.house.strict):
        return
    played = (each for each in state.hand_records(hand) if each.event.type not in CORRECTIONS)
    if any(id_key(each.by) == id_key(approver) for each in played):
        raise Refused(
            "approver_dealt",
            f"{approver} dealt {hand}, and so cannot approve a change to it.",
            "Call another supervisor or manager.",
        )


def require_next(following: Record | None, code: str, *types: str) -> None:
    if not following or following.event.type not in types:
        raise Refused(code, "The record is one part of a command, and the rest is missing.")


def day_of_hand(state: State, hand: str) -> date | None:
    """The gaming day that a change to an ended hand concerns."""
    last = None if state.hand(hand).is_open else state.last(streams.hand(hand))
    return last.dated if last else None


def openings(state: State, drawer: str) -> Iterator[tuple[Record, datetime | None]]:
    """Each time that a drawer was opened, with when it was closed. The latest comes first."""
    closed = None
    for record in state.latest_first(streams.drawer(drawer)):
        if record.event.type == "DrawerClosed":
            closed = record.at
        elif record.event.type == "DrawerOpened":
            yield record, closed


def was_open(opening: Record, closed: datetime | None, at: datetime) -> bool:
    """A time on paper is given to the minute."""
    return opening.at.replace(second=0, microsecond=0) <= at <= (closed or at)


def require_drawer_then(state: State, named: InDrawer | None, at: datetime) -> None:
    """A slip from paper goes through a drawer that was open at its time, if any was."""
    if named:
        require_spelling(named.id, state.drawer(named.id).id, "drawer")
        own = (each for each in openings(state, named.id) if each[0].position == named.opened)
        if not ((found := next(own, None)) and was_open(*found, at)):
            raise Refused("drawer_closed", f"{named.id} was not open at the time of the slip.")
