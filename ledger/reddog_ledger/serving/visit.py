"""The back end of one request to a server."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, Any, get_args

from reddog_ledger import clock, write
from reddog_ledger.books.books import Books
from reddog_ledger.progress import Progress
from reddog_ledger.reads import DISPLAY, READERS
from reddog_ledger.remote import routes
from reddog_ledger.rules import authority
from reddog_ledger.rules.terminal import BROWSER, Terminal
from reddog_ledger.serving import scope, sessions
from reddog_ledger.serving.sessions import Claim
from reddog_ledger.sign_in import PinProof, Session, acting
from reddog_ledger.write import Options
from reddog_schemas.answers.terminals import StaffSession
from reddog_schemas.base import Role, Shape
from reddog_schemas.commands import AnyCommand
from reddog_schemas.errors import Refused
from reddog_schemas.request import Read, Request

if TYPE_CHECKING:
    from reddog_ledger.serving.service import Service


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
        return acting(claim.staff if (claim := self._claim()) else None)

    @property
    def role(self) -> str:
        """It refuses if nobody is signed in."""
        with self._acting() as session, session.reading() as books:
            return self._role(session, books)

    def sign_in(self, staff: str, pin: str | None, role: str | None = None) -> StaffSession:
        try:
            with self._checking_a_pin(), self._acting(resume=False) as session:
                session.sign_in(staff, pin, role)
                with session.reading() as books:
                    own_role, zone = session.signed_in(books).role, books.house.calendar.zone.key
        except Refused as refusal:
            raise scope.to_a_stranger(refusal) if self._terminal is None else refusal from None
        assert session.proof
        claim = Claim(session.by, session.proof.position, clock.now() + sessions.LIFETIME)
        self.session = self._service.sessions.sealed(claim, self._place)
        return StaffSession(
            staff=claim.staff,
            role=own_role,
            session=self.session,
            expires=claim.expires,
            timezone=zone,
        )

    def read(self, read: Read[Any], progress: Progress) -> Any:
        reader = READERS[type(read)]
        with self._acting() as session:
            role = self._admit(session, read, reader.roles)
            read = scope.held_to_its_table(read, self._terminal)
            with self._service.reports.turn() if reader.slow else nullcontext():
                whole = reader.answer(session, read, progress)
            return self._service.redaction.answer(
                scope.answer(whole, read, role, self.own_table, session)
            )

    def run(self, command: AnyCommand, options: Options) -> Shape:
        options = routes.served(command, options)
        is_slow = command.type in routes.SLOW_COMMANDS
        has_pin = options.approver or hasattr(command, "pin")
        with self._acting() as session:
            # Whoever is not signed in is refused before any slow work is done for them.
            role = self._admit(session, command, get_args(Role))
            try:
                with (
                    self._service.reports.turn() if is_slow else nullcontext(),
                    self._checking_a_pin() if has_pin else nullcontext(),
                ):
                    answer = write.execute(session, command, options)
            except Refused as refusal:
                raise scope.to_staff(refusal, role) from None
        if command.type == "staff pin" and session.proof and (claim := self._claim()):
            renewed = claim._replace(position=session.proof.position)
            self.session = self._service.sessions.sealed(renewed, self._place)
        redacted: Shape = self._service.redaction.answer(answer)
        return redacted

    def close(self) -> None:
        """A visit holds nothing between its calls."""

    def _admit(self, session: Session, request: Request[Any], roles: Collection[str]) -> str:
        """Refuse what is beyond the caller's role or table, and give the role."""
        with session.reading() as books:
            if (role := self._role(session, books)) not in roles:
                cause = (
                    f"{session.by} ({role}) may not read this: {request.type.replace('_', ' ')}."
                )
                raise Refused("not_permitted", cause, "Ask a supervisor.")
            scope.check_names(request, self._terminal)
            scope.check_entry(books, request, role, self._terminal)
        return role

    def _role(self, session: Session, books: Books) -> str:
        if self._terminal and self._terminal.display:
            return DISPLAY
        authority.check_active(staff := session.signed_in(books))
        return staff.role

    def _claim(self) -> Claim | None:
        return self._service.sessions.opened(self.session, self._place) if self.session else None

    @contextmanager
    def _checking_a_pin(self) -> Iterator[None]:
        failed = self._service.failed_sign_ins
        failed.check(self._source)
        with self._service.pin_checks.turn(), failed.counted(self._source):
            yield

    @contextmanager
    def _acting(self, *, resume: bool = True) -> Iterator[Session]:
        claim = self._claim() if resume else None
        session = Session(self._service, claim.staff if claim else None)
        session.proof = PinProof(claim.staff, claim.position) if claim else None
        session.terminal = self._terminal.id if self._terminal else BROWSER
        with self._service.redaction.of_errors():
            yield session
