"""The base class of the projections, and what they share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from datetime import date
from functools import lru_cache
from typing import ClassVar

from reddog_ledger.rules.meaning import Meaning
from reddog_ledger.store.database import Database, Table
from reddog_schemas.errors import Unusable, step
from reddog_schemas.record import Record

Into = Callable[[Table], Table]
"""Chooses between a table and its spare, for all that `keep` reads and writes."""


def in_use(table: Table) -> Table:
    return table


def spare(table: Table) -> Table:
    return table.spare


def needs_rebuild(cause: str) -> Unusable:
    return Unusable("ledger_damaged", cause, steps=[step("rebuild")])


@lru_cache(maxsize=64)
def day_as_stored(day: date) -> str:
    """Cached, as a long run of records names the same day."""
    return day.isoformat()


def stored_day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except (TypeError, ValueError):
        raise needs_rebuild("A day in the stored figures is damaged.") from None


class Projection(ABC):
    """What one run of records changes in some tables. Where the runs are cut makes no difference.

    `take` knows no database, so any process can do it. `keep` is called in the order of the log.
    """

    version: ClassVar[int]
    """Raise it when the tables or their rows change, and each ledger rebuilds as it is opened."""
    tables: ClassVar[tuple[Table, ...]]
    reads: ClassVar[Sequence[str]]
    """The types of event that can change it, besides those that `Changes` sends by meaning."""

    @abstractmethod
    def take(self, record: Record, meant: Meaning) -> None: ...

    @abstractmethod
    def keep(self, db: Database, into: Into) -> None: ...
