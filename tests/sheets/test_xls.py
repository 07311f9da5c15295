"""XLS, which is read in a child process, and whose formatting cannot be seen."""

import pytest

from reddog_ledger.sheets import xls as reader
from tests.sheets.making import as_csv, xls
from tests.sheets.outcomes import SHEETS, TWO, beside, changed, expect, written

UNSEEN = "Hidden or struck rows.* cannot be seen in XLS"


@pytest.mark.parametrize("sheet", SHEETS)
def test_a_sheet_is_the_same_as_in_csv_with_a_doubt_of_what_cannot_be_seen(house, sheet):
    expect(house, sheet, xls(SHEETS[sheet]), doubted=UNSEEN)
    assert getattr(house, f"import_{sheet}")(written(as_csv(SHEETS[sheet]))).skipped == 2


def test_rows_keep_their_numbers_below_and_beside_empty_cells(house):
    rows = [[None], [None], *([None, *row] for row in changed(TWO, 3, type="x"))]
    expect(house, "cage", xls(rows), refused="Row 5, column type")


def test_a_merged_tender_is_each_rows(house):
    sheet = xls(beside(TWO, "tender", "check", None), merged=[(1, 2, 5, 5)])
    expect(house, "cage", sheet, cash={}, doubted=UNSEEN)


def test_a_bare_count_of_days_is_refused_as_its_first_day_cannot_be_seen(house):
    expect(house, "cage", xls(changed(TWO, 2, time=44633.875)), refused="Row 2.*1904")


def test_a_stray_cell_that_would_fill_the_memory_is_refused(house):
    sheet = xls([*TWO, *[[]] * 65_000, [None] * 255 + ["x"]])
    expect(house, "cage", sheet, refused="within 400 MB.*stray cell")


def test_a_damaged_file_and_a_missing_reader_say_what_to_do(house, monkeypatch):
    expect(house, "cage", (".xls", xls(TWO)[1][:600]), refused="damaged")
    monkeypatch.setattr(reader, "find_spec", lambda name: None)
    expect(house, "cage", xls(TWO), refused=r"pip install '\.\[sheets\]'")
