"""Chips that change hands outside a hand, and running the table and its tray."""

from collections.abc import Generator
from typing import Any

from reddog_cli.console import orders
from reddog_cli.console.approval import Context, approved, check_yes, confirmed, rehearsed
from reddog_cli.console.dealing import seat_newcomer
from reddog_cli.console.replies import (
    CALL_THE_SUPERVISOR,
    Call,
    Dialogue,
    Question,
    Reply,
    receipt,
)
from reddog_cli.console.words import limits
from reddog_cli.show.hands import amount
from reddog_ledger import BadInput, Refused, odds
from reddog_schemas.commands.cage import AdmitGuest, BuyIn, MoveChips, Pay, Tip, Transfer
from reddog_schemas.commands.table import CheckTray, CloseTable, CountTray, EnterSlip, OpenTable
from reddog_schemas.request import built

_COUNTS: dict[str, Any] = {
    "open": OpenTable,
    "close": CloseTable,
    "count": CountTray,
    "check": CheckTray,
}


def buy_in(context: Context, order: orders.BuyIn) -> Dialogue:
    player = context.view.player(order.who)
    command = built(
        BuyIn, player=player, amount=order.amount, tender=order.tender, table=context.table
    )
    return receipt((yield from _post(context, command, f"Sell {player}", order.approver)))


def guest(context: Context, order: orders.Guest) -> Dialogue:
    command = built(AdmitGuest, table=context.table, amount=order.amount, tender=order.tender)
    done = yield from _post(
        context,
        command,
        "Seat a guest with" if order.tender == "chips" else "Sell a guest",
        order.approver,
    )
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


def pay(context: Context, order: orders.Pay) -> Dialogue:
    player = context.view.player(order.who)
    how = {"collect": order.collect, "from_tray": context.table}
    command = built(Pay, player=player, amount=order.amount, **how)
    return receipt((yield from approved(context, command, f"Settle up with {player}")))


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
            call = Call("identity_required", getattr(command, "player", None))
            prompt = "May you go on (yes or no)"
            check_yes((yield Question(prompt, CALL_THE_SUPERVISOR, calls_for=call)))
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


def tray(context: Context, order: orders.Tray) -> Dialogue:
    table, count = context.table, order.count
    about = f"{order.action.capitalize()} {table}, {amount(count.amount) if count else 'no count'}"
    if order.action in _COUNTS:
        command = built(_COUNTS[order.action], table=table, tray=count)
        rehearsed(context, command)
    else:
        command = yield from _slip(context, order, about)
    return receipt((yield from approved(context, command, about, order.approver)))


def _slip(context: Context, order: orders.Tray, about: str) -> Generator[Question, str, EnterSlip]:
    """A fill or a credit that can succeed, with the cashier's drawer where the house needs it."""
    slip = built(
        EnterSlip,
        table=context.table,
        kind=order.action,
        count=order.count,
        drawer=order.drawer or None,
    )
    try:
        rehearsed(context, slip)
    except Refused as refusal:
        if refusal.code != "drawer_required" or not context.attended:
            raise
        drawer = yield Question("The cashier's drawer", about)
        slip = built(EnterSlip, **dict(slip) | {"drawer": drawer})
        rehearsed(context, slip)
    return slip


def change_limits(context: Context, order: orders.Limits) -> Reply:
    change = context.ledger.change_rules
    done = context.refs.write(change, context.table, min_ante=order.least, max_ante=order.most)
    when = ", from the next hand" * bool(context.view.live and context.view.live.seats)
    text = f"#{done.position} New limits: {limits(done.rules)}{when}."
    return Reply(text, answer=done)


def proposed_limits(context: Context, order: orders.Limits) -> str:
    """Say what a supervisor is to be called for, or refuse limits that they could not set."""
    table = context.view.table
    context.view.require_open()
    # A dealer cannot rehearse a supervisor's act, but the odds too refuse rules that cannot stand.
    rules = odds(table.rules, min_ante=order.least, max_ante=order.most).rules
    if rules == table.rules:
        raise Refused("no_change", f"{table.table} has those limits already.")
    return f"Set the {limits(rules)}"
