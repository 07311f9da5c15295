"""From what `--db` names to a database."""

from contextlib import AbstractContextManager
from os import PathLike
from pathlib import Path

from reddog_ledger.store import sqlite_file
from reddog_ledger.store.database import Database

Location = str | PathLike[str]


def open_database(location: Location) -> Database:
    return sqlite_file.open_file(Path(location))


def remove_database(location: Location) -> None:
    """Only ever for a demo."""
    sqlite_file.remove_file(Path(location))


def create_database(location: Location) -> AbstractContextManager[Database]:
    """An empty log and side tables, inside a transaction. If the block fails, nothing is left."""
    return sqlite_file.create_file(Path(location))
