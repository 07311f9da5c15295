"""Reporting patrons' cash."""

from typing import ClassVar, Literal

from reddog_schemas.answers.receipts import Receipt
from reddog_schemas.base import Day, Id, Shape


class RecordFiling(Shape):
    answer: ClassVar[type[Receipt]] = Receipt
    type: Literal["cash filed"] = "cash filed"
    player: Id
    day: Day
    number: Id
