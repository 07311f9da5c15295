"""What SQLite's errors mean to the person at the terminal."""

import errno
import sqlite3

from reddog_ledger.errors import Unusable
from reddog_ledger.store import lock

_DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)


def not_a_ledger(name: str) -> Unusable:
    return Unusable("not_a_ledger", f"{name} is not a reddog ledger.", "Check --db or REDDOG_DB.")


def explained(name: str, error: sqlite3.Error | OSError) -> Unusable:
    kind = str(getattr(error, "sqlite_errorname", "")).removeprefix("SQLITE_").partition("_")[0]
    said = error.strerror if isinstance(error, OSError) else str(error)
    if kind in ("BUSY", "LOCKED"):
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
            "Check the permissions of the file and of its folder.",
        )
    if kind == "CORRUPT":
        # A rebuild cannot even drop a table with a bad page, but a backup reads only the log.
        advice = "Keep the file. Restore a new backup of it, if one can be made, or else the last."
    else:
        advice = "Run reddog rebuild, then reddog audit. If either fails, restore a backup."
    return Unusable("ledger_damaged", f"{name} is damaged ({said}).", advice)
