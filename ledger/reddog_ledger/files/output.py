"""Writing a file for the user: whole or not at all, and never over a ledger or a key."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from reddog_ledger.disk import partial_file, place_over
from reddog_ledger.errors import Refused, Unusable
from reddog_ledger.store import keys
from reddog_ledger.store.sqlite_file import COMPANIONS

File = str | PathLike[str]

_PROTECTED_STARTS = (b"SQLite format 3\0", keys.MARK)


@contextmanager
def output(file: File) -> Iterator[Path]:
    """A path to write to, which becomes the file if the block ends well."""
    try:
        target = Path(file).resolve()
        _check_may_write(target)
        with partial_file(target) as partial:
            yield partial
            if target.exists():
                partial.chmod(target.stat().st_mode)
            place_over(partial, target)
    except OSError as error:
        raise Unusable(
            "cannot_write",
            f"{file} cannot be written ({error.strerror}).",
            "Check the folder and its free space, or choose another path.",
        ) from None


def write_text(file: File, text: str) -> None:
    with output(file) as partial:
        partial.write_bytes(text.encode())


def _check_may_write(target: Path) -> None:
    if target.exists() and not target.is_file():
        raise Refused("would_overwrite", f"{target} is not a plain file.", "Give a file's name.")
    if _belongs_to_a_ledger(target):
        cause = f"{target} is a ledger, a key or part of one, and is never overwritten."
        raise Refused("would_overwrite", cause, "Choose another name.")


def _belongs_to_a_ledger(target: Path) -> bool:
    if target.name.endswith((*COMPANIONS, *(f".{purpose}-key" for purpose in keys.PURPOSES))):
        return True
    # Known by its companion where possible: opening and closing it would drop SQLite's locks.
    if Path(f"{target}-wal").exists():
        return True
    if not target.exists():
        return False
    with target.open("rb") as existing:
        return existing.read(32).startswith(_PROTECTED_STARTS)
