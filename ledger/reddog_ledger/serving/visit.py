"""The back end of one request to a server."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext, suppress
from datetime import timedelta
from typing import TYPE_CHECKING, Any, get_args

from reddog_ledger import write
from reddog_ledger.books.books import Books
from reddog_ledger.progress import Progress
from reddog_ledger.reads import DISPLAY, READERS
from reddog_ledger.remote import routes
from reddog_ledger.reports.terminals import new_token
from reddog_ledger.rules.terminal import BROWSER, Terminal, hash_token
from reddog_ledger.serving import scope
from reddog_ledger.sign_in import PinProof, Session, sign_in_ended
from reddog_ledger.store import sign_ins
from reddog_ledger.store.sign_ins import SignIn
from reddog_ledger.write import Options
from reddog_schemas.answers.terminals import StaffSession
from reddog_schemas.base import Role, Shape
from reddog_schemas.commands import AnyCommand
from reddog_schemas.errors import LedgerError, Refused
from reddog_schemas.request import Read, Request

if TYPE_CHECKING:
    from reddog_ledger.serving.service import Service

LIFETIME = timedelta(hours=16)
"""That of a sign-in."""


class Visit:
    """Each call is held to the terminal and to the role of whoever is signed in, as they stand."""

    def __init__(
        self, service: "Service", terminal: Terminal | None, session: str | None, source: str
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
            raise scope.to_a_stranger(refusal) if self._terminal is None else refusal from None

    def sign_out(self) -> None:
        with self._viewing() as books:
            ended = self._find_sign_in(books)
        if ended:
            with self._service.redaction.of_errors():
                self._service.write(lambda books: sign_ins.end(books.db, ended.token_hash))
        self.session = None

    def read(self, read: Read[Any], progress: Progress) -> Any:
        reader, read = READERS[type(read)], scope.held_to_its_table(read, self._terminal)
        session, role = self._admit(read, reader.roles)
        with self._service.redaction.of_errors():
            with self._service.reports.turn() if reader.slow else nullcontext():
                whole = reader.answer(session, read, progress)
            own_part = scope.answer(whole, read, role, self._terminal, session)
        return self._service.redaction.answer(own_part)

    def run(self, command: AnyCommand, options: Options) -> Shape:
        options = routes.served(command, options)
        # Whoever is not signed in is refused before any slow work is done for them.
        session, _ = self._admit(command, get_args(Role))
        proof, has_pin = session.proof, options.approver or hasattr(command, "pin")
        with (
            self._service.redaction.of_errors(),
            self._service.reports.turn() if command.type in routes.SLOW_COMMANDS else nullcontext(),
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

    def _admit(self, request: Request[Any], roles: Collection[str]) -> tuple[Session, str]:
        """Refuse what is beyond the caller's role or table."""
        with self._viewing() as books:
            session, role = self._caller(books)
            if role not in roles:
                what = request.type.replace("_", " ")
                cause = f"{session.by} ({role}) may not read this: {what}."
                raise Refused("not_permitted", cause, "Ask a supervisor.")
            scope.check(books, request, role, self._terminal)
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
        """It takes the place of any that this visit came with."""
        token, hashed = new_token()

        def store(books: Books) -> StaffSession:
            assert session.proof
            staff, expires = session.signed_in(books), books.now + LIFETIME
            if replaced := self._find_sign_in(books):
                sign_ins.end(books.db, replaced.token_hash)
            row = SignIn(
                hashed, staff.id, self._place, session.proof.position, int(expires.timestamp())
            )
            sign_ins.add(books.db, row, int(books.now.timestamp()))
            zone = books.house.calendar.zone.key
            return StaffSession(
                staff=staff.id, role=staff.role, session=token, expires=expires, timezone=zone
            )

        signed_in = self._service.write(store)
        self.session = token
        return signed_in

    @contextmanager
    def _viewing(self) -> Iterator[Books]:
        with self._service.redaction.of_errors(), self._service.borrow() as books, books.reading():
            yield books

    @contextmanager
    def _checking_a_pin(self) -> Iterator[None]:
        failed = self._service.failed_sign_ins
        failed.check(self._source)
        with self._service.pin_checks.turn(), failed.counted(self._source):
            yield
