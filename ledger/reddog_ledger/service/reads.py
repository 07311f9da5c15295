"""Each read: the function that answers it, and who may ask it of a server."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Generic, TypeVar

from reddog_ledger.audit.audit import audit
from reddog_ledger.audit.replay import replay_stored
from reddog_ledger.documents import dispute_pages
from reddog_ledger.documents.evidence import evidence_file
from reddog_ledger.documents.journal import journal_text
from reddog_ledger.documents.proving import gather_evidence
from reddog_ledger.projections.books import Books
from reddog_ledger.projections.checkpoints import sign_now
from reddog_ledger.proof.notes import parse_checkpoint
from reddog_ledger.reports import (
    approvals,
    cash,
    daily,
    disputes,
    exceptions,
    fairness,
    floor,
    hands,
    house,
    month,
    outstanding,
    players,
    receipts,
)
from reddog_ledger.reports.explaining import explain_variance
from reddog_ledger.reports.witnesses import witness_list
from reddog_ledger.service.answers import approval_with_outcome, own_requests
from reddog_ledger.service.sign_in import Session
from reddog_ledger.service.write import rehearse
from reddog_ledger.values.money import parse_amount
from reddog_ledger.values.progress import Progress
from reddog_schemas import reads
from reddog_schemas.request import Read, Request

R = TypeVar("R", bound=Read[Any])

DISPLAY = "display"
"""The role of a table's display. Only the server's own page has it, and no caller of the API."""

_STAFF = "dealer", "cashier", "supervisor", "auditor", "manager"
_PIT = "supervisor", "auditor", "manager"
_TABLE, _CAGE = ("dealer", *_PIT), ("cashier", *_PIT)


@dataclass(frozen=True)
class Reader(Generic[R]):
    shape: type[R]
    answer: Callable[[Session, R, Progress], object]
    roles: tuple[str, ...]
    slow: bool = False
    """On a server, it waits its turn apart from the tables."""
    of_no_table: bool = False
    """A table's terminal may ask it: it concerns no table, or is cut down to that one."""


def _view(
    shape: type[R], view: Callable[[Books, R], object], roles: tuple[str, ...], **traits: bool
) -> Reader[R]:
    """A read that takes one consistent view of the books."""

    def answer(session: Session, read: R, progress: Progress) -> object:
        with session.reading() as books:
            return view(books, read)

    return Reader(shape, answer, roles, **traits)


def _job(shape: type[R], job: Callable[[Books, R, Progress], object]) -> Reader[R]:
    """A read that opens its own transactions, because it is long or because it signs."""

    def answer(session: Session, read: R, progress: Progress) -> object:
        with session.store.borrow() as books:
            return job(books, read, progress)

    return Reader(shape, answer, _PIT, slow=True)


def _require_sign_in(session: Session, read: Read[None], progress: Progress) -> None:
    session.require_sign_in(getattr(read, "role", None))


def _own_requests(session: Session, read: Read[Any], progress: Progress) -> object:
    with session.reading() as books:
        return own_requests(books, session.by)


def _parse_amount(books: Books, read: reads.ParseAmount) -> int:
    return parse_amount(read.text, books.house.currency)


def _parse_time(books: Books, read: reads.ParseTime) -> datetime:
    return books.house.calendar.parse_moment(read.text, books.now, read.day)


def _send_checkpoint(books: Books, read: reads.SendCheckpoint, progress: Progress) -> object:
    from reddog_ledger.service.witnesses import send_checkpoint  # TLS loads slowly.

    return send_checkpoint(books)


def _audit(books: Books, read: reads.RunAudit, progress: Progress) -> object:
    kept = [parse_checkpoint(note) for note in read.checkpoints]
    return audit(books.db, kept, progress, since_close=read.since_close).audit


_READERS = (
    Reader(reads.RequireSignIn, _require_sign_in, _STAFF, of_no_table=True),
    Reader(reads.RequireRole, _require_sign_in, _STAFF, of_no_table=True),
    Reader(reads.Rehearse, lambda session, read, _: rehearse(session, read.command), _STAFF),
    _view(reads.ShowHouse, house.house_info, _STAFF, of_no_table=True),
    _view(reads.ShowClock, house.clock_info, _STAFF, of_no_table=True),
    _view(reads.ParseAmount, _parse_amount, _STAFF, of_no_table=True),
    _view(reads.ParseTime, _parse_time, _STAFF, of_no_table=True),
    _view(reads.ListStaff, house.staff_list, _PIT),
    _view(reads.ListTerminals, house.terminal_list, _PIT),
    _view(reads.ListWitnesses, lambda books, _: witness_list(books), _PIT),
    _view(
        reads.ShowApproval, lambda books, read: approval_with_outcome(books, read.approval), _STAFF
    ),
    Reader(reads.ListOwnRequests, _own_requests, _STAFF),
    _view(reads.ListApprovals, approvals.waiting_approvals, _PIT, of_no_table=True),
    _view(
        reads.ShowTable, lambda books, read: house.table_row(books, books.table(read.table)), _STAFF
    ),
    _view(reads.ListTables, house.table_list, _STAFF, of_no_table=True),
    _view(reads.RecentEntries, house.recent_entries, _STAFF),
    _view(reads.ShowFloor, floor.floor, _PIT),
    _view(reads.ShowDisplay, floor.table_display, (*_STAFF, DISPLAY)),
    _view(reads.LatestHand, hands.latest_view, _TABLE),
    _view(reads.ShowHand, hands.story, _TABLE),
    _view(reads.ListHands, hands.find_hands, _TABLE),
    _view(reads.ReplayHand, lambda books, read: replay_stored(books, read.hand), _TABLE),
    _view(reads.ExplainVariance, explain_variance, _PIT, slow=True),
    _view(reads.ListBankrolls, players.bankrolls, _STAFF, of_no_table=True),
    _view(reads.ListPlayers, players.find_players, _STAFF, of_no_table=True),
    _view(reads.ShowPlayer, players.player_details, _CAGE, of_no_table=True),
    _view(reads.PrintReceipt, receipts.players_copy, _CAGE),
    _view(reads.ListCageEntries, house.cage_entries, _CAGE),
    _view(reads.ListDrawers, receipts.drawer_list, _CAGE),
    _view(reads.ShowDispute, disputes.show_dispute, _PIT),
    _view(reads.ListDisputes, disputes.dispute_list, _PIT),
    _view(reads.ShowOutstanding, outstanding.outstanding, _PIT),
    _view(reads.ReportDaily, daily.daily_report, _PIT, slow=True),
    _view(reads.ReportMonth, month.month_report, _PIT, slow=True),
    _view(reads.ReportExceptions, exceptions.exceptions_report, _PIT, slow=True),
    _view(reads.ReportCash, cash.cash_report, _CAGE, slow=True),
    _view(reads.ReportStatement, players.statement, _CAGE, slow=True),
    _job(reads.ReportFairness, fairness.fairness_report),
    _job(reads.MakeJournal, journal_text),
    _job(reads.DisputeLetter, dispute_pages.letter),
    _job(reads.DisputeFile, dispute_pages.case_file),
    _job(
        reads.GatherEvidence, lambda books, read, _: gather_evidence(books, read.hand, read.since)
    ),
    _job(reads.MakeEvidenceFile, evidence_file),
    _job(reads.SignCheckpoint, lambda books, *_: sign_now(books)),
    _job(reads.SendCheckpoint, _send_checkpoint),
    _job(reads.RunAudit, _audit),
)
READERS: dict[type[Request[Any]], Reader[Any]] = {reader.shape: reader for reader in _READERS}
