"""Reporting patrons' cash."""

from typing import Annotated, Literal

from reddog_schemas.answers.receipts import Receipt
from reddog_schemas.base import Day, Id
from reddog_schemas.request import TRIMMED, Argument, Command, Option, PlayerId, text_of


class RecordFiling(Command[Receipt]):
    """Record a currency transaction report that was filed, so that it is no longer due."""

    example = "cash filed ann 2026-03-04 --number 31000012345678"
    type: Literal["cash filed"] = "cash filed"
    player: PlayerId
    day: Annotated[Day, Argument("DAY", "The gaming day on which the cash moved.")]
    number: Annotated[
        Id, text_of("number"), TRIMMED, Option("TEXT", "The number that the filing was given.")
    ]
