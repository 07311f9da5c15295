"""A sheet of players."""

import unicodedata
from functools import partial
from typing import NamedTuple

from reddog_ledger.imports.sheets.amounts import Amounts
from reddog_ledger.imports.sheets.sheet import Reading, Sheet
from reddog_ledger.imports.sheets.totals import check_totals, counted
from reddog_schemas.text import free_text, id_key, parse_id


class PaperPlayer(NamedTuple):
    row: int
    id: str
    name: str

    @property
    def meaning(self) -> object:
        """Without the name, which must leave no trace in the log."""
        return id_key(self.id)


def read_players(sheet: Sheet, reading: Reading) -> list[PaperPlayer]:
    players = []
    for row in sheet.rows:
        id = sheet.read(row, "id", partial(parse_id, what="player"))
        name = sheet.read(row, "name", _name) if "name" in row.cells else ""
        if id and name is not None:
            players.append(PaperPlayer(row.number, id, name))
    counts = Amounts((), reading.house.currency, reading.decimal, sheet.separator)
    check_totals(sheet, (counted(player.row) for player in players), counts)
    return players


def _name(text: str) -> str:
    return free_text(unicodedata.normalize("NFC", " ".join(text.split())), "name")
