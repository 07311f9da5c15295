"""Moving money outside a hand."""

from typing import Annotated, Literal

from reddog_schemas.answers.cage import PrintedReceipt
from reddog_schemas.answers.receipts import PlayerReceipt, Receipt
from reddog_schemas.base import Number
from reddog_schemas.request import (
    Amount,
    Argument,
    Command,
    DrawerId,
    FromTray,
    Option,
    PlayerId,
    Reason,
    TableId,
    Tender,
    ThroughDrawer,
)


class BuyIn(Command[PrintedReceipt]):
    """Sell chips to a player, at the cage or at a table."""

    type: Literal["buy-in"] = "buy-in"
    player: PlayerId
    amount: Amount
    tender: Tender = "cash"
    table: Annotated[
        TableId | None, Option("TABLE", "The table that sells them, if not the cage.")
    ] = None
    drawer: Annotated[DrawerId | None, Option("ID", "The cashier's drawer.")] = None


class CashOut(Command[PrintedReceipt]):
    """Redeem a player's chips at the cage."""

    type: Literal["cash-out"] = "cash-out"
    player: PlayerId
    amount: Annotated[
        Amount | None, Argument("AMOUNT|all", "An amount, or all that is not in play.")
    ]
    """None is all."""
    tender: Tender = "cash"
    drawer: ThroughDrawer = None


class AdmitGuest(Command[PlayerReceipt]):
    """Sell chips at a table to someone who gives no name. They get an id like guest-212."""

    example = "guest T1 100"
    type: Literal["guest"] = "guest"
    table: TableId
    amount: Amount
    tender: Tender = "cash"


class Transfer(Command[PlayerReceipt]):
    """Enter chips that one player handed to another."""

    example = "transfer ann bo 25"
    type: Literal["transfer"] = "transfer"
    player: Annotated[PlayerId, Argument("FROM", "The player who gives them.", read_as="PLAYER")]
    to: Annotated[PlayerId, Argument("TO", "The player who takes them.", read_as="PLAYER")]
    amount: Amount


class MoveChips(Command[PlayerReceipt]):
    """Enter chips that a player brought from another game, or carried off to one."""

    type: Literal["chips"] = "chips"
    player: PlayerId
    way: Literal["in", "out"]
    amount: Amount


class AbandonEntry(Command[Receipt]):
    """Log that cash was offered, and withdrawn when a supervisor was needed."""

    type: Literal["abandon"] = "abandon"
    table: TableId
    amount: Amount
    player: PlayerId | None = None


class Tip(Command[PlayerReceipt]):
    """Take a tip from a player's chips."""

    example = "tip T1 ann 5"
    type: Literal["tip"] = "tip"
    table: TableId
    player: PlayerId
    amount: Amount


class Adjust(Command[PlayerReceipt]):
    """Make a goodwill payment to a player, or charge them."""

    example = "adjust ann 25 --reason 'Goodwill for a slow table'"
    type: Literal["adjust"] = "adjust"
    player: PlayerId
    amount: Amount
    charge: Annotated[bool, Option("", "Take it from the player.")] = False
    reason: Reason
    from_tray: FromTray = None


class Reverse(Command[Receipt]):
    """Undo a buy-in, cash-out, tip, slip, movement of loose chips or merge, once."""

    example = "reverse 12 --reason 'Keyed to the wrong player'"
    type: Literal["reverse"] = "reverse"
    position: Annotated[Number, Argument("POSITION", "The number on its receipt.")]
    reason: Reason


CageCommand = (
    BuyIn | CashOut | Tip | Adjust | Reverse | AdmitGuest | Transfer | MoveChips | AbandonEntry
)
