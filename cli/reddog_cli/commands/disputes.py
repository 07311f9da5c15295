"""The commands for a patron's dispute."""

import re
from typing import Annotated

import typer

from reddog_cli.command import command, group
from reddog_cli.options import (
    Antes,
    FromTray,
    Player,
    Raises,
    Reason,
    amount_of,
    amounts_of,
    argument,
    option,
    output_option,
    position_of,
)
from reddog_cli.prompts import paying_tray
from reddog_cli.show import checks as show
from reddog_ledger import Approver, Ledger
from reddog_ledger.parsing import id_key
from reddog_schemas.answers.checks import Disputes, DisputeView
from reddog_schemas.answers.disputes import DocumentWritten
from reddog_schemas.commands.dispute import ResolveDispute
from reddog_schemas.commands.hand import TruePlay
from reddog_schemas.request import built

app = typer.Typer()
disputes = group(app, "dispute", "Open, follow and resolve a patron's claim.")

Id = Annotated[str, argument("DISPUTE", "The dispute's id, like D3.")]
Page = Annotated[str, output_option("The .html to write.")]


@command(disputes, "open", show.dispute, "dispute open T1-1 ann 50 --claim 'Raise not paid'")
def open_dispute(
    ledger: Ledger,
    ref: str | None,
    about: Annotated[
        str, argument("ABOUT", "A hand, the number of a buy-in or cash-out, or a table.")
    ],
    player: Player,
    amount: Annotated[str, argument("AMOUNT", "What the player claims.")],
    claim: Annotated[str, option("--claim", "TEXT", "What they say. Use no names.")],
    around: Annotated[str | None, option("--around", "TIME", "For a table: about when.")] = None,
) -> DisputeView:
    """Record a claim. A hand is replayed, and a checkpoint is signed."""
    hand, entry, table = _subject(ledger, about)
    return ledger.open_dispute(
        hand,
        player,
        ledger.parse_amount(amount),
        claim=claim,
        entry=entry,
        table=table,
        around=None if around is None else ledger.parse_time(around),
        ref=ref,
    )


def _subject(ledger: Ledger, typed: str) -> tuple[str | None, int | None, str | None]:
    """A table's id may look like a hand or a number. A hand comes first, and `#7` is an entry."""
    tables, key = {id_key(row.table) for row in ledger.tables().tables}, id_key(typed)
    hand = re.fullmatch("(.+)-[0-9]+", key)
    if hand and (hand[1] in tables or key not in tables):
        return typed, None, None
    if key not in tables and re.fullmatch("#?[0-9]+", key):
        return None, position_of(typed), None
    return None, None, typed


@command(disputes, "note", show.dispute, "dispute note D1 'Footage asked for'")
def note(
    ledger: Ledger,
    ref: str | None,
    id: Id,
    text: Annotated[str, argument("TEXT", "The note. Use no names.")],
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
    accept: list[str],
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
    true = built(TruePlay, cards=cards or (), antes=bets[0], raises=bets[1])
    ruled = built(
        ResolveDispute,
        dispute=id,
        ruling=ruling,
        reason=reason,
        pay=amount_of(ledger, pay),
        correction=true if cards or any(bets) else None,
        void=void,
        link=position_of(link),
        from_tray=from_tray,
    )
    if from_tray is None and (tray := paying_tray(ledger, ruled)):
        ruled = built(ResolveDispute, **dict(ruled) | {"from_tray": tray})
    return ledger.execute(ruled, approver=approver, accept=accept, ref=ref)


@command(disputes, "reopen", show.dispute, "dispute reopen D1 --reason 'Footage found'")
def reopen(ledger: Ledger, ref: str | None, id: Id, reason: Reason) -> DisputeView:
    """Set a ruling aside, so that there can be another. Its remedy stands."""
    return ledger.reopen_dispute(id, reason=reason, ref=ref)


@command(disputes, "letter", show.document, "dispute letter D1 -o D1-letter.html")
def letter(ledger: Ledger, id: Id, output: Page) -> DocumentWritten:
    """Write the answer to the patron. It has nothing of other players, and no notes."""
    return ledger.write_dispute_letter(id, output)


@command(disputes, "file", show.document, "dispute file D1 -o D1-file.html")
def file(ledger: Ledger, id: Id, output: Page) -> DocumentWritten:
    """Write the regulator's case file: timeline, notes, staff, nearby hands and evidence."""
    return ledger.write_dispute_file(id, output)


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
