"""The whole log, read from a database or from JSON Lines, with the flaws that are met in it."""

import io
import os
import re
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, pairwise
from typing import BinaryIO, NamedTuple, Protocol, cast

from reddog_ledger.documents.files import MB, File, undecodable
from reddog_ledger.proof.merkle import leaf_hash
from reddog_ledger.store import log, side_tables
from reddog_ledger.store.database import Database, Row, Table
from reddog_ledger.store.engines import FILE_MARK
from reddog_ledger.values.calendar import parse_zone
from reddog_ledger.values.progress import Progress
from reddog_schemas.errors import BadInput, LedgerError, Unusable
from reddog_schemas.record import NO_HASH, Record

_MOST_FLAWS = 1_000
LONGEST_LINE = 1 * MB
UNREADABLE = "some of the database cannot be read: the file was cut short or damaged"
_BAD_BYTE = re.compile("[\udc80-\udcff]")
_COMPRESSED = (b"\x1f\x8b", b"PK\x03\x04", b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd")


class LogRead(NamedTuple):
    head: log.Head
    broken_at: int | None


def read_log(
    db: Database, size: int, take: Callable[[int, bytes], object], progress: Progress
) -> LogRead:
    """Give `take` each position and body, even past a break. The head is hashed afresh."""
    link, broken_at = NO_HASH, None
    for page in log.pages(db, size):
        for position, _, _, stored, stored_hash in page:
            take(position, body := stored or b"")
            follows, link = link.hex().encode() in body, leaf_hash(body)
            if not (broken_at or (follows and link == stored_hash)):
                broken_at = position
        progress(page[-1][0], size)
    return LogRead(log.Head(size, link), broken_at)


class Source(Protocol):
    flaws: dict[int, "Flawed"]
    """The edits that were met so far, by position. The house may have accepted them."""

    @property
    def side_rows(self) -> Sequence[tuple[Table, list[Row]]]:
        """The rows of the tables that are kept beside the log, such as names and PIN hashes."""

    def lines(self, progress: Progress) -> Iterator[log.Line]: ...

    def place(self, position: int) -> str:
        """Where a person would look for this record: `line 7`, or `record 7`."""


class Flawed(Exception):
    """The log is too damaged to copy. A backup and a restore each word this in their own way."""

    def __init__(self, fault: str, details: Sequence[str] = ()) -> None:
        super().__init__(fault + (":" if details else "."))
        self.details, self.can_be_accepted = details, False


class Unreadable(Flawed):
    """A body that is not a record. It can be copied as it is, for the audit to judge."""


class Stored:
    """A ledger or a backup as it stood at one instant, even if play goes on in it."""

    def __init__(self, db: Database) -> None:
        self._db, self.flaws = db, dict[int, Flawed]()
        # The log only grows, so noting its head now fixes what every later read will find.
        with db.reading():
            self._size = log.head(db).position
            tables = [each for each in side_tables.BACKED_UP if each not in side_tables.missing(db)]
            self.side_rows = [(table, db.rows(table.select())) for table in tables]

    def place(self, position: int) -> str:
        return f"record {position}"

    def lines(self, progress: Progress) -> Iterator[log.Line]:
        """Each line is copied as it is, for the audit to judge. Only a hole cannot be copied."""
        expected = 1
        for page in log.pages(self._db, self._size):
            for line in page:
                if line[0] != expected:
                    raise Flawed(f"record {expected} is missing")
                yield self._filed(line)
                expected += 1
            progress(expected - 1, self._size)

    def _filed(self, line: log.Line) -> log.Line:
        """The line under its record's own stream and version, which repairs a damaged index."""
        position, stream, version, body, _ = line
        if leaf_hash(body or b"") != line[4] and position > 1:
            fault = f"record {position} does not match its hash: it was changed"
            self.flaws[position] = Flawed(fault)
        elif record := _readable(self, position, body or b""):
            return position, record.stream, record.version, body, log.head_at(line).hash
        is_filed = isinstance(stream, str) and isinstance(version, int)
        place = (stream, version) if is_filed else _nowhere(position)
        return position, *place, body, log.head_at(line).hash


def chained(source: Source, bodies: Iterator[bytes]) -> Iterator[log.Line]:
    """Lines for bodies that come without hashes. Each takes the hash that the next one names."""
    held, link = None, NO_HASH
    for position, (body, after) in enumerate(pairwise(chain(bodies, [b""])), 1):
        try:
            record = _readable(source, position, body)
        except LedgerError:
            # A line that seems to be from a newer version was edited if the next one disowns it.
            if not after or leaf_hash(body).hex().encode() in after:
                raise
            record = _pass_over(source, position, _broken_link(source, position + 1))
        if record and record.prev != link.hex():
            if not (held and re.fullmatch("[0-9a-f]{64}", record.prev)):
                raise _broken_link(source, position)
            held = *held[:4], bytes.fromhex(record.prev)
            source.flaws.setdefault(position - 1, _broken_link(source, position))
        if held:
            yield held
        link = leaf_hash(body)
        place = (record.stream, record.version) if record else _likely_place(position, body)
        held = position, *place, body, link
    if held:
        yield held


def _readable(source: Source, position: int, body: bytes) -> Record | None:
    try:
        return _decoded(source, position, body)
    except Unreadable as flaw:
        return _pass_over(source, position, flaw)


def _pass_over(source: Source, position: int, flaw: Flawed) -> Record | None:
    """Note a line that gives no record. The house may have accepted it, unless it is the first."""
    if position == 1 or len(source.flaws) >= _MOST_FLAWS:
        raise flaw
    source.flaws[position] = flaw
    return None


def _likely_place(position: int, body: bytes) -> tuple[str, int]:
    """The stream and version of a garbled line, if that much of it is left."""
    named = re.search(r'"stream":"([^"\\]+)","version":([0-9]{1,9}),', log.as_text(body))
    return (named[1], int(named[2])) if named else _nowhere(position)


def _nowhere(position: int) -> tuple[str, int]:
    """The stream and version of a line that names neither."""
    return f"unreadable/{position}", 1


def _broken_link(source: Source, position: int) -> Flawed:
    if position == 1:
        return Flawed(f"{source.place(1)} does not begin a chain: it was changed")
    fault = f"{source.place(position)} does not follow from {source.place(position - 1)}"
    return Flawed(f"{fault}: one of the two was changed")


def _decoded(source: Source, position: int, body: bytes) -> Record:
    if position == 1:
        log.check_format(body)
    try:
        record = log.decode(position, body)
    except Unusable as error:
        fault = error.cause.replace(f"Record {position}", source.place(position), 1).rstrip(".")
        if error.code == "newer_format":
            cause = f"{fault[0].upper()}{fault[1:]}: it is from a newer one, or was changed."
            raise Unusable("newer_format", cause, error.hint, steps=error.steps) from None
        raise Unreadable(fault) from None
    if record.position != position:
        raise Flawed(
            f"{source.place(position)} holds record {record.position} where {position} "
            "belongs: records were removed, repeated or reordered"
        )
    if (position == 1) != (record.event.type == "LedgerOpened"):
        raise Flawed(f"{source.place(position)} is wrong: a log has one opening record, its first")
    if record.event.type == "LedgerOpened":
        parse_zone(record.event.timezone)
    return record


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
