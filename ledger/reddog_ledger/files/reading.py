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
    """UTF-8 or UTF-16, with or without a byte-order mark, or else Windows-1252.

    What cannot be decoded becomes U+FFFD, for the caller to refuse where it matters.
    """
    if raw.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return raw.decode("utf-32", errors="replace")
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return raw.decode("utf-16", errors="replace")
    even, odd = raw[0:400:2].count(0), raw[1:400:2].count(0)
    if max(even, odd) > len(raw[:400]) // 8:
        return raw.decode("utf-16-be" if even > odd else "utf-16-le", errors="replace")
    try:
        return raw.decode("utf-8-sig")
    except UnicodeDecodeError:
        # One bad byte in a UTF-8 file must not turn all its other accents into nonsense.
        text = raw.decode("utf-8", errors="replace")
        beyond_ascii = len(text) - len(text.encode("ascii", errors="ignore"))
        if raw.startswith(codecs.BOM_UTF8) or beyond_ascii >= 2 * text.count("\ufffd"):
            return text.removeprefix("\ufeff")
        return raw.decode("cp1252", errors="replace")


def read_checkpoint(file: File) -> str:
    """The checkpoint in a file, with any line ends and spaces that mail changed put right."""
    lines = decode_text(read_bytes(file, "a checkpoint", 1)).strip().splitlines()
    return "".join(line.strip() + "\n" for line in lines)
