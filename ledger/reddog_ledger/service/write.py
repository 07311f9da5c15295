"""The one write path: sign in, lock, look up the ref, decide, check, append, answer."""

from collections.abc import Callable, Iterable
from contextlib import nullcontext
from typing import NamedTuple, TypeVar, get_args

from reddog_ledger.projections.appending import append
from reddog_ledger.projections.books import Books
from reddog_ledger.service.answers import answer_to, approval_with_outcome, cautioned
from reddog_ledger.service.context import AuditNeeded, Audits, CommandContext
from reddog_ledger.service.sign_in import Approver, Session, hash_pin
from reddog_ledger.state import refs
from reddog_ledger.state.duties import Duty
from reddog_ledger.state.postings import gains
from reddog_ledger.state.rule import Decision, Draft
from reddog_ledger.subjects import catalogue, hand
from reddog_ledger.subjects.approval import command_in
from reddog_ledger.subjects.catalogue import HANDLERS, describe, postings
from reddog_ledger.values.progress import Progress, unwatched
from reddog_schemas.answers.cage import Rehearsal
from reddog_schemas.answers.errors import Caution, Warned
from reddog_schemas.base import Shape
from reddog_schemas.commands import AnyCommand
from reddog_schemas.commands.approval import AskApproval
from reddog_schemas.commands.house import CloseDay
from reddog_schemas.commands.people import ForgetPlayer
from reddog_schemas.errors import BadInput, Refused
from reddog_schemas.events import Event
from reddog_schemas.events.approval import ApprovalAsked
from reddog_schemas.record import DoubtKind, Record, Ref
from reddog_schemas.text import one_of

T = TypeVar("T", bound=Shape)


class Options(NamedTuple):
    """What comes with a write, besides what is to be written."""

    approver: Approver | None = None
    ref: str | None = None
    accept: tuple[str, ...] = ()
    progress: Progress = unwatched


def kinds_of_doubt(typed: Iterable[str]) -> tuple[str, ...]:
    each = [typed] if isinstance(typed, str) else typed
    return tuple(sorted({one_of(kind, DoubtKind, "kind of doubt") for kind in each}))


def execute(session: Session, command: AnyCommand, options: Options) -> Warned:
    handler = HANDLERS[type(command)]
    duty, audits, written = handler.duty_of(command, session.by), Audits(), 0
    pin_hash = hash_pin(pin) if (pin := vars(command).get("pin")) is not None else None
    ref = None if options.ref is None else refs.stamp_of(options.ref, _terms(command))

    def decide(books: Books) -> Decision:
        context = CommandContext(books, session.by, audits, session.terminal, options.accept)
        context.pin_hash = pin_hash
        yield from handler.decide(books, command, context)
        context.store_new_key()

    def answer(books: Books, last: Record) -> Warned:
        nonlocal written
        written = last.position
        if isinstance(command, AskApproval) != isinstance(last.event, ApprovalAsked):
            return _answer_across_a_request(books, last)
        return answer_to(command, books, last)

    try:
        answered = write(session, duty, decide, answer, ref, options)
    except AuditNeeded as needed:
        # An audit is slow, so it runs outside the lock, and the command is then decided again.
        with session.store.borrow() as idle:
            audits.run(idle.db, needed, options.progress)
        answered = write(session, duty, decide, answer, ref, options)
    if duty is Duty.OWN_PIN:
        session.renew(written)
    if follow_up := _AFTER_THE_COMMIT.get(type(command)):
        with session.store.borrow() as idle:
            return cautioned(answered, follow_up(idle))
    return answered


def write(
    session: Session,
    duty: Duty | None,
    decide: Callable[[Books], Iterable[Event | Draft]],
    answer: Callable[[Books, Record], T],
    ref: Ref | None,
    options: Options,
    *,
    dry_run: bool = False,
) -> T:
    """`answer` is given the last record, also when the ref was used before.

    That is how a repeat gets the first answer without its being stored.
    """
    approval = session.check_pins(options.approver) if duty else None
    session.log_wrong_pins()

    def work(books: Books) -> T:
        with (
            books.past_unreadable_records() if duty is Duty.ACCEPT_FINDING else nullcontext(),
            books.all_or_nothing(undo=True) if dry_run else nullcontext(),
        ):
            signature = session.authorise(books, duty, options.approver, approval)
            last = refs.first_use(books, ref) if ref else None
            if last is None:
                last = append(books, decide(books), signature._replace(accept=options.accept), ref)
            return answer(books, last)

    return session.store.write(work)


def _terms(command: AnyCommand) -> object:
    """A request spends the ref of its command, so that the two together post once."""
    return refs.terms_of(
        command_in(command.command) if isinstance(command, AskApproval) else command
    )


def _answer_across_a_request(books: Books, first: Record) -> Warned:
    """For a command whose ref a request has spent, or a request whose ref its command has."""
    if first.event.type != "ApprovalAsked":
        raise Refused("ref_reused", f"That was entered already, as #{first.position}.")
    request = approval_with_outcome(books, first.position)
    if request.outcome is None:
        raise Refused(
            "already_asked",
            f"That was sent for approval as #{first.position}, which is {request.status}.",
            "To enter it anew, give it another ref.",
            figures={"approval": first.position},
        )
    return request.outcome


def _send_to_witnesses(books: Books) -> list[Caution]:
    from reddog_ledger.service.witnesses import send_after_close  # TLS loads slowly.

    return send_after_close(books)


def _scrub(books: Books) -> list[Caution]:
    books.db.scrub()
    return []


_AFTER_THE_COMMIT: dict[type, Callable[[Books], list[Caution]]] = {
    CloseDay: _send_to_witnesses,
    ForgetPlayer: _scrub,
}
"""This work is slow, and no table should wait for it."""


def rehearse(session: Session, command: AnyCommand) -> Rehearsal:
    if not HANDLERS[type(command)].rehearsable:
        raise BadInput("unknown_command", f"'{command.type}' cannot be rehearsed.", "Run it.")
    session.require_sign_in()

    def work(books: Books) -> Rehearsal:
        context = CommandContext(books, session.by, Audits(), session.terminal, get_args(DoubtKind))
        with books.all_or_nothing(undo=True):
            records, needs_approver = context.try_out(command)
            moved = gains(posting for record in records for posting in postings(record))
            return Rehearsal(
                summary=tuple(describe(record.event) for record in records),
                moves={id: gain for (of, id), gain in moved.items() if of == "bankroll" and gain},
                needs_approver=needs_approver,
                large=any(catalogue.is_large(books.house, record) for record in records),
                period_ended=any(hand.changes_an_ended_period(books, each) for each in records),
                doubts=tuple(doubt for record in records for doubt in record.accepted or ()),
            )

    return session.store.write(work)
