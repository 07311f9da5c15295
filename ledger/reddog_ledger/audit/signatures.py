"""What ties evidence or a bundle to the house's log, and how far a reader can rely on that."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from reddog_ledger.audit.exhibits import Exhibits, opening_of, public_keys_in, repeated_key
from reddog_ledger.audit.page import finding
from reddog_ledger.proof import merkle
from reddog_ledger.proof.notes import (
    Checkpoint,
    VerifierKey,
    cosignature_by,
    from_base64,
    parse_checkpoint,
    parse_key,
    parse_note,
)
from reddog_ledger.proof.seals import Page, positions_listed
from reddog_ledger.store import log
from reddog_ledger.values.calendar import YEARS
from reddog_ledger.values.errors import damaged
from reddog_schemas.answers.checks import Finding
from reddog_schemas.answers.evidence import Bundle, Evidence, Since, Trust, Verification
from reddog_schemas.errors import BadInput, Unusable
from reddog_schemas.record import Record
from reddog_schemas.text import quoted

MOST_FINDINGS = 100
WHO_SIGNED = "Who signed it: anyone can make a key. Give the house's own with --public-key."


def read_line(number: int, line: bytes) -> Record:
    try:
        record = log.decode(number, line)
    except Unusable as error:
        raise damaged(error.cause.replace(f"Record {number}", _named(number), 1)) from None
    if key := repeated_key(line.decode()):
        raise damaged(f"{_named(number)} has the key {quoted(key)} twice.")
    for year in (record.at.year, record.happened.year):
        if year not in YEARS:
            raise damaged(f"{_named(number)} is dated in the year {year}.")
    return record


def _named(number: int) -> str:
    return f"Line {number} of the records"


def read_lines(file: Evidence | Bundle, signed: Checkpoint) -> tuple[list[Record], list[Finding]]:
    """The records that can be read, even those that fail their proof, so as to name the change."""
    records: dict[int, Record] = {}
    findings = []
    for number, proved in enumerate(file.records, 1):
        line = proved.line.encode()
        try:
            record = read_line(number, line)
        except Unusable as error:
            findings.append(Finding(code="unreadable_record", message=error.cause))
            continue
        position, leaf = record.position, merkle.leaf_hash(line)
        named = f"Record {position} ({record.event.type})"
        if not merkle.is_included(leaf, position - 1, signed.size, signed.root, _raw(proved.proof)):
            message = f"{named} is not in the signed log: it, or its proof, was changed."
            findings.append(finding("not_in_log", message, position, record.stream))
        if position in records:
            message = f"{named} is here twice."
            findings.append(finding("foreign_record", message, position, record.stream))
        records.setdefault(position, record)
    return list(records.values()), findings


def signer(signed: Checkpoint, keys: Sequence[Record]) -> VerifierKey | None:
    """The last key that the records name, if it signed the checkpoint of this very ledger."""
    if opened := opening_of(keys):
        with suppress(BadInput):
            key = parse_key(public_keys_in(keys)[-1])
            if signed.origin == key.name == opened.origin and signed.note.is_signed_by(key):
                return key
    return None


def check_signer(
    key: VerifierKey | None, given: VerifierKey | None, keys: Sequence[Record]
) -> Iterator[Finding]:
    if key is None:
        message = "The checkpoint's signature is not by the ledger's key, or its text was changed."
        yield Finding(code="bad_signature", message=message)
    elif given and given != key:
        message = f"It is signed by another key, {key.label}, and not by {given.label}."
        if str(given) in public_keys_in(keys):
            message += (
                " The file says that the house has replaced that key. Anyone could say so:"
                " ask the house itself for its new key."
            )
        elif given.name == key.name:
            message += (
                " Both name one ledger, so the file may be under the house's earlier key:"
                " ask the house itself for the key that it had then."
            )
        yield Finding(code="wrong_key", message=message)


def check_contents(
    contents: str | None, expected: str, key: VerifierKey | None, hand: str | None
) -> Iterator[Finding]:
    """`expected` is the text that the file's own records give."""
    if contents is None or key is None:
        return
    try:
        note = parse_note(contents)
    except BadInput:
        note = None
    if not (note and note.is_signed_by(key)):
        message = "The list of contents is not signed by the ledger's key, or it was changed."
        yield Finding(code="bad_signature", message=message)
    elif note.text != expected:
        present = set(positions_listed(expected))
        message = "The house's signed list of contents is for another set of records."
        if missing := [
            each for each in positions_listed(note.text) if each and each not in present
        ]:
            message = f"Records that the house listed are missing here: {', '.join(missing[:20])}."
        code = "missing_record" if missing else "foreign_record"
        yield Finding(code=code, message=message, hand=hand)


