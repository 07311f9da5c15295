"""From what `--db` names to a database: a PostgreSQL URL, or else a SQLite file."""

import re
from contextlib import AbstractContextManager
from importlib import import_module
from os import PathLike, fspath
from pathlib import Path

from reddog_ledger.store import sqlite, sqlite_file
from reddog_ledger.store.database import Database
from reddog_ledger.values.errors import server_only
from reddog_schemas.errors import BadInput, Unusable

Location = str | PathLike[str]

FILE_MARK = sqlite_file.MARK
"""The first bytes of a ledger's file, and of a backup."""
COMPANIONS = sqlite.COMPANIONS
"""The endings of the files that the store keeps beside a ledger's own."""

_SCHEMES = ("postgresql://", "postgres://")
# Taken for a file's name, any of these would be printed, and with it any password in it.
_MEANT_FOR_A_SERVER = re.compile(r"(?i)://|postgres(ql)?:/|^[^./][^:]*:.*@|password\s*=")


def is_served(location: Location) -> bool:
    """Whether this is the address of `reddog serve`, which is no database."""
    return isinstance(location, str) and location.lower().startswith(("http://", "https://"))


def open_database(location: Location) -> Database:
    if url := _postgres_url(location):
        from reddog_ledger.store.postgres import open_ledger

        return open_ledger(url)
    return sqlite_file.open_file(Path(location))


def remove_database(location: Location) -> None:
    """Only ever for a demo."""
    if url := _postgres_url(location):
        from reddog_ledger.store.postgres import remove_ledger

        remove_ledger(url)
    else:
        sqlite_file.remove_file(Path(location))


def create_database(location: Location) -> AbstractContextManager[Database]:
    """An empty log and side tables, inside a transaction. If the block fails, nothing is left."""
    if url := _postgres_url(location):
        from reddog_ledger.store.postgres import create_ledger

        return create_ledger(url)
    return sqlite_file.create_file(Path(location))


def scratch_database() -> Database:
    """An empty private database, which spills to a temporary file and is gone when closed."""
    return sqlite.scratch()


def holds_database(path: Path) -> bool:
    """Whether the file is a database, such as a ledger or a backup. It is left as it is."""
    return sqlite_file.holds_database(path)


def open_backup(path: Path) -> Database:
    """A backup is a file, whichever engine it was taken from."""
    return sqlite_file.open_file(path)


def create_backup(path: Path, partial: Path) -> AbstractContextManager[Database]:
    """Like `create_database`, in the empty file `partial` that the caller will move to `path`."""
    return sqlite_file.lay_out(path, partial)


def access_notes(db: Database) -> tuple[str, ...]:
    """Which of a server's roles may use the ledger, or how to prepare them. A file has none."""
    if not db.name.startswith(_SCHEMES):
        return ()
    from reddog_ledger.store import postgres_schema

    return postgres_schema.notes_on_roles(db)


def _postgres_url(location: Location) -> str | None:
    """None for a file. psycopg is an extra, and slow to import, so only a URL loads it."""
    text = fspath(location)
    if is_served(text):
        raise server_only()
    if text.startswith(_SCHEMES):
        try:
            import_module("psycopg")
        except ImportError:
            raise Unusable(
                "missing_extra",
                "PostgreSQL needs psycopg, which is not installed or cannot be loaded.",
                "In a clone of reddog's source, run: pip install '.[postgres]'",
            ) from None
        return text
    if _MEANT_FOR_A_SERVER.search(text):
        raise BadInput(
            "bad_location",
            "That is neither a file's name nor a PostgreSQL URL.",
            "Write a URL like postgresql://USER@HOST/DATABASE",
        )
    return None
