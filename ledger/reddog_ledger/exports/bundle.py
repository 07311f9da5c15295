"""The bundle file: a ZIP of the run's lines, and of the JSON that proves them."""

import codecs
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from functools import partial
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from reddog_ledger.audit.bundle import verify_bundle
from reddog_ledger.audit.trust import Given
from reddog_ledger.books.books import Books
from reddog_ledger.exports import evidence
from reddog_ledger.exports.endings import checked_ending
from reddog_ledger.files.output import File, output
from reddog_ledger.files.reading import MB, decode, read_bytes
from reddog_ledger.progress import Progress
from reddog_ledger.reports.bundle import Run, too_large
from reddog_ledger.reports.proving import UNLISTED
from reddog_schemas.answers.evidence import Bundle, BundleWritten, Verification
from reddog_schemas.errors import BadInput
from reddog_schemas.text import quoted

PACKED_MEGABYTES = 200
UNPACKED_MEGABYTES = 500
_LONGEST_LINE = MB
_MOST_ENTRIES = 16
_MOST_BLANK_LINES = 100
_PROOFS, _RECORDS = "bundle.json", "records.jsonl"
_MADE_BY_MACOS = "._", ".DS_Store"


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
            proofs = evidence.as_json(bundle := run.proved(since))
            archive.writestr(_PROOFS, proofs)
        packed = unfinished.stat().st_size
        if packed > PACKED_MEGABYTES * MB or len(proofs) > evidence.MEGABYTES * MB:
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
        warnings=() if bundle.contents else (UNLISTED,),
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
        text = decode(stream.read(evidence.MEGABYTES * MB), f"{_PROOFS} in {file}")
    bundle = evidence.parse(Bundle, text, file, _malformed)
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
    for name, megabytes in (_PROOFS, evidence.MEGABYTES), (_RECORDS, UNPACKED_MEGABYTES):
        if name not in found:
            raise _malformed(file, f"it has no {name}")
        if found[name].file_size > megabytes * MB:
            cause = f"{name} in {file} unpacks to more than its limit of {megabytes} MB."
            raise BadInput("file_too_large", cause, "Check that it is the right file.")
    return found[_PROOFS], found[_RECORDS]


def _lines(file: File, archive: ZipFile, entry: ZipInfo) -> Iterator[bytes]:
    """A longer line than the limit comes in pieces, of which the first cannot be read."""
    with _unpacking(file), archive.open(entry) as stream:
        line = stream.readline(_LONGEST_LINE).removeprefix(codecs.BOM_UTF8)
        blank = 0
        while line:
            if line.isspace() and blank < _MOST_BLANK_LINES:
                blank += 1
            else:
                yield line.removesuffix(b"\n").removesuffix(b"\r")
            line = stream.readline(_LONGEST_LINE)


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
