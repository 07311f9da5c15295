"""What a command would do. It goes down the write path, and is then undone."""

from typing import get_args

from reddog_ledger.books.books import Books
from reddog_ledger.context import Audits, Surroundings
from reddog_ledger.rules import cash, tray
from reddog_ledger.rules.meaning import describe, postings
from reddog_ledger.rules.postings import gains
from reddog_ledger.sign_in import Session
from reddog_schemas.answers.cage import Rehearsal
from reddog_schemas.commands import AnyCommand
from reddog_schemas.commands.approval import ApprovalCommand
from reddog_schemas.commands.hand import Deal, Draw
from reddog_schemas.commands.house import CloseDay, CloseMonth, HouseCommand
from reddog_schemas.errors import BadInput
from reddog_schemas.record import DoubtKind


def rehearse(session: Session, command: AnyCommand) -> Rehearsal:
    # A deal or a draw would show cards that are still secret, and the others make keys or audit.
    if isinstance(command, Deal | Draw | HouseCommand | CloseDay | CloseMonth | ApprovalCommand):
        raise BadInput("unknown_command", f"'{command.type}' cannot be rehearsed.", "Run it.")
    session.require_sign_in()

    def work(books: Books) -> Rehearsal:
        context = Surroundings(books, session.by, Audits(), session.terminal, get_args(DoubtKind))
        with books.all_or_nothing(undo=True):
            records, needs_approver = context.try_out(command)
            moved = gains(posting for record in records for posting in postings(record))
            return Rehearsal(
                summary=tuple(describe(record.event) for record in records),
                moves={id: gain for (of, id), gain in moved.items() if of == "bankroll" and gain},
                needs_approver=needs_approver,
                large=any(cash.is_large(books.house, record) for record in records),
                period_ended=any(tray.changes_an_ended_period(books, each) for each in records),
                doubts=tuple(doubt for record in records for doubt in record.accepted or ()),
            )

    return session.store.write(work)