def check_page(
    page: Page, evidence: Evidence, key: VerifierKey | None, exhibits: Exhibits
) -> Iterator[Finding]:
    """The page must match its seal, and be signed too if the list of contents is signed."""
    if page.sealed is None:
        # Only the first release wrote pages with no seal, and it opens only ledgers of format 1.
        is_intact = exhibits.opened is None or exhibits.opened.format == 1
    elif key and (page.signature or evidence.contents):
        is_intact = page.sealed == page.digest and page.is_signed_by(key)
    else:
        is_intact = page.sealed == page.digest
    if not is_intact:
        message = (
            "The page is not as the house wrote it: it was edited, or saved again by a browser or"
            " a word processor. Use the file just as it was sent."
        )
        yield Finding(code="page_changed", message=message, hand=evidence.hand)


def check_growth(
    signed: Checkpoint, file: Evidence | Bundle, held: Checkpoint | None, keys: Sequence[Record]
) -> Iterator[Finding]:
    """The log must extend the checkpoint `held`, or else the file's own, and each cosigned one."""
    enclosed = _with_proof(file.since) if file.since else None
    if held:
        proof = enclosed[1] if enclosed and enclosed[0].size == held.size else None
        yield from _check_grew("checkpoint given", held, proof, signed, keys)
    elif enclosed:
        yield from _check_grew("earlier checkpoint", *enclosed, signed, keys)
    for each in file.cosigned:
        yield from _check_grew("cosigned checkpoint", *_with_proof(each), signed, keys)


def _with_proof(since: Since) -> tuple[Checkpoint, Sequence[str]]:
    return parse_checkpoint(since.checkpoint), since.proof


def _check_grew(
    name: str,
    earlier: Checkpoint,
    proof: Sequence[str] | None,
    signed: Checkpoint,
    keys: Sequence[Record],
) -> Iterator[Finding]:
    whose = f"The {name} ({earlier.size:,} records)"
    code, fault = "checkpoint_mismatch", None
    if earlier.origin != signed.origin:
        fault = f"is of the ledger {earlier.origin}, and this is of {signed.origin}"
    elif not earlier.is_signed_by_any(public_keys_in(keys)):
        fault = "was signed by no key that this log names: the log was rewritten, or it is forged"
    elif earlier.size > signed.size:
        fault = (
            f"is longer than this log ({signed.size:,}): its tail was cut off, or the evidence is"
            " the older of the two and must be asked for again"
        )
    elif proof is None and earlier.size < signed.size:
        code = "no_consistency_proof"
        fault = "has no proof in this file. Ask for evidence made with --since that checkpoint"
    elif not merkle.is_consistent(
        earlier.size, earlier.root, signed.size, signed.root, _raw(proof or ())
    ):
        fault = "is not the beginning of this log: the log was rewritten, or the proof was changed"
    if fault:
        yield Finding(code=code, message=f"{whose} {fault}.", position=earlier.size)


def _raw(proof: Sequence[str]) -> list[bytes]:
    return [from_base64(each) for each in proof]


