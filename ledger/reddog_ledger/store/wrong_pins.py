"""Wrong PINs that are not in the log yet.

Each is a small file beside the keys, written before the write lock is asked for. So it counts
towards a lock-out at once, and is logged by the next write, however long the ledger is busy.
The file is written before the PIN is tried, so a guess that could not be counted is never made.
"""

import errno
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from reddog_ledger.store.database import Database
from reddog_schemas.errors import Unusable

_SUFFIX, _UNDECIDED = ".wrong-pins", ".trying"


class WrongPin(NamedTuple):
    id: str
    staff: str
    by: str


def counted(db: Database, staff: str, by: str, is_right: Callable[[], bool]) -> WrongPin | None:
    """Try a PIN. If it is wrong, that is on the disk by the time that this returns."""
    wrong, folder = WrongPin(os.urandom(16).hex(), staff, by), _folder(db)
    undecided = folder / f"{wrong.id}{_UNDECIDED}"
    try:
        with suppress(FileExistsError):
            folder.mkdir()
            # Every account that may write beside the ledger must be able to count a guess.
            folder.chmod(folder.parent.stat().st_mode)
        undecided.write_text(f"{staff} {by}\n", encoding="utf-8")
        if is_right():
            return None
        undecided.rename(folder / wrong.id)
    except OSError as error:
        cause = f"Nobody can sign in, as a wrong PIN could not be counted ({error.strerror})."
        if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
            raise Unusable("no_access", cause, f"Let this account write in {folder}.") from None
        raise Unusable("disk_fault", cause, f"Free some space, and check {folder}.") from None
    finally:
        with suppress(OSError):
            undecided.unlink()
    return wrong


def waiting(db: Database) -> list[WrongPin]:
    found: list[WrongPin] = []
    with suppress(OSError):
        for entry in os.scandir(f"{db.key_stem}{_SUFFIX}"):
            with suppress(OSError, ValueError):
                if not entry.name.endswith(_UNDECIDED):
                    staff, by = Path(entry).read_text(encoding="utf-8").split()
                    found.append(WrongPin(entry.name, staff, by))
    return found


def forget(db: Database, logged: list[WrongPin]) -> None:
    """A file that outlives this does no harm, since its ref keeps it from being logged twice."""
    with suppress(OSError):
        for each in logged:
            (_folder(db) / each.id).unlink(missing_ok=True)


def _folder(db: Database) -> Path:
    return Path(f"{db.key_stem}{_SUFFIX}")
