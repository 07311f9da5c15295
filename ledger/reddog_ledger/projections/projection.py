"""What every projection is."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from reddog_ledger.store.database import Database, Table
from reddog_schemas.record import Record


class Projection(NamedTuple):
    tables: tuple[Table, ...]
    reads: Sequence[str]
    """The types of event that can change it."""
    project: Callable[[Database, Sequence[Record]], None]
    """Given those records in order. How they are cut into batches must make no difference."""
