"""Chips that change hands outside a hand: buy-ins, guests, tips, and chips passed or carried."""

from collections.abc import Generator
from typing import Any

from reddog_cli.console import orders
from reddog_cli.console.advice import CALL_THE_SUPERVISOR
from reddog_cli.console.approval import approved, check_yes, confirmed, rehearsed
from reddog_cli.console.context import Context
from reddog_cli.console.replies import Dialogue, Question, receipt
from reddog_cli.console.seating import seat_newcomer
from reddog_cli.console.words import amount
from reddog_ledger import BadInput, Refused
from reddog_schemas.commands.cage import AdmitGuest, BuyIn, MoveChips, Tip, Transfer
from reddog_schemas.request import built


def buy_in(context: Context, order: orders.BuyIn) -> Dialogue:
    player = context.view.player(order.who)
    command = built(
        BuyIn, player=player, amount=order.amount, tender=order.tender, table=context.table
    )
    return receipt((yield from _post(context, command, f"Sell {player}", order.approver)))


def guest(context: Context, order: orders.Guest) -> Dialogue:
    command = built(AdmitGuest, table=context.table, amount=order.amount, tender=order.tender)
    done = yield from _post(context, command, "Sell a guest", order.approver)
    seat, reply = seat_newcomer(context, done.player), receipt(done)
    where = f"Seat {seat}." if seat else "There is no free seat."
    return reply._replace(text=f"{reply.text} {where}")


def tip(context: Context, order: orders.Tip) -> Dialogue:
    player = context.view.player(order.who)
    command = built(Tip, table=context.table, player=player, amount=order.amount)
    return receipt((yield from _post(context, command, f"{player} tips")))


def transfer(context: Context, order: orders.Transfer) -> Dialogue:
    player, to = context.view.player(order.who), context.view.player(order.to)
    command = built(Transfer, player=player, to=to, amount=order.amount)
    return receipt((yield from _post(context, command, f"{player} passes {to}")))


def carry(context: Context, order: orders.Carry) -> Dialogue:
    player = context.view.player(order.who)
    chips = context.ledger.bankroll(player).balance if order.amount is None else order.amount
    if order.amount is None and chips <= 0:
        raise Refused("insufficient_bankroll", f"{player} has no chips to carry off.")
    command = built(MoveChips, player=player, way=order.way, amount=chips)
    doing = f"{player} {'brings in' if order.way == 'in' else 'carries off'}"
    return receipt((yield from _post(context, command, doing)))


def _post(
    context: Context, command: Any, doing: str, approver: str = ""
) -> Generator[Question, str, Any]:
    about = f"{doing} {amount(command.amount)}"
    identity, accept = _identity_needed(context, command), tuple[str, ...]()
    if identity and context.attended and command.amount > context.view.house.large:
        # A scanned barcode must not be logged as an entry that the player backed away from.
        yield from confirmed(about, "That is a large amount.")
        accept = ("large",)
    try:
        while identity and context.attended:
            check_yes((yield Question("May you go on (yes or no)", CALL_THE_SUPERVISOR)))
            if not _identity_needed(context, command):
                break
        return (yield from approved(context, command, about, approver, accept))
    except (GeneratorExit, BadInput, Refused):
        # A player who backs away from a reportable entry may be avoiding the report.
        if identity:
            player, abandon = getattr(command, "player", None), context.ledger.abandon_entry
            context.refs.write(abandon, context.table, command.amount, player=player)
        raise


def _identity_needed(context: Context, command: Any) -> bool:
    try:
        rehearsed(context, command)
    except Refused as refusal:
        if refusal.code != "identity_required":
            raise
        return True
    return False