class Given(NamedTuple):
    """What the reader got for themselves, and did not take from the file."""

    key: VerifierKey | None = None
    checkpoint: Checkpoint | None = None
    commitment: str | None = None
    witnesses: Sequence[VerifierKey] = ()
    is_the_house: bool = False
    """The house checks a file that it has just written, and so need not be shown who signed it."""


def doubts_of_evidence(evidence: Evidence, page: Page | None, given: Given) -> Iterator[Finding]:
    """Why sound evidence could still mislead."""
    if page and not page.signature:
        message = "The page's words were not checked: it is an older or unsigned page."
        yield Finding(code="unchecked_page", message=message)
    yield from _doubts(evidence, "a correction could have been taken out", given)


def doubts_of_bundle(bundle: Bundle, given: Given) -> Iterator[Finding]:
    return _doubts(bundle, "it could have been cut down", given)


def _doubts(file: Evidence | Bundle, if_unlisted: str, given: Given) -> Iterator[Finding]:
    if file.contents is None:
        message = f"No signed list of contents is here, so {if_unlisted}."
        yield Finding(code="no_contents", message=message)
    if given.key is None:
        message = (
            "No public key was given, so anyone could have made this file. Give the house's own."
        )
        yield Finding(code="no_key", message=message)


def conclude(
    file: Evidence | Bundle,
    hand: str,
    key: VerifierKey | None,
    faults: Sequence[Finding],
    doubts: Iterable[Finding],
    last: int,
    given: Given,
) -> Verification:
    """The verdict on a file that a witness must have seen as far as the position `last`."""
    seen = {witness: _first_cosigned(file, witness, last) for witness in given.witnesses}
    faults = [*faults, *(_not_witnessed(witness, last) for witness in seen if not seen[witness])]
    doubts = list(doubts)
    findings = [*faults, *(() if given.is_the_house else doubts)]
    times = {} if findings else {witness: at for witness, at in seen.items() if at}
    fixed_by = max(times.values(), default=None)
    level: Trust = "none" if faults or doubts else "witnessed" if fixed_by else "key"
    if faults:
        reason = "The file failed its checks."
    elif doubts:
        reason = " ".join(doubt.message for doubt in doubts)
    else:
        witnessed = f", and was fixed by {_in_words(fixed_by)}, as witnessed" if fixed_by else ""
        reason = f"It is signed by the key given{witnessed}."
    what = f"{hand} as it stands here" if hand else "these days"
    return Verification(
        ok=not findings,
        hand=hand,
        verdict=findings[0].message if findings else "",
        findings=tuple(findings[:MOST_FINDINGS]),
        size=parse_checkpoint(file.checkpoint).size,
        public_key=str(key) if key else None,
        trust=level,
        trust_reason=reason,
        fixed_by=fixed_by,
        established=tuple(
            f"The witness {witness.name} cosigned a log that held {what} at {_in_words(at)}."
            for witness, at in times.items()
        ),
    )


def _first_cosigned(file: Evidence | Bundle, witness: VerifierKey, last: int) -> datetime | None:
    """`check_growth` shows that each of these checkpoints is of the file's own log."""
    checkpoints = map(parse_checkpoint, (file.checkpoint, *(e.checkpoint for e in file.cosigned)))
    found = (cosignature_by(witness, each.note) for each in checkpoints if each.size >= last)
    return min((cosignature.at for cosignature in found if cosignature), default=None)


def _not_witnessed(witness: VerifierKey, last: int) -> Finding:
    message = (
        f"No sound cosignature here by {witness.label} covers record {last}. Ask the house to run"
        " reddog witness send, and then to write the file again."
    )
    return Finding(code="not_witnessed", message=message)


def _in_words(at: datetime) -> str:
    return f"{at:%Y-%m-%d %H:%M:%S} UTC"


def unseen_digits(given: Given) -> Iterator[str]:
    """A display spells out only the start of a commitment."""
    if 0 < (digits := len(given.commitment or "")) < 64:
        yield f"That the rest of the commitment was shown: {digits} digits were given."
