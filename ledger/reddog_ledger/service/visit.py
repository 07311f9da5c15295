"""One request to a server, held to its caller's role and table, and told none of its secrets."""

import logging
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext, suppress
from datetime import datetime, timedelta
from typing import Any, Protocol, TypeVar, get_args

from reddog_ledger.game.hand import parse_hand_id, players_in
from reddog_ledger.projections.books import Books
from reddog_ledger.reports.house import new_token, seats_at
from reddog_ledger.service import routes, write
from reddog_ledger.service.connections import Readers, SlowQueue
from reddog_ledger.service.reads import DISPLAY, READERS
from reddog_ledger.service.sign_in import PinProof, Session, Store, sign_in_ended
from reddog_ledger.service.write import Options
from reddog_ledger.state.folded import Terminal
from reddog_ledger.store import keys, sign_ins
from reddog_ledger.store.database import Database
from reddog_ledger.store.sign_ins import SignIn
from reddog_ledger.subjects import approval
from reddog_ledger.subjects.catalogue import HANDLERS
from reddog_ledger.subjects.staff import BROWSER, hash_token, require_own_table, table_in
from reddog_ledger.values import clock
from reddog_ledger.values.errors import passing_over
from reddog_ledger.values.progress import Progress
from reddog_schemas.answers.approvals import Approval, Approvals
from reddog_schemas.answers.cage import Players
from reddog_schemas.answers.errors import Warned
from reddog_schemas.answers.receipts import HouseInfo, Tables
from reddog_schemas.answers.terminals import StaffSession
from reddog_schemas.base import Role, Shape
from reddog_schemas.commands import AnyCommand
from reddog_schemas.commands.approval import AskApproval, GrantApproval
from reddog_schemas.commands.cage import Reverse
from reddog_schemas.errors import BadInput, CheckFailed, LedgerError, Refused, Unusable
from reddog_schemas.reads import ListBankrolls, ListPlayers, Rehearse, ShowApproval
from reddog_schemas.request import Read, Request
from reddog_schemas.text import id_key

LIFETIME = timedelta(hours=16)
"""How long a sign-in lasts."""
IDLE, _NOTED_EVERY = timedelta(minutes=5), timedelta(seconds=15)
R = TypeVar("R", bound=Read[Any])
MOST_MATCHES = 10
"""A dealer looks for someone at the table, and is not given the register."""
_ABOUT_ONE_DISPUTE = {
    *("dispute", "dispute note", "dispute notice", "dispute resolve", "dispute reopen"),
}
_TELL_OF_AN_ID = ("unknown_staff", "wrong_pin", "no_pin", "staff_disabled", "pin_required")
_KINDS = {kind.exit_status: kind for kind in (CheckFailed, BadInput, Refused, Unusable)}
_LEDGER = "the server's ledger"
_IN_OUR_OWN_WORDS = ("dealing_key_lost", "signing_key_lost", "server_away", "server_busy")
"""Any other fault may quote the database or the system, and so name a host, a role or a folder."""
FAILURES, WINDOW = 10, timedelta(minutes=1)
_GUESSES = ("wrong_pin", "unknown_staff", "staff_locked", "staff_disabled", "no_pin")


class Redaction:
    def __init__(self, db: Database) -> None:
        self._instead = dict.fromkeys(keys.key_files(db), "the server")
        self._instead |= {str(db.key_stem): _LEDGER, db.name: _LEDGER}

    def answer(self, answer: Any) -> Any:
        if isinstance(answer, HouseInfo):
            return answer.model_copy(update={"ledger": _LEDGER, "key_files": (), "access": ()})
        if isinstance(answer, Warned) and answer.cautions:
            cautions = (
                c.model_copy(update={"cause": self._text(c.cause)}) for c in answer.cautions
            )
            return answer.model_copy(update={"cautions": tuple(cautions)})
        return answer

    @contextmanager
    def of_errors(self) -> Iterator[None]:
        try:
            yield
        except LedgerError as error:
            cause, hint = self._text(error.cause), self._text(error.hint)
            if isinstance(error, Unusable):
                logging.getLogger("reddog.server").warning("%s", error)
                if error.code not in _IN_OUR_OWN_WORDS:
                    cause = f"The server cannot use its ledger ({error.code.replace('_', ' ')})."
                    hint = "The server's own log says more."
            details = [*map(self._text, error.details)]
            raise _KINDS[error.exit_status](
                error.code,
                cause,
                hint,
                details,
                steps=error.steps,
                figures=error.figures,
                accept=error.accept,
            ) from None

    def _text(self, text: str) -> str:
        for private, public in self._instead.items():
            text = text.replace(f"key {private}", f"key at {public}").replace(private, public)
        return text


