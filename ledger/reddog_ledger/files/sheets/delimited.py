"""CSV and TSV."""

import csv
import re
from collections.abc import Iterator
from functools import partial

from reddog_ledger.files.reading import decode_text
from reddog_ledger.files.sheets.grid import Grid, Line, bad_sheet

_SEPARATORS = ",;\t|"
_DECLARED = re.compile(r'"?sep=([^\w"\r\n])', re.IGNORECASE)
# Two carriage returns are what Windows makes of a line end that was translated twice.
_LINE = re.compile(r"(?=[\s\S])([^\r\n]*)(?:\r\r\n|\r\n|\r|\n|\Z)")


def text_grids(raw: bytes) -> list[Grid]:
    """One for each separator that it might have. The right one is that which finds the header."""
    text = decode_text(raw).rstrip("\0\x1a")
    if "\0" in text:
        raise bad_sheet("The file is neither text nor an XLSX workbook.")
    declared, length = _DECLARED.match(text), max(text.count("\n"), text.count("\r"))
    return [
        Grid(partial(_lines, text, separator), length, separator=separator)
        for separator in (declared[1] if declared else _SEPARATORS)
    ]


def _lines(text: str, separator: str) -> Iterator[Line]:
    # Strict, or a quote left open would swallow the rows below it. Padding is forgiven first.
    padding = re.compile(f'" +(?={re.escape(separator)}|$)')
    lines = (padding.sub('"', line[1]) + "\n" for line in _LINE.finditer(text))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error:
        raise bad_sheet(
            f"Row {number} has a quotation mark out of place, or a cell far too long.",
            'Put quotes round the whole cell, and double any inside it: "a ""b"" c".',
        ) from None
