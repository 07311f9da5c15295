"""Paragraphs, columns and reports, fitted to the terminal."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from unicodedata import combining, east_asian_width

from reddog_cli import terminal
from reddog_ledger.display import TableText, printable, report_text
from reddog_schemas.answers.reports import Report

Row = Sequence[str]
_GAP = "  "
_FIGURE = re.compile(r"[-+]?[0-9][0-9,.]*%?|not counted|")
_NARROWEST_PROSE = 24


def paragraph(text: str, indent: str = "", width: int | None = None) -> list[str]:
    return textwrap.wrap(
        printable(text),
        width or terminal.width(),
        initial_indent=indent,
        subsequent_indent=indent,
        break_on_hyphens=False,
    )


def pairs(rows: Iterable[tuple[str, str]]) -> list[str]:
    return list(_grid([list(row) for row in rows], prose=1))


def filled_in(facts: Mapping[str, str | None]) -> list[str]:
    """Lay out each label that has a text."""
    return pairs((label, text) for label, text in facts.items() if text)


def table(heads: Row, rows: Sequence[Row], prose: int | None = None) -> Iterator[str]:
    """Lay out a table. The column `prose` wraps; without one, a wide table is turned or split."""
    grid = [[printable(cell) for cell in row] for row in (heads, *rows)]
    if prose is not None:
        yield from _grid(*_folded(grid, prose), ruled=True)
        return
    if _too_wide(_widths(grid)) and len(grid) < len(heads):
        grid = [list(column) for column in zip(*grid, strict=True)]
    for index, part in enumerate(_parts(_widths(grid))):
        yield from [""] * bool(index)
        yield from _grid([[row[0], *row[part]] for row in grid], None, ruled=True)


def side_by_side(heads: Row, rows: Sequence[Row]) -> Iterator[str]:
    """Lay out a label, a text, a mark and another text. The two texts share the width."""
    labels = max(len(row[0]) for row in (heads, *rows))
    half = (terminal.width() - labels - 2 - 3 * len(_GAP)) // 2
    grid = [list(heads)]
    for label, left, mark, right in rows:
        texts = paragraph(left, width=half), paragraph(right, width=half)
        grid += map(list, zip_longest([label], texts[0], [mark], texts[1], fillvalue=""))
    return _grid(grid, None, ruled=True)


def _too_wide(widths: list[int]) -> bool:
    return sum(widths) + len(_GAP) * (len(widths) - 1) > terminal.width()


def _folded(grid: list[list[str]], prose: int) -> tuple[list[list[str]], int]:
    """Move the last columns into the prose column, until the others fit the terminal."""
    texts, folded = [row.pop(prose) for row in grid], list[list[str]]()
    while len(grid[0]) > 1 and _too_wide(_widths(grid)):
        folded.insert(0, [row.pop() for row in grid])
    prose = min(prose, len(grid[0]))
    for index, row in enumerate(grid):
        joined = (
            f"{cells[0].lower()}: {cells[index]}" for cells in folded if index and cells[index]
        )
        row.insert(prose, "; ".join(filter(None, [texts[index], *joined])))
    return grid, prose


def _parts(widths: list[int]) -> Iterator[slice]:
    """Yield each run of columns that fits beside the first column."""
    start, used = 1, widths[0]
    for index, width in enumerate(widths[1:], 1):
        if index > start and used + len(_GAP) + width > terminal.width():
            yield slice(start, index)
            start, used = index, widths[0]
        used += len(_GAP) + width
    yield slice(start, None)


def _grid(grid: list[list[str]], prose: int | None, *, ruled: bool = False) -> Iterator[str]:
    if not grid:
        return
    widths, beneath = _widths(grid), None
    if prose is not None:
        room = terminal.width() - sum(widths) + widths[prose] - len(_GAP) * (len(widths) - 1)
        if room < min(widths[prose], _NARROWEST_PROSE):
            beneath, widths[prose] = prose, 0
        widths[prose] = min(widths[prose], max(room, 0))
    body = grid[1:] if ruled else grid
    right = [all(_FIGURE.fullmatch(row[i]) for row in body) for i in range(len(widths))]
    shown = [index for index in range(len(widths)) if index != beneath]
    for number, row in enumerate(grid):
        cells = [paragraph(row[i], width=widths[i] or 1) if i == prose else [row[i]] for i in shown]
        for line in zip_longest(*cells, fillvalue=""):
            padded = (_pad(text, widths[i], right[i]) for i, text in zip(shown, line, strict=True))
            yield _GAP.join(padded).rstrip()
        if ruled and number == 0:
            yield _GAP.join("-" * widths[i] for i in shown)
        elif beneath is not None:
            yield from paragraph(row[beneath], "    ")


def _widths(grid: list[list[str]]) -> list[int]:
    return [max(map(_cells, column)) for column in zip(*grid, strict=True)]


def _pad(text: str, width: int, right: bool) -> str:
    space = " " * (width - _cells(text))
    return space + text if right else text + space


def _cells(text: str) -> int:
    """The width of text on a terminal, where some characters take two cells and accents none."""
    if text.isascii():
        return len(text)
    return sum((not combining(c)) + (east_asian_width(c) in "WF") for c in text)


def report(answer: Report) -> Iterator[str]:
    text = report_text(answer)
    yield text.heading
    yield from paragraph(". ".join(filter(None, [text.issuer, text.imprint])))
    for note in answer.notes:
        yield from paragraph(note)
    if text.facts:
        yield from ("", *pairs(text.facts))
    for section in text.tables:
        yield from ("", section.title.upper(), *_section(section))
    if text.checkpoint:
        _, size, root, *_ = text.checkpoint.splitlines()
        yield from ("", f"Signed checkpoint of {size} records, with the root", root)
    for role in text.signers:
        yield from ("", f"{role:<12} {'_' * 30}   Date {'_' * 14}")


def _section(section: TableText) -> Iterator[str]:
    names = section.columns
    heads = ["#" if n == "position" else head for n, head in zip(names, section.heads, strict=True)]
    return table(heads, section.rows, prose=names.index("summary") if "summary" in names else None)
