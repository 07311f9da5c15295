"""What the house looks for in its patrons' cash, and what it has reported. No player sees these."""

from typing import Literal

from reddog_schemas.base import Day, Id, Shape
from reddog_schemas.settings import CashPatterns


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
