from datetime import date, timedelta
from importlib.metadata import version
from pathlib import Path

import pytest
from openpyxl import load_workbook

from reddog_ledger import write_report
from reddog_ledger.reports.sections import sections
from tests.support import dollars

NAME = "Dice & <Dogs>"


@pytest.fixture
def house(clock, ledger):
    ledger.change_profile(name=NAME, licence="04417")
    return ledger


@pytest.mark.parametrize(
    "report", ["daily", "month", "statement ann", "exceptions", "cash", "fairness"]
)
def test_every_report_says_whose_it_is_and_when_and_by_what_it_was_made(house, reddog, report):
    said = " ".join(reddog(f"report {report}").split())
    made = f"Made 2026-03-04 15:00 CST by reddog {version('reddog-ledger')}"
    assert f"{NAME}, Licence 04417. {made}" in said


def test_a_page_and_a_csv_file_carry_the_heading_as_text(house):
    for file in "daily.html", "daily.csv":
        write_report(house.daily_report(), file)
    assert "Dice &amp; &lt;Dogs&gt;, Licence 04417" in Path("daily.html").read_text("utf-8")
    rows = Path("daily.csv").read_text("utf-8").splitlines()
    assert {f"House,{NAME}", "Licence,04417", "Made,2026-03-04 15:00:00"} <= set(rows)


def test_each_sheet_prints_one_page_wide_under_its_headings_and_the_houses_name(house):
    write_report(house.exceptions_report(), "report.xlsx")
    for sheet in load_workbook("report.xlsx"):
        assert sheet.sheet_properties.pageSetUpPr.fitToPage
        assert (sheet.page_setup.fitToHeight, sheet.print_title_rows) == (0, "$1:$1")
        assert sheet.oddFooter.left.text == "Dice && <Dogs>, Licence 04417"


def test_a_closed_day_keeps_the_name_that_the_house_had(clock, house):
    clock.tick(timedelta(days=1))
    house.close_day(reason="Not counted")
    house.change_profile(name="The Kennel")
    names = [house.daily_report(date(2026, 3, day)).house for day in (4, 5)]
    assert names == [NAME, "The Kennel"]


def test_the_hold_of_a_total_is_that_of_its_sums(house):
    house.close_table("T2", tray=dollars(700))
    house.recount_tray(
        "T2", dollars(1_000), replaces=house.drop("T2", dollars(300)).period, reason="Late"
    )
    house.close_table("T1", tray=dollars(5_000))
    house.drop("T1", dollars(100))
    tables = next(each for each in sections(house.daily_report()) if each.name == "tables")
    hold = [column.name for column in tables.columns].index("hold")
    assert [line[hold] for line in tables.lines] == [100, 0, 25]
