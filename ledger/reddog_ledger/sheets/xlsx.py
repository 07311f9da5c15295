"""XLSX. No library streams it with its hidden rows, merged ranges and struck text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import lru_cache, partial
from io import BytesIO
from itertools import islice
from typing import NamedTuple

from reddog_ledger.sheets.grid import (
    BUILT_IN,
    MOST_COLUMNS,
    MOST_ROWS,
    Area,
    Formatted,
    Grid,
    Line,
    Mark,
    Uncalculated,
    formatted,
    text_section,
    too_many_rows,
)
from reddog_ledger.sheets.notation import SERIAL_ZERO
from reddog_ledger.sheets.package import Element, Package, elements, is_on, unless_damaged

_MAC_ZERO = date(1904, 1, 1)
_ESCAPE = re.compile("_x(00[0-9A-Fa-f]{2})_")
_WHITE, _BLACK = "FFFFFF", "000000"
_NAMED_COLOURS = {("theme", "0"): _WHITE, ("indexed", "1"): _WHITE, ("indexed", "9"): _WHITE}
_NAMED_COLOURS |= {("theme", "1"): _BLACK, ("indexed", "0"): _BLACK, ("indexed", "8"): _BLACK}
_CELLS_BEGIN = re.compile(rb"<((?:\w+:)?sheetData)(?:\s[^>/]*)?>")
_FILLED_ROW = re.compile(rb"</(?:\w+:)?[vt]>.*?(?:row>|\Z)", re.DOTALL)
_CORNER = re.compile(r"\$?([A-Z]*)\$?([0-9]*)")
_MOST_MERGES, _MOST_RULES = 2 * MOST_ROWS, 100
_HARMLESS_RULES = ("containsBlanks", "containsErrors")
"""An empty cell has nothing to hide, and an error is a fault whether it shows or not."""
_TOO_NARROW, _LAST_ROW = 0.5, 2**31


class _Struck(str):
    """Text of which some part is struck through."""

    __slots__ = ()


class Style(NamedTuple):
    format: str = ""
    struck: bool = False
    invisible: bool = False
    """Whether the text has the colour of its background."""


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


class Outline(NamedTuple):
    length: int
    hidden_columns: set[int]
    merged: list[Area]
    conditional: list[Area]
    """Where a rule of conditional formatting can strike a cell through or hide it."""
    comments: dict[int, list[str]]
    """By row."""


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


class Styles(NamedTuple):
    cells: list[Style]
    conditional: list[Style]


@dataclass(slots=True)
class _Look:
    """What a font, a fill or a border says, or all three for a conditional style."""

    struck: bool = False
    ink: str | None = None
    paper: str | None = None
    format: str = ""


def read_styles(elements: Iterable[Element]) -> Styles:
    styles, formats, look = Styles([], []), dict(BUILT_IN), _Look()
    looks: dict[str, list[_Look]] = {"fonts": [], "fills": [], "borders": []}
    for tag, attributes, _, parent in elements:
        if tag == "strike":
            look.struck = is_on(attributes.get("val", "1"))
        elif tag == "diagonal":
            look.struck |= attributes.get("style", "none") != "none"
        elif (parent, tag) == ("font", "color"):
            look.ink = _colour(attributes)
        elif tag in ("fgColor", "bgColor", "gradientFill"):
            look.paper = look.paper or _colour(attributes)
        elif attributes.get("patternType") == "none":
            look.paper = None
        elif (parent, tag) == ("dxf", "numFmt"):
            look.format = attributes.get("formatCode", "")
        elif (parent, tag) == ("numFmts", "numFmt"):
            formats[int(attributes["numFmtId"])] = attributes.get("formatCode", "")
        elif parent in looks:
            if tag == "border":
                look.struck &= any(
                    is_on(attributes.get(f"diagonal{way}")) for way in ("Up", "Down")
                )
            looks[parent].append(look)
            look = _Look()
        elif tag == "dxf":
            invisible = look.ink == (look.paper or _WHITE)
            styles.conditional.append(Style(look.format, look.struck, invisible))
            look = _Look()
        elif (parent, tag) == ("cellXfs", "xf"):
            font, fill, border = (
                _nth(looks[name], attributes.get(f"{name[:-1]}Id")) for name in looks
            )
            format = formats.get(int(attributes.get("numFmtId", 0)), "")
            invisible = (font.ink or _BLACK) == (fill.paper or _WHITE)
            styles.cells.append(Style(format, font.struck or border.struck, invisible))
    return Styles(styles.cells or [Style()], styles.conditional)


def _nth(looks: list[_Look], index: str | None) -> _Look:
    at = int(index or 0)
    return looks[at] if 0 <= at < len(looks) else _Look()


def _colour(attributes: dict[str, str]) -> str:
    """Text that is equal for two colours only if they look the same."""
    if float(attributes.get("tint", 0)) == 0:
        if "rgb" in attributes:
            return attributes["rgb"][-6:].upper()
        for pair in attributes.items() & _NAMED_COLOURS.keys():
            return _NAMED_COLOURS[pair]
    return str(sorted(attributes.items()))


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
