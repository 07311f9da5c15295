"""A sheet of buy-ins and cash-outs."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from reddog_ledger.imports.sheets import sequence
from reddog_ledger.imports.sheets.cells import (
    Cells,
    SlipType,
    filled,
    number_key,
    paper_number,
    slip_type,
    tender,
    to_the_minute,
)
from reddog_ledger.imports.sheets.sheet import Reading, Sheet
from reddog_ledger.imports.sheets.totals import Addend, about, check_totals, counted
from reddog_schemas.base import Tender
from reddog_schemas.text import id_key


class PaperSlip(NamedTuple):
    row: int
    number: str
    at: datetime
    player: str
    type: SlipType
    amount: int
    tender: Tender
    table: str | None

    @property
    def meaning(self) -> object:
        """What must be the same if the slip comes again. Its digest is stored data."""
        who, where = id_key(self.player), self.table and id_key(self.table)
        when = to_the_minute(self.at)
        return number_key(self.number), when, who, self.type, self.amount, self.tender, where


def read_slips(sheet: Sheet, reading: Reading) -> list[PaperSlip]:
    """In the order that they happened, and within one moment, chips bought before chips cashed."""
    cells, slips = Cells(sheet, reading), []
    for row in sheet.rows:
        faults = len(sheet.faults)
        number = sheet.read(row, "slip", paper_number)
        at = cells.time(row)
        player = sheet.read(row, "player", cells.player)
        type = sheet.read(row, "type", slip_type)
        amount = sheet.read(row, "amount", cells.amount)
        paid_by = sheet.read(row, "tender", tender) if filled(row, "tender") else "cash"
        at_table = filled(row, "table") and row.cells["table"].lower() != "cage"
        table = sheet.read(row, "table", cells.table) if at_table else None
        if number and at and player and type and amount and paid_by and len(sheet.faults) == faults:
            slips.append(PaperSlip(row.number, number, at, player, type, amount, paid_by, table))
    timed, calendar = [sequence.Timed(s.row, s.number, s.at) for s in slips], reading.house.calendar
    sequence.check_wording(timed, sheet.doubts)
    sequence.check_slip_order(timed, calendar, sheet.doubts)
    sequence.check_midnights(timed, cells.midnights, calendar, sheet.doubts)
    check_totals(sheet, _addends(slips), cells.amounts)
    return sorted(slips, key=lambda slip: (slip.at, slip.type, len(slip.number), slip.number))


def _addends(slips: Iterable[PaperSlip]) -> Iterator[Addend]:
    for row, _, _, player, type, amount, paid_by, table in slips:
        yield counted(row)
        for group in ("", type, paid_by, f"{type} {paid_by}", *about(player, table or "cage")):
            yield Addend(row, "amount", amount, group)
        for group in ("net", f"net {paid_by}"):
            yield Addend(row, "amount", amount if type == "buy-in" else -amount, group)
