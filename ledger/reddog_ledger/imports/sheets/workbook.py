"""XLSX.

It is read here and not by openpyxl, which takes twice as long over a large tab and cannot
tell a formula with no saved result from an empty cell.
"""

import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from functools import lru_cache, partial
from typing import NamedTuple

from reddog_ledger.imports.sheets.grid import MOST_COLUMNS, Figure, Grid, Line, Uncalculated
from reddog_ledger.imports.sheets.package import Package, unless_damaged
from reddog_ledger.imports.sheets.times import SERIAL_ZERO
from reddog_schemas.base import MAX_ID

_MAC_ZERO = date(1904, 1, 1)
_BYTES_IN_A_ROW = 350
_NOISE = 1e-9
# The formats that a workbook names by number alone, as far as it matters here.
_BUILT_IN = dict.fromkeys((14, 15, 16, 17), "d") | dict.fromkeys((18, 19, 20, 21, 22, 45, 46), "h")
_LITERALS = re.compile(r'"[^"]*"|\[(?!h+\])[^\]]*\]|[\\_*].')
_ESCAPE = re.compile("_x(00[0-9A-Fa-f]{2})_")


class _Book(NamedTuple):
    package: Package
    strings: list[str]
    formats: list[str]
    """Of each cell style, in lower case and without literal text."""
    zero: date


def workbook_grids(raw: bytes) -> list[Grid]:
    """One for each tab that is not hidden."""
    with unless_damaged():
        package = Package(raw)
        main = dict(package.links("").values())["officeDocument"]
        links, tabs, zero = package.links(main), dict[str, str](), SERIAL_ZERO
        for tag, attributes, _, _ in package.elements(main):
            if tag == "workbookPr" and attributes.get("date1904") in ("1", "true"):
                zero = _MAC_ZERO
            elif tag == "sheet" and attributes.get("state", "visible") == "visible":
                [link] = (value for name, value in attributes.items() if name.endswith(":id"))
                tabs[links[link][1]] = attributes["name"] or "?"
        parts = dict(links.values())
        strings = _strings(package, parts["sharedStrings"]) if "sharedStrings" in parts else ()
        formats = _formats(package, parts["styles"]) if "styles" in parts else ()
        book = _Book(package, list(strings), list(formats) or [""], zero)
        return [
            Grid(partial(_lines, book, part), package.size(part) // _BYTES_IN_A_ROW, tab=name)
            for part, name in tabs.items()
        ]


def _strings(package: Package, part: str) -> Iterator[str]:
    runs = []
    for tag, _, text, parent in package.elements(part):
        if tag == "t" and parent != "rPh":
            runs.append(text)
        elif tag == "si":
            yield _unescaped("".join(runs))
            runs.clear()


def _formats(package: Package, part: str) -> Iterator[str]:
    codes = dict(_BUILT_IN)
    for tag, attributes, _, parent in package.elements(part):
        if (parent, tag) == ("numFmts", "numFmt"):
            code = _LITERALS.sub("", attributes["formatCode"][:255]).lower()
            codes[int(attributes["numFmtId"])] = code
        elif (parent, tag) == ("cellXfs", "xf"):
            yield codes.get(int(attributes.get("numFmtId", 0)), "")


def _lines(book: _Book, part: str) -> Iterator[Line]:
    number, column, cells, value, formula = 0, -1, list[str](), "", False
    with unless_damaged():
        for tag, attributes, text, parent in book.package.elements(part):
            if tag == "v" or (tag == "t" and parent != "rPh"):
                value += text
            elif tag == "c":
                name = attributes.get("r")
                column = _column(name.rstrip("0123456789")) if name else column + 1
                if (value or formula) and column < MOST_COLUMNS:
                    cells += [""] * (column + 1 - len(cells))
                    cells[column] = _text(book, attributes, value)
                value, formula = "", False
            elif tag == "f":
                formula = True
            elif tag == "row":
                number = int(attributes.get("r", number + 1))
                yield number, cells
                column, cells = -1, []


@lru_cache(maxsize=MOST_COLUMNS)
def _column(letters: str) -> int:
    if not re.fullmatch("[A-Z]{1,3}", letters):
        raise ValueError(letters)
    return sum(26**place * (ord(letter) - 64) for place, letter in enumerate(letters[::-1])) - 1


def _text(book: _Book, cell: dict[str, str], value: str) -> str:
    type = cell.get("t", "n")
    if not value:
        return "" if type == "str" else Uncalculated("=")
    if type == "s":
        return book.strings[int(value)]
    if type == "b":
        return "FALSE" if value in ("0", "false") else "TRUE"
    if type == "n":
        return _number(value, book.formats[int(cell.get("s", 0))], book.zero)
    return _unescaped(value)


@lru_cache(maxsize=4_096)
def _number(value: str, format: str, zero: date) -> str:
    try:
        number = float(value)
        if re.search("[dyh]", format):
            moment = datetime.combine(zero, time()) + timedelta(seconds=round(number * 86_400))
            if 0 <= number < 1:
                return str(moment.time())
            return str(moment if "h" in format or number % 1 else moment.date())
    except (ValueError, OverflowError):
        return value
    # Fifteen digits are what a spreadsheet shows. The rest is the noise of binary fractions.
    figure = "0" if abs(number) < _NOISE else f"{number:.15g}"
    # The format 000 is how a spreadsheet keeps the zeros of 007.
    padded = figure.isdigit() and not format.strip("0") and len(format) <= MAX_ID
    return Figure(figure.zfill(len(format)) if padded else figure)


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), text) if "_x" in text else text
