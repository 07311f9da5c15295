"""One ledger, open for a server: its writer, its readers, and who may come in."""

import logging
import os
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import Self, TypeVar

from reddog_ledger.books.books import Books
from reddog_ledger.projections import engine
from reddog_ledger.projections.opening import open_current
from reddog_ledger.rules.terminal import Terminal, hash_token, unknown_token
from reddog_ledger.serving.checkpoint_sender import CheckpointSender
from reddog_ledger.serving.guessing import FailedSignIns
from reddog_ledger.serving.health import Health
from reddog_ledger.serving.readers import Readers, SlowQueue
from reddog_ledger.serving.redaction import Redaction
from reddog_ledger.serving.visit import Visit
from reddog_ledger.serving.watch import LogWatch
from reddog_ledger.serving.writer import Writer
from reddog_ledger.store import keys, sign_ins
from reddog_ledger.store.engines import Location
from reddog_schemas.errors import Refused, step

T = TypeVar("T")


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
        with self.redaction.of_errors(), self.borrow() as books, books.reading():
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
        logging.getLogger("reddog.server").warning(
            "Making a new dealing key at %s. If another server serves this ledger, stop this one"
            " and copy that server's key here.",
            path,
        )
    keys.ensure_key(path)
