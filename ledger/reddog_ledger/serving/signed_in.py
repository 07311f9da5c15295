"""Whoever is signed in at a request, as the write path knows them."""

from collections.abc import Callable
from typing import TypeVar

from reddog_ledger.books.books import Books
from reddog_ledger.rules import authority
from reddog_ledger.rules.terminal import BROWSER, Terminal
from reddog_ledger.serving.readers import Readers
from reddog_ledger.serving.sessions import Claim
from reddog_ledger.serving.writer import Writer
from reddog_ledger.sign_in import PinProof, Session
from reddog_ledger.store.wrong_pins import WrongPin

T = TypeVar("T")


class Resumed(Session):
    def __init__(self, books: Books, claim: Claim | None, terminal: Terminal | None) -> None:
        super().__init__(books, claim.staff if claim else None)
        self.proof = PinProof(claim.staff, claim.position) if claim and claim.position else None
        self.terminal = terminal.id if terminal else BROWSER

    def role(self) -> str:
        """Call it in a transaction. It refuses if nobody is signed in."""
        if not self.books.house.controls:
            return "manager"  # Without staff there are no roles, and no server starts.
        staff = self.signed_in()
        authority.check_active(staff)
        return staff.role


class OnTheWriter(Resumed):
    """For a command that runs from end to end inside the writer's transaction."""

    def transact(self, work: Callable[[Books], T]) -> T:
        return work(self.books)

    def log_wrong_pins(self, *also: WrongPin) -> None:
        """The writer has done this for the whole batch, and such a command brings no PIN."""


class OnAReader(Resumed):
    """It borrows a reader, and lets go of it while the writer has its command."""

    def __init__(
        self, readers: Readers, writer: Writer, claim: Claim | None, terminal: Terminal | None
    ) -> None:
        self._readers, self._writer = readers, writer
        self._is_borrowing = False
        self.in_a_batch = True
        """A slow command has a transaction of its own, so that no batch waits inside it."""
        self._borrow()
        super().__init__(self.books, claim, terminal)

    def transact(self, work: Callable[[Books], T]) -> T:
        def on_the_writer(books: Books) -> T:
            self.books = books
            return work(books)

        if not self.in_a_batch:
            return super().transact(work)
        self.give_back()
        try:
            return self._writer.run(on_the_writer)
        finally:
            self._borrow()

    def give_back(self) -> None:
        if self._is_borrowing:
            self._is_borrowing = False
            self._readers.give_back(self.reader)

    def _borrow(self) -> None:
        self.reader = self._readers.take()
        self.books, self._is_borrowing = self.reader._books, True
