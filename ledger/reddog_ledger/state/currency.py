"""Currency that crosses the cage's window or a table, and whose document must have been seen."""

from datetime import datetime
from itertools import product, takewhile

from reddog_ledger.state import streams
from reddog_ledger.state.house import LEEWAY
from reddog_ledger.state.state import State
from reddog_schemas.errors import Refused, step
from reddog_schemas.events import Event
from reddog_schemas.record import Record


def cash_moved(event: Event) -> tuple[str, int, int] | None:
    """The player, the cash that they hand in, and the cash that they are handed."""
    match event.type:
        case "BoughtIn" if event.tender == "cash":
            return event.player, event.amount, 0
        case "CashedOut" if event.tender == "cash":
            return event.player, 0, event.amount
        case "DebtPaid" if not event.from_tray:
            return event.player, max(-event.amount, 0), max(event.amount, 0)
        case "Reversed" if event.drawer and (first := cash_moved(event.original)):
            # Cash that is handed back has crossed the window twice.
            player, cash_in, cash_out = first
            return player, cash_out, cash_in
    return None


def require_identity(state: State, record: Record) -> None:
    """Cash that makes a player's day reportable needs their document first."""
    if record.paper or not state.house.strict or not (moved := cash_moved(record.event)):
        return
    player, cash_in, cash_out = moved
    if was_identified(state, player):
        return
    so_far = _cash_so_far(state, record, player, coming_in=bool(cash_in))
    if cash_in + cash_out + so_far > state.house.thresholds.cash_reportable:
        # A guest is added by the same command, and so would not be there to identify.
        is_guest = state.record(state.position).event.type == "PlayerAdded" and not state.is_stored
        raise Refused(
            "identity_required",
            "That cash would make the player reportable, and nobody has seen their document.",
            "Add them as a player first." if is_guest else "",
            steps=[step("player identify", "ID" if is_guest else player, "--document", "TEXT")],
            figures={} if is_guest else {"player": player},
        )


def was_identified(state: State, player: str) -> bool:
    """Whether anyone has seen the player's document, under any of their ids."""
    return any(state.player_as_registered(id).identified for id in state.ids_of(player))


def _cash_so_far(state: State, record: Record, player: str, *, coming_in: bool) -> int:
    """What the player has moved one way on the record's day, under any of their ids."""
    calendar, total = state.house.calendar, 0
    day = calendar.day_of(record.at)
    horizon = _horizon(state, calendar.start_of(day))
    for stream, id in product((streams.bankroll, streams.debts), state.ids_of(player)):
        latest = state.latest_first(stream(id))
        for each in takewhile(lambda each: not horizon or each.at >= horizon, latest):
            if (moved := cash_moved(each.event)) and calendar.day_of(each.happened) == day:
                _, cash_in, cash_out = moved
                if not (reversal := state.last(streams.reversal(each.position))):
                    total += cash_in if coming_in else cash_out
                elif cash_moved(reversal.event):
                    total += cash_in + cash_out
    return total


def _horizon(state: State, start: datetime) -> datetime | None:
    """No entry of the day that began at `start` comes before a record older than this.

    It is None if the clock has been doubted since then, as the log's times may be in any order.
    """
    if state.house.format < 3:
        return start  # Format 2 made no allowance for a clock that went back.
    events = (
        (record.event for record in state.stream(streams.CLOCK))
        if state.last(streams.CLOCK)
        else ()
    )
    was_doubted = any(each.type == "ClockDoubted" and each.trusted >= start for each in events)
    return None if was_doubted else start - LEEWAY
