"""Each read: the function that answers it, and who may ask it of a server."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from reddog_ledger.audit.audit import audit
from reddog_ledger.audit.replay import replay_stored
from reddog_ledger.documents import dispute_pages, proving
from reddog_ledger.documents.evidence import evidence_file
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
    heading,
    house,
    month,
    players,
    receipts,
    witnesses,
)
from reddog_ledger.service.answers import approval_with_outcome
from reddog_ledger.service.sign_in import Session
from reddog_ledger.service.witnesses import send_checkpoint
from reddog_ledger.service.write import rehearse
from reddog_ledger.values.money import parse_amount
from reddog_ledger.values.progress import Progress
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
        first, last = heading.days_asked_or_all(books, read.day, read.last)
    return fairness.fairness_report(books, first, last, progress)


def _hands(books: Books, read: reads.ListHands) -> object:
    wanted = read.table, read.player, read.dealer, read.day, read.around, read.outcome, read.mended
    return hands.find_hands(books, *wanted, read.limit)


def _statement(books: Books, read: reads.ReportStatement) -> object:
    days = heading.days_asked_or_all(books, read.day, read.last)
    return players.statement(books, books.player(read.player).id, *days)


_READERS: tuple[Reader[Any], ...] = (
    Reader(reads.RequireSignIn, _STAFF, lambda session, _, __: session.require_sign_in()),
    Reader(reads.RequireRole, _STAFF, lambda session, r, _: session.require_sign_in(r.role)),
    Reader(reads.Rehearse, _STAFF, lambda session, r, _: rehearse(session, r.command)),
    _view(reads.ShowHouse, _STAFF, lambda b, _: house.house_info(b)),
    _view(reads.ShowClock, _STAFF, lambda b, _: house.clock_info(b)),
    _view(reads.ParseAmount, _STAFF, lambda b, r: parse_amount(r.text, b.house.currency)),
    _view(
        reads.ParseTime, _STAFF, lambda b, r: b.house.calendar.parse_moment(r.text, b.now, r.day)
    ),
    _view(reads.ListStaff, _PIT, lambda b, _: house.staff_list(b)),
    _view(reads.ListTerminals, _PIT, lambda b, _: house.terminals(b)),
    _view(reads.ShowApproval, _STAFF, lambda b, r: approval_with_outcome(b, r.approval)),
    _view(reads.ListApprovals, _PIT, lambda b, _: approvals.waiting_approvals(b)),
    _view(reads.ShowTable, _STAFF, lambda b, r: house.table_row(b, b.table(r.table))),
    _view(reads.ListTables, _STAFF, lambda b, _: house.tables(b)),
    _view(reads.ShowFloor, _PIT, lambda b, _: floor.floor(b)),
    _view(reads.ShowDisplay, (*_STAFF, DISPLAY), lambda b, r: floor.table_display(b, r.table)),
    _view(reads.RecentEntries, _STAFF, lambda b, r: house.recent_entries(b, r.table, r.limit)),
    _view(reads.LatestHand, _TABLE, lambda b, r: hands.latest_view(b, r.table)),
    _view(reads.ShowHand, _TABLE, lambda b, r: hands.story(b, r.hand)),
    _view(reads.ListHands, _TABLE, _hands),
    _view(reads.ReplayHand, _TABLE, lambda b, r: replay_stored(b, r.hand)),
    _view(reads.ListBankrolls, _STAFF, lambda b, r: players.bankrolls(b, r.players, r.as_of)),
    _view(reads.ListPlayers, _STAFF, lambda b, r: players.find_players(b, r.find)),
    _view(reads.ShowPlayer, _CAGE, lambda b, r: players.player_details(b, r.player)),
    _view(reads.PrintReceipt, _CAGE, lambda b, r: receipts.printed_receipt(b, r.position)),
    _view(reads.ListDrawers, _CAGE, lambda b, _: receipts.drawer_list(b)),
    _view(reads.ShowDispute, _PIT, lambda b, r: disputes.dispute_view(b, b.dispute(r.dispute))),
    _view(reads.ListDisputes, _PIT, lambda b, r: disputes.dispute_list(b, r.only_open)),
    _view(reads.ListWitnesses, _PIT, lambda b, _: witnesses.witness_list(b)),
    _job(reads.DisputeLetter, _PIT, lambda b, r, _: dispute_pages.letter(b, r.dispute, r.name)),
    _job(reads.DisputeFile, _PIT, lambda b, r, _: dispute_pages.file(b, r.dispute, r.name)),
    _job(reads.GatherEvidence, _PIT, lambda b, r, _: proving.gather_evidence(b, r.hand, r.since)),
    _job(reads.MakeEvidenceFile, _PIT, lambda b, r, _: evidence_file(b, r.hand, r.name, r.since)),
    _job(reads.SignCheckpoint, _PIT, lambda b, _, __: sign_now(b)),
    _job(reads.SendCheckpoint, _PIT, lambda b, _, __: send_checkpoint(b)),
    _job(reads.RunAudit, _PIT, _audit),
    _job(reads.ReportFairness, _PIT, _fairness),
    _view(
        reads.ReportDaily,
        _PIT,
        lambda b, r: daily.daily_report(b, *heading.days_asked(b, r.day, r.last)),
        slow=True,
    ),
    _view(
        reads.ReportMonth,
        _PIT,
        lambda b, r: month.month_report(b, heading.month_asked(b, r.month)),
        slow=True,
    ),
    _view(
        reads.ReportExceptions,
        _PIT,
        lambda b, r: exceptions.exceptions_report(b, *heading.days_asked(b, r.day, r.last)),
        slow=True,
    ),
    _view(
        reads.ReportCash,
        _CAGE,
        lambda b, r: cash.cash_report(b, *heading.cash_days_asked(b, r.day, r.last)),
        slow=True,
    ),
    _view(reads.ReportStatement, _CAGE, _statement, slow=True),
)
READERS = {reader.shape: reader for reader in _READERS}
