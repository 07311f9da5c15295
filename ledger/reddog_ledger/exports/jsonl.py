"""The log as JSON Lines: exactly the stored bodies, in order."""

import io
import os
import re
from array import array
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import BinaryIO, cast

from reddog_ledger.exports.log_reading import LogRead, read_log
from reddog_ledger.exports.sources import Flawed, chained
from reddog_ledger.files.output import File
from reddog_ledger.files.reading import MB, undecodable
from reddog_ledger.progress import Progress
from reddog_ledger.store import log
from reddog_ledger.store.database import Database, Row, Table
from reddog_ledger.store.engines import FILE_MARK
from reddog_schemas.errors import BadInput

LONGEST_LINE = 1 * MB
UNREADABLE = "some of the database cannot be read: the file was cut short or damaged"

_BAD_BYTE = re.compile("[\udc80-\udcff]")
_COMPRESSED = (b"\x1f\x8b", b"PK\x03\x04", b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd")


def write_lines(db: Database, out: BinaryIO, progress: Progress) -> LogRead:
    with db.reading():
        size = log.head(db).position
    return read_log(db, size, lambda _, body: out.write(body + b"\n"), progress)


def not_an_archive(file: File, why: str) -> BadInput:
    cause = f"{file} is not a backup or a JSON Lines export: {why}."
    return BadInput("not_an_archive", cause, "Give a file made by reddog backup or reddog export.")


class Export:
    """An export to restore from, read as it was before any transfer or editor touched it.

    A byte-order mark, other line ends, blank lines and space around a line are all accepted.
    """

    side_rows: Sequence[tuple[Table, list[Row]]] = ()

    def __init__(self, file: File, stream: BinaryIO) -> None:
        self.file, self.flaws = file, dict[int, Flawed]()
        self._stream = cast(io.BufferedReader, stream)
        self._blanks_before = array("Q")

    def place(self, position: int) -> str:
        return f"line {self._line_number(position)}"

    def _line_number(self, position: int) -> int:
        return position + bisect_right(self._blanks_before, position)

    def lines(self, progress: Progress) -> Iterator[log.Line]:
        return chained(self, self._bodies(progress))

    def _bodies(self, progress: Progress) -> Iterator[bytes]:
        size, position = os.fstat(self._stream.fileno()).st_size, 1
        for line in self._text_lines():
            if len(raw := line.encode(errors="surrogateescape")) > LONGEST_LINE + len("\n"):
                cause = f"In {self.file}, {self.place(position)} is longer than 1 MB, the limit."
                raise BadInput("too_long", cause, "Check that it is the right file.")
            if not (body := raw.strip()):
                self._blanks_before.append(position)
                continue
            self._check(position, line, body)
            yield body
            position += 1
            if not position % log.PAGE and self._stream.seekable():
                progress(self._stream.tell(), size)
        if position == 1:
            raise not_an_archive(self.file, "it is empty")

    def _text_lines(self) -> Iterator[str]:
        start = self._stream.peek(len(FILE_MARK))
        if start.startswith(_COMPRESSED):
            raise not_an_archive(self.file, "it is compressed, and must be unpacked first")
        if start.startswith(FILE_MARK) and self._stream.seekable():
            raise Flawed(UNREADABLE)
        if start.startswith(FILE_MARK):
            raise not_an_archive(self.file, "it is a pipe, and a backup must be a file on disk")
        # Decoding never fails, so that a bad byte is reported on its own line, not an earlier one.
        text = io.TextIOWrapper(self._stream, "utf-8-sig", "surrogateescape")
        try:
            while line := text.readline(LONGEST_LINE + 2):
                yield line
        except OSError as error:
            cause = f"{self.file} cannot be read to its end ({error.strerror})."
            raise BadInput("cannot_read", cause, "Try another copy.") from None
        finally:
            if not text.closed:
                text.detach()

    def _check(self, position: int, line: str, body: bytes) -> None:
        is_cut_short = not (line.endswith("\n") or body.endswith(b"}"))
        # A cut can fall inside a character, which is no fault of the file's encoding.
        has_bad_byte = not (line.isascii() or is_cut_short) and _BAD_BYTE.search(line)
        # A NUL in the first record means UTF-16. A later one may be damage that was accepted.
        if has_bad_byte or (position == 1 and "\0" in line):
            raise undecodable(self.file, self._line_number(position))
        if position == 1 and not (body.startswith(b"{") and b'"position"' in body):
            raise not_an_archive(self.file, f"{self.place(1)} is not a record")
        if is_cut_short:
            raise Flawed(f"{self.place(position)} is cut short")
