"""Reporting patrons' cash."""

from typing import Annotated, Literal

from reddog_schemas.answers.receipts import Receipt
from reddog_schemas.base import Day, Id
from reddog_schemas.request import TRIMMED, Command, PlayerId, text_of


class RecordFiling(Command[Receipt]):
    """Record a currency transaction report that was filed, so that it is no longer due."""

    type: Literal["cash filed"] = "cash filed"
    player: PlayerId
    day: Day
    number: Annotated[Id, text_of("number"), TRIMMED]
