"""The answer to each command, made from the last record that it wrote."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from itertools import islice, takewhile
from typing import TypeVar

from reddog_ledger.projections.books import Books
from reddog_ledger.projections.checkpoints import checkpoint
from reddog_ledger.reports import receipts, variances
from reddog_ledger.reports.approvals import approval_view
from reddog_ledger.reports.disputes import dispute_receipt
from reddog_ledger.reports.hands import hand_view
from reddog_ledger.reports.house import terminal_receipt
from reddog_ledger.state import streams
from reddog_ledger.store import side_tables
from reddog_ledger.subjects.approval import command_in, request_at
from reddog_ledger.subjects.catalogue import HANDLERS
from reddog_schemas.answers.approvals import Approval, Approvals
from reddog_schemas.answers.cage import DrawerReceipt, PrintedReceipt
from reddog_schemas.answers.checks import DisputeView
from reddog_schemas.answers.errors import Caution, Warned
from reddog_schemas.answers.hands import HandView
from reddog_schemas.answers.receipts import (
    DayReceipt,
    MonthReceipt,
    PlayerReceipt,
    Receipt,
    TableReceipt,
)
from reddog_schemas.answers.terminals import TerminalReceipt
from reddog_schemas.answers.variances import TrayCheck
from reddog_schemas.commands import AnyCommand
from reddog_schemas.errors import CheckFailed, Unusable
from reddog_schemas.record import Record

W = TypeVar("W", bound=Warned)
_A_SHIFT, _MOST_REQUESTS = timedelta(hours=16), 5


def answer_to(command: AnyCommand, books: Books, last: Record, *, sign: bool = True) -> Warned:
    """Records that may yet be undone must not be signed."""
    answer = _ANSWERS[command.answer](books, last)
    return _signed(answer, books, last) if sign and HANDLERS[type(command)].signs else answer


def approval_with_outcome(books: Books, position: int) -> Approval:
    view = approval_view(books, position)
    if view.position is None:
        return view
    command = command_in(request_at(books, position)[1].command)
    outcome = answer_to(command, books, books.record(view.position))
    return view.model_copy(update={"outcome": outcome})


def own_requests(books: Books, by: str) -> Approvals:
    recent = takewhile(
        lambda r: books.now <= r.at + _A_SHIFT, books.latest_first(streams.APPROVALS)
    )
    own = islice((each.position for each in recent if each.by == by), _MOST_REQUESTS)
    return Approvals(approvals=tuple(approval_with_outcome(books, position) for position in own))


def _approval(books: Books, last: Record) -> Approval:
    view = approval_with_outcome(books, getattr(last.event, "approval", last.position))
    command = command_in(request_at(books, view.approval)[1].command)
    is_signed = last.event.type == "ApprovalGranted" and HANDLERS[type(command)].signs
    return _signed(view, books, last) if is_signed else view


def _signed(answer: W, books: Books, last: Record) -> W:
    """With the checkpoint that ends at this record. A close needs it, and play never stops."""
    try:
        is_a_repeat = last.position < books.position
        note = (
            side_tables.checkpoint_at(books.db, last.position) if is_a_repeat else checkpoint(books)
        )
    except (CheckFailed, Unusable) as error:
        if isinstance(answer, DayReceipt | MonthReceipt):
            raise
        return cautioned(answer, [error.as_caution("No checkpoint was made.")])
    return (
        answer.model_copy(update={"checkpoint": note}) if hasattr(answer, "checkpoint") else answer
    )


def cautioned(answer: W, first: Sequence[Caution]) -> W:
    return answer.model_copy(update={"cautions": (*first, *answer.cautions)}) if first else answer


_ANSWERS: dict[type, Callable[[Books, Record], Warned]] = {
    Receipt: receipts.receipt,
    PlayerReceipt: receipts.receipt,
    PrintedReceipt: receipts.printed_receipt,
    TableReceipt: receipts.table_receipt,
    TrayCheck: variances.check_receipt,
    DrawerReceipt: receipts.drawer_receipt,
    DayReceipt: receipts.day_receipt,
    MonthReceipt: receipts.month_receipt,
    TerminalReceipt: terminal_receipt,
    HandView: hand_view,
    DisputeView: dispute_receipt,
    Approval: _approval,
}
