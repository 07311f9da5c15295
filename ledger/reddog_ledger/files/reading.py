"""Reading a file that the user names."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from reddog_ledger.files.output import File
from reddog_schemas.errors import BadInput
from reddog_schemas.text import quoted

MB = 1_000_000

_NOT_CHARACTER_SETS = ("idna", "punycode", "raw-unicode-escape", "unicode-escape")
_NAME_THE_ENCODING = (
    "Save it as CSV UTF-8, or name its encoding: --encoding utf-16 for Unicode text, cp1252 for"
    " Western Europe, cp1250 for Central Europe, cp1257 for the Baltic, cp1251 for Cyrillic."
)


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
