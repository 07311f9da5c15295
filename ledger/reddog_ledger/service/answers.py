"""The answer to each command, made from the last record that it wrote."""

from __future__ import annotations

from datetime import date

from reddog_ledger.projections.books import Books
from reddog_ledger.projections.checkpoints import checkpoint
from reddog_ledger.reports import heading
from reddog_ledger.reports.approvals import approval_view
from reddog_ledger.reports.disputes import dispute_view
from reddog_ledger.reports.hands import hand_view
from reddog_ledger.reports.house import terminal_receipt
from reddog_ledger.reports.players import namesakes
from reddog_ledger.reports.receipts import (
    drawer_receipt,
    entry_fields,
    printed_receipt,
    receipt,
    table_receipt,
)
from reddog_ledger.rules import streams
from reddog_ledger.rules.approval import command_in, request
from reddog_ledger.rules.dispute import as_it_stood
from reddog_ledger.rules.words import outstanding_in_words
from reddog_ledger.store import side_tables
from reddog_schemas.answers.approvals import Approval
from reddog_schemas.answers.cage import DrawerReceipt, PrintedReceipt
from reddog_schemas.answers.checks import DisputeView
from reddog_schemas.answers.hands import HandView
from reddog_schemas.answers.receipts import (
    DayReceipt,
    MonthReceipt,
    PlayerReceipt,
    Receipt,
    TableReceipt,
)
from reddog_schemas.answers.terminals import TerminalReceipt
from reddog_schemas.base import Shape
from reddog_schemas.commands import AnyCommand
from reddog_schemas.errors import CheckFailed, Unusable
from reddog_schemas.events.house import DayClosed
from reddog_schemas.record import Record

_SIGNED = (
    "table close",
    "dispute open",
    "dispute resolve",
    "key replace",
    "day close",
    "month close",
)
"""These commands end with a signed checkpoint."""


def answer_to(command: AnyCommand, books: Books, last: Record, *, sign: bool = True) -> Shape:
    """Records that may yet be undone must not be signed."""
    if command.answer is PrintedReceipt:
        return printed_receipt(books, last.position, with_warnings=True)
    if (command.type == "player add" or command.type == "player rename") and command.name:
        alike = tuple(namesakes(books, command.player, command.name))
        return receipt(books, last).model_copy(update={"warnings": alike})
    if command.answer is HandView:
        return hand_view(books, last)
    if command.answer is PlayerReceipt:
        return receipt(books, last)
    if command.answer is TerminalReceipt:
        return terminal_receipt(books, last)
    if command.answer is Approval:
        return _approval(books, last)
    is_signed = sign and command.type in _SIGNED
    checkpoint, warnings = _try_checkpoint(books, last) if is_signed else (None, ())
    if command.answer is DrawerReceipt:
        return drawer_receipt(books, last)
    if command.answer is TableReceipt:
        return table_receipt(books, last, checkpoint, warnings)
    if command.answer is DisputeView:
        case = books.dispute(last.stream.removeprefix(streams.DISPUTES))
        return dispute_view(books, as_it_stood(case, last.position), checkpoint, warnings)
    if (closed := last.event).type == "DayClosed":
        return DayReceipt(
            **entry_fields(books, last),
            totals=closed.totals,
            outstanding=outstanding_in_words(closed),
            checkpoint=checkpoint,
            audited_since=closed.audit.since if closed.audit else 0,
            closed=_days_closed(books, closed),
            warnings=tuple(heading.clock_notes(books, closed.day, closed.day, last.position)),
        )
    if closed.type == "MonthClosed":
        if uncounted := closed.totals["uncounted_periods"]:
            left_out = f"Periods left out for want of a count: {uncounted:,}."
            warnings += (f"{left_out} Each will be an amendment once it is counted.",)
        return MonthReceipt(
            **entry_fields(books, last),
            month=closed.month,
            filed_win=closed.totals["counted_win"],
            totals=closed.totals,
            checkpoint=checkpoint,
            warnings=warnings,
        )
    if warnings:
        return Receipt(**entry_fields(books, last), warnings=warnings)
    return receipt(books, last)


def approval_with_outcome(books: Books, position: int) -> Approval:
    view = approval_view(books, position)
    if view.position is None:
        return view
    command = command_in(request(books, position)[1].command)
    outcome = answer_to(command, books, books.record(view.position))
    return view.model_copy(update={"outcome": outcome})


def _approval(books: Books, last: Record) -> Approval:
    view = approval_with_outcome(books, getattr(last.event, "approval", last.position))
    if last.event.type == "ApprovalGranted" and view.command in _SIGNED:
        return view.model_copy(update={"warnings": _try_checkpoint(books, last)[1]})
    return view


def _days_closed(books: Books, last: DayClosed) -> tuple[date, ...]:
    if not last.through:
        return (last.day,)
    closes = (each.event for each in books.stream(streams.DAYS) if each.event.type == "DayClosed")
    return tuple(close.day for close in closes if close.through == last.through)


def _try_checkpoint(books: Books, last: Record) -> tuple[str | None, tuple[str, ...]]:
    """The checkpoint that ends at this record. A close needs it, and play never stops for one."""

    if last.position < books.position:
        return side_tables.checkpoint_at(books.db, last.position), ()
    try:
        return checkpoint(books), ()
    except (CheckFailed, Unusable) as error:
        if last.event.type in ("DayClosed", "MonthClosed"):
            raise
        return None, (f"No checkpoint was made. {error}",)
