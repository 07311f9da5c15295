"""That an open ledger is still the file at its path, and has one write-ahead file.

SQLite finds the write-ahead file by name. So a ledger that is open under two names gets two, and
one that is replaced while open hands its own to the newcomer. Either way, writes are lost.

To prevent both, each connection declares its pair of files with two byte locks, which end with its
process. One, on the ledger, names the write-ahead file. The other, on the folder, names the ledger
that this write-ahead file belongs to. Whoever would make another pair is refused.
"""

import os
import time
from contextlib import suppress
from pathlib import Path

from reddog_ledger import forks
from reddog_ledger.store import byte_locks, lock
from reddog_schemas.errors import Unusable

Identity = tuple[int, int]

_IDS = 1 << 30
_FAR = 1 << 62
"""Where the declarations begin, far past any byte that SQLite locks."""
_SQLITE_SHARED = (1 << 30) + 2, 510
"""The bytes that SQLite's readers lock. The last to close needs them all to tidy up."""
_PAUSE = 0.02

# Closing any descriptor of a file drops all of SQLite's locks on it in this process. So ours are
# set aside, and closed only once nothing else here has the file open.
_set_aside: dict[Identity, list[int]] = {}
os.register_at_fork(after_in_child=_set_aside.clear)


class Watch:
    """Make it before SQLite reads the file, and close it after SQLite has."""

    def __init__(self, name: str, path: Path) -> None:
        self._name, self._path, self._wal_path = name, str(path), f"{path}-wal"
        with forks.NO_FORK:
            idle = _set_aside.get(identity(path) or (0, 0))
            self._file = idle.pop() if idle else forks.open_private(path, os.O_RDONLY)
        self._seen = os.fstat(self._file)
        self.identity = self._seen.st_dev, self._seen.st_ino
        self._wal: Identity | None = None
        self._folder: int | None = None
        with suppress(OSError):
            self._folder = forks.open_private(path.parent, os.O_RDONLY)
        self.declared = False

    def in_wal_mode(self) -> bool:
        return os.pread(self._file, 1, 18) == b"\2"

    def changed_at(self) -> int:
        return os.fstat(self._file).st_ctime_ns

    def keep_side_files(self) -> None:
        """Stop the last writer from removing them as it closes, just as a SQLite reader does."""
        for _ in range(int(lock.PATIENCE / _PAUSE)):
            try:
                return byte_locks.share(self._file, *_SQLITE_SHARED)
            except BlockingIOError:
                time.sleep(_PAUSE)
            except OSError:
                return None
        raise lock.busy()

    def refuse_another_pair(self) -> None:
        # A connection that is closing still declares, for a moment, the file that it has removed.
        for _ in range(int(lock.PATIENCE / 8 / _PAUSE) + 1):
            if not (conflict := self._conflict()):
                return
            time.sleep(_PAUSE)
        hint = "Close every console and program that has it open, and try again."
        raise Unusable("ledger_moved", f"{self._name} {conflict}.", hint)

    def declare(self) -> None:
        """Call it once SQLite has opened the write-ahead file."""
        self._wal = identity(self._wal_path)
        if self._wal and self._folder is not None:
            with suppress(OSError):
                byte_locks.share(self._file, _FAR + _id(self._wal))
                byte_locks.share(self._folder, _FAR + _id(self._wal) * _IDS + _id(self.identity))
                self.declared = True
            self.refuse_another_pair()

    def change(self) -> str | None:
        """What has happened to the files that no connection can carry on from, if anything."""
        if not (now := self._status_in_place()):
            return "was moved, replaced or deleted, or its -wal file was,"
        # Only a checkpoint may change a ledger in WAL mode, and that never makes it smaller.
        changed = self._wal and now.st_mtime_ns != self._seen.st_mtime_ns
        if changed and (now.st_size < self._seen.st_size or not self.in_wal_mode()):
            return "was overwritten"
        self._seen = now
        return None

    def is_displaced(self) -> bool:
        return not self._status_in_place()

    def has_other_names(self) -> bool:
        return self._seen.st_nlink > 1

    def close(self) -> None:
        if self._folder is not None:
            forks.close(self._folder)
        with suppress(OSError):
            byte_locks.release_all(self._file)
        with forks.NO_FORK:
            _set_aside.setdefault(self.identity, []).append(self._file)
            _close_unshared()

    def _status_in_place(self) -> os.stat_result | None:
        """The ledger's status, if it and its write-ahead file are still at their paths."""
        if self._wal is not None and identity(self._wal_path) != self._wal:
            return None
        found = _status(self._path)
        return found if found and (found.st_dev, found.st_ino) == self.identity else None

    def _conflict(self) -> str | None:
        wal = identity(self._wal_path)
        with suppress(OSError):
            if _another_is_declared(self._file, _FAR, wal):
                return "is open under another name, or its -wal file was removed while it was open"
            if wal and self._folder is not None:
                start = _FAR + _id(wal) * _IDS
                if _another_is_declared(self._folder, start, self.identity):
                    return "has replaced a ledger that is still open"
        return None


def identity(path: Path | str | int) -> Identity | None:
    found = _status(path)
    return (found.st_dev, found.st_ino) if found else None


def _status(path: Path | str | int) -> os.stat_result | None:
    try:
        return os.stat(path)  # noqa: PTH116
    except (FileNotFoundError, NotADirectoryError):
        return None


def _id(file: Identity) -> int:
    return file[1] % (_IDS - 2) + 1


def _another_is_declared(descriptor: int, start: int, ours: Identity | None) -> bool:
    own = _id(ours) if ours else 1
    ranges = [(start, own), (start + own + 1, _IDS - own - 1)] if ours else [(start, _IDS)]
    return any(byte_locks.held_by_another(descriptor, *each) for each in ranges)


def _close_unshared() -> None:
    ours, in_use = {each for idle in _set_aside.values() for each in idle}, set()
    with suppress(OSError):
        for descriptor in {int(entry.name) for entry in Path("/dev/fd").iterdir()} - ours:
            with suppress(OSError):
                in_use.add(identity(descriptor))
        for file in _set_aside.keys() - in_use:
            for descriptor in _set_aside.pop(file, ()):
                forks.close(descriptor)
