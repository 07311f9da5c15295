"""What concerns the whole house: its settings, its key, its findings and its days."""

from typing import Annotated, Literal

from reddog_schemas.answers.receipts import DayReceipt, MonthReceipt, Receipt
from reddog_schemas.base import Day, Money, Number, Text
from reddog_schemas.request import ANY_COLLECTION, TRIMMED, Command, Reason, text_of
from reddog_schemas.settings import Shift


class ChangeSettings(Command[Receipt]):
    """Change the house's thresholds, limits, name or shifts. One that is left out stays."""

    type: Literal["house set"] = "house set"
    dispute_notice: Money | None = None
    variance: Money | None = None
    cash_listed: Money | None = None
    cash_reportable: Money | None = None
    structuring_from: int | None = None
    structuring_days: int | None = None
    structuring_within: int | None = None
    minimal_bought: Money | None = None
    minimal_bet: int | None = None
    minimal_cashed: int | None = None
    large: Money | None = None
    min_age: int | None = None
    name: Annotated[Text, text_of("name", required=False), TRIMMED] | None = None
    licence: Annotated[Text, text_of("licence", required=False), TRIMMED] | None = None
    shifts: Annotated[tuple[Shift, ...], ANY_COLLECTION] | None = None


class ConfirmClock(Command[Receipt]):
    """Say that a clock in doubt is right, as after the house was shut for some days."""

    type: Literal["house clock"] = "house clock"


class ReplaceSigningKey(Command[Receipt]):
    """Log a new signing key, once the old one's file is gone. Old checkpoints still verify."""

    type: Literal["key replace"] = "key replace"
    reason: Reason


class AddWitness(Command[Receipt]):
    """Send checkpoints to this address from now on, and keep the cosignatures by this key."""

    type: Literal["witness add"] = "witness add"
    url: str
    key: str


class RemoveWitness(Command[Receipt]):
    """Send a witness no more checkpoints. Its cosignatures are kept."""

    type: Literal["witness remove"] = "witness remove"
    url: str


class AcceptFinding(Command[Receipt]):
    """Let closes and backups go on despite a fault in one record. Every audit still shows it."""

    type: Literal["finding accept"] = "finding accept"
    position: Number
    reason: Reason


class CloseDay(Command[DayReceipt]):
    """Audit the oldest open day, record its totals and sign a checkpoint."""

    type: Literal["day close"] = "day close"
    day: Day | None = None
    reason: Reason | None = None
    full: bool = False
    """Audit the whole log, and not only what followed the last close."""
    through: Day | None = None
    """Close every open day up to this one: all of them, or none."""


class CloseMonth(Command[MonthReceipt]):
    """Audit the whole log, record the month's revenue as filed and sign a checkpoint."""

    type: Literal["month close"] = "month close"
    month: Text
    """Like 2026-03."""


HouseCommand = (
    ChangeSettings | ConfirmClock | ReplaceSigningKey | AddWitness | RemoveWitness | AcceptFinding
)
