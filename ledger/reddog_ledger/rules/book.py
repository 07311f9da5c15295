"""The whole rule book: `decide` for a command, and `check` for a record.

The write path raises the first refusal that `check` gives, and the audit reports them all. So
whatever a write refuses, the audit finds.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache

from reddog_ledger.rules import (
    approval,
    authority,
    cage,
    clock,
    compliance,
    controls,
    day,
    dispute,
    doubts,
    drawer,
    hand,
    house,
    imports,
    merging,
    month,
    order,
    player,
    refs,
    staff,
    streams,
    table,
    terminal,
    tray,
)
from reddog_ledger.rules.drafts import Context, Draft
from reddog_ledger.rules.state import State
from reddog_schemas.base import Shape
from reddog_schemas.commands import AnyCommand
from reddog_schemas.commands.approval import ApprovalCommand
from reddog_schemas.commands.cage import CageCommand
from reddog_schemas.commands.compliance import RecordFiling
from reddog_schemas.commands.dispute import DisputeCommand
from reddog_schemas.commands.drawer import DrawerCommand
from reddog_schemas.commands.hand import HandCommand
from reddog_schemas.commands.house import HouseCommand
from reddog_schemas.commands.people import PlayerCommand, StaffCommand
from reddog_schemas.commands.table import TableCommand, TrayCommand
from reddog_schemas.commands.terminal import TerminalCommand
from reddog_schemas.errors import BadInput, LedgerError, Refused
from reddog_schemas.record import Record
from reddog_schemas.text import free_text

Rule = Callable[[State, Record], None]

_RULE_OF_STREAM: dict[str, Rule] = {
    "hand": hand.check,
    "bankroll": cage.check,
    "reversal": cage.check,
    "table": table.check,
    "seats": table.check,
    "tray": tray.check,
    "slips": tray.check,
    "period": tray.check,
    "month": month.check,
    "drawer": drawer.check,
    streams.ABANDONED: cage.check,
    "player": player.check,
    "filings": compliance.check,
    "staff": staff.check,
    "terminal": terminal.check,
    "approval": approval.check,
    streams.APPROVALS: approval.check,
    "dispute": dispute.check,
    streams.HOUSE: house.check,
    streams.FINDINGS: house.check,
    streams.CLOCK: clock.check,
    streams.DAYS: day.check,
    streams.IMPORTS: imports.check,
}


def decide(state: State, command: AnyCommand, context: Context) -> Iterator[Draft]:
    if isinstance(command, HandCommand):
        return hand.decide(state, command, context)
    if isinstance(command, CageCommand):
        return cage.decide(state, command, context)
    if isinstance(command, TableCommand):
        return table.decide(state, command, context)
    if isinstance(command, TrayCommand):
        return tray.decide(state, command, context)
    if isinstance(command, DrawerCommand):
        return drawer.decide(state, command, context)
    if isinstance(command, PlayerCommand):
        return player.decide(state, command, context)
    if isinstance(command, RecordFiling):
        return compliance.decide(state, command)
    if isinstance(command, StaffCommand):
        return staff.decide(state, command, context)
    if isinstance(command, TerminalCommand):
        return terminal.decide(state, command)
    if isinstance(command, ApprovalCommand):
        return approval.decide(state, command, context)
    if isinstance(command, DisputeCommand):
        return dispute.decide(state, command, context)
    if isinstance(command, HouseCommand):
        return house.decide(state, command, context)
    if command.type == "month close":
        return month.decide(state, command, context)
    return day.decide(state, command, context)


def check(state: State, record: Record) -> Iterator[tuple[int, LedgerError]]:
    """Each rule that would be broken if this record came next, with the position at fault."""
    if record.position == 1 and record.event.type == "LedgerOpened":
        return
    yield from check_finished(state, record)
    for rule in _RULES:
        try:
            rule(state, record)
        except (Refused, BadInput) as refusal:
            yield record.position, refusal


def check_finished(state: State, following: Record | None) -> Iterator[tuple[int, LedgerError]]:
    """With None, whether the log may end here."""
    try:
        order.check_finished(state, following)
    except (Refused, BadInput) as refusal:
        yield state.position, refusal


def _check_subject(state: State, record: Record) -> None:
    order.check_stream(state, record)
    for field in _free_text_in(type(record.event)):
        if (text := getattr(record.event, field)) is not None:
            free_text(text, field, required=field != "cut")
    _RULE_OF_STREAM[streams.kind(record.stream)](state, record)


@cache
def _free_text_in(event: type[Shape]) -> list[str]:
    return [field for field in ("reason", "note", "claim", "cut") if field in event.model_fields]


_RULES: tuple[Rule, ...] = (
    authority.check,
    terminal.check_origin,
    clock.check_trusted,
    _check_subject,
    merging.check_carries,
    tray.check_paid_from,
    order.check_version,
    day.check_stamp,
    imports.check_mark,
    refs.check_unused,
    controls.check,
    doubts.check,
)
