"""A bundle: the run of the log that holds some closed days, in a ZIP with its proofs."""

import codecs
import zlib
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date
from functools import partial
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from reddog_ledger.audit.bundle import verify_bundle
from reddog_ledger.audit.exhibits import is_key_record
from reddog_ledger.audit.signatures import Given
from reddog_ledger.documents import evidence_page, proving
from reddog_ledger.documents.files import MB, File, checked_ending, decode, output, read_bytes
from reddog_ledger.documents.proving import UNLISTED
from reddog_ledger.documents.sources import LONGEST_LINE
from reddog_ledger.projections import accounts, notable, periods, tree
from reddog_ledger.projections.books import Books
from reddog_ledger.proof import merkle
from reddog_ledger.proof.notes import parse_checkpoint, sign, to_base64
from reddog_ledger.proof.seals import bundle_contents
from reddog_ledger.state import streams
from reddog_ledger.store import log
from reddog_ledger.values.progress import Progress
from reddog_schemas.answers.evidence import MAX_RECORDS, Bundle, BundleWritten, Verification
from reddog_schemas.errors import BadInput, Refused, Unusable, caution, step
from reddog_schemas.settings import revised
from reddog_schemas.text import quoted

PACKED_MEGABYTES = 200
UNPACKED_MEGABYTES = 500
_MOST_ENTRIES = 16
_MOST_BLANK_LINES = 100
_PROOFS, _RECORDS = "bundle.json", "records.jsonl"
_MADE_BY_MACOS = "._", ".DS_Store"


class Run:
    """The positions from the first record of some closed days to their last close."""

    def __init__(self, books: Books, first: date, last: date) -> None:
        if first > last:
            cause = f"There are no days from {first} to {last}."
            raise BadInput("bad_day", cause, "Check the range.")
        self._books = books
        with books.reading():
            closes = notable.closes(books.db)
            days = [day for day in closes if first <= day <= last]
            if not days or last > books.closed_through:
                raise _not_closed(last, list(closes))
            before = max((at for day, at in closes.items() if day < first), default=None)
            self.first_day, self.last_day, self.end = days[0], days[-1], closes[days[-1]]
            self.start = _first_position(books, self.first_day, before) if before else 1
        self._rests_on = {before} if before else set()
        self._opened: set[str] = set()

    def pages(self) -> Iterator[list[bytes]]:
        """Yield the run's lines, and note which earlier records they rest on."""
        for page in log.pages(self._books.db, self.end, self.start - 1):
            with self._books.reading():
                for position, stream, _, body, _ in page:
                    # The check of the finished bundle reports a record that cannot be read.
                    with suppress(Unusable):
                        self._note(position, stream, body)
            yield [body or b"" for _, _, _, body, _ in page]

    def _note(self, position: int, stream: str, body: bytes) -> None:
        if stream.startswith(streams.HANDS) and stream not in self._opened:
            self._opened.add(stream)
            records = [log.decode(position, body)]
            if records[0].version > 1:
                records = self._books.stream(stream)
            self._rests_on |= {record.position for record in records if record.position < position}
            self._rests_on.add(getattr(records[0].event, "rules", position))
        elif streams.kind(stream) == "reversal":
            self._rests_on.add(getattr(log.decode(position, body).event, "position", position))

    def proved(self, since: str | None) -> Bundle:
        """The proofs of the run. `pages` must be read first, as it notes what the run rests on."""
        books = self._books
        note, secret = proving.checkpoint_over(books, self.end)
        signed = parse_checkpoint(note)
        with books.reading():
            keys = (r.position for r in books.stream(streams.HOUSE) if is_key_record(r))
            positions = sorted(
                {position for position in self._rests_on if position < self.start}
                | {at for at in keys if at < self.start or self.end < at <= signed.size}
            )
            if len(positions) > MAX_RECORDS:
                raise too_large(self)
            hash_of = tree.hasher(books.db, books.db)
            spans = merkle.run_spans(self.start - 1, self.end, signed.size)
            bundle = Bundle(
                first_day=self.first_day,
                last_day=self.last_day,
                start=self.start,
                end=self.end,
                checkpoint=note,
                proof=tuple(to_base64(hash_of(span)) for span in spans),
                records=proving.proved_lines(books, positions, signed),
                since=None if since is None else proving.proved_since(books, since, signed),
                cosigned=proving.proved_cosigned(books, self.end, signed),
            )
        listed = bundle_contents(bundle, signed.root, positions)
        return revised(bundle, contents=sign(listed, signed.origin, secret) if secret else None)


def too_large(run: Run) -> Refused:
    cause = f"{run.first_day} to {run.last_day} has more records than a bundle can hold."
    export = step("export", "-o", "FILE", purpose="Or hand over the whole log")
    return Refused("file_too_large", cause, "Bundle fewer days at a time.", steps=[export])


def _not_closed(day: date, closed: list[date]) -> Refused:
    those = f"The closed days run from {closed[0]} to {closed[-1]}." if closed else "None is."
    cause = f"A bundle holds closed days, and {day} is not one."
    return Refused("day_not_closed", cause, those, steps=[step("day close")])