class FailedSignIns:
    """Wrong PINs lock one id. This stops one terminal or address from trying many ids."""

    def __init__(self) -> None:
        self._failures: list[tuple[str, datetime]] = []
        self._lock = threading.Lock()

    def check(self, source: str) -> None:
        with self._lock:
            now = clock.now()
            self._failures = [each for each in self._failures if abs(now - each[1]) < WINDOW]
            if sum(each[0] == source for each in self._failures) >= FAILURES:
                cause = "Too many sign-ins have failed from here."
                raise Refused("too_many_tries", cause, "Wait a minute.")

    @contextmanager
    def counted(self, source: str) -> Iterator[None]:
        self.check(source)
        try:
            yield
        except (Refused, BadInput) as refusal:
            if refusal.code in _GUESSES:
                with self._lock:
                    self._failures.append((source, clock.now()))
            raise


class Shared(Store, Protocol):
    """What all the requests to one server share."""

    door: Readers
    redaction: Redaction
    reports: SlowQueue
    pin_checks: SlowQueue
    failed_sign_ins: FailedSignIns


class Visit:
    """Each call is held to the terminal and to the role of whoever is signed in, as they stand."""

    def __init__(
        self, service: Shared, terminal: Terminal | None, session: str | None, source: str
    ) -> None:
        self._service, self._terminal, self._source = service, terminal, source
        self._place = terminal.token_hash if terminal else BROWSER
        self.session = session
        """What the next request must bring. A sign-in or a change of one's own PIN replaces it."""

    @property
    def own_table(self) -> str | None:
        """The table that the terminal or display is tied to."""
        return self._terminal.table if self._terminal else None

    @property
    def by(self) -> str:
        """Like `role`, it refuses if nobody is signed in."""
        with self._viewing() as books:
            return self._caller(books)[0].by

    @property
    def role(self) -> str:
        with self._viewing() as books:
            return self._caller(books)[1]

    def sign_in(self, staff: str, pin: str | None, role: str | None = None) -> StaffSession:
        session = self._session_of(None)
        try:
            with self._checking_a_pin(), self._service.redaction.of_errors():
                session.sign_in(staff, pin, role)
                return self._issue_a_token(session)
        except Refused as refusal:
            raise _to_a_stranger(refusal) if self._terminal is None else refusal from None

    def sign_out(self) -> None:
        with self._viewing() as books:
            ended = self._find_sign_in(books)
        if ended:
            with self._service.redaction.of_errors():
                self._service.write(lambda books: sign_ins.end(books.db, ended.token_hash))
        self.session = None

    def note_activity(self) -> None:
        """Once a browser has been idle, only a PIN shows that its person is back."""

        def note(books: Books) -> None:
            if found := self._find_sign_in(books):
                now = int(books.now.timestamp())
                sign_ins.end(books.db, found.token_hash)
                sign_ins.add(books.db, found._replace(active=now), now)

        # Each note is a write, so they are spaced out, and a failed one only asks for a PIN sooner.
        if _NOTED_EVERY <= self._idle_for() < IDLE:
            with suppress(Unusable):
                self._service.write(note)

    def _idle_for(self) -> timedelta:
        with self._viewing() as books:
            found = self._find_sign_in(books)
            return timedelta(seconds=books.now.timestamp() - found.active) if found else IDLE

    def read(self, read: Read[Any], progress: Progress) -> Any:
        reader, read = READERS[type(read)], _held_to_its_table(read, self._terminal)
        session, role = self._admit(read, reader.roles)
        with self._service.redaction.of_errors():
            with self._service.reports.turn() if reader.slow else nullcontext():
                whole = reader.answer(session, read, progress)
            own_part = _own_part(whole, read, role, self._terminal, session)
        return self._service.redaction.answer(own_part)

    def run(self, command: AnyCommand, options: Options) -> Shape:
        options = routes.served(command, options)
        # Whoever is not signed in is refused before any slow work is done for them.
        session, _ = self._admit(command, get_args(Role))
        self._require_presence(command)
        proof, has_pin = session.proof, options.approver or hasattr(command, "pin")
        with (
            self._service.redaction.of_errors(),
            self._service.reports.turn() if HANDLERS[type(command)].slow else nullcontext(),
            self._checking_a_pin() if has_pin else nullcontext(),
        ):
            answer: Shape = self._service.redaction.answer(write.execute(session, command, options))
        if session.proof != proof:
            # Their own PIN has changed. That is written, so a failure here only signs them out.
            with suppress(LedgerError):
                self._issue_a_token(session)
        return answer

    def close(self) -> None:
        """A visit holds nothing between its calls."""

    def _require_presence(self, command: AnyCommand) -> None:
        """Whoever finds a browser left signed in can neither approve, nor set a PIN that would."""
        sets_a_pin = hasattr(command, "pin")
        is_guarded = not self._terminal and (sets_a_pin or isinstance(command, GrantApproval))
        if is_guarded and self._idle_for() >= IDLE:
            code = "pin_required" if sets_a_pin else "approver_pin_required"
            raise Refused(code, "This screen was left idle, so that needs your PIN.")

    def _admit(self, request: Request[Any], roles: Collection[str]) -> tuple[Session, str]:
        """Refuse what is beyond the caller's role or table."""
        with self._viewing() as books:
            session, role = self._caller(books)
            if role not in roles:
                what = request.type.replace("_", " ")
                cause = f"{session.by} ({role}) may not read this: {what}."
                raise Refused("not_permitted", cause, "Ask a supervisor.")
            _check_scope(books, request, role, self._terminal)
        return session, role

    def _caller(self, books: Books) -> tuple[Session, str]:
        """Whoever is signed in, and their role."""
        if self._terminal and self._terminal.display:
            return self._session_of(None), DISPLAY
        if (found := self._find_sign_in(books)) is None and self.session:
            raise sign_in_ended()
        session = self._session_of(found)
        return session, session.signed_in(books).role

    def _find_sign_in(self, books: Books) -> SignIn | None:
        now = int(books.now.timestamp())
        return sign_ins.find(books.db, hash_token(self.session or ""), self._place, now)

    def _session_of(self, sign_in: SignIn | None) -> Session:
        session = Session(self._service, sign_in.staff if sign_in else None)
        session.proof = PinProof(sign_in.staff, sign_in.position) if sign_in else None
        session.terminal = self._terminal.id if self._terminal else BROWSER
        return session

    def _issue_a_token(self, session: Session) -> StaffSession:
        """The new token replaces any that this visit came with."""
        token, hashed = new_token()

        def store(books: Books) -> StaffSession:
            assert session.proof
            staff, expires = session.signed_in(books), books.now + LIFETIME
            if replaced := self._find_sign_in(books):
                sign_ins.end(books.db, replaced.token_hash)
            now, position = int(books.now.timestamp()), session.proof.position
            row = SignIn(hashed, staff.id, self._place, position, int(expires.timestamp()), now)
            sign_ins.add(books.db, row, now)
            zone = books.house.calendar.zone.key
            return StaffSession(
                staff=staff.id, role=staff.role, session=token, expires=expires, timezone=zone
            )

        signed_in = self._service.write(store)
        self.session = token
        return signed_in

    @contextmanager
    def _viewing(self) -> Iterator[Books]:
        with (
            self._service.redaction.of_errors(),
            self._service.door.borrow() as books,
            books.reading(),
        ):
            yield books

    @contextmanager
    def _checking_a_pin(self) -> Iterator[None]:
        failed = self._service.failed_sign_ins
        failed.check(self._source)
        with self._service.pin_checks.turn(), failed.counted(self._source):
            yield


