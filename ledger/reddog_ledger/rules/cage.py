"""Chips bought, cashed, tipped and adjusted, and entries reversed."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, assert_never

from reddog_ledger.errors import Refused, step
from reddog_ledger.money import checked_amount, format_money
from reddog_ledger.rules import player, streams, table, tray
from reddog_ledger.rules.drafts import Context, Draft
from reddog_ledger.rules.meaning import describe
from reddog_schemas.commands.cage import CageCommand
from reddog_schemas.events.cage import (
    Adjusted,
    BoughtIn,
    CageEvent,
    CashedOut,
    Reversed,
    Reversible,
    Tipped,
)
from reddog_schemas.record import Record

if TYPE_CHECKING:
    from reddog_ledger.rules.state import State


def decide(state: "State", command: CageCommand, context: Context) -> Iterator[Draft]:
    if command.type == "reverse":
        original = _reversible(state.record(command.position))
        undone = Reversed(position=command.position, original=original, reason=command.reason)
        yield Draft(streams.reversal(command.position), undone)
        return
    if command.type == "tip":
        at_table = table.check_open(state.table(command.table))
    id = state.player(command.player).id
    event: CageEvent
    match command.type:
        case "buy-in":
            at = None if command.table is None else state.table(command.table).id
            period = tray.running_period(state, at) if at else None
            event = BoughtIn(
                player=id, amount=command.amount, tender=command.tender, table=at, period=period
            )
        case "cash-out":
            amount = command.amount or checked_amount(max(state.balance(id), 0), zero=True)
            event = CashedOut(player=id, amount=amount, tender=command.tender)
        case "tip":
            event = Tipped(player=id, amount=command.amount, table=at_table.id)
        case "adjust":
            amount = -command.amount if command.charge else command.amount
            event = Adjusted(player=id, amount=amount, reason=command.reason)
        case _:
            assert_never(command)
    yield Draft(streams.bankroll(id), event)


def check(state: "State", record: Record) -> None:
    event = record.event
    match event.type:
        case "BoughtIn":
            _check_buy_in(state, record, event)
        case "CashedOut":
            player.registered(state, event.player)
            if not record.paper:
                _check_held(event.player, state.balance(event.player), event.amount)
            checked_amount(event.amount)
        case "Tipped":
            table.check_open(table.registered(state, event.table))
            player.registered(state, event.player)
            check_covered(state, event.player, checked_amount(event.amount))
        case "Adjusted":
            player.registered(state, event.player)
            checked_amount(abs(event.amount))
        case "Reversed":
            _check_reversal(state, event)


def check_covered(state: "State", player: str, amount: int) -> None:
    """`amount` is what would leave the bankroll; giving chips back needs no cover."""
    if amount <= 0 or amount <= (balance := state.balance(player)):
        return
    buy_in = [step("buy-in", player, "AMOUNT")]
    figures: dict[str, str | int] = {"player": player, "has": balance, "needs": amount}
    if balance < 0:
        cause = f"{player} owes {format_money(-balance)}."
        raise Refused("player_owes", cause, steps=buy_in, figures=figures)
    cause = f"{player} has {format_money(balance)}, and that takes {format_money(amount)}."
    hint = "Make it smaller, or buy in."
    raise Refused("insufficient_bankroll", cause, hint, steps=buy_in, figures=figures)


def _check_buy_in(state: "State", record: Record, event: BoughtIn) -> None:
    buyer = player.registered(state, event.player)
    checked_amount(event.amount)
    if not record.paper:
        player.check_not_excluded(buyer, record.day)
    tray.check_placed(state, event.table, event.period, on_paper=bool(record.paper))


def _check_held(player: str, balance: int, amount: int) -> None:
    if balance <= 0 or amount > balance:
        holds = f"owes {format_money(-balance)}" if balance < 0 else f"has {format_money(balance)}"
        raise Refused(
            "insufficient_bankroll",
            f"{player} {holds}, and cannot cash out {format_money(amount)}."
            if amount
            else f"{player} {holds}.",
            "" if balance > 0 else "There is nothing to pay.",
            steps=[step("cash-out", player, "all")] if balance > 0 else [],
            figures={"player": player, "has": balance, "needs": amount},
        )


def _check_reversal(state: "State", event: Reversed) -> None:
    if earlier := state.last(streams.reversal(event.position)):
        cause = f"Record {event.position} was reversed already, at {earlier.position}."
        raise Refused("already_reversed", cause, "If it was right, enter it again.")
    original = state.find(event.position)
    if not original or original.event != event.original:
        raise Refused(
            "wrong_reversal", f"The record does not undo record {event.position} as written."
        )


def _reversible(record: Record) -> Reversible:
    if isinstance(record.event, Reversible):
        return record.event
    raise Refused(
        "not_reversible",
        f"Record {record.position} cannot be reversed ({describe(record.event)}).",
        "Void or correct a hand, replace a count, or adjust a bankroll.",
    )
