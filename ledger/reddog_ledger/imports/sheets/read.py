"""From a file to a sheet: its entries as they are shown, with all faults and doubts noted."""

from reddog_ledger.files.output import File
from reddog_ledger.files.reading import decode, read_bytes
from reddog_ledger.imports.sheets.body import entries
from reddog_ledger.imports.sheets.delimited import Spills, text_grids
from reddog_ledger.imports.sheets.grid import MEGABYTES, MOST_ROWS, Grid, Line, too_many_rows
from reddog_ledger.imports.sheets.header import Layout, find_header
from reddog_ledger.imports.sheets.leftovers import Leftovers
from reddog_ledger.imports.sheets.ods import ods_grids
from reddog_ledger.imports.sheets.package import Package, unless_damaged
from reddog_ledger.imports.sheets.remarks import Remarks
from reddog_ledger.imports.sheets.sheet import Reading, Row, Sheet
from reddog_ledger.imports.sheets.shown import Shown
from reddog_ledger.imports.sheets.workbook import workbook_grids
from reddog_ledger.imports.sheets.xls import xls_grids
from reddog_ledger.progress import Progress

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def read_sheet(file: File, layout: Layout, reading: Reading, progress: Progress) -> Sheet:
    grids, currency = grids_of(file, reading.encoding or "utf-8"), reading.house.currency
    header = find_header(grids, layout, currency)
    if header.grid.length > header.row + MOST_ROWS:
        raise too_many_rows()
    sheet = Sheet(list(header.columns), header.unread, header.grid.separator)
    shown = Shown(header, currency, sheet.faults, sheet.doubts)
    remarks = Remarks(header, reading.house, sheet.faults, sheet.doubts)
    spills, notes = Spills(header), list[Line]()
    for line, cells in entries(header, currency, sheet, notes, progress):
        if line.hidden:
            sheet.hidden_rows.add(line.number)
        if fault := spills.in_row(line.number, line.cells):
            sheet.faults.add(line.number, *fault)
        elif entry := shown.entry(line, cells):
            remarks.check(line, entry)
            sheet.rows.append(Row(line.number, entry))
    remarks.finish()
    for number, column, error in spills.at_end():
        sheet.faults.add(number, column, error)
    leftovers = Leftovers(header, currency, sheet.column("id"), sheet.doubts)
    for line in notes:
        leftovers.check_row(line)
    leftovers.check_tabs(grids)
    return sheet


def grids_of(file: File, encoding: str | None) -> list[Grid]:
    raw = read_bytes(file, "a sheet", MEGABYTES)
    if raw.startswith(_ZIP):
        with unless_damaged():
            package = Package(raw)
        return ods_grids(package) if "content.xml" in package else workbook_grids(package)
    if raw.startswith(_OLD_OFFICE):
        return xls_grids(raw)
    return text_grids(decode(raw, file, encoding))