def _held_to_its_table(read: R, terminal: Terminal | None) -> R:
    """A `table` that a read leaves out is the terminal's own."""
    if terminal and terminal.table and vars(read).get("table", "") is None:
        read = read.model_copy(update={"table": terminal.table})
    return read


def _check_scope(books: Books, request: Request[Any], role: str, terminal: Terminal | None) -> None:
    """The rule book checks the records too, but a refusal or a repeat could tell of another."""
    subject = _subject(books, request)
    if terminal and terminal.table and not _is_of_no_table(subject):
        for table in _tables_of(books, subject) or [None]:
            require_own_table(terminal, table)
    # Trying a reversal needs no approver, and tells of its entry.
    is_tried = isinstance(subject, Reverse) and subject is not request
    if role == "dealer" and is_tried and not all(_tables_of(books, subject)):
        raise Refused("not_permitted", "That entry is not a table's.", "Call a supervisor.")


def _is_of_no_table(request: Request[Any]) -> bool:
    """A table's terminal is refused anything else, unless it is plainly about that table."""
    return (HANDLERS.get(type(request)) or READERS[type(request)]).of_no_table


def _subject(books: Books, request: Request[Any]) -> Request[Any]:
    """The command that a request tries, asks for or answers, or else the request itself."""
    if isinstance(request, Rehearse):
        return _subject(books, request.command)
    if isinstance(request, AskApproval):
        return approval.command_in(request.command)
    if position := vars(request).get("approval"):
        return approval.command_in(approval.request_at(books, position)[1].command)
    return request


