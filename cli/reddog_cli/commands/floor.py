"""The commands of the tables and the cage."""

import os
import re
from collections.abc import Iterable
from typing import Annotated, Any, TypeVar

from reddog_cli.command import Commands, derived
from reddog_ledger import BadInput, Ledger, NextStep, RuleChanges
from reddog_ledger.display import bet_key
from reddog_ledger.parsing import id_key, parse_bets, parse_number
from reddog_schemas.answers.cage import PrintedReceipt
from reddog_schemas.answers.checks import DisputeView
from reddog_schemas.answers.hands import HandList, HandView
from reddog_schemas.answers.receipts import Bankrolls, PlayerReceipt, Receipt
from reddog_schemas.commands.cage import AdmitGuest, BuyIn, CashOut, MoveChips, Pay
from reddog_schemas.commands.dispute import OpenDispute, ResolveDispute
from reddog_schemas.commands.hand import CorrectHand, PlaceAntes, RaiseBets, TruePlay
from reddog_schemas.commands.table import ChangeRules, CountTray, EnterSlip, OpenTable
from reddog_schemas.reads import ListHands
from reddog_schemas.request import (
    Amount,
    Argument,
    AsPaid,
    Cards,
    DisputeId,
    FromTray,
    HandId,
    Moment,
    Option,
    OwedTo,
    PlayerId,
    Reason,
    TableId,
    built,
)

R = TypeVar("R", BuyIn, AdmitGuest, Pay)

commands = Commands()
commands += [
    derived(
        MoveChips,
        "chips in ann 200",
        "Enter chips that a player brought from another game.",
        way="in",
    ),
    derived(
        MoveChips,
        "chips out ann 200",
        "Enter chips that a player carried off to another game.",
        way="out",
    ),
    derived(
        EnterSlip,
        "table fill T1 1,000",
        "Enter chips brought from the cage to the tray.",
        kind="fill",
    ),
    derived(
        EnterSlip,
        "table credit T1 100x2",
        "Enter chips sent from the tray back to the cage.",
        kind="credit",
    ),
    derived(
        EnterSlip,
        "table drop T1 300",
        "Enter a drop box's count: for an ended period that lacks it, or else the latest.",
        kind="drop",
        drawer=None,
        accept=None,
    ),
]

Spot = Annotated[
    str | None, Option("2|dealer", "The player's second seat, or a bet for the dealer.")
]
Antes = Annotated[
    list[str] | None, Option("PLAYER=AMOUNT", "The true ante, or 0 for none.", flags="--ante")
]
Raises = Annotated[
    list[str] | None, Option("PLAYER=AMOUNT", "The true raise, or 0 for none.", flags="--raise")
]
Printed = Annotated[bool, Option("", "Print a receipt for the player.", flags="--receipt")]


@commands.add("ante T1 ann 25", PlaceAntes)
def ante(
    ledger: Ledger,
    table: TableId,
    player: PlayerId,
    amount: Amount,
    spot: Spot = None,
    **write: Any,
) -> HandView:
    """Place an ante. A second one replaces the first, and 0 takes it back."""
    return ledger.ante(table, player, amount, spot=spot, **write)


@commands.add("raise T1 ann bo", RaiseBets)
def raise_bets(
    ledger: Ledger,
    table: TableId,
    players: Annotated[
        list[str],
        Argument(
            "PLAYER[=AMOUNT]...", "Each raises by their ante, unless given.", read_as="PLAYER"
        ),
    ],
    spot: Spot = None,
    **write: Any,
) -> HandView:
    """Raise for one player or several. PLAYER=0 takes a raise back."""
    bets = {bet_key(player, spot): amount for player, amount in parse_bets(ledger, players).items()}
    return ledger.raise_bets(table, bets, **write)


@commands.add("correct T1-1 --ante ann=30 --reason 'Ante miskeyed'", CorrectHand)
def correct(
    ledger: Ledger,
    hand: HandId,
    reason: Reason,
    cards: Annotated[
        Cards, Argument("[CARD...]", "The true cards: two or three.", read_as="CARDS")
    ] = (),
    antes: Antes = None,
    raises: Raises = None,
    from_tray: FromTray = None,
    as_paid: AsPaid = False,
    owed: OwedTo = (),
    **write: Any,
) -> HandView:
    true: Any = {"antes": _amounts(ledger, antes), "raises": _amounts(ledger, raises)}
    how: Any = {"from_tray": from_tray, "as_paid": as_paid, "owed": owed}
    return ledger.correct(hand, cards, **true, reason=reason, **how, **write)


def _amounts(ledger: Ledger, pairs: Iterable[str] | None) -> dict[str, int | None]:
    return parse_bets(ledger, pairs or (), amounts_required=True)


@commands.add("buy-in ann 500", BuyIn)
def buy_in(ledger: Ledger, request: BuyIn, printed: Printed = False, **write: Any) -> PlayerReceipt:
    sale = request if request.table else _at_the_cage(request)
    return _receipt(ledger.execute(sale, **write), printed)


@commands.add("guest T1 100", AdmitGuest)
def guest(ledger: Ledger, request: AdmitGuest, **write: Any) -> PlayerReceipt:
    is_at_a_table = id_key(request.table) != "cage"
    return ledger.execute(request if is_at_a_table else _at_the_cage(request), **write)


@commands.add("pay ann", Pay)
def pay(ledger: Ledger, request: Pay, **write: Any) -> PlayerReceipt:
    return ledger.execute(request if request.from_tray else _at_the_cage(request), **write)


def _at_the_cage(request: R) -> R:
    """REDDOG_DRAWER may be set for a whole shift, so it is not taken for a table's entry."""
    drawer = request.drawer or os.environ.get("REDDOG_DRAWER") or None
    return built(type(request), **dict(request) | {"drawer": drawer})


