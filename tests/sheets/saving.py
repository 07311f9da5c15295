"""Sheets for the tests to import, and what the log holds afterwards."""

from pathlib import Path

import pytest
from openpyxl import Workbook

from reddog_ledger import LedgerError
from reddog_ledger.store import log

CAGE = "slip,time,player,type,amount,tender,table"
HANDS = "table,hand,time,player,ante,raise,card1,card2,card3,paid"


def saved(*lines, name="sheet.csv", encoding="utf-8"):
    Path(name).write_bytes("".join(f"{line}\n" for line in lines).encode(encoding))
    return name


def workbook(*rows, formats=None, name="sheet.xlsx"):
    book = Workbook()
    for row in rows:
        book.active.append(row.split(",") if isinstance(row, str) else row)
    for cell, number_format in (formats or {}).items():
        book.active[cell].number_format = number_format
    book.save(name)
    return name


def records(ledger, type=None):
    head = ledger.info().records
    with ledger._direct() as direct:
        lines = [line for page in log.pages(direct.books.db, head) for line in page]
    decoded = [log.decode(line[0], line[3]) for line in lines]
    return [record for record in decoded if type in (None, record.event.type)]


def faults(ledger, kind, file, code, **options):
    """The lines of a refusal, which must have written nothing."""
    before = ledger.info().head
    with pytest.raises(LedgerError) as caught:
        getattr(ledger, f"import_{kind}")(file, **options)
    assert (caught.value.code, ledger.info().head) == (code, before), str(caught.value)
    return list(caught.value.details) or [str(caught.value)]


def places(lines):
    return [line.partition(":")[0] for line in lines]
