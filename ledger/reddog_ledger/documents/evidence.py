"""Evidence for one hand, to hand to a patron or a regulator, and the check that they run on it."""

import os
from collections.abc import Iterable
from pathlib import Path
from shlex import quote

from reddog_ledger.audit import verify as checks
from reddog_ledger.audit.signatures import Given
from reddog_ledger.documents.bundle import verify_bundle_file
from reddog_ledger.documents.evidence_page import MEGABYTES, as_json, evidence_page, read_evidence
from reddog_ledger.documents.files import MB, File, checked_ending, opened
from reddog_ledger.documents.proving import UNLISTED, gather_evidence, sealed, too_large
from reddog_ledger.projections.books import Books
from reddog_ledger.proof.notes import parse_checkpoint, parse_key, parse_witness_key
from reddog_ledger.values.progress import Progress
from reddog_schemas.answers.evidence import Evidence, EvidenceFile, EvidenceWritten, Verification
from reddog_schemas.errors import caution
from reddog_schemas.reads import MakeEvidenceFile


def evidence_file(books: Books, read: MakeEvidenceFile, progress: Progress) -> EvidenceFile:
    """No file is touched: only the name's ending and last part are used."""
    hand, file, since = read.hand, read.name, read.since
    ending = checked_ending(file, "Evidence", [".html", ".json"])
    evidence = gather_evidence(books, hand, since)
    checked = checks.verify(evidence, Given(is_the_house=True))
    if ending == ".json":
        text = as_json(evidence)
    else:
        text = sealed(books, evidence, evidence_page(evidence, checked, quote(Path(file).name)))
    if len(text.encode()) > MEGABYTES * MB:
        raise too_large(evidence.hand)
    written = EvidenceWritten(
        ok=checked.ok,
        hand=evidence.hand,
        file=str(file),
        records=len(evidence.records),
        size=checked.size,
        verdict=checked.verdict,
        findings=checked.findings,
        cautions=() if evidence.contents else (caution("unsigned", UNLISTED),),
    )
    return EvidenceFile(text=text, written=written)


def verify(
    evidence: Evidence | File,
    *,
    public_key: str | None = None,
    checkpoint: str | None = None,
    commitment: str | None = None,
    witnesses: Iterable[str] = (),
) -> Verification:
    """Check evidence, a file of it, or a bundle. It needs no ledger and no secret.

    Each option is something that the reader got for themselves: the house's verifier key, the text
    of an earlier checkpoint, the commitment that was shown at the table, the keys of witnesses that
    must each have cosigned it. It is `ok` only with the house's key, and a signed file.
    """

    given = Given(
        key=None if public_key is None else parse_key(public_key),
        checkpoint=None if checkpoint is None else parse_checkpoint(checkpoint),
        commitment=None if commitment is None else checks.parse_commitment(commitment),
        witnesses=tuple(map(parse_witness_key, witnesses)),
    )
    if isinstance(evidence, Evidence):
        return checks.verify(evidence, given)
    if _is_a_zip(evidence):
        return verify_bundle_file(evidence, given)
    found, page = read_evidence(evidence)
    return checks.verify(found, given, page)


def _is_a_zip(file: File) -> bool:
    # A pipe can be read only once, so it is taken for evidence.
    if not os.path.isfile(file):  # noqa: PTH113  (Path raises on a long name)
        return False
    with opened(file) as stream:
        return stream.read(2) == b"PK"