@commands.add("cash-out ann all", CashOut)
def cash_out(
    ledger: Ledger, request: CashOut, printed: Printed = False, **write: Any
) -> PlayerReceipt:
    return _receipt(ledger.execute(request, **write), printed)


def _receipt(done: PrintedReceipt, printed: bool) -> PlayerReceipt:
    return done if printed else PlayerReceipt(**dict(done))


@commands.add("bankroll ann --as-of 21:30")
def bankroll(
    ledger: Ledger,
    player: Annotated[str | None, Argument("[PLAYER]", "One player, or else everyone.")] = None,
    as_of: Annotated[
        Moment | None, Option("TIME", "A local time: 21:30, or '2026-03-04 21:30'.")
    ] = None,
) -> Bankrolls:
    """Show what players hold, now or at an earlier time."""
    return ledger.bankrolls(*[] if player is None else [player], as_of=as_of)


@commands.add("table open T4 --cards physical --tray 5,000", OpenTable)
def open_table(ledger: Ledger, request: OpenTable, rules: RuleChanges, **write: Any) -> Receipt:
    return ledger.execute(built(OpenTable, **dict(request) | {"rules": rules}), **write)


@commands.add("table rules T1 --min 10 --max 200", ChangeRules)
def change_rules(ledger: Ledger, table: TableId, rules: RuleChanges, **write: Any) -> Receipt:
    return ledger.execute(built(ChangeRules, table=table, rules=rules), **write)


@commands.add("table count T1 100x50,25x20,5x7", CountTray)
def count_tray(
    ledger: Ledger,
    request: CountTray,
    replaces: Annotated[
        int | None, Option("POSITION", "The wrong count that this one replaces.")
    ] = None,
    reason: Annotated[str | None, Option("TEXT", "Why it is replaced.")] = None,
    **write: Any,
) -> Receipt:
    """Count the tray of a table that stays open, or replace a wrong count or its day."""
    if replaces is None and reason is None:
        return ledger.execute(request, **write)
    if replaces is None or reason is None:
        cause = "A count is replaced with --replaces and --reason together."
        raise BadInput("bad_usage", cause, steps=[NextStep("table count", ("--help",), "See")])
    return ledger.recount_tray(
        request.table, request.tray, replaces=replaces, reason=reason, day=request.day, **write
    )


@commands.add("hand list --table T2 --around 9:30pm", ListHands)
def list_hands(
    ledger: Ledger,
    request: ListHands,
    around: Annotated[
        str | None, Option("TIME", "Within half an hour of this local time.", read_as="TEXT")
    ] = None,
) -> HandList:
    if around is not None:
        # The day only dates that time, as a paper hand may count on a later day.
        moment = ledger.parse_time(around, request.day)
        request = request.model_copy(update={"day": None, "around": moment})
    return ledger.read(request)


@commands.add("dispute open T1-1 ann 50 --claim 'Raise not paid'", OpenDispute)
def open_dispute(
    ledger: Ledger,
    about: Annotated[
        str, Argument("ABOUT", "A hand, the number of a buy-in or cash-out, or a table.")
    ],
    player: PlayerId,
    amount: Annotated[int, Argument("AMOUNT", "What the player claims.")],
    claim: Annotated[str, Option("TEXT", "What they say. Use no names.")],
    around: Annotated[Moment | None, Option("TIME", "For a table: about when.")] = None,
    **write: Any,
) -> DisputeView:
    hand, entry, table = _subject(ledger, about)
    return ledger.open_dispute(
        hand, player, amount, claim=claim, entry=entry, table=table, around=around, **write
    )


def _subject(ledger: Ledger, typed: str) -> tuple[str | None, int | None, str | None]:
    """A table's id may look like a hand or a number. A hand comes first, and `#7` is an entry."""
    tables, key = {id_key(row.table) for row in ledger.tables().tables}, id_key(typed)
    hand = re.fullmatch("(.+)-[0-9]+", key)
    if hand and (hand[1] in tables or key not in tables):
        return typed, None, None
    if key not in tables and re.fullmatch("#?[0-9]+", key):
        return None, parse_number(typed, "position"), None
    return None, None, typed


@commands.add("dispute resolve D2 goodwill --pay 25 --reason 'No footage'", ResolveDispute)
def resolve(
    ledger: Ledger,
    dispute: DisputeId,
    ruling: Annotated[str, Argument("RULING", "upheld, denied or goodwill.")],
    reason: Reason,
    pay: Annotated[int | None, Option("AMOUNT", "Grant the player this.")] = None,
    antes: Antes = None,
    raises: Raises = None,
    cards: Annotated[
        list[str] | None, Option("CARD", "The true cards, each in turn.", flags="--card")
    ] = None,
    void: Annotated[bool, Option("", "Void the hand.")] = False,
    link: Annotated[
        int | None, Option("POSITION", "A correction, void or payment already made.")
    ] = None,
    from_tray: FromTray = None,
    as_paid: AsPaid = False,
    owed: OwedTo = (),
    **write: Any,
) -> DisputeView:
    """Rule on a claim. Unless it is denied, give one remedy, which is owed until it is paid."""
    true = built(
        TruePlay, cards=cards or (), antes=_amounts(ledger, antes), raises=_amounts(ledger, raises)
    )
    remedy = {
        "pay": pay,
        "correction": true if cards or antes or raises else None,
        "void": void,
        "link": link,
    }
    how = {"from_tray": from_tray, "as_paid": as_paid, "owed": owed}
    ruled = built(ResolveDispute, dispute=dispute, ruling=ruling, reason=reason, **remedy, **how)
    return ledger.execute(ruled, **write)
