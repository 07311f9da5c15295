"""What a text file and a workbook have in common: numbered rows of text."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from reddog_ledger.errors import BadInput

MEGABYTES = 100
"""The most that a sheet may be, packed or unpacked."""
MOST_COLUMNS = 256
"""Those further to the right are not read."""

Line = tuple[int, list[str]]
"""A row's number as its author sees it, and its cells."""


class Figure(str):
    """A workbook's own number, whose decimal mark is a point whatever its author saw."""


class Uncalculated(str):
    """A formula that was saved without its result."""


class Grid(NamedTuple):
    """One tab of a workbook, or a text file as one separator would cut it."""

    lines: Callable[[], Iterator[Line]]
    length: int
    """Roughly, for showing progress."""
    tab: str = ""
    separator: str = ""


def bad_sheet(cause: str, advice: str = "Save it again as CSV or XLSX.") -> BadInput:
    return BadInput("bad_sheet", cause, advice)
