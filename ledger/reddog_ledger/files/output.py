"""Writing a file for the user: whole or not at all, and never over a ledger or a key."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path

from reddog_ledger.disk import partial_file, place_over
from reddog_ledger.store import keys
from reddog_ledger.store.engines import COMPANIONS, FILE_MARK, holds_database
from reddog_schemas.errors import Refused, Unusable

File = str | PathLike[str]

PRIVATE, PUBLIC = 0o600, 0o666
"""A file is its owner's alone, unless it tells nothing of any player or figure."""
_KEY_ENDINGS = tuple(f".{purpose}-key" for purpose in keys.PURPOSES)


@contextmanager
def output(file: File, mode: int = PRIVATE) -> Iterator[Path]:
    """Yield a temporary path, which replaces the file if the block ends without an error."""
    try:
        target = _writable(file)
        with partial_file(target, mode) as partial:
            if target.exists():
                partial.chmod(target.stat().st_mode & mode | 0o600)
            yield partial
            # The name is checked again, as a ledger may have taken it while a long export ran.
            place_over(partial, _writable(target))
    except OSError as error:
        raise Unusable(
            "cannot_write",
            f"{file} cannot be written ({error.strerror}).",
            "Check the folder and its free space, or choose another path.",
        ) from None


def write_text(file: File, text: str, mode: int = PRIVATE) -> None:
    with output(file, mode) as partial:
        partial.write_bytes(text.encode())


def _writable(file: File) -> Path:
    """Resolve any links in the name, and refuse a target that must not be overwritten."""
    typed, target = Path(file), Path(os.path.realpath(file))
    special = os.fspath(file).endswith(os.sep) or (os.path.lexists(target) and not target.is_file())
    if special or _is_standard_stream(typed):
        raise Refused("would_overwrite", f"'{file}' is not a plain file.", "Give a file's name.")
    if _is_reserved(typed) or _is_reserved(target) or _is_ledger_or_key(target):
        cause = f"{file} is a ledger, a backup, a key or part of one, and is never overwritten."
        raise Refused("would_overwrite", cause, "Choose another name.")
    if target.exists() and not target.stat().st_mode & 0o222:
        raise Refused("would_overwrite", f"{file} is read-only.", "Choose another name.")
    return target


def _is_standard_stream(path: Path) -> bool:
    """Whether the path is stdout or stderr, which can be a plain file that a shell appends to."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return True
    return False


def _is_reserved(path: Path) -> bool:
    """Whether a ledger would take this name for one of its own files, in use or not."""
    name = path.name.lower()  # Some file systems ignore letter case.
    return name.endswith(_KEY_ENDINGS) or any(
        name.endswith(ending) and holds_database(Path(str(path)[: -len(ending)]))
        for ending in COMPANIONS
    )


def _is_ledger_or_key(path: Path) -> bool:
    # A ledger that is lost, or damaged at its very start, is still known by the files beside it.
    if any(os.path.lexists(f"{path}{ending}") for ending in ("-wal", *_KEY_ENDINGS)):
        return True
    if holds_database(path):
        return True
    if not path.exists():
        return False
    with path.open("rb") as existing:
        return existing.read(32).startswith((FILE_MARK, keys.MARK))
