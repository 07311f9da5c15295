"""Files that appear whole or not at all."""

import errno
import fcntl
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_ABANDONED_AFTER_SECONDS = 24 * 60 * 60


@contextmanager
def partial_file(target: Path, mode: int = 0o666) -> Iterator[Path]:
    """An empty file beside the target. It is removed at the end, unless it was moved."""
    partial = target.parent / f".{target.name[:50]}.reddog-{os.urandom(4).hex()}.partial"
    process = os.getpid()
    try:
        partial.touch(mode, exist_ok=False)
        _clear_abandoned(partial)
        yield partial
    finally:
        with suppress(OSError):  # A failure here must not hide why the work failed.
            if os.getpid() == process:  # A forked child that exits must leave its parent's file.
                partial.unlink()


def _clear_abandoned(fresh: Path) -> None:
    """Remove what killed backups left: the files are hidden, large, and may hold erased names."""
    for other in fresh.parent.glob(".*.reddog-????????.partial"):
        with suppress(OSError):
            if fresh.stat().st_mtime - other.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                other.unlink()


def place_new(partial: Path, target: Path) -> None:
    """Put the file in its place, or raise `FileExistsError` if the place is taken."""
    _sync(partial)
    try:
        target.hardlink_to(partial)
    except OSError:
        # A memory stick has no hard links, so there the target is checked and then renamed.
        if os.path.lexists(target):
            raise FileExistsError(errno.EEXIST, "File exists", str(target)) from None
        partial.rename(target)
    _sync(target.parent)


def place_over(partial: Path, target: Path) -> None:
    _sync(partial)
    partial.replace(target)
    _sync(target.parent)


def open_beside(model: Path, ending: str) -> BinaryIO:
    """Open a companion file to write, with its contents kept, and share it like the model."""
    path = Path(f"{model}{ending}")
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW, 0o666)
    share_like(model, path)
    return os.fdopen(descriptor, "wb")


def share_like(model: Path, file: Path) -> None:
    """Give a file of ours the model's permissions, group and owner, as far as this account may."""
    with suppress(OSError):
        wanted, found = model.stat(), file.lstat()
        if found.st_uid == os.geteuid() and stat.S_ISREG(found.st_mode) and found.st_nlink == 1:
            if (found.st_mode ^ wanted.st_mode) & 0o666:
                file.chmod(wanted.st_mode & 0o666)
            if (found.st_uid, found.st_gid) != (wanted.st_uid, wanted.st_gid):
                owner = wanted.st_uid if os.geteuid() == 0 else -1
                os.chown(file, owner, wanted.st_gid, follow_symlinks=False)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        if not _sync_fully(descriptor):
            os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _sync_fully(descriptor: int) -> bool:
    """On macOS, `fsync` stops at the drive's cache. False where there is nothing stronger."""
    if (full_sync := getattr(fcntl, "F_FULLFSYNC", None)) is None:
        return False
    try:
        fcntl.fcntl(descriptor, full_sync)
    except OSError as error:
        if error.errno not in (errno.ENOTSUP, errno.EINVAL, errno.ENOTTY):
            raise
        return False
    return True
