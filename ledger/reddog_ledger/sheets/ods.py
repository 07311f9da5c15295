"""ODS, whose cells hold both their value and the text that they show."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from functools import cache
from itertools import chain, takewhile
from typing import NamedTuple

from reddog_ledger.sheets.grid import (
    MOST_COLUMNS,
    MOST_ROWS,
    Area,
    Grid,
    Line,
    Mark,
    Uncalculated,
    format_showing,
    formatted,
    too_many_rows,
)
from reddog_ledger.sheets.notation import SERIAL_ZERO
from reddog_ledger.sheets.package import Element, Package, is_on, unless_damaged

_MOST_CELLS = 20 * MOST_ROWS
"""A few bytes can repeat a cell across a whole row, so the file's size is no bound on memory."""
# LibreOffice can write a whole hour as 01H0-1M59.999999S.
_DURATION = re.compile(r"P(?:(\d+)D)?T(?:(\d+)H)?(?:0*(-?\d+)M)?(?:([\d.]+)S)?")
_TEXT_ENDINGS = {"span": "", "a": "", "s": " ", "tab": "\t", "line-break": "\n", "p": "\n"}
_LINES = ("text-line-through-style", "text-line-through-type", "diagonal-bl-tr", "diagonal-tl-br")


class _Styles:
    """The styles, as far as they strike out or hide a cell or a tab."""

    def __init__(self, elements: Iterable[Element]) -> None:
        self._styles: dict[str, tuple[dict[str, str], list[str]]] = {}
        """By name: a style's own properties, and the styles that its conditions may apply."""
        self.mark = cache(self._mark)
        properties, conditional = dict[str, str](), list[str]()
        for tag, attributes, _, parent in elements:
            if (parent, tag) == ("style", "map"):
                conditional.append(_unprefixed(attributes)["apply-style-name"])
            elif parent == "style":
                properties |= _unprefixed(attributes)
            elif tag == "style":
                properties |= _unprefixed(attributes)
                if is_on(properties.get("use-window-font-color")):
                    properties["color"] = "automatic"
                if properties["family"].startswith(("table", "text")):
                    self._styles[properties["name"]] = properties, conditional
                properties, conditional = {}, []

    def _mark(self, name: str) -> Mark | None:
        properties, (_, conditional) = self._inherited(name), self._styles.get(name, ({}, []))
        may_cancel = any(_mark_of(properties | self._inherited(each)) for each in conditional)
        return _mark_of(properties) or (Mark.CONDITIONAL if may_cancel else None)

    def _inherited(self, name: str) -> dict[str, str]:
        if name not in self._styles:
            return {}
        own, _ = self._styles[name]
        return self._inherited(own.get("parent-style-name", "")) | own


class _Cell(NamedTuple):
    attributes: dict[str, str]
    shown: str | None
    """None if the program that wrote the file gave only the value."""
    struck: bool


class _Tab:
    def __init__(self, styles: _Styles, zero: date, room: int) -> None:
        self.styles, self.zero, self.room = styles, zero, room
        self.columns: list[dict[str, str]] = []
        self.rows: list[tuple[Line, int]] = []
        """Each row that holds anything, and how many times it is repeated."""
        self.merged: list[Area] = []
        self._row, self._column, self._cells = 1, 0, dict[int, _Cell]()

    def add_cell(self, cell: _Cell) -> None:
        top, left, attributes = self._row, self._column, cell.attributes
        self._column += _count(attributes, "columns-repeated")
        down, across = _count(attributes, "rows-spanned"), _count(attributes, "columns-spanned")
        if down * across > 1:
            self.merged.append(Area(top, left, top + down - 1, left + across - 1))
        if cell.shown or "value-type" in attributes or "formula" in attributes:
            self._cells |= dict.fromkeys(range(left, min(self._column, MOST_COLUMNS)), cell)

    def add_row(self, row: dict[str, str], comments: list[str]) -> None:
        texts, marks = [""] * (max(self._cells, default=-1) + 1), []
        for at, cell in self._cells.items():
            texts[at] = _text(cell, self.zero)
            if texts[at] and (mark := self._mark(cell, row, at)):
                marks.append((at, mark))
        self.room -= len(texts)
        if self.room < 0 or len(self.merged) > 2 * MOST_ROWS:
            raise too_many_rows()
        repeats = _count(row, "rows-repeated")
        if any(texts):
            line = Line(self._row, texts, _is_hidden(row), marks, comments=comments)
            self.rows.append((line, repeats))
        self._row, self._column, self._cells = self._row + repeats, 0, {}

    def lines(self) -> Iterator[Line]:
        for line, repeats in self.rows:
            for repeat in range(repeats):
                yield line._replace(number=line.number + repeat, cells=line.cells.copy())

    def _mark(self, cell: _Cell, row: dict[str, str], at: int) -> Mark | None:
        column = self.columns[at] if at < len(self.columns) else {}
        default = (column | row).get("default-cell-style-name", "")
        mark = self.styles.mark(cell.attributes.get("style-name", default))
        if cell.struck or mark is Mark.STRUCK:
            return Mark.STRUCK
        shows_nothing = cell.shown == "" and cell.attributes.get("value") != "0"
        return Mark.HIDDEN if shows_nothing or _is_hidden(column) else mark


