"""Run the table: open and close it, count, fill and credit its tray, and change its limits."""

from collections.abc import Generator
from typing import Any

from reddog_cli.console import orders
from reddog_cli.console.approval import approved, rehearsed
from reddog_cli.console.context import Context
from reddog_cli.console.replies import Dialogue, Question, Reply, receipt
from reddog_cli.console.words import amount, limits
from reddog_ledger import Refused, odds
from reddog_schemas.commands.table import CloseTable, CountTray, EnterSlip, OpenTable
from reddog_schemas.request import built

_COUNTS: dict[str, Any] = {"open": OpenTable, "close": CloseTable, "count": CountTray}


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
    return Reply(text, warnings=done.warnings)


def proposed_limits(context: Context, order: orders.Limits) -> str:
    """Say what a supervisor is to be called for, or refuse limits that they could not set."""
    table = context.view.table
    if not table.open:
        raise Refused("table_closed", f"{table.table} is closed.", "To open it: open COUNT")
    # A dealer cannot rehearse a supervisor's act, but the odds too refuse rules that cannot stand.
    rules = odds(table.rules, min_ante=order.least, max_ante=order.most).rules
    if rules == table.rules:
        raise Refused("no_change", f"{table.table} has those limits already.")
    return f"Set the {limits(rules)}"
