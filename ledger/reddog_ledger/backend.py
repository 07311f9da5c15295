"""What a `Ledger` stands on: a database of its own, or a server."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Protocol, TypeVar

from reddog_ledger import write
from reddog_ledger.books.books import Books
from reddog_ledger.progress import Progress
from reddog_ledger.reads import READERS
from reddog_ledger.sign_in import Session
from reddog_ledger.store.database import Database
from reddog_ledger.write import Options
from reddog_schemas.base import Shape
from reddog_schemas.commands import AnyCommand
from reddog_schemas.request import Read

T = TypeVar("T")


class Backend(Protocol):
    """It runs a command and answers a read, for whoever has signed in."""

    def run(self, command: AnyCommand, options: Options) -> Shape: ...

    def read(self, read: Read[Any], progress: Progress) -> Any: ...

    @property
    def by(self) -> str: ...

    def sign_in(self, staff: str, pin: str | None, role: str | None) -> object: ...

    def close(self) -> None: ...


class Direct:
    """A back end with a connection of its own, and the store of its session."""

    def __init__(self, db: Database, by: str | None = None, pin: str | None = None) -> None:
        self.books, self.session = Books(db), Session(self, by, pin)

    def run(self, command: AnyCommand, options: Options) -> Shape:
        return write.execute(self.session, command, options)

    def read(self, read: Read[Any], progress: Progress) -> Any:
        return READERS[type(read)].answer(self.session, read, progress)

    @property
    def by(self) -> str:
        return self.session.by

    def sign_in(self, staff: str, pin: str | None, role: str | None) -> None:
        self.session.sign_in(staff, pin, role)

    def close(self) -> None:
        self.books.db.close()

    def borrow(self) -> AbstractContextManager[Books]:
        return nullcontext(self.books)

    def write(self, work: Callable[[Books], T]) -> T:
        with self.books.writing():
            return work(self.books)
