"""What an XLSX tab says around its cells: hidden columns, merges, rules and comments."""

import re
from collections import defaultdict
from functools import lru_cache
from io import BytesIO
from itertools import islice
from typing import NamedTuple

from reddog_ledger.imports.sheets.formats import text_section
from reddog_ledger.imports.sheets.grid import MOST_COLUMNS, MOST_ROWS, Area, too_many_rows
from reddog_ledger.imports.sheets.package import Package, elements, is_on
from reddog_ledger.imports.sheets.styles import Style

_CELLS_BEGIN = re.compile(rb"<((?:\w+:)?sheetData)(?:\s[^>/]*)?>")
_FILLED_ROW = re.compile(rb"</(?:\w+:)?[vt]>.*?(?:row>|\Z)", re.DOTALL)
_CORNER = re.compile(r"\$?([A-Z]*)\$?([0-9]*)")
_MOST_MERGES, _MOST_RULES = 2 * MOST_ROWS, 100
_HARMLESS_RULES = ("containsBlanks", "containsErrors")
"""An empty cell has nothing to hide, and an error is a fault whether it shows or not."""
_TOO_NARROW, _LAST_ROW = 0.5, 2**31


class Outline(NamedTuple):
    length: int
    hidden_columns: set[int]
    merged: list[Area]
    conditional: list[Area]
    """Where a rule of conditional formatting can strike a cell through or hide it."""
    comments: dict[int, list[str]]
    """By row."""


def read_outline(package: Package, part: str, conditional: list[Style]) -> Outline:
    """Merges follow the cells in the file and are needed first, so the cells are cut out."""
    raw = package.read(part)
    length = sum(1 for _ in islice(_FILLED_ROW.finditer(raw), 2 * MOST_ROWS))
    if (begin := _CELLS_BEGIN.search(raw)) and (end := raw.rfind(b"</%b>" % begin[1])) > 0:
        raw = raw[: begin.end()] + raw[end:]
    outline, cancels = Outline(length, set(), [], [], _comments(package, part)), False
    for tag, attributes, _, _ in elements(BytesIO(raw)):
        if tag == "col" and is_hidden(attributes, "width"):
            last = min(int(attributes["max"]), MOST_COLUMNS)
            outline.hidden_columns.update(range(max(int(attributes["min"]) - 1, 0), last))
        elif tag == "mergeCell":
            outline.merged.append(_area(attributes["ref"]))
            if len(outline.merged) > _MOST_MERGES:
                raise too_many_rows()
        elif tag == "cfRule" and 0 <= int(attributes.get("dxfId", -1)) < len(conditional):
            style = conditional[int(attributes["dxfId"])]
            cancels |= _cancels(style) and attributes.get("type") not in _HARMLESS_RULES
        elif tag == "conditionalFormatting" and cancels:
            outline.conditional.extend(map(_area, attributes.get("sqref", "").split()))
            cancels = False
    if len(outline.conditional) > _MOST_RULES:
        outline.conditional[:] = [Area(1, 0, _LAST_ROW, MOST_COLUMNS)]
    return outline


def is_hidden(row_or_column: dict[str, str], size: str) -> bool:
    return is_on(row_or_column.get("hidden")) or float(row_or_column.get(size, 1)) < _TOO_NARROW


@lru_cache(maxsize=MOST_COLUMNS)
def column_of(letters: str) -> int:
    if not re.fullmatch("[A-Z]{1,3}", letters):
        raise ValueError(letters)
    return sum(26**place * (ord(letter) - 64) for place, letter in enumerate(letters[::-1])) - 1


def _cancels(style: Style) -> bool:
    section = text_section(style.format)
    return style.struck or style.invisible or bool(section and section.is_blank)


def _area(reference: str) -> Area:
    """From `B2:C9`, `B2`, `B:C` or `2:9`."""
    corners = [_CORNER.fullmatch(corner) for corner in reference.upper().split(":")]
    first, last = corners[0], corners[-1]
    if not (first and last):
        raise ValueError(reference)
    left, right = column_of(first[1] or "A"), column_of(last[1] or "XFD")
    return Area(int(first[2] or 1), left, int(last[2] or _LAST_ROW), right)


def _comments(package: Package, part: str) -> dict[int, list[str]]:
    by_row, runs, authors = defaultdict[int, list[str]](list), list[str](), set[str]()
    if comments := dict(package.links(part).values()).get("comments"):
        for tag, attributes, text, _ in package.elements(comments):
            if tag == "t":
                runs.append(text)
            elif tag == "author":
                authors.add(text)
            elif tag == "comment":
                # A spreadsheet begins a comment with its author's name.
                author, _, rest = (whole := "".join(runs)[:1_000]).partition(":")
                text = rest if author in authors else whole
                by_row[_area(attributes["ref"]).top].append(text)
                runs.clear()
    return by_row
