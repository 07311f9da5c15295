"""How far a reader can rely on a file that has passed its checks."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reddog_ledger.proof.checkpoint import Checkpoint
from reddog_ledger.proof.note import VerifierKey
from reddog_ledger.proof.seal import Page
from reddog_schemas.answers.checks import Finding
from reddog_schemas.answers.evidence import Evidence, Trust

FAILED = "The file failed its checks."


class Given(NamedTuple):
    """What the reader got for themselves, and did not take from the file."""

    key: VerifierKey | None = None
    checkpoint: Checkpoint | None = None
    commitment: str | None = None
    strict: bool = False


def doubts_of_evidence(evidence: Evidence, page: Page | None, given: Given) -> Iterator[Finding]:
    """Why sound evidence could still mislead. Each of these fails a strict check."""
    if page and not page.signature:
        message = "The page's words were not checked: it is an older or unsigned page."
        yield Finding(code="unchecked_page", message=message)
    if evidence.contents is None:
        message = "No signed list of contents is here, so a correction could have been taken out."
        yield Finding(code="no_contents", message=message)
    yield from doubts_of_signer(given)


def doubts_of_signer(given: Given) -> Iterator[Finding]:
    if given.key is None:
        message = "No public key was given, so anyone could have made this file."
        yield Finding(code="no_key", message=message)


def level(doubts: Sequence[Finding]) -> tuple[Trust, str]:
    """The level of trust in a sound file, with its reason."""
    if doubts:
        return "none", " ".join(doubt.message for doubt in doubts)
    return "key", "It is signed by the key given."
