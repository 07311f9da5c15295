"""How far a reader can rely on evidence or a bundle."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from reddog_ledger.proof.checkpoint import Checkpoint, parse_checkpoint
from reddog_ledger.proof.cosignature import cosignature_by
from reddog_ledger.proof.note import VerifierKey
from reddog_ledger.proof.seal import Page
from reddog_schemas.answers.checks import Finding
from reddog_schemas.answers.evidence import Bundle, Evidence, Trust, Verification

MOST_FINDINGS = 100
WHO_SIGNED = "Who signed it: anyone can make a key. Give the house's own with --public-key."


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
