"""The dealer's commands: ante, deal, raise, draw and tip."""

from typing import Annotated

import typer

from reddog_cli.command import command
from reddog_cli.options import Amount, Player, Reason, Table, argument, bets_of, option
from reddog_cli.show.hands import hand_view
from reddog_cli.show.receipts import receipt
from reddog_ledger import Approver, Ledger
from reddog_ledger.display import bet_key
from reddog_schemas.answers.hands import HandView
from reddog_schemas.answers.receipts import Receipt

app = typer.Typer()

Spot = Annotated[
    str | None, option("--spot", "2|dealer", "The player's second seat, or a bet for the dealer.")
]


@command(app, "ante", hand_view, "ante T1 ann 25")
def ante(
    ledger: Ledger, ref: str | None, table: Table, player: Player, amount: Amount, spot: Spot = None
) -> HandView:
    """Place an ante. A second one replaces the first, and 0 takes it back."""
    return ledger.ante(table, player, ledger.parse_amount(amount), spot=spot, ref=ref)


@command(app, "deal", hand_view, "deal T1")
def deal(
    ledger: Ledger,
    ref: str | None,
    table: Table,
    cards: Annotated[
        list[str] | None, argument("[CARD CARD]", "The two cards, on a physical table.")
    ] = None,
    cut: Annotated[str | None, option("--cut", "TEXT", "A player's cut: any text.")] = None,
) -> HandView:
    """Deal two cards. Consecutive cards settle at once, and so does a seeded pair."""
    return ledger.deal(table, " ".join(cards or ()).split(), cut=cut or "", ref=ref)


@command(app, "raise", hand_view, "raise T1 ann bo")
def raise_bets(
    ledger: Ledger,
    ref: str | None,
    table: Table,
    players: Annotated[
        list[str],
        argument("PLAYER[=AMOUNT]...", "Each raises by their ante, unless given.", "PLAYER"),
    ],
    spot: Spot = None,
) -> HandView:
    """Raise for one player or several. PLAYER=0 takes a raise back."""
    bets = {bet_key(player, spot): amount for player, amount in bets_of(ledger, players).items()}
    return ledger.raise_bets(table, bets, ref=ref)


@command(app, "retype", hand_view, "retype T3 5h 9c --reason 'Miskeyed'")
def retype(
    ledger: Ledger,
    ref: str | None,
    table: Table,
    cards: Annotated[list[str], argument("CARD CARD", "The two that are on the table.")],
    reason: Reason,
) -> HandView:
    """Type the two physical cards again, before the third is drawn."""
    return ledger.retype(table, " ".join(cards).split(), reason=reason, ref=ref)


@command(app, "draw", hand_view, "draw T1")
def draw(
    ledger: Ledger,
    ref: str | None,
    table: Table,
    card: Annotated[str | None, argument("[CARD]", "The card, on a physical table.")] = None,
) -> HandView:
    """Draw the third card and settle every seat."""
    return ledger.draw(table, card, ref=ref)


@command(app, "tip", receipt, "tip T1 ann 5")
def tip(
    ledger: Ledger,
    ref: str | None,
    approver: Approver | None,
    accept: list[str],
    table: Table,
    player: Player,
    amount: Amount,
) -> Receipt:
    """Take a tip from a player's chips."""
    return ledger.tip(
        table, player, ledger.parse_amount(amount), approver=approver, accept=accept, ref=ref
    )
