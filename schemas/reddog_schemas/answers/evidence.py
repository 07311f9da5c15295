"""The evidence file for one hand, and what a check of it found."""

from typing import Annotated, Literal

from pydantic import Field

from reddog_schemas.answers.checks import Finding
from reddog_schemas.answers.receipts import Entry
from reddog_schemas.base import Shape, Status, Text
from reddog_schemas.events.hand import Payout
from reddog_schemas.settings import Rules

MAX_RECORDS = 10_000

Proof = Annotated[
    tuple[Annotated[str, Field(max_length=64)], ...], Field(max_length=64, fail_fast=True)
]
"""Hashes in base64, from the leaf upward."""

SignedNote = Annotated[str, Field(max_length=200_000)]

Trust = Literal["none", "key", "witnessed"]


class ProvedLine(Shape):
    line: str
    """A record, exactly as the log holds it."""
    proof: Proof


class Since(Shape):
    """That the log has only grown since an earlier checkpoint."""

    checkpoint: SignedNote
    proof: Proof


class Evidence(Shape):
    format: Literal["reddog-evidence/1"] = "reddog-evidence/1"
    hand: Text
    checkpoint: SignedNote
    records: Annotated[tuple[ProvedLine, ...], Field(max_length=MAX_RECORDS, fail_fast=True)]
    contents: SignedNote | None = None
    """The house's signed list of these records. Null if its key was not at hand."""
    since: Since | None = None


class Verification(Shape):
    ok: bool
    hand: str
    verdict: str
    findings: tuple[Finding, ...]
    size: int
    """The number of records that the checkpoint covers."""
    public_key: str | None
    """The key that signed the checkpoint. Unless it was given, it is the file's own word."""
    trust: Trust = "none"
    """`key` if all of the file is signed by the key given, and `witnessed` if by a witness too."""
    trust_reason: str = ""
    established: tuple[str, ...] = ()
    not_established: tuple[str, ...] = ()
    in_earlier_checkpoint: bool | None = None
    """Whether the hand had ended by the checkpoint that was given, if one was."""
    status: Status | None = None
    """With the fields below, what the records say. They are empty unless `ok`."""
    cards: tuple[str, ...] = ()
    seats: tuple[Payout, ...] = ()
    rules: Rules | None = None
    commitment: str | None = None
    seed: str | None = None
    events: tuple[Entry, ...] = ()


class EvidenceWritten(Shape):
    ok: bool
    """Whether the hand's replay agrees with its records. The file is written either way."""
    hand: str
    file: str
    records: int
    size: int
    verdict: str
    findings: tuple[Finding, ...]
    warnings: tuple[str, ...]


class EvidenceFile(Shape):
    """What an evidence file holds, for whoever writes it."""

    text: str
    written: EvidenceWritten
