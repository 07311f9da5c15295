"""What SQLite's errors mean to the person at the terminal."""

import errno
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache

from reddog_ledger.store import lock
from reddog_schemas.errors import Unusable

WAL_NOTE = ".inodes"
"""The ending of the file that says which ledger the write-ahead file belongs to."""
COMPANIONS = ("-wal", "-shm", "-journal", WAL_NOTE, lock.LOCK, lock.TURNSTILE)

_DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)
OLDEST_SQLITE = (3, 26, 0)
"""The first whose `legacy_alter_table` keeps a view with its table's name through a rebuild."""


def check_library() -> None:
    """An older SQLite would fail on the schema, and call a sound ledger malformed."""
    if sqlite3.sqlite_version_info < OLDEST_SQLITE or not _has_json():
        found, oldest = (
            ".".join(map(str, each)) for each in (sqlite3.sqlite_version_info, OLDEST_SQLITE)
        )
        raise Unusable(
            "unsuitable_sqlite",
            f"reddog needs SQLite {oldest} or newer with its JSON functions, "
            f"and this Python's SQLite {found} is not that.",
            "Use a Python with a newer SQLite. The ledger is unharmed.",
        )


@cache
def _has_json() -> bool:
    with closing(sqlite3.connect(":memory:")) as connection:
        try:
            connection.execute("SELECT json_valid('1')")
        except sqlite3.OperationalError:
            return False
    return True


def not_a_ledger(name: str) -> Unusable:
    return Unusable("not_a_ledger", f"{name} is not a reddog ledger.", "Check --db or REDDOG_DB.")


def moved(cause: str) -> Unusable:
    hint = "Close every console and program that has it open. Then open it again, and audit it."
    return Unusable("ledger_moved", cause, hint)


@contextmanager
def explaining(name: str) -> Iterator[None]:
    """For work in which an OSError can only concern the ledger's own files."""
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        raise explained(name, error) from None


def explained(name: str, error: sqlite3.Error | OSError) -> Unusable:
    kind = str(getattr(error, "sqlite_errorname", "")).removeprefix("SQLITE_").partition("_")[0]
    said = error.strerror if isinstance(error, OSError) else str(error)
    if kind in ("BUSY", "LOCKED", "PROTOCOL"):
        return lock.busy()
    if kind == "NOTADB":
        return not_a_ledger(name)
    if kind in ("FULL", "IOERR") or getattr(error, "errno", None) in _DISK_FAULTS:
        return Unusable(
            "disk_fault",
            f"The disk that holds {name} is full or failing ({said}).",
            "Free some space, and try again with the same --ref.",
        )
    if kind in ("READONLY", "CANTOPEN", "PERM") or isinstance(error, OSError):
        return Unusable(
            "no_access",
            f"{name} cannot be opened or written ({said}).",
            _side_file_advice(name) or "Check the permissions of the file and of its folder.",
        )
    if isinstance(error, sqlite3.ProgrammingError | sqlite3.InterfaceError):
        cause = f"SQLite was given something that it cannot use ({said})."
        hint = "Check the types of the arguments. If they are right, please report it."
        return Unusable("unexpected_fault", cause, hint)
    if kind == "CORRUPT":
        # A rebuild cannot even drop a table with a bad page, but a backup reads only the log.
        advice = "Keep the file. Restore a new backup of it, if one can be made, or else the last."
    else:
        advice = "Run reddog rebuild, then reddog audit. If either fails, restore a backup."
    return Unusable("ledger_damaged", f"{name} is damaged ({said}).", advice)


def _side_file_advice(name: str) -> str | None:
    ledger = os.path.realpath(name)
    needed = os.W_OK if os.access(ledger, os.W_OK, effective_ids=True) else os.R_OK
    for ending in COMPANIONS:
        file = ledger + ending
        if os.path.lexists(file) and not os.access(file, needed, effective_ids=True):
            return f"Give {file} the ledger's owner, group and permissions. Do not delete it."
    return None
