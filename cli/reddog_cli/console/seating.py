"""Who sits where."""

from contextlib import suppress

from reddog_cli.console import orders
from reddog_cli.console.context import Context
from reddog_cli.console.replies import Reply
from reddog_cli.console.table_view import Seating, with_seats_for
from reddog_ledger import Refused, Unusable


def sit(context: Context, order: orders.Sit) -> Reply:
    view = context.view
    player = context.ledger.bankroll(view.player(order.who)).player
    if order.seat is None:
        check_room(context, [player])
    seat = order.seat or view.seat_of(player) or view.seating.index(None) + 1
    if (taken_by := view.seating[seat - 1]) not in (None, player):
        raise Refused("seat_taken", f"{taken_by} has seat {seat}.", f"To free it: u {seat}")
    seats = [None if seated == player else seated for seated in view.seating]
    seats[seat - 1] = player
    _record(context, tuple(seats))
    return Reply(f"{player} has seat {seat}.")


def leave(context: Context, order: orders.Leave) -> Reply:
    view = context.view
    leaving = list(dict.fromkeys(map(view.player, order.who)))
    for player in leaving:
        if not view.seat_of(player):
            raise Refused("empty_seat", f"{player} has no seat here.", "Check the id.")
        if view.has_stake(player):
            advice = "Take the ante back, or finish the hand."
            raise Refused("live_stake", f"{player} has a stake in this hand.", advice)
    _record(context, tuple(None if seated in leaving else seated for seated in view.seating))
    return Reply(f"{', '.join(leaving)} left the table.")


def add_player(context: Context, order: orders.AddPlayer) -> Reply:
    added = context.refs.write(context.ledger.add_player, order.player, name=order.name)
    seat = seat_newcomer(context, added.player)
    then = f"Next: b {seat} AMOUNT" if seat else "There is no free seat."
    return Reply(f"{added.player} added. {then}", warnings=added.warnings)


def seat_newcomer(context: Context, player: str) -> int | None:
    """Give a new player the first free seat, if there is one."""
    if None not in context.view.seating or not context.view.table.open:
        return None
    offer_seats(context, [player])
    return context.view.seating.index(None) + 1


def check_room(context: Context, players: list[str]) -> None:
    standing = [player for player in dict.fromkeys(players) if not context.view.seat_of(player)]
    if len(standing) > context.view.seating.count(None):
        cause = f"There is no free seat for {standing[-1]}."
        raise Refused("table_full", cause, "To free one: u SEAT")


def offer_seats(context: Context, players: list[str]) -> None:
    # The order has been carried out, so a failure to seat its players is not reported.
    with suppress(Refused, Unusable):
        _record(context, with_seats_for(context.view.seating, players))


def _record(context: Context, seating: Seating) -> None:
    if seating != context.view.table.seats:
        context.refs.write(context.ledger.seat_players, context.table, seating)
