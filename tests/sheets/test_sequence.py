"""Times and numbers that are each well formed, and together can hardly be right."""

import pytest

from tests.sheets.making import as_csv, xlsx
from tests.sheets.outcomes import DAY, HANDS, HEAD, at, dated, expect

NEXT_DAY = "2026-03-15"


def slips(*times, numbers=range(1, 9)):
    return [HEAD, *([n, when, "p1", "buy-in", 5] for n, when in zip(numbers, times, strict=False))]


def hands(*times, tables=("T1",) * 9):
    rows = enumerate(zip(tables, times, strict=False), 1)
    return [HANDS, *([t, n, when, "p1", 10, 0, "5h", "9c", "7d"] for n, (t, when) in rows)]


@pytest.mark.parametrize(("sheet", "rows"), [("cage", slips), ("hands", hands)])
@pytest.mark.parametrize(
    ("times", "doubted"),
    [
        ((at(23, 50), at(0, 20)), "Row 3: 00:20 is earlier than 23:50 in row 2.*midnight"),
        ((at(23), at(24, 20), at(1)), "Row 4: .*midnight"),
        ((at(10), at(2)), "Row 3: .*12-hour"),
        ((f"{DAY} 11:30 PM", f"{DAY} 12:15 PM"), "Row 3: .*12-hour"),
        ((at(0),), "Row 2: .*midnight"),
        ((at(0), at(24)), "Rows 2 to 3: .*midnight"),
        ((f"{DAY}T00:00:00Z", f"{NEXT_DAY}T00:00:00Z"), "Rows 2 to 3: .*midnight"),
        ((at(-2), at(0), at(0), at(0)), "Rows 3 to 5: .*midnight"),
    ],
)
def test_times_that_can_hardly_be_right_are_named(house, sheet, rows, times, doubted):
    expect(house, sheet, xlsx(rows(*times)), doubted=doubted)


def test_a_step_back_shows_in_the_slips_numbers_when_the_sheet_is_sorted_by_time(house):
    rows = slips(at(0, 20), at(22), at(23), numbers=(3, 1, 2))
    expect(house, "cage", as_csv(rows), doubted="Row 2: 00:20 is earlier than 23:00 in row 4")


@pytest.mark.parametrize(
    "rows",
    [
        slips(at(21), at(20, 30), at(22)),
        slips(at(23), at(9), at(1), numbers=(3, 2, 1)),
        slips(at(23), at(24), at(24), at(25)),
        slips(at(23, 55), at(24), at(24), at(24)),
        slips(at(9), at(23), at(10), at(22), numbers=(1, 7, 2, 5)),
    ],
    ids=[
        "a little out of order",
        "newest first",
        "two at midnight",
        "three at midnight",
        "sorted by player",
    ],
)
def test_ordinary_times_are_not_doubted(house, rows):
    expect(house, "cage", as_csv(rows))


def test_each_table_has_its_own_run_of_times(house):
    house.open_table("T2", cards="physical")
    expect(house, "hands", as_csv(hands(at(9), at(23), at(9), tables=("T1", "T1", "T2"))))


def test_a_date_that_the_time_beside_it_contradicts_is_named(house):
    expect(house, "cage", as_csv(dated(("2026-03-10", at(20)))), doubted=f"Row 2: .*03-10.*{DAY}")


@pytest.mark.parametrize("number", ["2?", "~2", "ca. 2", "2 or 3", "2 (torn)", "illegible"])
def test_a_remark_in_a_number_is_doubted(house, number):
    rows = slips(at(20), at(21), numbers=(1, number))
    expect(house, "cage", as_csv(rows), doubted="Row 3: .* may hold a remark")


@pytest.mark.parametrize("numbers", [("12", "12a"), ("A 17", "2026/S-3"), ("No. 1", "No. 2")])
def test_a_series_may_have_letters_and_words_of_its_own(house, numbers):
    expect(house, "cage", as_csv(slips(at(20), at(21), numbers=numbers)), balances={"p1": 10_00})
