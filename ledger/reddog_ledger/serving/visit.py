"""The ledger as one request to a server may use it."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, Any

from reddog_ledger import clock, write
from reddog_ledger.errors import Refused
from reddog_ledger.progress import unwatched
from reddog_ledger.remote.relay import Relay
from reddog_ledger.remote.routes import DISPLAY, READS, SLOW_COMMANDS
from reddog_ledger.remote.wire import signature_of
from reddog_ledger.rules.terminal import BROWSER, Terminal, unknown_token
from reddog_ledger.serving import scope, sessions
from reddog_ledger.serving.sessions import Claim
from reddog_ledger.serving.signed_in import OnAReader
from reddog_ledger.sign_in import Approver, acting
from reddog_schemas.answers.terminals import StaffSession
from reddog_schemas.base import Shape
from reddog_schemas.commands import Command

if TYPE_CHECKING:
    from reddog_ledger.serving.service import Service


class Visit(Relay):
    """Each call is held to the terminal and to the role of whoever is signed in, as they stand."""

    def __init__(
        self, service: "Service", terminal: Terminal | None, session: str | None, source: str
    ) -> None:
        super().__init__()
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
        with self._acting() as session:
            return self._role(session)

    def sign_in(self, staff: str, pin: str | None = None, *, role: str | None = None) -> None:
        self.start_session(staff, pin, role)

    def start_session(
        self, staff: str, pin: str | None, for_role: str | None = None
    ) -> StaffSession:
        """Sign in, and give the session."""
        try:
            with self._checking_a_pin(), self._acting(resume=False) as session:
                session.sign_in(staff, pin)
                if for_role:
                    session.reader._check_role(session.by, for_role)
                with session.books.reading() as books:
                    role = books.staff(session.by).role if session.proof else None
                    zone = books.house.calendar.zone.key
        except Refused as refusal:
            raise scope.to_a_stranger(refusal) if self._terminal is None else refusal from None
        position = session.proof.position if session.proof else 0
        claim = Claim(session.by, position, clock.now() + sessions.LIFETIME)
        self.session = self._service.sessions.sealed(claim, self._place)
        return StaffSession(
            staff=claim.staff, role=role, session=self.session, expires=claim.expires, timezone=zone
        )

    def _ask(self, read: str, arguments: dict[str, Any]) -> Any:
        with self._acting() as session:
            role = self._role(session)
            if not READS[read].allows(role):
                what = read.replace("_", " ")
                cause = f"{session.by} ({role}) may not read this: {what}."
                raise Refused("not_permitted", cause, "Ask a supervisor.")
            arguments = scope.arguments(read, arguments, self._terminal)
            if "command" in arguments:
                scope.check_entry(arguments["command"], role, self._terminal, session.reader)
            if not READS[read].slow:
                return self._read(session, role, read, arguments)
        with self._service.reports.turn(), self._acting() as session:
            return self._read(session, role, read, arguments)

    def _read(self, session: OnAReader, role: str, read: str, given: dict[str, Any]) -> Any:
        call = inspect.BoundArguments(signature_of(read), given)
        call.apply_defaults()
        session.reader._session = session
        answer = getattr(session.reader, read)(*call.args, **call.kwargs)
        answer = scope.answer(answer, given, role, self.own_table, session.reader)
        return self._service.redaction.answer(answer)

    def _tell(self, command: Command, approver: Approver | None, ref: str) -> Shape:
        # Whoever is not signed in is refused before any slow work is done for them.
        if (role := self.role) == DISPLAY:
            raise unknown_token()
        scope.check_command(command, self._terminal)
        is_slow, has_pin = command.type in SLOW_COMMANDS, approver or hasattr(command, "pin")
        turn = self._checking_a_pin() if has_pin else nullcontext()
        try:
            with (
                self._service.reports.turn() if is_slow else nullcontext(),
                turn,
                self._acting() as it,
            ):
                if command.type == "approval ask":
                    scope.check_entry(command.command, role, self._terminal, it.reader)
                it.in_a_batch = not is_slow
                answer = write.execute(it, command, approver, ref, unwatched)
        except Refused as refusal:
            raise scope.to_staff(refusal, role) from None
        if command.type == "staff pin" and it.proof and (claim := self._claim()):
            renewed = claim._replace(position=it.proof.position)
            self.session = self._service.sessions.sealed(renewed, self._place)
        redacted: Shape = self._service.redaction.answer(answer)
        return redacted

    def _claim(self) -> Claim | None:
        return self._service.sessions.opened(self.session, self._place) if self.session else None

    def _role(self, session: OnAReader) -> str:
        if self._terminal and self._terminal.display:
            return DISPLAY
        with session.books.reading():
            return session.role()

    @contextmanager
    def _checking_a_pin(self) -> Iterator[None]:
        failed = self._service.failed_sign_ins
        failed.check(self._source)
        with self._service.pin_checks.turn(), failed.counted(self._source):
            yield

    @contextmanager
    def _acting(self, *, resume: bool = True) -> Iterator[OnAReader]:
        claim = self._claim() if resume else None
        with self._service.redaction.of_errors():
            session = OnAReader(self._service.readers, self._service.writer, claim, self._terminal)
            try:
                yield session
            finally:
                session.give_back()
