import re
import struct
from datetime import date, datetime, time
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from openpyxl import load_workbook
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from reddog_ledger.files.sheets import workbook as reader
from tests.files.sheets.saving import CAGE, faults, places, records, workbook

EVENING = datetime.fromisoformat("2026-02-14 21:30")
SLIP = [1, EVENING, "ann", "buy-in", 500]
TAB = "xl/worksheets/sheet1.xml"


def edited(name, pattern, replacement):
    """The workbook as another program might have written it."""
    with ZipFile(name) as old, ZipFile("edited.xlsx", "w", ZIP_DEFLATED) as new:
        for part in old.namelist():
            text = old.read(part).decode()
            if part == TAB:
                text, made = re.subn(pattern, replacement, text, count=1)
                assert made
            new.writestr(part, text)
    return "edited.xlsx"


def last_time(ledger):
    return records(ledger, "BoughtIn")[-1].paper.at.isoformat()


def test_numbers_are_read_as_the_spreadsheet_shows_them(empty):
    empty.import_players(workbook("id,name", [7], [7], ["0007"], formats={"A3": "000"}))
    assert {row.player for row in empty.bankrolls().bankrolls} == {"7", "007", "0007"}
    sheet = workbook(CAGE, [1.0, EVENING, 7, "buy-in", 0.1 + 0.2], formats={"C2": "000"})
    empty.import_cage(sheet, decimal="comma")
    assert empty.bankroll("007").balance == 30


def test_dates_of_either_system_and_in_two_columns_are_the_same(ledger):
    book = load_workbook(workbook(CAGE, SLIP))
    book.epoch = CALENDAR_MAC_1904
    book.save("mac.xlsx")
    ledger.import_cage("mac.xlsx")
    assert last_time(ledger) == "2026-02-15T03:30:00+00:00"
    split = workbook(
        "slip,date,time,player,type,amount", [1, EVENING.date(), time(21, 30), *SLIP[2:]]
    )
    assert ledger.import_cage(split).skipped == 1


def test_midnight_is_a_time_and_a_bare_date_is_not(ledger):
    bare = workbook(CAGE, [1, date(2026, 2, 14), *SLIP[2:]])
    assert "no time of day" in faults(ledger, "cage", bare, "bad_rows")[0]
    ledger.import_cage(workbook(CAGE, [1, EVENING.replace(hour=0, minute=0), *SLIP[2:]]))
    assert last_time(ledger) == "2026-02-14T06:00:00+00:00"


def test_a_formula_gives_its_result_and_without_one_is_never_taken_for_empty(ledger):
    sheet = workbook(CAGE, [*SLIP, '="ca"&"rd"'])
    assert "without its result" in faults(ledger, "cage", sheet, "bad_rows")[0]
    calculated = edited(
        sheet, r'<c r="F2">(<f>.*?</f>).*?</c>', r'<c r="F2" t="str">\1<v>card</v></c>'
    )
    ledger.import_cage(calculated)
    assert records(ledger, "BoughtIn")[-1].event.tender == "card"


def test_the_tab_with_the_columns_is_read_and_two_are_not_chosen_between(ledger):
    book = load_workbook(workbook(CAGE, SLIP))
    copy = book.copy_worksheet(book.active)
    book.create_sheet("Notes", 0).append(["Typed on Monday"])
    book.save("tabs.xlsx")
    assert "'Sheet', 'Sheet Copy'" in faults(ledger, "cage", "tabs.xlsx", "bad_sheet")[0]
    copy.sheet_state = "hidden"
    book.save("tabs.xlsx")
    assert ledger.import_cage("tabs.xlsx").added == 1


def test_rows_past_the_size_that_a_tab_declares_are_read_under_their_own_numbers(ledger):
    sheet = edited(workbook(CAGE, [], SLIP[:4]), r'<dimension ref="[^"]*"', '<dimension ref="A1"')
    assert places(faults(ledger, "cage", sheet, "bad_rows")) == ["Row 3, column amount"]


@pytest.fixture
def bomb():
    with ZipFile(workbook(CAGE, SLIP), "a", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/padding.xml", bytes(100_000_000))
    return Path("sheet.xlsx")


def test_a_workbook_that_unpacks_past_the_limit_is_refused_unopened(ledger, bomb, monkeypatch):
    monkeypatch.delattr(reader, "load_workbook")
    assert "unpacks to more than 100 MB" in faults(ledger, "cage", bomb, "file_too_large")[0]
    # Nor does it help to lie about the size in the zip's directory.
    raw = bytearray(bomb.read_bytes())
    struct.pack_into("<I", raw, raw.rindex(b"PK\x01\x02") + 24, 10)
    bomb.write_bytes(raw)
    faults(ledger, "cage", bomb, "file_too_large")


def test_entities_are_not_expanded(ledger):
    sheet = edited(workbook(CAGE, SLIP), "<worksheet", '<!DOCTYPE w [<!ENTITY a "aa">]><worksheet')
    assert "damaged" in faults(ledger, "cage", sheet, "bad_sheet")[0]


def test_a_row_number_past_any_spreadsheets_is_refused(ledger, monkeypatch):
    monkeypatch.setattr(reader, "_MOST_ROWS", 1_000)
    sheet = edited(workbook(CAGE, SLIP), '<row r="2"', '<row r="2000000000"')
    assert "more rows" in faults(ledger, "cage", sheet, "bad_sheet")[0]


def test_a_workbook_that_cannot_be_read_says_why(ledger):
    whole = Path(workbook(CAGE, SLIP)).read_bytes()
    for raw, cause in (whole[:-30], "damaged"), (b"\xd0\xcf\x11\xe0" + bytes(99), "password"):
        Path("broken.xlsx").write_bytes(raw)
        assert cause in faults(ledger, "cage", "broken.xlsx", "bad_sheet")[0]
