"""The commands that put a mistake right: void, correct, reverse and adjust."""

from typing import Annotated

import typer

from reddog_cli.command import command
from reddog_cli.options import (
    Amount,
    Antes,
    FromTray,
    Hand,
    Player,
    Raises,
    Reason,
    amounts_of,
    argument,
)
from reddog_cli.show.hands import hand_view
from reddog_cli.show.receipts import receipt
from reddog_ledger import Approver, Ledger
from reddog_ledger.parsing import parse_number
from reddog_schemas.answers.hands import HandView
from reddog_schemas.answers.receipts import Receipt

app = typer.Typer()


@command(app, "void", hand_view, "void T1-2 --reason 'Card fell off the table'")
def void(
    ledger: Ledger,
    ref: str | None,
    approver: Approver | None,
    hand: Hand,
    reason: Reason,
    from_tray: FromTray = None,
) -> HandView:
    """Void a hand: return its stakes if it is open, or undo it if it is settled."""
    return ledger.void(hand, reason=reason, from_tray=from_tray, approver=approver, ref=ref)


@command(app, "correct", hand_view, "correct T1-1 --ante ann=30 --reason 'Ante miskeyed'")
def correct(
    ledger: Ledger,
    ref: str | None,
    approver: Approver | None,
    hand: Hand,
    reason: Reason,
    cards: Annotated[
        list[str] | None, argument("[CARD...]", "The true cards: two or three.")
    ] = None,
    antes: Antes = None,
    raises: Raises = None,
    from_tray: FromTray = None,
) -> HandView:
    """Settle a hand again with its true physical cards, antes or raises."""
    return ledger.correct(
        hand,
        " ".join(cards or ()).split(),
        antes=amounts_of(ledger, antes),
        raises=amounts_of(ledger, raises),
        reason=reason,
        from_tray=from_tray,
        approver=approver,
        ref=ref,
    )


@command(app, "reverse", receipt, "reverse 12 --reason 'Keyed to the wrong player'")
def reverse(
    ledger: Ledger,
    ref: str | None,
    approver: Approver | None,
    position: Annotated[str, argument("POSITION", "The number on its receipt.")],
    reason: Reason,
) -> Receipt:
    """Undo a buy-in, cash-out, tip, fill, credit or drop, once."""
    number = parse_number(position, "position")
    return ledger.reverse(number, reason=reason, approver=approver, ref=ref)


@command(app, "adjust", receipt, "adjust ann 25 --reason 'Goodwill for a slow table'")
def adjust(
    ledger: Ledger,
    ref: str | None,
    accept: list[str],
    approver: Approver | None,
    player: Player,
    amount: Amount,
    reason: Reason,
    charge: Annotated[bool, typer.Option("--charge", help="Take it from the player.")] = False,
    from_tray: FromTray = None,
) -> Receipt:
    """Make a goodwill payment to a player, or charge them."""
    cents = ledger.parse_amount(amount)
    return ledger.adjust(
        player,
        cents,
        charge=charge,
        reason=reason,
        from_tray=from_tray,
        approver=approver,
        accept=accept,
        ref=ref,
    )
