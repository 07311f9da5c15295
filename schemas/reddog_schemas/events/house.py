"""What concerns the whole house: its set-up, its clock, its days, its filings and its paper."""

from datetime import time
from typing import Annotated, Literal

from pydantic import Field

from reddog_schemas.base import Day, Hex32, Id, Instant, Net, Number, Shape, Text
from reddog_schemas.settings import CashPatterns, Controls, Profile, Thresholds

FORMAT = 3
SheetKind = Literal["players", "cage", "hands"]


class LedgerOpened(Shape):
    type: Literal["LedgerOpened"] = "LedgerOpened"
    format: Number
    origin: Id
    """Names this ledger in its checkpoints."""
    timezone: Id
    day_starts: time
    currency: Annotated[str, Field(pattern="^[A-Z]{3}$")]
    public_key: Text
    thresholds: Thresholds
    demo: bool = False


class FormatRaised(Shape):
    """Comes before a version's first write to an older ledger, and stops the older programs."""

    type: Literal["FormatRaised"] = "FormatRaised"
    format: Number


class ThresholdsChanged(Shape):
    type: Literal["ThresholdsChanged"] = "ThresholdsChanged"
    thresholds: Thresholds


class ControlsChanged(Shape):
    type: Literal["ControlsChanged"] = "ControlsChanged"
    controls: Controls


class ProfileChanged(Shape):
    type: Literal["ProfileChanged"] = "ProfileChanged"
    profile: Profile


class ControlsTurnedOn(Shape):
    type: Literal["ControlsTurnedOn"] = "ControlsTurnedOn"


class SigningKeyReplaced(Shape):
    type: Literal["SigningKeyReplaced"] = "SigningKeyReplaced"
    public_key: Text
    reason: Text


class WitnessAdded(Shape):
    type: Literal["WitnessAdded"] = "WitnessAdded"
    url: Text
    key: Text


class WitnessRemoved(Shape):
    type: Literal["WitnessRemoved"] = "WitnessRemoved"
    url: Text


class FindingAccepted(Shape):
    """The house has seen what the audit found in one record, and carries on with it on record."""

    type: Literal["FindingAccepted"] = "FindingAccepted"
    position: Number
    digest: Hex32
    """The leaf hash of that record as it then read. Any other bytes there are not covered."""
    findings: Annotated[dict[Id, Text], Field(min_length=1)]
    """The message of each, by its code."""
    hand: Text | None = None
    reason: Text
    on_restore: bool = False
    """Whoever restores a copy accepts its findings alone, as a copy may have no PINs."""


class AuditAtClose(Shape):
    """What a close audited, and where the next one can carry on."""

    since: Annotated[int, Field(ge=0)]
    """The audit checked the records after this position. 0 is the whole log."""
    resume: Annotated[int, Field(ge=0)]
    """No record up to this position belongs to a day that is still open."""
    state: Hex32
    """A digest of the closing balances, and of the standing records up to `resume`."""


class DayClosed(Shape):
    type: Literal["DayClosed"] = "DayClosed"
    day: Day
    totals: dict[str, Net | None]
    outstanding: tuple[Text, ...] = ()
    reason: Text | None = None
    audit: AuditAtClose | None = None
    more_outstanding: Number | None = None
    """How many items there are beyond those listed."""
    ends: Instant | None = None
    """When the day would have ended, if it was closed early."""
    through: Day | None = None
    """The last of the days that were closed together, whose checkpoint covers them all."""


class MonthClosed(Shape):
    type: Literal["MonthClosed"] = "MonthClosed"
    month: Annotated[str, Field(pattern="^[0-9]{4}-[0-9]{2}$")]
    totals: dict[str, Net]
    """The figures as filed."""


class Irregularity(Shape):
    """Something on a paper sheet that live play would have refused."""

    type: Literal["Irregularity"] = "Irregularity"
    kind: Literal["overdraft", "limits", "excluded", "mispaid"]
    player: Id
    detail: Text
    hand: Text | None = None


class SheetDoubted(Shape):
    """Something on a sheet that may be wrong, and was posted as it stood."""

    type: Literal["SheetDoubted"] = "SheetDoubted"
    kind: Id
    """As `--accept` names it. It is free text, so that a later kind needs no new format."""
    row: Number
    """The first row that it concerns."""
    detail: Text
    accepted: bool
    """Whether the import was told to accept this kind."""


class SheetImported(Shape):
    type: Literal["SheetImported"] = "SheetImported"
    kind: SheetKind
    added: int
    skipped: int
    irregularities: int


HouseEvent = (
    LedgerOpened
    | FormatRaised
    | ThresholdsChanged
    | ControlsChanged
    | ProfileChanged
    | ControlsTurnedOn
    | SigningKeyReplaced
    | WitnessAdded
    | WitnessRemoved
    | FindingAccepted
    | DayClosed
    | MonthClosed
    | Irregularity
    | SheetDoubted
    | SheetImported
)


class ClockDoubted(Shape):
    """Comes before the first record that a doubtful clock stamps."""

    type: Literal["ClockDoubted"] = "ClockDoubted"
    cause: Literal["behind", "ahead", "server"]
    trusted: Instant
    """The time of the last record that was not in doubt."""
    trusted_day: Day
    server: Instant | None = None
    """What the database server's clock read, if it is the one that disagrees."""


class ClockAgreed(Shape):
    type: Literal["ClockAgreed"] = "ClockAgreed"


class ClockConfirmed(Shape):
    """A manager says that the clock is right."""

    type: Literal["ClockConfirmed"] = "ClockConfirmed"
    server_lead: Annotated[int, Field(ge=-(10**11), le=10**11)] = 0
    """The seconds by which the database server's clock was ahead, which are now accepted."""


ClockEvent = ClockDoubted | ClockAgreed | ClockConfirmed


class CashPatternsChanged(Shape):
    type: Literal["CashPatternsChanged"] = "CashPatternsChanged"
    patterns: CashPatterns


class CashReportFiled(Shape):
    """The house has filed a currency transaction report on one gaming day of a player's."""

    type: Literal["CashReportFiled"] = "CashReportFiled"
    player: Id
    day: Day
    number: Id
    """The number that the filing was given."""


ComplianceEvent = CashPatternsChanged | CashReportFiled
