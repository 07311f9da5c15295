"""Wrong PINs that are not in the log yet.

Each is a small file beside the keys, written before the write lock is asked for. So it counts
towards a lock-out at once, and is logged by the next write, however long the ledger is busy.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from reddog_ledger.store.database import Database

_SUFFIX = ".wrong-pins"


class WrongPin(NamedTuple):
    id: str
    staff: str
    by: str


def keep(db: Database, staff: str, by: str) -> WrongPin:
    """If the folder cannot be written, the caller's own attempt to log it is the only one."""
    wrong, folder = WrongPin(os.urandom(16).hex(), staff, by), _folder(db)
    with suppress(OSError):
        folder.mkdir(exist_ok=True)
        (folder / wrong.id).write_text(f"{staff} {by}\n", encoding="utf-8")
    return wrong


def waiting(db: Database) -> list[WrongPin]:
    found: list[WrongPin] = []
    # Every write asks this, and there is hardly ever a folder.
    if not os.access(f"{db.key_stem}{_SUFFIX}", os.F_OK):
        return found
    with suppress(OSError):
        for entry in os.scandir(_folder(db)):
            with suppress(OSError, ValueError):
                text = Path(entry).read_text(encoding="utf-8")
                staff, by = text.split()
                found += [WrongPin(entry.name, staff, by)] if text.endswith("\n") else []
    return found


def forget(db: Database, logged: list[WrongPin]) -> None:
    """A file that outlives this does no harm, since its ref keeps it from being logged twice."""
    with suppress(OSError):
        for each in logged:
            (_folder(db) / each.id).unlink(missing_ok=True)
        _folder(db).rmdir()


def _folder(db: Database) -> Path:
    return Path(f"{db.key_stem}{_SUFFIX}")
