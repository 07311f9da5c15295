"""XLSX. No library streams it with its hidden rows, merged ranges and struck text."""

import re
from collections.abc import Iterator
from datetime import date
from functools import partial
from typing import NamedTuple

from reddog_ledger.imports.sheets.formats import Formatted, formatted, text_section
from reddog_ledger.imports.sheets.grid import MOST_COLUMNS, Grid, Line, Mark, Uncalculated
from reddog_ledger.imports.sheets.outline import Outline, column_of, is_hidden, read_outline
from reddog_ledger.imports.sheets.package import Package, is_on, unless_damaged
from reddog_ledger.imports.sheets.styles import Style, read_styles
from reddog_ledger.imports.sheets.times import SERIAL_ZERO

_MAC_ZERO = date(1904, 1, 1)
_ESCAPE = re.compile("_x(00[0-9A-Fa-f]{2})_")


class _Struck(str):
    """Text of which some part is struck through."""

    __slots__ = ()


class _Book(NamedTuple):
    package: Package
    strings: list[str]
    styles: list[Style]
    zero: date
    calculation: dict[str, str]
    """The workbook's settings for working out formulas."""

    def is_result(self, value: str) -> bool:
        """A program that cannot calculate saves 0, and asks the spreadsheet to do it on opening."""
        settings = self.calculation
        stale = settings.get("calcMode") == "manual" and not is_on(settings.get("calcOnSave", "1"))
        if stale or not is_on(settings.get("calcCompleted", "1")):
            return False
        return not (is_on(settings.get("fullCalcOnLoad")) and value in ("", "0", "0.0"))


def workbook_grids(package: Package) -> list[Grid]:
    """A grid for each tab that is not hidden."""
    with unless_damaged():
        main = dict(package.links("").values())["officeDocument"]
        links, tabs, zero, calculation = package.links(main), dict[str, str](), SERIAL_ZERO, {}
        for tag, attributes, _, _ in package.elements(main):
            if tag == "workbookPr" and is_on(attributes.get("date1904")):
                zero = _MAC_ZERO
            elif tag == "calcPr":
                calculation = attributes
            elif tag == "sheet" and attributes.get("state", "visible") == "visible":
                [link] = (value for name, value in attributes.items() if name.endswith(":id"))
                tabs[links[link][1]] = attributes.get("name", "?")
        parts = dict(links.values())
        styles = read_styles(package.elements(parts["styles"]) if "styles" in parts else ())
        outlines = {part: read_outline(package, part, styles.conditional) for part in tabs}
        strings = _strings(package, parts["sharedStrings"]) if "sharedStrings" in parts else ()
        book = _Book(package, list(strings), styles.cells, zero, calculation)
        return [
            Grid(partial(_lines, book, part, tab), tab.length, tabs[part], merged=tab.merged)
            for part, tab in outlines.items()
        ]


class _Runs:
    """Gathers a text from its runs, each of which may have a font of its own."""

    TAGS = ("t", "strike")

    def __init__(self) -> None:
        self._texts: list[str] = []
        self._striking = self._struck = False

    def add(self, tag: str, attributes: dict[str, str], text: str) -> None:
        if tag == "strike":
            self._striking = is_on(attributes.get("val", "1"))
        else:
            self._texts.append(text)
            self._struck |= self._striking and bool(text.strip())
            self._striking = False

    def take(self) -> str:
        text, struck = _unescaped("".join(self._texts)), self._struck
        self._texts, self._struck = [], False
        return _Struck(text) if struck else text


def _strings(package: Package, part: str) -> Iterator[str]:
    runs = _Runs()
    for tag, attributes, text, _ in package.elements(part):
        if tag in runs.TAGS:
            runs.add(tag, attributes, text)
        elif tag == "si":
            yield runs.take()


def _lines(book: _Book, part: str, outline: Outline) -> Iterator[Line]:
    number, column, cells, marks = 0, -1, list[str](), list[tuple[int, Mark]]()
    value, inline, formula, runs = "", "", False, _Runs()
    with unless_damaged():
        for tag, attributes, text, _ in book.package.elements(part):
            if tag == "v":
                value = text
            elif tag == "c":
                name = attributes.get("r")
                column = column_of(name.rstrip("0123456789")) if name else column + 1
                if (value or inline or formula) and column < MOST_COLUMNS:
                    style = book.styles[int(attributes.get("s", 0))]
                    stored = inline or _stored(
                        book, attributes.get("t", "n"), value, formula, style
                    )
                    shown, mark = _shown(stored, style, column in outline.hidden_columns)
                    cells += [""] * (column + 1 - len(cells))
                    cells[column] = shown
                    if mark and shown:
                        marks.append((column, mark))
                value, inline, formula = "", "", False
            elif tag in runs.TAGS:
                runs.add(tag, attributes, text)
            elif tag == "is":
                inline = runs.take()
            elif tag == "f":
                formula = True
            elif tag == "row":
                number = int(attributes.get("r", number + 1))
                for area in outline.conditional:
                    if area.top <= number <= area.bottom:
                        marks += ((at, Mark.CONDITIONAL) for at in area.columns[: len(cells)])
                hidden, comments = is_hidden(attributes, "ht"), outline.comments.get(number, ())
                yield Line(number, cells, hidden, marks, comments=comments)
                column, cells, marks = -1, [], []


def _stored(book: _Book, type: str, value: str, formula: bool, style: Style) -> str:
    if formula and not ((value or type == "str") and book.is_result(value)):
        return Uncalculated("=")
    if type == "n":
        return formatted(value, style.format, book.zero)
    if type == "s":
        return book.strings[int(value)]
    if type == "b":
        return "FALSE" if value in ("0", "false") else "TRUE"
    return _unescaped(value)


def _shown(stored: str, style: Style, hidden: bool) -> tuple[str, Mark | None]:
    struck = style.struck or isinstance(stored, _Struck)
    if isinstance(stored, Formatted):
        hidden |= stored.section.is_blank and stored != "0"
    elif not isinstance(stored, Uncalculated):
        section, stored = text_section(style.format), str(stored)
        if section and section.is_blank:
            hidden = True
        elif section and stored:
            stored = section.around(stored)
    return stored, Mark.STRUCK if struck else Mark.HIDDEN if hidden or style.invisible else None


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), text) if "_x" in text else text
