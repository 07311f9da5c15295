"""Reading a file that the user names, however it was saved on the way."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from reddog_ledger.errors import BadInput
from reddog_ledger.files.output import File

MB = 1_000_000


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


def decode_text(raw: bytes) -> str:
    """UTF-8 or UTF-16, with or without a byte-order mark, or else Windows-1252."""
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return raw.decode("utf-16", errors="replace")
    if raw[:1] == b"\0" or raw[1:2] == b"\0":
        return raw.decode("utf-16-be" if raw[:1] == b"\0" else "utf-16-le", errors="replace")
    try:
        return raw.decode("utf-8-sig")
    except UnicodeDecodeError:
        return raw.decode("cp1252", errors="replace")


def read_checkpoint(file: File) -> str:
    """Mail and editors change line ends and outer space, which a signature would not forgive."""
    lines = decode_text(read_bytes(file, "a checkpoint", 1)).strip().splitlines()
    return "".join(line.strip() + "\n" for line in lines)
