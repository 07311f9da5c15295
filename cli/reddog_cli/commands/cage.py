"""The cashier's commands: buy-ins, cash-outs and bankrolls, and chips that change hands."""

import os
from typing import Annotated

import typer

from reddog_cli.command import command, group
from reddog_cli.options import Amount, Drawer, Player, Table, argument, option
from reddog_cli.show import receipts as show
from reddog_cli.show.cage import entered
from reddog_ledger import Approver, Ledger
from reddog_ledger.parsing import parse_number
from reddog_schemas.answers.cage import PrintedReceipt
from reddog_schemas.answers.receipts import Bankrolls, PlayerReceipt, Receipt

app = typer.Typer()
chips = group(app, "chips", "Enter chips from, or for, the house's other games.")

Tender = Annotated[str, option("--tender", "cash|check|card|wire", "How it is paid.")]
Printed = Annotated[bool, typer.Option("--receipt", help="Print a receipt for the player.")]


@command(app, "buy-in", entered, "buy-in ann 500")
def buy_in(
    ledger: Ledger,
    ref: str | None,
    accept: list[str],
    approver: Approver | None,
    player: Player,
    amount: Amount,
    table: Annotated[
        str | None, option("--table", "TABLE", "The table that sells them, if not the cage.")
    ] = None,
    tender: Tender = "cash",
    drawer: Annotated[str | None, option("--drawer", "ID", "The cashier's drawer.")] = None,
    printed: Printed = False,
) -> Receipt:
    """Sell chips to a player, at the cage or at a table."""
    done = ledger.buy_in(
        player,
        ledger.parse_amount(amount),
        table=table,
        tender=tender,
        # REDDOG_DRAWER may be set for a whole shift, and a table has no drawer.
        drawer=drawer or (None if table else os.environ.get("REDDOG_DRAWER") or None),
        approver=approver,
        accept=accept,
        ref=ref,
    )
    return done if printed else _plain(done)


@command(app, "cash-out", entered, "cash-out ann all")
def cash_out(
    ledger: Ledger,
    ref: str | None,
    accept: list[str],
    approver: Approver | None,
    player: Player,
    amount: Annotated[str, argument("AMOUNT|all", "An amount, or all that is not in play.")],
    tender: Tender = "cash",
    drawer: Drawer = None,
    printed: Printed = False,
) -> Receipt:
    """Redeem a player's chips at the cage."""
    cents = None if amount.strip().lower() == "all" else ledger.parse_amount(amount)
    done = ledger.cash_out(
        player, cents, tender=tender, drawer=drawer, approver=approver, accept=accept, ref=ref
    )
    return done if printed else _plain(done)


def _plain(done: PrintedReceipt) -> PlayerReceipt:
    return PlayerReceipt(**{name: getattr(done, name) for name in PlayerReceipt.model_fields})


@command(app, "receipt", entered, "receipt 14")
def print_receipt(
    ledger: Ledger, position: Annotated[str, argument("POSITION", "The # of the entry.")]
) -> Receipt:
    """Print the receipt for a buy-in or a cash-out."""
    return ledger.receipt(parse_number(position, "position"))


@command(app, "guest", show.receipt, "guest T1 100")
def guest(
    ledger: Ledger,
    ref: str | None,
    accept: list[str],
    approver: Approver | None,
    table: Table,
    amount: Amount,
    tender: Tender = "cash",
) -> Receipt:
    """Sell chips at a table to someone who gives no name. They get an id like guest-212."""
    cents = ledger.parse_amount(amount)
    return ledger.guest(table, cents, tender=tender, approver=approver, accept=accept, ref=ref)


@command(app, "transfer", show.receipt, "transfer ann bo 25")
def transfer(
    ledger: Ledger,
    ref: str | None,
    approver: Approver | None,
    accept: list[str],
    player: Annotated[str, argument("FROM", "The player who gives them.", "PLAYER")],
    to: Annotated[str, argument("TO", "The player who takes them.", "PLAYER")],
    amount: Amount,
) -> Receipt:
    """Enter chips that one player handed to another."""
    return ledger.transfer(
        player, to, ledger.parse_amount(amount), approver=approver, accept=accept, ref=ref
    )


@command(chips, "in", show.receipt, "chips in ann 200")
def chips_in(
    ledger: Ledger,
    ref: str | None,
    approver: Approver | None,
    accept: list[str],
    player: Player,
    amount: Amount,
) -> Receipt:
    """Enter chips that a player brought from another game."""
    return ledger.chips_in(
        player, ledger.parse_amount(amount), approver=approver, accept=accept, ref=ref
    )


@command(chips, "out", show.receipt, "chips out ann 200")
def chips_out(
    ledger: Ledger,
    ref: str | None,
    approver: Approver | None,
    accept: list[str],
    player: Player,
    amount: Amount,
) -> Receipt:
    """Enter chips that a player carried off to another game."""
    return ledger.chips_out(
        player, ledger.parse_amount(amount), approver=approver, accept=accept, ref=ref
    )


@command(app, "bankroll", show.bankrolls, "bankroll ann --as-of 21:30")
def bankroll(
    ledger: Ledger,
    player: Annotated[str | None, argument("[PLAYER]", "One player, or else everyone.")] = None,
    as_of: Annotated[
        str | None, option("--as-of", "TIME", "A local time: 21:30, or '2026-03-04 21:30'.")
    ] = None,
) -> Bankrolls:
    """Show what players hold, now or at an earlier time."""
    instant = None if as_of is None else ledger.parse_time(as_of)
    return ledger.bankrolls(*[] if player is None else [player], as_of=instant)