def _tables_of(books: Books, request: Shape) -> list[str | None]:
    """Each table that it names. None is for an entry that belongs to no table."""
    named = vars(request)
    tables = [table for field in ("table", "from_tray") if (table := named.get(field))]
    if hand := named.get("hand"):
        tables.append(parse_hand_id(hand)[0])
    if named["type"] in ("reverse", "receipt") or named.get("entry"):
        tables.append(table_in(books.record(named.get("entry") or named["position"])))
    if named["type"] in _ABOUT_ONE_DISPUTE:
        tables += _tables_of(books, books.dispute(named["dispute"]).claim)
    return tables


def _own_part(
    whole: Any, read: Read[Any], role: str, terminal: Terminal | None, session: Session
) -> Any:
    """A list of the whole house, cut down to the caller's part of it."""
    table = terminal.table if terminal else None
    if isinstance(whole, Approvals) and table:
        with session.reading() as books:
            own = (each for each in whole.approvals if _may_see(books, each, role, terminal))
            return Approvals(approvals=tuple(own))
    if isinstance(whole, Tables) and table:
        return Tables(tables=tuple(t for t in whole.tables if id_key(t.table) == id_key(table)))
    if isinstance(read, ListBankrolls) and role == "dealer" and not read.players:
        seated = _at_the_table(session, table)
        rows = tuple(row for row in whole.bankrolls if row.player in seated)
        return whole.model_copy(update={"bankrolls": rows})
    if isinstance(read, ListPlayers) and role == "dealer":
        if (read.find or "").strip():
            return whole.model_copy(update={"players": whole.players[:MOST_MATCHES]})
        seated = _at_the_table(session, table)
        return Players(players=tuple(row for row in whole.players if row.player in seated))
    if isinstance(whole, Approval) and role in ("dealer", "cashier") and whole.by != session.by:
        raise Refused("not_permitted", "That request is someone else's.")
    return whole


def _may_see(books: Books, request: Approval, role: str, terminal: Terminal | None) -> bool:
    with passing_over("wrong_terminal"):
        _check_scope(books, ShowApproval(approval=request.approval), role, terminal)
        return True
    return False


def _at_the_table(session: Session, own: str | None) -> set[str | None]:
    players: set[str | None] = set()
    with session.reading() as books:
        for table in books.tables():
            if table.is_open and id_key(own or table.id) == id_key(table.id):
                hand = books.latest_hand(table.id)
                players |= {
                    *seats_at(books, table, books.position),
                    *(players_in(hand) if hand else ()),
                }
    return players


def _to_a_stranger(refusal: Refused) -> Refused:
    """A browser has no token, so it is not told which ids are on the staff."""
    if refusal.code in _TELL_OF_AN_ID:
        return Refused("wrong_pin", "That id and PIN do not sign anyone in.", "Check them both.")
    return refusal
