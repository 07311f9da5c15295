"""Each read: the function that answers it, and who may ask it of a server."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from reddog_ledger.answering import approval_with_outcome
from reddog_ledger.audit.audit import audit
from reddog_ledger.audit.stored_hand import replay_stored
from reddog_ledger.books.books import Books
from reddog_ledger.books.checkpoints import sign_now
from reddog_ledger.exports import dispute_pages
from reddog_ledger.exports.evidence_files import evidence_file
from reddog_ledger.money import parse_amount
from reddog_ledger.progress import Progress
from reddog_ledger.proof.checkpoint import parse_checkpoint
from reddog_ledger.rehearsal import rehearse
from reddog_ledger.reports import (
    approvals,
    cash,
    daily,
    disputes,
    drawers,
    evidence,
    exceptions,
    fairness,
    floor,
    hand_search,
    hands,
    lists,
    month,
    receipts,
    register,
    spans,
    statement,
    table_display,
    terminals,
    witnesses,
)
from reddog_ledger.sign_in import Session
from reddog_ledger.witnessing.sending import send
from reddog_schemas import reads
from reddog_schemas.request import Read

R = TypeVar("R", bound=Read[Any])

DISPLAY = "display"
"""The role of a table's display. Only the server's own page has it, and no caller of the API."""
_STAFF = "dealer", "cashier", "supervisor", "auditor", "manager"
_PIT = "supervisor", "auditor", "manager"
_TABLE, _CAGE = ("dealer", *_PIT), ("cashier", *_PIT)


@dataclass(frozen=True)
class Reader(Generic[R]):
    """On a server, a `slow` read waits its turn apart from the tables."""

    shape: type[R]
    roles: tuple[str, ...]
    answer: Callable[[Session, R, Progress], object]
    slow: bool = False


def _view(
    shape: type[R],
    roles: tuple[str, ...],
    view: Callable[[Books, R], object],
    *,
    slow: bool = False,
) -> Reader[R]:
    """A read that takes one consistent view of the books."""

    def answer(session: Session, read: R, _: Progress) -> object:
        with session.reading() as books:
            return view(books, read)

    return Reader(shape, roles, answer, slow)


def _job(
    shape: type[R], roles: tuple[str, ...], job: Callable[[Books, R, Progress], object]
) -> Reader[R]:
    """A read that opens its own transactions, because it is long or because it signs."""

    def answer(session: Session, read: R, progress: Progress) -> object:
        with session.store.borrow() as books:
            return job(books, read, progress)

    return Reader(shape, roles, answer, slow=True)


def _audit(books: Books, read: reads.RunAudit, progress: Progress) -> object:
    kept = [parse_checkpoint(note) for note in read.checkpoints]
    return audit(books.db, kept, progress, since_close=read.since_close).audit


def _fairness(books: Books, read: reads.ReportFairness, progress: Progress) -> object:
    with books.reading():
        first, last = spans.span_or_all(books, read.day, read.last)
    return fairness.fairness_report(books, first, last, progress)


def _hands(books: Books, read: reads.ListHands) -> object:
    wanted = read.table, read.player, read.dealer, read.day, read.around, read.outcome, read.mended
    return hand_search.find_hands(books, *wanted, read.limit)


def _statement(books: Books, read: reads.ReportStatement) -> object:
    days = spans.span_or_all(books, read.day, read.last)
    return statement.statement(books, books.player(read.player).id, *days)


_READERS: tuple[Reader[Any], ...] = (
    Reader(reads.RequireSignIn, _STAFF, lambda session, _, __: session.require_sign_in()),
    Reader(reads.RequireRole, _STAFF, lambda session, r, _: session.require_sign_in(r.role)),
    Reader(reads.Rehearse, _STAFF, lambda session, r, _: rehearse(session, r.command)),
    _view(reads.ShowHouse, _STAFF, lambda b, _: lists.house_info(b)),
    _view(reads.ShowClock, _STAFF, lambda b, _: lists.clock_info(b)),
    _view(reads.ParseAmount, _STAFF, lambda b, r: parse_amount(r.text, b.house.currency)),
    _view(
        reads.ParseTime, _STAFF, lambda b, r: b.house.calendar.parse_moment(r.text, b.now, r.day)
    ),
    _view(reads.ListStaff, _PIT, lambda b, _: lists.staff_list(b)),
    _view(reads.ListTerminals, _PIT, lambda b, _: terminals.terminals(b)),
    _view(reads.ShowApproval, _STAFF, lambda b, r: approval_with_outcome(b, r.approval)),
    _view(reads.ListApprovals, _PIT, lambda b, _: approvals.waiting_approvals(b)),
    _view(reads.ShowTable, _STAFF, lambda b, r: lists.table_row(b, b.table(r.table))),
    _view(reads.ListTables, _STAFF, lambda b, _: lists.tables(b)),
    _view(reads.ShowFloor, _PIT, lambda b, _: floor.floor(b)),
    _view(
        reads.ShowDisplay, (*_STAFF, DISPLAY), lambda b, r: table_display.table_display(b, r.table)
    ),
    _view(reads.RecentEntries, _STAFF, lambda b, r: lists.recent_entries(b, r.table, r.limit)),
    _view(reads.LatestHand, _TABLE, lambda b, r: hands.latest_view(b, r.table)),
    _view(reads.ShowHand, _TABLE, lambda b, r: hands.story(b, r.hand)),
    _view(reads.ListHands, _TABLE, _hands),
    _view(reads.ReplayHand, _TABLE, lambda b, r: replay_stored(b, r.hand)),
    _view(reads.ListBankrolls, _STAFF, lambda b, r: register.bankrolls(b, r.players, r.as_of)),
    _view(reads.ListPlayers, _STAFF, lambda b, r: register.find_players(b, r.find)),
    _view(reads.ShowPlayer, _CAGE, lambda b, r: register.details(b, r.player)),
    _view(reads.PrintReceipt, _CAGE, lambda b, r: receipts.printed_receipt(b, r.position)),
    _view(reads.ListDrawers, _CAGE, lambda b, _: drawers.drawer_list(b)),
    _view(reads.ShowDispute, _PIT, lambda b, r: disputes.dispute_view(b, b.dispute(r.dispute))),
    _view(reads.ListDisputes, _PIT, lambda b, r: disputes.dispute_list(b, r.only_open)),
    _view(reads.ListWitnesses, _PIT, lambda b, _: witnesses.witness_list(b)),
    _job(reads.DisputeLetter, _PIT, lambda b, r, _: dispute_pages.letter(b, r.dispute, r.name)),
    _job(reads.DisputeFile, _PIT, lambda b, r, _: dispute_pages.file(b, r.dispute, r.name)),
    _job(reads.GatherEvidence, _PIT, lambda b, r, _: evidence.gather(b, r.hand, r.since)),
    _job(reads.MakeEvidenceFile, _PIT, lambda b, r, _: evidence_file(b, r.hand, r.name, r.since)),
    _job(reads.SignCheckpoint, _PIT, lambda b, _, __: sign_now(b)),
    _job(reads.SendCheckpoint, _PIT, lambda b, _, __: send(b)),
    _job(reads.RunAudit, _PIT, _audit),
    _job(reads.ReportFairness, _PIT, _fairness),
    _view(
        reads.ReportDaily,
        _PIT,
        lambda b, r: daily.daily_report(b, *spans.span(b, r.day, r.last)),
        slow=True,
    ),
    _view(
        reads.ReportMonth,
        _PIT,
        lambda b, r: month.month_report(b, spans.month(b, r.month)),
        slow=True,
    ),
    _view(
        reads.ReportExceptions,
        _PIT,
        lambda b, r: exceptions.exceptions_report(b, *spans.span(b, r.day, r.last)),
        slow=True,
    ),
    _view(
        reads.ReportCash,
        _CAGE,
        lambda b, r: cash.cash_report(b, *spans.span_of_cash(b, r.day, r.last)),
        slow=True,
    ),
    _view(reads.ReportStatement, _CAGE, _statement, slow=True),
)
READERS = {reader.shape: reader for reader in _READERS}
