"""Chips bought, cashed, tipped, passed on and adjusted, and entries reversed."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count
from typing import TYPE_CHECKING, assert_never

from reddog_ledger.rules import drawer, merging, player, streams, table, tray
from reddog_ledger.rules.drafts import Context, Draft
from reddog_schemas.commands.cage import (
    Adjust,
    AdmitGuest,
    BuyIn,
    CageCommand,
    CashOut,
    MoveChips,
    Tip,
    Transfer,
)
from reddog_schemas.errors import Refused, step
from reddog_schemas.events.cage import (
    Adjusted,
    BoughtIn,
    CashedOut,
    CashEntryAbandoned,
    ChipsMoved,
    ChipsTransferred,
    Reversed,
    Reversible,
    Tipped,
)
from reddog_schemas.events.people import PlayerAdded
from reddog_schemas.money import checked_amount, format_money
from reddog_schemas.record import Record

if TYPE_CHECKING:
    from reddog_ledger.rules.state import State


def decide(state: State, command: CageCommand, context: Context) -> Iterator[Draft]:
    match command.type:
        case "reverse":
            yield from _reversing(state, command.position, command.reason)
        case "guest":
            at, guest = (
                table.check_open(state.table(command.table)).id,
                _new_guest(state, context.began),
            )
            yield Draft(streams.player(guest), PlayerAdded(player=guest))
            yield Draft(streams.bankroll(guest), _sale(state, guest, command, at, None))
        case "abandon":
            at = state.table(command.table).id
            who = None if command.player is None else state.player(command.player).id
            abandoned = CashEntryAbandoned(table=at, amount=command.amount, player=who)
            yield Draft(streams.ABANDONED, abandoned)
        case _:
            entry = Draft(streams.bankroll((event := _entry(state, command)).player), event)
            yield from tray.paid_from(state, getattr(command, "from_tray", None), [entry])


def _entry(
    state: State, command: BuyIn | CashOut | Tip | Adjust | Transfer | MoveChips
) -> BoughtIn | CashedOut | Tipped | Adjusted | ChipsTransferred | ChipsMoved:
    if command.type == "tip":
        at = table.check_open(state.table(command.table)).id
        return Tipped(player=state.player(command.player).id, amount=command.amount, table=at)
    id = state.player(command.player).id
    match command.type:
        case "buy-in":
            where = None if command.table is None else state.table(command.table).id
            return _sale(state, id, command, where, command.drawer)
        case "cash-out":
            amount = command.amount or checked_amount(max(state.balance(id), 0), zero=True)
            through = drawer.through(state, command.drawer)
            return CashedOut(player=id, amount=amount, tender=command.tender, drawer=through)
        case "adjust":
            amount = -command.amount if command.charge else command.amount
            return Adjusted(player=id, amount=amount, reason=command.reason)
        case "transfer":
            return ChipsTransferred(
                player=id, to=state.player(command.to).id, amount=command.amount
            )
        case "chips":
            return ChipsMoved(player=id, way=command.way, amount=command.amount)
    assert_never(command)


def _sale(
    state: State, player: str, sale: BuyIn | AdmitGuest, at: str | None, through: str | None
) -> BoughtIn:
    return BoughtIn(
        player=player,
        amount=sale.amount,
        tender=sale.tender,
        table=at,
        period=tray.running_period(state, at) if at else None,
        drawer=drawer.through(state, through, at_the_cage=not at),
    )


def _new_guest(state: State, position: int) -> str:
    """A guest is named after the position at which they were entered, which needs no counter."""
    ids = (f"guest-{number}" for number in count(position))
    return next(id for id in ids if not state.last(streams.player(id)))


def _reversing(state: State, position: int, reason: str) -> Iterator[Draft]:
    record = state.record(position)
    if record.event.type == "PlayerMerged":
        yield from merging.undoing(state, position, record.event, reason)
    else:
        undone = Reversed(position=position, original=_reversible(record), reason=reason)
        yield from merging.with_carries(state, [Draft(streams.reversal(position), undone)])


def check(state: State, record: Record) -> None:
    event = record.event
    match event.type:
        case "BoughtIn":
            _check_buy_in(state, record, event)
        case "CashedOut":
            player.registered(state, event.player)
            if not record.paper:
                _check_held(event.player, state.balance(event.player), event.amount)
            checked_amount(event.amount)
            drawer.check_through(state, event.drawer, may=not record.paper)
        case "Tipped":
            table.check_open(table.registered(state, event.table))
            player.registered(state, event.player)
            check_covered(state, event.player, checked_amount(event.amount))
        case "Adjusted":
            player.registered(state, event.player)
            checked_amount(abs(event.amount))
        case "ChipsTransferred":
            if player.registered(state, event.player).id == event.to:
                raise Refused("no_change", "Those are one player.", "Name two who differ.")
            player.check_may_play(state, player.registered(state, event.to), record.day)
            check_covered(state, event.player, checked_amount(event.amount))
        case "ChipsMoved":
            holder, amount = player.registered(state, event.player), checked_amount(event.amount)
            if event.way == "in":
                player.check_may_play(state, holder, record.day)
            else:
                check_covered(state, holder.id, amount)
        case "CashEntryAbandoned":
            table.registered(state, event.table)
            if event.player:
                player.registered(state, event.player)
        case "Reversed":
            _check_reversal(state, event)


def check_covered(state: State, player: str, amount: int) -> None:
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


def _check_buy_in(state: State, record: Record, event: BoughtIn) -> None:
    buyer = player.registered(state, event.player)
    checked_amount(event.amount)
    if not record.paper:
        player.check_may_play(state, buyer, record.day)
    tray.check_placed(state, event.table, event.period, on_paper=bool(record.paper))
    drawer.check_through(state, event.drawer, may=not (event.table or record.paper))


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


def _check_reversal(state: State, event: Reversed) -> None:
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
        f"Record {record.position} is not an entry that can be reversed.",
        "Void or correct a hand, replace a count, or adjust a bankroll.",
    )
