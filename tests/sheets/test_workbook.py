import re
import shutil
import struct
import subprocess
from datetime import date, datetime, time
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from openpyxl import load_workbook
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from reddog_ledger.sheets.package import Package
from tests.sheets.saving import CAGE, faults, places, records, saved, workbook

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
    ledger.import_cage(
        workbook(CAGE, [1, EVENING.replace(hour=0, minute=0), *SLIP[2:]]), accept=["midnight"]
    )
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
    monkeypatch.delattr(Package, "elements")
    assert "unpacks to more than 100 MB" in faults(ledger, "cage", bomb, "file_too_large")[0]


def test_a_part_that_lies_about_its_size_is_not_unpacked_past_it(ledger):
    raw = bytearray(Path(workbook(CAGE, SLIP)).read_bytes())
    # The last 22 bytes before a part's name in the zip's directory begin with its size.
    struct.pack_into("<I", raw, raw.rindex(TAB.encode()) - 22, 10)
    Path("liar.xlsx").write_bytes(raw)
    assert "damaged" in faults(ledger, "cage", "liar.xlsx", "bad_sheet")[0]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("<worksheet", '<!DOCTYPE w [<!ENTITY a "aa">]><worksheet'),
        ("<sheetData>", "<a>" * 50_000 + "</a>" * 50_000 + "<sheetData>"),
        ("<sheetData>", f'<sheetData a="{"a" * 2_000_000}">'),
    ],
    ids=["entities", "nesting", "one long tag"],
)
def test_xml_that_could_swell_is_refused(ledger, old, new):
    sheet = edited(workbook(CAGE, SLIP), old, new)
    assert "damaged" in faults(ledger, "cage", sheet, "bad_sheet")[0]


def test_a_far_row_and_a_far_column_cost_nothing(ledger):
    far = '<row r="2000000000"><c r="A1"><v>2</v></c><c r="XFD1"><v>1</v></c></row></sheetData>'
    sheet = edited(workbook(CAGE, SLIP), "</sheetData>", far)
    assert faults(ledger, "cage", sheet, "bad_rows")[0].startswith("Row 2000000000, column time")


def test_text_in_runs_and_cells_with_no_address_are_read(empty):
    runs = "<r><t>A.</t></r><r><t>_x000D_Patron</t></r><rPh><t>ruby</t></rPh>"
    row = f'<row><c><v>7</v></c><c t="inlineStr"><is>{runs}</is></c></row></sheetData>'
    empty.import_players(edited(workbook("id,name"), "</sheetData>", row))
    assert empty.bankroll("7").name == "A. Patron"


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_what_libreoffice_saves_is_the_same_as_the_csv_file(ledger, tmp_path):
    sheet = saved(
        CAGE, '1,2026-02-14 21:30,ann,buy-in,"$1,250.10",card', "2,2026-02-15 00:00,bo,buy-in,=2+3"
    )
    profile = f"-env:UserInstallation={tmp_path.as_uri()}/office"
    typed = "--infilter=CSV:44,34,76,1,,1033,false,true"
    subprocess.run(
        ["soffice", profile, "--headless", typed, "--convert-to", "xlsx", sheet], check=True
    )
    assert ledger.import_cage("sheet.xlsx").buy_ins == 1_255_10
    assert ledger.import_cage(saved(Path(sheet).read_text().replace("=2+3", "5"))).skipped == 2


def test_a_workbook_that_cannot_be_read_says_why(ledger):
    whole = Path(workbook(CAGE, SLIP)).read_bytes()
    for raw, cause in (whole[:-30], "damaged"), (b"\xd0\xcf\x11\xe0" + bytes(99), "password"):
        Path("broken.xlsx").write_bytes(raw)
        assert cause in faults(ledger, "cage", "broken.xlsx", "bad_sheet")[0]
