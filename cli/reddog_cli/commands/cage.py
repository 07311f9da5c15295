"""The cashier's commands: buy-ins, cash-outs, bankrolls and players."""

from typing import Annotated

import typer

from reddog_cli.command import command, group
from reddog_cli.options import Amount, Name, Player, Reason, argument, day_of, option
from reddog_cli.show import receipts as show
from reddog_ledger import Ledger
from reddog_schemas.answers.receipts import Bankrolls, Receipt

app = typer.Typer()
players = group(app, "player", "Add, exclude, reinstate or forget a player.")

Tender = Annotated[str, option("--tender", "cash|check|card|wire", "How it is paid.")]


@command(app, "buy-in", show.receipt, "buy-in ann 500")
def buy_in(
    ledger: Ledger,
    ref: str | None,
    player: Player,
    amount: Amount,
    table: Annotated[str | None, option("--table", "TABLE", "Not at the cage.")] = None,
    tender: Tender = "cash",
) -> Receipt:
    """Sell chips to a player, at the cage or at a table."""
    return ledger.buy_in(player, ledger.parse_amount(amount), table=table, tender=tender, ref=ref)


@command(app, "cash-out", show.receipt, "cash-out ann all")
def cash_out(
    ledger: Ledger,
    ref: str | None,
    player: Player,
    amount: Annotated[str, argument("AMOUNT|all", "'all' is all that is not in play.")],
    tender: Tender = "cash",
) -> Receipt:
    """Redeem a player's chips at the cage."""
    cents = None if amount.strip().lower() == "all" else ledger.parse_amount(amount)
    return ledger.cash_out(player, cents, tender=tender, ref=ref)


@command(app, "bankroll", show.bankrolls, "bankroll ann --as-of 21:30")
def bankroll(
    ledger: Ledger,
    player: Annotated[str | None, argument("[PLAYER]", "Everyone, unless given.")] = None,
    as_of: Annotated[
        str | None, option("--as-of", "TIME", "A local time: 21:30, or '2026-03-04 21:30'.")
    ] = None,
) -> Bankrolls:
    """Show what players hold, now or at an earlier time."""
    instant = None if as_of is None else ledger.parse_time(as_of)
    return ledger.bankrolls(*[] if player is None else [player], as_of=instant)


@command(players, "add", show.receipt, "player add p1042 --name 'A. Patron'")
def add(ledger: Ledger, ref: str | None, player: Player, name: Name = "") -> Receipt:
    """Register a player. The id is in the log for ever, so choose one that is not a name."""
    return ledger.add_player(player, name=name, ref=ref)


@command(players, "exclude", show.receipt, "player exclude bo --reason 'Asked to be excluded'")
def exclude(
    ledger: Ledger,
    ref: str | None,
    player: Player,
    reason: Reason,
    until: Annotated[str | None, option("--until", "DAY", "The last day that it lasts.")] = None,
) -> Receipt:
    """Bar a player from buy-ins and antes. An open hand finishes, and they can cash out."""
    return ledger.exclude_player(player, reason=reason, until=day_of(until), ref=ref)


@command(players, "reinstate", show.receipt, "player reinstate bo --reason 'Entered in error'")
def reinstate(ledger: Ledger, ref: str | None, player: Player, reason: Reason) -> Receipt:
    """End an exclusion."""
    return ledger.reinstate_player(player, reason=reason, ref=ref)


@command(players, "forget", show.receipt, "player forget ann")
def forget(ledger: Ledger, ref: str | None, player: Player) -> Receipt:
    """Erase a player's name. Their id and figures stay, and earlier backups keep the name."""
    return ledger.forget_player(player, ref=ref)
