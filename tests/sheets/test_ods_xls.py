"""ODS and XLS, which are read in a child process."""

import pytest

from reddog_ledger.imports.sheets import ods_xls
from tests.sheets.making import as_csv, ods, repacked, xls
from tests.sheets.outcomes import PLAYERS, SHEETS, TWO, beside, changed, expect, written

UNSEEN = "Hidden or struck rows cannot be seen"


def cell(attributes, shown):
    return f"<table:table-cell {attributes}><text:p>{shown}</text:p></table:table-cell>"


@pytest.mark.parametrize("save", [ods, xls])
@pytest.mark.parametrize("sheet", SHEETS)
def test_a_sheet_is_the_same_as_in_csv_with_a_doubt_of_what_cannot_be_seen(house, save, sheet):
    expect(house, sheet, save(SHEETS[sheet]), doubted=UNSEEN)
    assert getattr(house, f"import_{sheet}")(written(as_csv(SHEETS[sheet]))).skipped == 2


@pytest.mark.parametrize("save", [ods, xls])
def test_rows_keep_their_numbers_below_and_beside_empty_cells(house, save):
    rows = [[None], [None], *([None, *row] for row in changed(TWO, 3, type="x"))]
    expect(house, "cage", save(rows), refused="Row 5, column type")


@pytest.mark.parametrize(
    "content",
    [
        xls(beside(TWO, "tender", "check", None), merged=[(1, 2, 5, 5)]),
        ods(
            beside(
                TWO,
                "tender",
                cell('office:value-type="string" table:number-rows-spanned="2"', "check"),
                "<table:covered-table-cell/>",
            )
        ),
    ],
    ids=["xls", "ods"],
)
def test_a_merged_tender_is_each_rows(house, content):
    expect(house, "cage", content, cash={}, doubted=UNSEEN)


def test_an_ods_files_currencies_errors_and_prefixes_are_seen(house):
    euros = cell('office:value-type="currency" office:currency="EUR" office:value="40"', "40,00 €")
    expect(house, "cage", ods(changed(TWO, 3, amount=euros)), refused="Row 3.*'40 EUR'")
    lost = cell(
        'office:value-type="string" office:string-value="" calcext:value-type="error"', "#NV"
    )
    expect(house, "players", ods(changed(PLAYERS, 3, name=lost)), refused="Row 3.*#NV")
    member = cell('office:value-type="float" office:value="12"', "M0012")
    sheet = ods([PLAYERS[0], [member, "Ada"]])
    expect(house, "players", sheet, names={"M0012": "Ada"}, doubted=UNSEEN)


@pytest.mark.parametrize("save", [ods, xls])
def test_a_bare_count_of_days_is_refused_as_its_first_day_cannot_be_seen(house, save):
    expect(house, "cage", save(changed(TWO, 2, time=44633.875)), refused="Row 2.*1904")


def test_a_stray_cell_that_would_fill_the_memory_is_refused(house):
    gap = '<table:table-cell table:number-columns-repeated="{}"/>'
    far = f'<table:table-row table:number-rows-repeated="90000">{gap.format(900)}</table:table-row>'
    stray = cell('office:value-type="string"', "x")
    far += f"<table:table-row>{gap.format(900)}{stray}</table:table-row>"
    sheet = repacked(ods(TWO), ("</table:table>", f"{far}</table:table>"))
    expect(house, "cage", sheet, refused="within 400 MB.*stray cell")


def test_a_damaged_file_and_a_missing_reader_say_what_to_do(house, monkeypatch):
    expect(house, "cage", (".xls", xls(TWO)[1][:600]), refused="damaged")
    monkeypatch.setattr(ods_xls, "find_spec", lambda name: None)
    expect(house, "cage", ods(TWO), refused=r"pip install '\.\[sheets\]'")
