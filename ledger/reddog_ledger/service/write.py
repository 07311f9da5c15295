"""The one write path: sign in, lock, look up the ref, decide, check, append, answer."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from typing import NamedTuple, TypeVar, get_args

from reddog_ledger.projections.appending import append
from reddog_ledger.projections.books import Books
from reddog_ledger.rules import book, cash, refs, tray, witness
from reddog_ledger.rules.approval import command_in
from reddog_ledger.rules.drafts import Draft
from reddog_ledger.rules.duties import Duty, duty_of
from reddog_ledger.rules.meaning import describe, postings
from reddog_ledger.rules.postings import gains
from reddog_ledger.service.answers import answer_to, approval_with_outcome
from reddog_ledger.service.context import AuditNeeded, Audits, Surroundings
from reddog_ledger.service.sign_in import Approver, Session, hash_pin
from reddog_ledger.service.witnesses import send_after_close
from reddog_ledger.store import side_tables, witnessed
from reddog_ledger.values.progress import Progress, unwatched
from reddog_schemas.answers.cage import Rehearsal
from reddog_schemas.base import Shape
from reddog_schemas.commands import AnyCommand
from reddog_schemas.commands.approval import ApprovalCommand
from reddog_schemas.commands.hand import Deal, Draw
from reddog_schemas.commands.house import CloseDay, CloseMonth, HouseCommand
from reddog_schemas.errors import BadInput, Refused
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


def execute(session: Session, command: AnyCommand, options: Options) -> Shape:
    duty, audits, written = duty_of(command, session.by), Audits(), 0
    # Hashing is slow on purpose, so it is done before the lock is taken.
    pin_hash = hash_pin(pin) if (pin := vars(command).get("pin")) is not None else None
    terms = refs.terms_of(_stood_for(command))
    ref = None if options.ref is None else refs.stamp_of(options.ref, terms)

    def decide(books: Books) -> Iterator[Draft]:
        context = Surroundings(books, session.by, audits, session.terminal, options.accept)
        yield from book.decide(books, command, context)
        context.keep_new_key()
        _keep_private(books, command, pin_hash)

    def answer(books: Books, last: Record) -> Shape:
        nonlocal written
        written = last.position
        if (command.type == "approval ask") != (last.event.type == "ApprovalAsked"):
            return _answer_across_a_request(books, last)
        return answer_to(command, books, last)

    try:
        answered = write(session, duty, decide, answer, ref, options)
    except AuditNeeded as needed:
        # An audit is slow, so it runs outside the lock, and the command is then decided again.
        with session.store.borrow() as idle:
            audits.run(idle.db, needed, options.progress)
        answered = write(session, duty, decide, answer, ref, options)
    return _warned(answered, _follow_up(session, command, duty, written))


def write(
    session: Session,
    duty: Duty | None,
    decide: Callable[[Books], Iterable[Draft]],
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


def _stood_for(command: AnyCommand) -> AnyCommand:
    """A request spends the ref of its command, so that the two together post once."""
    return command_in(command.command) if command.type == "approval ask" else command


def _answer_across_a_request(books: Books, first: Record) -> Shape:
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


def _keep_private(books: Books, command: AnyCommand, pin_hash: str | None) -> None:
    """Names, documents and PINs are kept beside the log, so that they can be erased."""
    db = books.db
    match command.type:
        case "player add" if command.name:
            side_tables.keep_name(db, "player", command.player, command.name)
        case "player forget":
            side_tables.erase_players(db, books.ids_of(books.player(command.player).id))
        case "player rename":
            side_tables.keep_name(db, "player", books.player(command.player).id, command.name)
        case "player identify":
            id = books.player(command.player).id
            side_tables.keep_name(db, "document", id, command.document)
            if command.born:
                side_tables.keep_name(db, "born", id, str(command.born))
        case "staff add" if pin_hash:
            side_tables.keep_pin_hash(db, command.staff, pin_hash)
            if command.name:
                side_tables.keep_name(db, "staff", command.staff, command.name)
        case "staff pin" | "staff recover" if pin_hash:
            side_tables.keep_pin_hash(db, books.staff(command.staff).id, pin_hash)
        case "witness remove":
            witnessed.end_outage(db, witness.parse_url(command.url), int(books.now.timestamp()))


def _follow_up(session: Session, command: AnyCommand, duty: Duty | None, last: int) -> list[str]:
    """What a few commands do once they have committed, so that no table waits. Gives warnings."""
    match command.type:
        case "day close":
            with session.store.borrow() as idle:
                return send_after_close(idle)
        case "player forget":
            with session.store.borrow() as idle:
                idle.db.scrub()
        case "staff pin" if duty is Duty.OWN_PIN:
            session.renew(last)
    return []


def _warned(answer: T, warnings: Sequence[str]) -> T:
    if not warnings:
        return answer
    return answer.model_copy(update={"warnings": (*warnings, *getattr(answer, "warnings", ()))})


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
