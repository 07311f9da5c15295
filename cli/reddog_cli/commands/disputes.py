"""The commands for a patron's dispute."""

from typing import Annotated

import typer

from reddog_cli.command import command, group
from reddog_cli.options import (
    Antes,
    FromTray,
    Hand,
    Player,
    Raises,
    Reason,
    amount_of,
    amounts_of,
    argument,
    option,
    position_of,
)
from reddog_cli.show import checks as show
from reddog_ledger import Approver, Correction, Ledger
from reddog_schemas.answers.checks import Disputes, DisputeView

app = typer.Typer()
disputes = group(app, "dispute", "Open, follow and resolve a patron's claim.")

Id = Annotated[str, argument("DISPUTE", "The dispute's id, like D3.")]


@command(disputes, "open", show.dispute, "dispute open T1-1 ann 50 --claim 'Raise not paid'")
def open_dispute(
    ledger: Ledger,
    ref: str | None,
    hand: Hand,
    player: Player,
    amount: Annotated[str, argument("AMOUNT", "What the player claims.")],
    claim: Annotated[str, option("--claim", "TEXT", "What they say. Use no names.")],
) -> DisputeView:
    """Record a claim. The hand is replayed, and a checkpoint is signed."""
    return ledger.open_dispute(hand, player, ledger.parse_amount(amount), claim=claim, ref=ref)


@command(disputes, "note", show.dispute, "dispute note D1 'Footage asked for'")
def note(
    ledger: Ledger, ref: str | None, id: Id, text: Annotated[str, argument("TEXT", "Use no names.")]
) -> DisputeView:
    """Add a note."""
    return ledger.note_dispute(id, text, ref=ref)


@command(disputes, "notice", show.dispute, "dispute notice D1")
def notice(
    ledger: Ledger,
    ref: str | None,
    id: Id,
    at: Annotated[str | None, option("--at", "TIME", "When, if not now.")] = None,
) -> DisputeView:
    """Record that the regulator was notified."""
    return ledger.record_notice(id, at=None if at is None else ledger.parse_time(at), ref=ref)


@command(
    disputes, "resolve", show.dispute, "dispute resolve D2 goodwill --pay 25 --reason 'No footage'"
)
def resolve(
    ledger: Ledger,
    ref: str | None,
    approver: Approver | None,
    id: Id,
    ruling: Annotated[str, argument("RULING", "upheld, denied or goodwill.")],
    reason: Reason,
    pay: Annotated[str | None, option("--pay", "AMOUNT", "Pay the player this.")] = None,
    antes: Antes = None,
    raises: Raises = None,
    cards: Annotated[
        list[str] | None, option("--card", "CARD", "The true cards, each in turn.")
    ] = None,
    void: Annotated[bool, typer.Option("--void", help="Void the hand.")] = False,
    link: Annotated[
        str | None, option("--link", "POSITION", "A correction, void or payment already made.")
    ] = None,
    from_tray: FromTray = None,
) -> DisputeView:
    """Rule on a claim. Unless it is denied, give one remedy."""
    bets = amounts_of(ledger, antes), amounts_of(ledger, raises)
    return ledger.resolve_dispute(
        id,
        ruling,
        reason=reason,
        pay=amount_of(ledger, pay),
        correction=Correction(cards or (), *bets) if cards or any(bets) else None,
        void=void,
        link=position_of(link),
        from_tray=from_tray,
        approver=approver,
        ref=ref,
    )


@command(disputes, "show", show.dispute, "dispute show D1")
def show_dispute(ledger: Ledger, id: Id) -> DisputeView:
    """Show a dispute, and all that has happened in it."""
    return ledger.dispute(id)


@command(disputes, "list", show.disputes, "dispute list --open")
def list_disputes(
    ledger: Ledger,
    only_open: Annotated[
        bool, typer.Option("--open", help="Only those not resolved, or that owe notice.")
    ] = False,
) -> Disputes:
    """List the disputes, with their ages."""
    return ledger.disputes(only_open=only_open)
