"""What concerns the whole house: its settings, its key, its findings and its days."""

from typing import Annotated, Literal

from reddog_schemas.answers.receipts import DayReceipt, MonthReceipt, Receipt
from reddog_schemas.base import Day, Money, Number, Text
from reddog_schemas.request import (
    ANY_COLLECTION,
    TRIMMED,
    Argument,
    Command,
    Option,
    Reason,
    text_of,
)
from reddog_schemas.settings import Shift

Name = Annotated[Text, text_of("name", required=False), TRIMMED]
Licence = Annotated[Text, text_of("licence", required=False), TRIMMED]
Shifts = Annotated[tuple[Shift, ...], ANY_COLLECTION]
Url = Annotated[str, Argument("URL", "The witness's address, like https://witness.example.")]


class ChangeSettings(Command[Receipt]):
    """Change the house's thresholds, limits, name or shifts. One that is left out stays."""

    example = "house set --variance 50"
    type: Literal["house set"] = "house set"
    dispute_notice: Annotated[
        Money | None, Option("AMOUNT", "The regulator must be told of claims this large.")
    ] = None
    variance: Annotated[Money | None, Option("AMOUNT", "Variances above this are exceptions.")] = (
        None
    )
    cash_listed: Annotated[
        Money | None, Option("AMOUNT", "A player's cash for a day is listed from this.")
    ] = None
    cash_reportable: Annotated[
        Money | None, Option("AMOUNT", "A player's cash for a day is reportable above this.")
    ] = None
    structuring_from: Annotated[
        int | None,
        Option(
            "PERCENT", "A day counts toward structuring from this share of the reportable amount."
        ),
    ] = None
    structuring_days: Annotated[
        int | None, Option("N", "Structuring takes this many such days.")
    ] = None
    structuring_within: Annotated[
        int | None, Option("N", "Those days must fall within this many.")
    ] = None
    minimal_bought: Annotated[
        Money | None, Option("AMOUNT", "Minimal play is looked for from this much in buy-ins.")
    ] = None
    minimal_bet: Annotated[
        int | None, Option("PERCENT", "Play is minimal only if less than this share is bet.")
    ] = None
    minimal_cashed: Annotated[
        int | None, Option("PERCENT", "Play is minimal only if more than this share is cashed out.")
    ] = None
    large: Annotated[
        Money | None, Option("AMOUNT", "A larger entry needs an approver, or is doubted.")
    ] = None
    min_age: Annotated[int | None, Option("YEARS", "Nobody younger may play.", read_as="N")] = None
    name: Annotated[Name | None, Option("TEXT", "The house's name, for reports.")] = None
    licence: Annotated[Licence | None, Option("TEXT", "The house's licence, for reports.")] = None
    shifts: Annotated[
        Shifts | None,
        Option("LIST", "When each shift starts, like day=06:00,swing=14:00.", read_as="SHIFTS"),
    ] = None


class ConfirmClock(Command[Receipt]):
    """Say that a clock in doubt is right, as after the house was shut for some days."""

    type: Literal["house clock"] = "house clock"


class ReplaceSigningKey(Command[Receipt]):
    """Log a new signing key, once the old one's file is gone. Old checkpoints still verify."""

    example = "key replace --reason 'Disk failed'"
    type: Literal["key replace"] = "key replace"
    reason: Reason


class AddWitness(Command[Receipt]):
    """Add a witness, to cosign checkpoints from now on. Its operator needs the public key."""

    example = "witness add https://witness.example --key KEY"
    type: Literal["witness add"] = "witness add"
    url: Url
    key: Annotated[str, Option("KEY", "Its cosignature key, from its operator.")]


class RemoveWitness(Command[Receipt]):
    """Send a witness no more checkpoints. Its cosignatures are kept."""

    example = "witness remove https://witness.example"
    type: Literal["witness remove"] = "witness remove"
    url: Url


class AcceptFinding(Command[Receipt]):
    """Let closes and backups go on despite a fault in one record. Every audit still shows it."""

    example = "finding accept 412 --reason 'Reported as case 17'"
    type: Literal["finding accept"] = "finding accept"
    position: Annotated[Number, Argument("POSITION", "The # that the audit gives.")]
    reason: Reason


class CloseDay(Command[DayReceipt]):
    """Audit the oldest open day, record its totals and sign a checkpoint."""

    example = "day close"
    type: Literal["day close"] = "day close"
    day: Annotated[Day | None, Argument("[DAY]", "Like 2026-03-04.")] = None
    reason: Annotated[Reason | None, Option("TEXT", "Why it is closed with items outstanding.")] = (
        None
    )
    full: Annotated[bool, Option("", "Audit the whole log, not just since the last close.")] = False
    through: Annotated[
        Day | None, Option("DAY", "Close every open day up to this one: all, or none.")
    ] = None


class CloseMonth(Command[MonthReceipt]):
    """Audit the whole log, record the month's revenue as filed and sign a checkpoint."""

    example = "month close 2026-03"
    type: Literal["month close"] = "month close"
    month: Annotated[Text, Argument("MONTH", "Like 2026-03.")]


HouseCommand = (
    ChangeSettings | ConfirmClock | ReplaceSigningKey | AddWitness | RemoveWitness | AcceptFinding
)
