"""What every projection is."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from reddog_ledger.store.database import Database, Table
from reddog_schemas.record import Record


class Projection(ABC):
    """What one run of records changes in some tables. Where the runs are cut makes no difference.

    `take` knows no database, so any process can do it. `keep` is called in the order of the log.
    """

    tables: ClassVar[tuple[Table, ...]]
    reads: ClassVar[Sequence[str]]
    """The types of event that can change it."""

    @abstractmethod
    def take(self, record: Record) -> None: ...

    @abstractmethod
    def keep(self, db: Database) -> None: ...
