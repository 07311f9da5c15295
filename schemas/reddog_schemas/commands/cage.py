"""Moving money outside a hand."""

from typing import ClassVar, Literal

from reddog_schemas.answers.receipts import PlayerReceipt, Receipt
from reddog_schemas.base import Amount, Id, Number, Shape, Tender, Text


class _OfABankroll(Shape):
    answer: ClassVar[type[PlayerReceipt]] = PlayerReceipt
    player: Id


class BuyIn(_OfABankroll):
    type: Literal["buy-in"] = "buy-in"
    amount: Amount
    tender: Tender = "cash"
    table: Id | None = None
    drawer: Id | None = None


class CashOut(_OfABankroll):
    type: Literal["cash-out"] = "cash-out"
    amount: Amount | None
    """None redeems all the chips that are not in play."""
    tender: Tender = "cash"
    drawer: Id | None = None


class AdmitGuest(Shape):
    answer: ClassVar[type[PlayerReceipt]] = PlayerReceipt
    type: Literal["guest"] = "guest"
    table: Id
    amount: Amount
    tender: Tender = "cash"


class Transfer(_OfABankroll):
    type: Literal["transfer"] = "transfer"
    to: Id
    amount: Amount


class MoveChips(_OfABankroll):
    type: Literal["chips"] = "chips"
    way: Literal["in", "out"]
    amount: Amount


class AbandonEntry(Shape):
    answer: ClassVar[type[Receipt]] = Receipt
    type: Literal["abandon"] = "abandon"
    table: Id
    amount: Amount
    player: Id | None = None


class Tip(_OfABankroll):
    type: Literal["tip"] = "tip"
    table: Id
    amount: Amount


class Adjust(_OfABankroll):
    type: Literal["adjust"] = "adjust"
    amount: Amount
    charge: bool = False
    reason: Text
    from_tray: Id | None = None


class Reverse(Shape):
    answer: ClassVar[type[Receipt]] = Receipt
    type: Literal["reverse"] = "reverse"
    position: Number
    reason: Text


CageCommand = (
    BuyIn | CashOut | Tip | Adjust | Reverse | AdmitGuest | Transfer | MoveChips | AbandonEntry
)
