"""Moving money outside a hand."""

from typing import Literal

from reddog_schemas.answers.cage import PrintedReceipt
from reddog_schemas.answers.receipts import PlayerReceipt, Receipt
from reddog_schemas.base import Number
from reddog_schemas.request import Amount, Command, DrawerId, PlayerId, Reason, TableId, Tender


class BuyIn(Command[PrintedReceipt]):
    """Sell chips to a player, at the cage or at a table."""

    type: Literal["buy-in"] = "buy-in"
    player: PlayerId
    amount: Amount
    tender: Tender = "cash"
    table: TableId | None = None
    drawer: DrawerId | None = None


class CashOut(Command[PrintedReceipt]):
    """Redeem a player's chips at the cage."""

    type: Literal["cash-out"] = "cash-out"
    player: PlayerId
    amount: Amount | None
    """None redeems all the chips that are not in play."""
    tender: Tender = "cash"
    drawer: DrawerId | None = None


class AdmitGuest(Command[PlayerReceipt]):
    """Sell chips at a table to someone who gives no name. They get an id like guest-212."""

    type: Literal["guest"] = "guest"
    table: TableId
    amount: Amount
    tender: Tender = "cash"


class Transfer(Command[PlayerReceipt]):
    """Enter chips that one player handed to another."""

    type: Literal["transfer"] = "transfer"
    player: PlayerId
    to: PlayerId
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

    type: Literal["tip"] = "tip"
    table: TableId
    player: PlayerId
    amount: Amount


class Adjust(Command[PlayerReceipt]):
    """Make a goodwill payment to a player, or charge them."""

    type: Literal["adjust"] = "adjust"
    player: PlayerId
    amount: Amount
    charge: bool = False
    reason: Reason
    from_tray: TableId | None = None


class Reverse(Command[Receipt]):
    """Undo a buy-in, cash-out, tip, slip, movement of loose chips or merge, once."""

    type: Literal["reverse"] = "reverse"
    position: Number
    reason: Reason


CageCommand = (
    BuyIn | CashOut | Tip | Adjust | Reverse | AdmitGuest | Transfer | MoveChips | AbandonEntry
)
