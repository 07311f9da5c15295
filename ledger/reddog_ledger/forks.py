"""What a forked child must let go of, so that it holds no lock of its parent's."""

import os
import threading

from reddog_schemas.errors import Unusable

NO_FORK = threading.RLock()
"""A fork waits while another thread holds this."""

_descriptors: set[int] = set()


def open_private(path: os.PathLike[str], flags: int, mode: int = 0o666) -> int:
    """Like `os.open`, but a forked child does not inherit the descriptor or its locks."""
    with NO_FORK:
        _descriptors.add(descriptor := os.open(path, flags, mode))
    return descriptor


def duplicate(original: int) -> int:
    with NO_FORK:
        _descriptors.add(descriptor := os.dup(original))
    return descriptor


def close(descriptor: int) -> None:
    with NO_FORK:
        _descriptors.discard(descriptor)
        os.close(descriptor)


def inherited() -> Unusable:
    return Unusable(
        "forked",
        "This ledger was in use in the process that this one was forked from.",
        "Fork between calls, and open a new Ledger in the child; or use the spawn start method.",
    )


def _release_in_child() -> None:
    # Each number stays taken, since code that was running at the fork may still close it.
    if _descriptors:
        nothing = os.open(os.devnull, os.O_RDONLY)
        while _descriptors:
            os.dup2(nothing, _descriptors.pop(), inheritable=False)
        os.close(nothing)
    NO_FORK.release()


os.register_at_fork(
    before=NO_FORK.acquire, after_in_parent=NO_FORK.release, after_in_child=_release_in_child
)
