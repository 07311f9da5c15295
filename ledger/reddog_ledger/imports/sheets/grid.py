"""What a text file and a workbook have in common: numbered rows of text."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import Enum, auto
from types import MappingProxyType
from typing import NamedTuple

from reddog_schemas.errors import BadInput

MEGABYTES = 100
"""The most that a sheet may be, packed or unpacked."""
MOST_ROWS = 200_000
"""The entries are held in memory, and this many stay within 500 MB."""
MOST_COLUMNS = 256
"""Columns further to the right are not read."""


class Mark(Enum):
    """Why a cell may not be what a person sees."""

    STRUCK = auto()
    HIDDEN = auto()
    CONDITIONAL = auto()
    """A rule of conditional formatting may strike or hide it."""


class Area(NamedTuple):
    """Rows count from 1 and columns from 0. Both ends are inside."""

    top: int
    left: int
    bottom: int
    right: int

    @property
    def columns(self) -> range:
        return range(self.left, min(self.right + 1, MOST_COLUMNS))


class Merge(NamedTuple):
    """The merged range that covers a cell."""

    top: int
    text: str | None
    """What the range shows, or None if it begins in another column."""


class Line(NamedTuple):
    number: int
    """The row's number as the sheet's author sees it."""
    cells: list[str]
    hidden: bool = False
    marks: Sequence[tuple[int, Mark]] = ()
    merges: Mapping[int, Merge] = MappingProxyType({})
    comments: Sequence[str] = ()


class Figure(str):
    """A workbook's own number, whose decimal mark is a point whatever its author saw."""

    __slots__ = ()


class Uncalculated(str):
    """A formula that was saved without its result."""

    __slots__ = ()


class Grid(NamedTuple):
    """One tab of a workbook, or a text file as one separator would cut it."""

    stored_lines: Callable[[], Iterator[Line]]
    length: int
    """How many rows hold anything. The count may stop once it is well past the limit."""
    tab: str = ""
    separator: str = ""
    values_only: bool = False
    """Whether the file has formatting that its reader cannot see."""
    merged: Sequence[Area] = ()

    def lines(self) -> Iterator[Line]:
        return self._merged_lines() if self.merged else self.stored_lines()

    def _merged_lines(self) -> Iterator[Line]:
        """A merged range shows its first cell's text, so the cells that it covers are emptied."""
        waiting = sorted(self.merged, reverse=True)
        covering: dict[int, tuple[Area, str]] = {}
        for line in self.stored_lines():
            number, cells = line.number, line.cells
            while waiting and waiting[-1].top <= number:
                area = waiting.pop()
                text = cells[area.left] if area.top == number and area.left < len(cells) else ""
                covering |= dict.fromkeys(area.columns, (area, text))
            covering = {at: found for at, found in covering.items() if found[0].bottom >= number}
            merges = {
                at: Merge(area.top, text if at == area.left else None)
                for at, (area, text) in covering.items()
                if (number, at) != (area.top, area.left)
            }
            if merges:
                shown = ["" if at in merges else cell for at, cell in enumerate(cells)]
                line = line._replace(cells=shown, merges=merges)
            yield line


def bad_sheet(cause: str, advice: str = "Save it again as CSV or XLSX.") -> BadInput:
    return BadInput("bad_sheet", cause, advice)


def too_many_rows() -> BadInput:
    cause = f"The sheet has more than {MOST_ROWS:,} rows, the limit for one import."
    return BadInput("file_too_large", cause, "Split it, and import the parts in turn.")
