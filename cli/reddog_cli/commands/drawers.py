"""A cashier's drawer."""

from typing import Annotated, Any

import typer

from reddog_cli.command import command, group
from reddog_cli.options import COUNT_HELP, Reason, argument, count_from, option
from reddog_cli.show import cage as show
from reddog_ledger import Approver, Ledger
from reddog_ledger.parsing import parse_number
from reddog_schemas.answers.cage import DrawerReceipt, Drawers

app = typer.Typer()
drawers = group(app, "drawer", "Open, close and list the cage's drawers.")

Id = Annotated[str, argument("DRAWER", "The drawer's id, like W1.")]
Cash = Annotated[str, option("--cash", "AMOUNT", f"The notes and coins. {COUNT_HELP}")]
Chips = Annotated[str, option("--chips", "AMOUNT", f"The chips. {COUNT_HELP}")]


@command(drawers, "open", show.drawer, "drawer open W2 --cash 20,000 --chips 50,000")
def open_drawer(
    ledger: Ledger, ref: str | None, approver: Approver | None, drawer: Id, cash: Cash, chips: Chips
) -> DrawerReceipt:
    """Open a drawer on a count of its cash and its chips."""
    return ledger.open_drawer(drawer, **_counts(ledger, cash, chips), approver=approver, ref=ref)


@command(drawers, "close", show.drawer, "drawer close W2 --cash 20,500 --chips 49,500")
def close_drawer(
    ledger: Ledger, ref: str | None, approver: Approver | None, drawer: Id, cash: Cash, chips: Chips
) -> DrawerReceipt:
    """Close a drawer on a count, and see whether it is over or short."""
    return ledger.close_drawer(drawer, **_counts(ledger, cash, chips), approver=approver, ref=ref)


@command(
    drawers,
    "recount",
    show.drawer,
    "drawer recount W2 --replaces 57 --cash 20,050 --chips 49,500 --reason 'Miskeyed'",
)
def recount_drawer(
    ledger: Ledger,
    ref: str | None,
    approver: Approver | None,
    drawer: Id,
    replaces: Annotated[str, option("--replaces", "POSITION", "The # of the wrong count.")],
    cash: Cash,
    chips: Chips,
    reason: Reason,
) -> DrawerReceipt:
    """Replace a drawer's opening or closing count."""
    return ledger.recount_drawer(
        drawer,
        **_counts(ledger, cash, chips),
        replaces=parse_number(replaces, "position"),
        reason=reason,
        approver=approver,
        ref=ref,
    )


@command(drawers, "list", show.drawers, "drawer list")
def list_drawers(ledger: Ledger) -> Drawers:
    """List the drawers, with what each should hold."""
    return ledger.drawers()


def _counts(ledger: Ledger, cash: str, chips: str) -> dict[str, Any]:
    return {"cash": count_from(ledger, cash).amount, "chips": count_from(ledger, chips).amount}
