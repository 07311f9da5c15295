"""Reading a file that the user names, however it was saved on the way."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from reddog_ledger.files.output import File
from reddog_schemas.errors import BadInput
from reddog_schemas.text import quoted

MB = 1_000_000
WESTERN = "cp1252"
"""Windows-1252, in which a spreadsheet saves text in Western Europe and the Americas."""

_MARKS = (
    *((mark, "utf-32") for mark in (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)),
    *((mark, "utf-16") for mark in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)),
    (codecs.BOM_UTF8, "utf-8"),
)
_ENCODINGS = "Give one like cp1250, cp1251, cp1252, cp850, mac_roman, shift_jis or gbk."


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
    """What cannot be decoded becomes U+FFFD, for the caller to refuse where it matters."""
    return raw.decode(encoding_of(raw), errors="replace").removeprefix("\ufeff")


def encoding_of(raw: bytes, given: str | None = None) -> str:
    """What a byte-order mark says, or else the user. Failing both: UTF-16, UTF-8 or `WESTERN`."""
    named = None if given is None else _text_encoding(given)
    for mark, encoding in _MARKS:
        if raw.startswith(mark):
            return encoding
    if named:
        if not named.startswith("utf") and not raw.isascii() and _utf_8_counts(raw)[1] == 0:
            cause = f"The file is UTF-8, and reading it as {named} would garble it."
            raise BadInput("bad_choice", cause, "Leave out --encoding.")
        return named
    even, odd = raw[0:400:2].count(0), raw[1:400:2].count(0)
    if max(even, odd) > len(raw[:400]) // 8:
        return "utf-16-be" if even > odd else "utf-16-le"
    # One bad byte in a UTF-8 file must not turn all its other accents into nonsense.
    sound, bad = _utf_8_counts(raw)
    return "utf-8" if sound >= bad else WESTERN


def decoded_pieces(raw: bytes, encoding: str) -> Iterator[str]:
    """The text a megabyte at a time, as a string can take four times the memory of its bytes."""
    pieces = (raw[start : start + MB] for start in range(0, len(raw), MB))
    try:
        yield from codecs.iterdecode(pieces, encoding, errors="replace")
    except UnicodeError:
        raise BadInput("bad_choice", f"The file is not {encoding}.", _ENCODINGS) from None


def _utf_8_counts(raw: bytes) -> tuple[int, int]:
    """How many characters beyond ASCII are sound as UTF-8, and how many are not."""
    beyond_ascii, bad = 0, -raw.count("\ufffd".encode())
    for text in decoded_pieces(raw, "utf-8"):
        beyond_ascii += len(text) - len(text.encode("ascii", errors="ignore"))
        bad += text.count("\ufffd")
    return beyond_ascii - bad, bad


def _text_encoding(name: str) -> str:
    try:
        # Python also has codecs that are not character sets, such as hex and unicode_escape.
        if "a".encode(name) and "escape" not in name.lower():
            return codecs.lookup(name).name
    except (LookupError, ValueError):
        pass
    raise BadInput("bad_choice", f"{quoted(name)} is not an encoding.", _ENCODINGS)


def read_checkpoint(file: File) -> str:
    """The checkpoint in a file, with any line ends and spaces that mail changed put right."""
    lines = decode_text(read_bytes(file, "a checkpoint", 1)).strip().splitlines()
    return "".join(line.strip() + "\n" for line in lines)
