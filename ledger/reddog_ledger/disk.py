"""Files that appear whole or not at all."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_ABANDONED_AFTER = 24 * 60 * 60
"""Seconds."""


@contextmanager
def partial_file(target: Path, mode: int = 0o666) -> Iterator[Path]:
    """An empty file beside the target. It is removed at the end, unless it was moved."""
    partial = target.parent / f".{target.name[:50]}.reddog-{os.urandom(4).hex()}.partial"
    try:
        partial.touch(mode, exist_ok=False)
        _clear_abandoned(partial)
        yield partial
    finally:
        with suppress(OSError):  # it must not hide why the work failed
            partial.unlink()


def _clear_abandoned(fresh: Path) -> None:
    """What a killed backup left is hidden and large, and holds names that may since be erased."""
    for other in fresh.parent.glob(".*.reddog-????????.partial"):
        with suppress(OSError):
            if fresh.stat().st_mtime - other.stat().st_mtime > _ABANDONED_AFTER:
                other.unlink()


def place_new(partial: Path, target: Path) -> None:
    """Raises FileExistsError rather than overwrite."""
    _sync(partial)
    try:
        target.hardlink_to(partial)
    except OSError:
        # Memory sticks have no hard links, and there only a check can stand in for one.
        if os.path.lexists(target):
            raise FileExistsError(errno.EEXIST, "File exists", str(target)) from None
        partial.rename(target)
    _sync(target.parent)


def place_over(partial: Path, target: Path) -> None:
    _sync(partial)
    partial.replace(target)
    _sync(target.parent)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
