"""One ledger, open for a server: who may come in, and whether it is well."""

import logging
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import Self, TypeVar

from reddog_ledger.projections import engine
from reddog_ledger.projections.books import Books
from reddog_ledger.projections.rebuilding import open_current
from reddog_ledger.service.connections import LogWatch, Readers, SlowQueue, Writer
from reddog_ledger.service.visit import FailedSignIns, Redaction, Visit
from reddog_ledger.service.witnesses import send_checkpoint
from reddog_ledger.state.folded import Terminal
from reddog_ledger.store import keys, sign_ins, wrong_pins
from reddog_ledger.store.engines import Location
from reddog_ledger.subjects.staff import hash_token, unknown_token
from reddog_ledger.values import clock
from reddog_ledger.values.errors import passing_over
from reddog_schemas.errors import LedgerError, Refused, step

T = TypeVar("T")
FRESH_FOR = 1.0
"""Seconds. Anyone may ask, so one probe answers all who ask within this time."""
PATIENCE = 3.0
_NOBODY = ""
INTERVAL = 60.0
_log = logging.getLogger("reddog.server")


class Service:
    """Any thread may call it. Each way in gives a `Visit`, the back end of one request."""

    def __init__(self, location: Location) -> None:
        # A file is named in full, so that its name can be told from other words and left out.
        location = os.path.realpath(location) if os.path.lexists(location) else location
        with ExitStack() as undo:
            books = Books(open_current(location))
            undo.callback(books.db.close)
            with books.reading():
                self._check_controls(books)
                is_ready = books.db.has(sign_ins.SIGN_INS)
            if not is_ready:
                with books.writing():
                    engine.spares(books.db).permit()
            _ensure_dealing_key(keys.key_path(books.db, "dealing"))
            self.redaction = Redaction(books.db)
            self.watch = LogWatch(open_current(location))
            undo.pop_all()
        self.writer, self.readers = Writer(books.db, self.watch.nudge), Readers(location)
        self.door = Readers(location, 1)
        """Every request is let in through one reader. Several would fight over the interpreter."""
        self._sender = CheckpointSender(self.readers)
        self.pin_checks = SlowQueue("PINs", at_once=2, waiting=62)
        self.reports = SlowQueue("reports and audits", at_once=2, waiting=14)
        self.failed_sign_ins = FailedSignIns()
        self._names: dict[str, str] = {}
        self.health = Health(self.writer)

    def at_terminal(self, token: str, session: str | None = None) -> Visit:
        """For the API. With no session, all that the terminal can do is sign someone in."""
        terminal = self._terminal(token, display=False)
        return Visit(self, terminal, session, source=terminal.id)

    def in_browser(self, address: str, session: str | None = None) -> Visit:
        """For a staff page. Failed sign-ins are counted by `address`."""
        return Visit(self, None, session, source=f"address {address}")

    def at_display(self, token: str) -> Visit:
        """For a display's page, which reads `visit.own_table` and must leave the players out."""
        terminal = self._terminal(token, display=True)
        return Visit(self, terminal, None, source=terminal.id)

    def borrow(self) -> AbstractContextManager[Books]:
        return self.readers.borrow()

    def write(self, work: Callable[[Books], T]) -> T:
        return self.writer.run(work)

    def close(self) -> None:
        self._sender.close()
        self.writer.close()
        self.watch.close()
        self.readers.close()
        self.door.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _check_controls(self, books: Books) -> None:
        if not books.house.controls:
            raise Refused(
                "controls_off",
                "This ledger has no staff, so any terminal could write as anyone.",
                steps=[step("staff add", "ID", "--role", "manager", purpose="First")],
            )

    def _terminal(self, token: str, *, display: bool) -> Terminal:
        with self.redaction.of_errors(), self.door.borrow() as books, books.reading():
            return self._terminal_in(books, hash_token(token), display=display)

    def _terminal_in(self, books: Books, hashed: str, *, display: bool) -> Terminal:
        if (name := self._names.get(hashed)) is None:
            self._names |= {each.token_hash: each.id for each in books.terminals()}
            name = self._names.get(hashed)
        found = books.terminal(name) if name else None
        if not (found and found.active and (found.token_hash, found.display) == (hashed, display)):
            raise unknown_token()
        return found


def _ensure_dealing_key(path: Path) -> None:
    if not path.exists():
        _log.warning(
            "Making a new dealing key at %s. If another server serves this ledger, stop this one"
            " and copy that server's key here.",
            path,
        )
    keys.ensure_key(path)


class Health:
    def __init__(self, writer: Writer) -> None:
        self._writer, self._lock = writer, threading.Lock()
        self._probe: Future[None] | None = None
        self._began, self._was_well = 0.0, True

    def is_well(self) -> bool:
        try:
            self._latest_probe().result(PATIENCE)
        except (LedgerError, TimeoutError) as fault:
            if self._was_well:
                why = str(fault) or f"A write takes over {PATIENCE:g} seconds."
                _log.warning("The server is unwell. %s", why)
            self._was_well = False
        else:
            self._was_well = True
        return self._was_well

    def _latest_probe(self) -> Future[None]:
        with self._lock:
            now = clock.monotonic()
            if self._probe is None or (self._probe.done() and now - self._began > FRESH_FOR):
                self._probe, self._began = self._writer.submit(_write_something), now
            return self._probe


def _write_something(books: Books) -> None:
    """Do what a sign-in does, for a token that nobody has and that has expired already."""
    wrong_pins.counted(books.db, _NOBODY, _NOBODY, lambda: True)
    expired = sign_ins.SignIn(os.urandom(32).hex(), _NOBODY, _NOBODY, 0, 0)
    sign_ins.add(books.db, expired, now=0)


class CheckpointSender:
    def __init__(self, readers: Readers) -> None:
        self._readers, self._stop = readers, threading.Event()
        self._thread = threading.Thread(target=self._serve, name="reddog witnesses", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._stop.set()
        self._thread.join()

    def _serve(self) -> None:
        said: set[str] = set()
        while not self._stop.wait(INTERVAL):
            troubles = self._send()
            # An outage is logged as it begins, and not again each minute.
            for trouble in sorted(troubles - said):
                _log.warning("%s", trouble)
            said = troubles

    def _send(self) -> set[str]:
        """No fault may end the thread, since the witnesses would then go unasked in silence."""
        try:
            with passing_over("no_witness"), self._readers.borrow() as books:
                return {row.warning for row in send_checkpoint(books).witnesses if row.warning}
        except Exception as fault:
            why = fault if isinstance(fault, LedgerError) else type(fault).__name__
            return {f"No checkpoint went to the witnesses: {why}"}
        return set()
