"""A merged range shows its first cell's text, whatever the cells under it still hold."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from reddog_ledger.imports.sheets.grid import MOST_COLUMNS, Line, Merge


class Area(NamedTuple):
    """Rows count from 1 and columns from 0. Both ends are inside."""

    top: int
    left: int
    bottom: int
    right: int

    @property
    def columns(self) -> range:
        return range(self.left, min(self.right + 1, MOST_COLUMNS))


def with_merges(lines: Iterable[Line], areas: Iterable[Area]) -> Iterator[Line]:
    """Each line with its covered cells emptied, and with what covers each of them."""
    waiting = sorted(areas, reverse=True)
    covering: dict[int, tuple[Area, str]] = {}
    for line in lines:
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
