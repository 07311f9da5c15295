"""Locks on a file's bytes that belong to a descriptor, and not to its process. Linux has them."""

import errno
import fcntl
import os
import struct
import sys

# These are the kernel's numbers. Some builds of Python, such as conda's, have no names for them.
_OFD_GETLK, _OFD_SETLK, _OFD_SETLKW = 36, 37, 38
_STRUCT_FLOCK = struct.Struct("hhqqi0q")


def share(descriptor: int, start: int, length: int = 1) -> None:
    _call(descriptor, _OFD_SETLK, fcntl.F_RDLCK, start, length)


def take(descriptor: int, start: int, *, wait: bool = False) -> None:
    _call(descriptor, _OFD_SETLKW if wait else _OFD_SETLK, fcntl.F_WRLCK, start, 1)


def release_all(descriptor: int) -> None:
    _call(descriptor, _OFD_SETLK, fcntl.F_UNLCK, 0, 0)


def held_by_another(descriptor: int, start: int, length: int) -> tuple[int, int] | None:
    """The start and length of some lock in the range. A length of 0 reaches the file's end."""
    found = _call(descriptor, _OFD_GETLK, fcntl.F_WRLCK, start, length)
    kind, _, offset, size, _ = _STRUCT_FLOCK.unpack(found)
    return None if kind == fcntl.F_UNLCK else (offset, size)


def _call(descriptor: int, command: int, kind: int, start: int, length: int) -> bytes:
    """Raises OSError where there are no such locks."""
    if sys.platform != "linux":
        raise OSError(errno.ENOTSUP, os.strerror(errno.ENOTSUP))
    return fcntl.fcntl(descriptor, command, _STRUCT_FLOCK.pack(kind, os.SEEK_SET, start, length, 0))
