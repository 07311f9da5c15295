"""Reading and writing the files that a user names.

A file is written whole or not at all, and never over a ledger or a key.
"""

import codecs
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import BinaryIO

from reddog_ledger.store import keys
from reddog_ledger.store.disk import partial_file, place_over
from reddog_ledger.store.engines import COMPANIONS, FILE_MARK, holds_database
from reddog_schemas.answers.receipts import Signed
from reddog_schemas.errors import BadInput, Refused, Unusable
from reddog_schemas.text import quoted

File = str | PathLike[str]
PRIVATE, PUBLIC = 0o600, 0o666
"""A file is its owner's alone, unless it tells nothing of any player or figure."""
_KEY_ENDINGS = tuple(f".{purpose}-key" for purpose in keys.PURPOSES)
MB = 1_000_000
_NOT_CHARACTER_SETS = ("idna", "punycode", "raw-unicode-escape", "unicode-escape")
_NAME_THE_ENCODING = (
    "Save it as CSV UTF-8, or name its encoding: --encoding utf-16 for Unicode text, cp1252 for"
    " Western Europe, cp1250 for Central Europe, cp1257 for the Baltic, cp1251 for Cyrillic."
)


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


@contextmanager
def opened(file: File) -> Iterator[BinaryIO]:
    try:
        stream = Path(file).open("rb")  # noqa: SIM115  (only a failure to open is the user's)
    except OSError as error:
        cause = f"{file} cannot be read ({error.strerror})."
        raise BadInput("cannot_read", cause, "Check the path.") from None
    with stream:
        yield stream


def read_bytes(file: File, what: str, megabytes: int) -> bytes:
    with opened(file) as stream:
        raw = stream.read(megabytes * MB + 1)
    if len(raw) > megabytes * MB:
        cause = f"{file} is larger than {megabytes} MB, the limit for {what}."
        raise BadInput("file_too_large", cause, "Check that it is the right file.")
    return raw


def read_text(file: File, what: str, megabytes: int) -> str:
    return decode(read_bytes(file, what, megabytes), file)


def read_checkpoint(file: File) -> str:
    """The checkpoint in a file, with any line ends and spaces that mail changed put right."""
    lines = read_text(file, "a checkpoint", 1).strip().splitlines()
    return "".join(line.strip() + "\n" for line in lines)


def decode(raw: bytes, file: File, encoding: str | None = None) -> str:
    """`encoding` is None for a command that has no --encoding, whose files must be UTF-8."""
    codec = _codec(encoding or "utf-8")
    if not codec.startswith("utf-8") and _is_accented_utf_8(raw):
        cause = f"{file} is UTF-8, and reading it as {codec} would garble it."
        raise BadInput("bad_encoding", cause, "Leave out --encoding.")
    try:
        text = raw.decode(codec).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(codec, "replace")
    else:
        # UTF-16 with no byte-order mark can be valid UTF-8, with a NUL beside each letter.
        before, nul, _ = text.partition("\0")
        if not nul:
            return text
    raise undecodable(file, 1 + (before.count("\n") or before.count("\r")), encoding)


def undecodable(file: File, line: int, encoding: str | None = None) -> BadInput:
    name = (encoding or "utf-8").upper()
    cause = f"Line {line} of {file} is not {name} text: it is in another encoding, or damaged."
    advice = _NAME_THE_ENCODING if encoding else "Save it as UTF-8, or use another copy."
    return BadInput("bad_encoding", cause, advice)


def _codec(name: str) -> str:
    with suppress(LookupError, ValueError):
        # Encoding a letter fails for the codecs that are not for text, such as hex.
        if "a".encode(name) and (codec := codecs.lookup(name).name) not in _NOT_CHARACTER_SETS:
            return codec
    raise BadInput("bad_choice", f"{quoted(name)} is not an encoding.", _NAME_THE_ENCODING)


def _is_accented_utf_8(raw: bytes) -> bool:
    try:
        return not raw.decode().isascii() and b"\0" not in raw
    except UnicodeDecodeError:
        return False


def checked_ending(file: File, what: str, endings: Sequence[str]) -> str:
    """The ending in lower case, with `.htm` taken for `.html`. Any other is refused."""
    ending = Path(file).suffix.lower()
    if (ending := ".html" if ending == ".htm" else ending) not in endings:
        cause = f"{what} cannot be written as {Path(file).name or 'a nameless file'}."
        hint = (
            f"End the name with {', '.join(endings[:-1])}{' or ' * bool(endings[1:])}{endings[-1]}."
        )
        if ending == ".pdf" and ".html" in endings:
            hint += " A browser prints the page as PDF."
        raise BadInput("bad_format", cause, hint)
    return ending


def write_checkpoint(signed: Signed, file: File) -> Signed:
    """Write a checkpoint whole, never over a ledger or a key. The answer names the file."""
    write_text(file, signed.checkpoint, PUBLIC)
    return signed.model_copy(update={"file": os.fspath(file)})
