"""What concerns the whole house: its settings, its key, its findings and its days."""

from typing import ClassVar, Literal

from reddog_schemas.answers.receipts import DayReceipt, MonthReceipt, Receipt
from reddog_schemas.base import Amount, Day, Number, Shape, Text
from reddog_schemas.settings import Shift


class _OfTheHouse(Shape):
    answer: ClassVar[type[Receipt]] = Receipt


class ChangeSettings(_OfTheHouse):
    """A setting that is left out stays as it was."""

    type: Literal["house set"] = "house set"
    dispute_notice: Amount | None = None
    variance: Amount | None = None
    cash_listed: Amount | None = None
    cash_reportable: Amount | None = None
    structuring_from: int | None = None
    structuring_days: int | None = None
    structuring_within: int | None = None
    minimal_bought: Amount | None = None
    minimal_bet: int | None = None
    minimal_cashed: int | None = None
    strict: bool | None = None
    large: Amount | None = None
    name: Text | None = None
    licence: Text | None = None
    shifts: tuple[Shift, ...] | None = None


class ConfirmClock(_OfTheHouse):
    type: Literal["house clock"] = "house clock"


class ReplaceSigningKey(_OfTheHouse):
    type: Literal["key replace"] = "key replace"
    reason: Text


class AddWitness(_OfTheHouse):
    type: Literal["witness add"] = "witness add"
    url: Text
    key: Text


class RemoveWitness(_OfTheHouse):
    type: Literal["witness remove"] = "witness remove"
    url: Text


class AcceptFinding(_OfTheHouse):
    type: Literal["finding accept"] = "finding accept"
    position: Number
    reason: Text


class CloseDay(Shape):
    answer: ClassVar[type[DayReceipt]] = DayReceipt
    type: Literal["day close"] = "day close"
    day: Day | None = None
    reason: Text | None = None
    full: bool = False
    """Audit the whole log, and not only what followed the last close."""
    through: Day | None = None
    """Close every open day up to this one: all of them, or none."""


class CloseMonth(Shape):
    answer: ClassVar[type[MonthReceipt]] = MonthReceipt
    type: Literal["month close"] = "month close"
    month: Text
    """Like 2026-03."""


HouseCommand = (
    ChangeSettings | ConfirmClock | ReplaceSigningKey | AddWitness | RemoveWitness | AcceptFinding
)
