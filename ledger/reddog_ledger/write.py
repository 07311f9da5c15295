"""The one write path:

sign in → lock → look up the ref → decide → check → append → project → commit → answer
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING, TypeVar

from reddog_ledger import private
from reddog_ledger.answering import answer_to
from reddog_ledger.books.appending import append
from reddog_ledger.books.books import Books
from reddog_ledger.context import AuditNeeded, Audits, Surroundings
from reddog_ledger.follow_up import follow_up
from reddog_ledger.pins import hash_pin
from reddog_ledger.progress import Progress
from reddog_ledger.reports import doubts
from reddog_ledger.rules import book, refs, requests
from reddog_ledger.rules.drafts import Draft
from reddog_ledger.rules.duties import Duty
from reddog_ledger.sign_in import Approver, Session
from reddog_schemas.base import Shape
from reddog_schemas.record import Record, Ref

if TYPE_CHECKING:
    from reddog_schemas.commands import Command

T = TypeVar("T", bound=Shape)


def execute(
    session: Session, given: Command, approver: Approver | None, ref: str | None, progress: Progress
) -> Shape:
    command, duty, terms = requests.read(given, session.by)
    # Hashing is slow on purpose, so it is done before the lock is taken.
    pin_hash = hash_pin(pin) if (pin := vars(command).get("pin")) is not None else None
    stamp, audits, written = refs.stamp_of(ref, terms), Audits(), 0

    def decide(books: Books) -> Iterator[Draft]:
        context = Surroundings(books, session.by, audits, session.terminal)
        yield from book.decide(books, command, context)
        context.keep_new_key()
        private.keep(books, command, pin_hash)

    def answer(books: Books, last: Record) -> Shape:
        nonlocal written
        written = last.position
        return answer_to(command, books, last)

    is_accepting = command.type == "finding accept"
    with session.books.past_unreadable_records() if is_accepting else nullcontext():
        try:
            answered = write(session, duty, decide, answer, stamp, approver)
        except AuditNeeded as needed:
            # An audit is slow, so it runs outside the lock, and the command is then decided again.
            audits.run(session.books.db, needed, progress)
            answered = write(session, duty, decide, answer, stamp, approver)
    return _warned(answered, follow_up(session, command, duty, written))


def write(
    session: Session,
    duty: Duty | None,
    decide: Callable[[Books], Iterable[Draft]],
    answer: Callable[[Books, Record], T],
    ref: Ref | None,
    approver: Approver | None = None,
) -> T:
    """`answer` is given the last record, also when the ref was used before.

    That is how a repeat gets the first answer without its being stored.
    """
    approval = session.check_pins(approver) if duty else None
    session.log_wrong_pins()

    def work(books: Books) -> T:
        signature, sign_ins = session.authorise(duty, approver, approval)
        last = refs.first_use(books, ref) if ref else None
        if last is None:
            if sign_ins:
                append(books, sign_ins, signature)
            last = append(books, decide(books), signature, ref)
            session.strengthen_pins()
        return _warned(answer(books, last), doubts.warnings_for(books, last))

    return session.transact(work)


def _warned(answer: T, warnings: Sequence[str]) -> T:
    if not warnings:
        return answer
    return answer.model_copy(update={"warnings": (*warnings, *getattr(answer, "warnings", ()))})
