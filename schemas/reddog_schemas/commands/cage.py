"""Moving money outside a hand."""

from typing import Annotated, Literal

from reddog_schemas import base
from reddog_schemas.answers.cage import PrintedReceipt
from reddog_schemas.answers.receipts import PlayerReceipt, Receipt
from reddog_schemas.base import Number
from reddog_schemas.request import (
    Amount,
    Argument,
    AsPaid,
    Command,
    DrawerId,
    FromTray,
    HandId,
    Option,
    PlayerId,
    Reason,
    TableId,
    Tender,
    ThroughDrawer,
    choice_of,
)

GuestTender = Literal[base.Tender, "chips"]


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
    """Take in someone who gives no name. They get an id like guest-212.

    They buy chips or, with --tender chips, have some already.
    """

    type: Literal["guest"] = "guest"
    table: Annotated[TableId, Argument("TABLE|cage", "Where they are.", read_as="TABLE")]
    amount: Amount
    tender: Annotated[
        GuestTender,
        choice_of(GuestTender, "tender"),
        Option("cash|check|card|wire|chips", "How it is paid."),
    ] = "cash"
    drawer: Annotated[DrawerId | None, Option("ID", "At the cage: the cashier's drawer.")] = None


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
    """Grant a player goodwill, charge them, or write a debt off. It is owed until paid."""

    example = "adjust ann 25 --reason 'Goodwill for a slow table'"
    type: Literal["adjust"] = "adjust"
    player: PlayerId
    amount: Amount
    charge: Annotated[bool, Option("", "Take it from the player.")] = False
    reason: Reason
    from_tray: FromTray = None
    as_paid: AsPaid = False


class Pay(Command[PlayerReceipt]):
    """Pay what the house owes a player, in chips from a tray or in cash from a drawer."""

    type: Literal["pay"] = "pay"
    player: PlayerId
    amount: Annotated[Amount | None, Argument("[AMOUNT]", "A part, or else all of it.")] = None
    collect: Annotated[bool, Option("", "Take what the player owes.")] = False
    from_tray: FromTray = None
    drawer: Annotated[DrawerId | None, Option("ID", "The cashier's drawer.")] = None


class RecordMispayment(Command[PlayerReceipt]):
    """Record that a hand was typed right and paid wrong. The difference is owed."""

    example = "mispaid T1-1 ann 25 --reason 'Paid at the wrong odds'"
    type: Literal["mispaid"] = "mispaid"
    hand: HandId
    player: PlayerId
    amount: Annotated[Amount, Argument("AMOUNT", "How much too much they were handed.")]
    short: Annotated[bool, Option("", "They were handed too little.")] = False
    reason: Reason


class PayTips(Command[Receipt]):
    """Cash the chips from a table's tip box for its dealers."""

    example = "tips pay T1 5"
    type: Literal["tips pay"] = "tips pay"
    table: TableId
    amount: Amount
    drawer: ThroughDrawer = None


class Reverse(Command[Receipt]):
    """Undo an entry of the cage's or a table's, or a merge, once."""

    example = "reverse 12 --reason 'Keyed to the wrong player'"
    type: Literal["reverse"] = "reverse"
    position: Annotated[Number, Argument("POSITION", "The number on its receipt.")]
    reason: Reason
    drawer: Annotated[
        DrawerId | None, Option("ID", "Its drawer has closed, and this one hands the money back.")
    ] = None
    as_paid: Annotated[bool, Option("", "Its drawer has closed, and the money never moved.")] = (
        False
    )


CageCommand = (
    BuyIn | CashOut | Tip | PayTips | Reverse | AdmitGuest | Transfer | MoveChips | AbandonEntry
)
DebtCommand = Adjust | Pay | RecordMispayment