def _first_position(books: Books, day: date, close_before: int) -> int:
    closed = books.record(close_before).event
    if closed.type == "DayClosed" and closed.audit:
        return closed.audit.resume + 1
    # The first release did not record it. A wrong clock misleads a search by time, so the day's
    # money and counts are looked up too.
    by_time = bisect_left(
        range(1, close_before + 1),
        day,
        key=lambda position: books.house.calendar.day_of(books.record(position).at),
    )
    counts = (period.id for period in periods.of_days(books.db, day, date.max))
    by_money = accounts.first_position_from(books.db, day) or close_before + 1
    return min(by_time + 1, by_money, *counts)


def write_bundle(
    books: Books, first: date, last: date, file: File, since: str | None, progress: Progress
) -> BundleWritten:
    checked_ending(file, "A bundle", [".zip"])
    run = Run(books, first, last)
    records, done, unpacked = run.end - run.start + 1, 0, 0
    with output(file) as unfinished:
        with ZipFile(unfinished, "w", ZIP_DEFLATED) as archive:
            with archive.open(_RECORDS, "w") as lines:
                for page in run.pages():
                    unpacked += lines.write(b"\n".join(page) + b"\n")
                    if unpacked > UNPACKED_MEGABYTES * MB:
                        raise too_large(run)
                    progress(done := done + len(page), records)
            proofs = evidence_page.as_json(bundle := run.proved(since))
            archive.writestr(_PROOFS, proofs)
        packed = unfinished.stat().st_size
        if packed > PACKED_MEGABYTES * MB or len(proofs) > evidence_page.MEGABYTES * MB:
            raise too_large(run)
        checked = verify_bundle_file(unfinished, Given(is_the_house=True))
    return BundleWritten(
        ok=checked.ok,
        file=str(file),
        first_day=run.first_day,
        last_day=run.last_day,
        records=records + len(bundle.records),
        size=checked.size,
        verdict=checked.verdict,
        findings=checked.findings,
        cautions=() if bundle.contents else (caution("unsigned", UNLISTED),),
    )


def verify_bundle_file(file: File, given: Given) -> Verification:
    # The records are read more than once, and a file on disk could change in between.
    packed = read_bytes(file, "a bundle", PACKED_MEGABYTES)
    if packed.count(b"PK\1\2") > 100 * _MOST_ENTRIES:
        raise _malformed(file, "it holds too many files")
    with _unpacking(file):
        archive = ZipFile(BytesIO(packed))
    proofs, records = _entries(file, archive)
    with _unpacking(file), archive.open(proofs) as stream:
        text = decode(stream.read(evidence_page.MEGABYTES * MB), f"{_PROOFS} in {file}")
    bundle = evidence_page.parse_evidence(Bundle, text, file, _malformed)
    return verify_bundle(bundle, partial(_lines, file, archive, records), given)


def _entries(file: File, archive: ZipFile) -> tuple[ZipInfo, ZipInfo]:
    """A bundle that was unpacked, and packed again with its folder, is still the same bundle."""
    found: dict[str, ZipInfo] = {}
    for entry in archive.infolist():
        name = entry.filename.replace("\\", "/").rpartition("/")[2]
        if not name or name.startswith(_MADE_BY_MACOS):
            continue
        if name in found or name not in (_PROOFS, _RECORDS):
            raise _malformed(file, f"it holds {quoted(entry.filename)}, which nothing vouches for")
        if entry.flag_bits & 1 or entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise _malformed(file, "it has a password, or is packed in an unusual way")
        found[name] = entry
    for name, megabytes in (_PROOFS, evidence_page.MEGABYTES), (_RECORDS, UNPACKED_MEGABYTES):
        if name not in found:
            raise _malformed(file, f"it has no {name}")
        if found[name].file_size > megabytes * MB:
            cause = f"{name} in {file} unpacks to more than its limit of {megabytes} MB."
            raise BadInput("file_too_large", cause, "Check that it is the right file.")
    return found[_PROOFS], found[_RECORDS]


def _lines(file: File, archive: ZipFile, entry: ZipInfo) -> Iterator[bytes]:
    """A longer line than the limit comes in pieces, of which the first cannot be read."""
    with _unpacking(file), archive.open(entry) as stream:
        line = stream.readline(LONGEST_LINE).removeprefix(codecs.BOM_UTF8)
        blank = 0
        while line:
            if line.isspace() and blank < _MOST_BLANK_LINES:
                blank += 1
            else:
                yield line.removesuffix(b"\n").removesuffix(b"\r")
            line = stream.readline(LONGEST_LINE)


@contextmanager
def _unpacking(file: File) -> Iterator[None]:
    try:
        yield
    except (BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OverflowError):
        raise _malformed(file, "the ZIP is damaged or cut short") from None


def _malformed(file: File, why: str) -> BadInput:
    return BadInput(
        "bad_bundle",
        f"{file} is not a bundle ({why}).",
        "Use the file just as reddog bundle wrote it, or ask the house for it again.",
    )