def ods_grids(package: Package) -> list[Grid]:
    """A grid for each tab that is not hidden."""
    with unless_damaged():
        shared = package.elements("styles.xml") if "styles.xml" in package else ()
        own = takewhile(lambda element: element[0] != "table-row", package.elements("content.xml"))
        return list(_grids(package.elements("content.xml"), _Styles(chain(shared, own))))


def _grids(elements: Iterable[Element], styles: _Styles) -> Iterator[Grid]:
    tab = _Tab(styles, SERIAL_ZERO, _MOST_CELLS)
    comments, runs, struck = list[str](), list[str](), False
    for tag, prefixed, text, parent in elements:
        attributes = _unprefixed(prefixed)
        if tag in _TEXT_ENDINGS:
            runs.append(text + _TEXT_ENDINGS[tag])
            struck |= styles.mark(attributes.get("style-name", "")) is Mark.STRUCK
        elif parent in ("table-row", "table-cell") or tag == "table-column":
            if parent == "table-row":
                tab.add_cell(_Cell(attributes, "".join(runs).strip() if runs else None, struck))
            elif parent == "table-cell":
                # What a cell holds beside its own paragraphs is a comment or a drawing.
                comments.append("".join(runs))
            runs, struck = [], False
        if tag == "table-row":
            tab.add_row(attributes, comments)
            comments = []
        elif tag == "table-column":
            room = MOST_COLUMNS - len(tab.columns)
            tab.columns += [attributes] * min(_count(attributes, "columns-repeated"), room)
        elif tag == "null-date" and "date-value" in attributes:
            tab.zero = date.fromisoformat(attributes["date-value"][:10])
        elif tag == "table":
            if parent == "spreadsheet" and not styles.mark(attributes.get("style-name", "")):
                length = sum(repeats for _, repeats in tab.rows)
                yield Grid(tab.lines, length, attributes.get("name", "?"), merged=tab.merged)
            tab = _Tab(styles, tab.zero, tab.room)


def _is_hidden(row_or_column: dict[str, str]) -> bool:
    return row_or_column.get("visibility") in ("collapse", "filter")


def _count(attributes: dict[str, str], name: str) -> int:
    return max(1, int(attributes.get(f"number-{name}", 1)))


def _text(cell: _Cell, zero: date) -> str:
    attributes, shown = cell.attributes, cell.shown or ""
    match attributes.get("value-type"):
        case "float" | "currency" | "percentage":
            value = attributes["value"]
            shown = shown or f"{value} {attributes.get('currency', '')}".strip()
            return formatted(value, format_showing(float(value), shown), zero)
        case "date":
            day, _, clock = attributes["date-value"].partition("T")
            return f"{day} {clock or '00:00'}" if clock.strip("0:") or ":" in shown else day
        case "time":
            if not (parts := _DURATION.fullmatch(attributes["time-value"])):
                return attributes["time-value"]
            days, hours, minutes, seconds = (float(part or 0) for part in parts.groups())
            return formatted(repr(days + (hours + minutes / 60 + seconds / 3_600) / 24), "h", zero)
        case "boolean":
            return attributes["boolean-value"].upper()
        case "error":
            return shown if shown.startswith("#") else "#N/A"
        case None if "formula" in attributes and cell.shown is None:
            return Uncalculated("=")
    return shown or attributes.get("string-value", "")


def _unprefixed(attributes: dict[str, str]) -> dict[str, str]:
    """LibreOffice gives an error's type last, under a prefix of its own, so that one is kept."""
    return {name.rpartition(":")[2]: value for name, value in attributes.items()}


def _mark_of(properties: dict[str, str]) -> Mark | None:
    if any(properties.get(line, "none") != "none" for line in _LINES):
        return Mark.STRUCK
    paper = properties.get("background-color", "transparent").replace("transparent", "#ffffff")
    is_invisible = properties.get("color", "").lower() == paper.lower()
    return Mark.HIDDEN if is_invisible or properties.get("display") in ("false", "none") else None
