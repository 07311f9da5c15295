"""The evidence for one hand, the bundle of some days, and what a check of either found."""

from typing import Annotated, Literal

from pydantic import Field

from reddog_schemas.answers.checks import Finding
from reddog_schemas.answers.errors import Warned
from reddog_schemas.answers.receipts import Entry
from reddog_schemas.base import Day, Instant, Number, Shape, Status, Text
from reddog_schemas.events.hand import Payout
from reddog_schemas.settings import Rules

MAX_RECORDS = 10_000
MAX_COSIGNED = 16

Hash = Annotated[str, Field(max_length=64)]
Proof = Annotated[tuple[Hash, ...], Field(max_length=64, fail_fast=True)]
"""Hashes in base64, from the leaf upward."""

SignedNote = Annotated[str, Field(max_length=200_000)]

Trust = Literal["none", "key", "witnessed"]


class ProvedLine(Shape):
    line: str
    """A record, exactly as the log holds it."""
    proof: Proof


class Since(Shape):
    """Proof that the log has only grown since an earlier checkpoint."""

    checkpoint: SignedNote
    proof: Proof


ProvedLines = Annotated[tuple[ProvedLine, ...], Field(max_length=MAX_RECORDS, fail_fast=True)]
Cosigned = Annotated[tuple[Since, ...], Field(max_length=MAX_COSIGNED, fail_fast=True)]
"""Checkpoints that witnesses cosigned."""


class Evidence(Shape):
    format: Literal["reddog-evidence/1"] = "reddog-evidence/1"
    hand: Text
    checkpoint: SignedNote
    records: ProvedLines
    contents: SignedNote | None = None
    """The house's signed list of these records. Null if its key was not at hand."""
    since: Since | None = None
    cosigned: Cosigned = ()


class Bundle(Shape):
    """What proves a bundle's run of records, which lies beside it as plain lines."""

    format: Literal["reddog-bundle/1"] = "reddog-bundle/1"
    first_day: Day
    last_day: Day
    start: Number
    end: Number
    """With `start`, the positions of the run's first and last records."""
    checkpoint: SignedNote
    proof: Annotated[tuple[Hash, ...], Field(max_length=128, fail_fast=True)]
    """The hashes of the subtrees on either side of the run, from left to right."""
    records: ProvedLines
    """Those outside the run that it rests on."""
    contents: SignedNote | None = None
    since: Since | None = None
    cosigned: Cosigned = ()


class DayChecked(Shape):
    day: Day
    totals: dict[str, int | None]
    """As worked out from the bundle. None is what nobody counted."""


class Verification(Shape):
    ok: bool
    hand: str
    """Empty for a bundle."""
    verdict: str
    findings: tuple[Finding, ...]
    size: int
    """The number of records that the checkpoint covers."""
    public_key: str | None
    """The key that signed the checkpoint. Unless it was given, it is the file's own word."""
    trust: Trust = "none"
    """`key` if all of the file is signed by the key given, and `witnessed` if by a witness too."""
    trust_reason: str = ""
    fixed_by: Instant | None = None
    """By when every witness given had cosigned the hand, or the bundle's days."""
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
    days: tuple[DayChecked, ...] = ()
    """Those of a bundle."""


class EvidenceWritten(Warned):
    ok: bool
    """Whether the hand's replay agrees with its records. The file is written either way."""
    hand: str
    file: str
    records: int
    size: int
    verdict: str
    findings: tuple[Finding, ...]


class EvidenceFile(Shape):
    """What an evidence file holds, for whoever writes it."""

    text: str
    written: EvidenceWritten


class BundleWritten(Warned):
    ok: bool
    """Whether the bundle passes `verify`. The file is written either way."""
    file: str
    first_day: Day
    last_day: Day
    records: int
    size: int
    verdict: str
    findings: tuple[Finding, ...]


class VerifierWritten(Shape):
    file: str
    sha256: str
    """The page's digest, which is the same for every house that runs this version."""
