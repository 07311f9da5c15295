import csv
import json
import re
import subprocess
import sys
from datetime import date, datetime
from html.parser import HTMLParser
from pathlib import Path
from typing import Annotated

import pytest
from openpyxl import load_workbook

from reddog_ledger.documents import report_workbook
from reddog_ledger.documents.report_files import write_report
from reddog_schemas.answers.reports import SUMMED, Report
from reddog_schemas.base import Chart, Counted, Money, Shape
from tests.support import WORKED_COUNTS, WORKED_DAY, play, refused

REPORTS = ["daily", "statement ann", "exceptions", "cash", "fairness"]


class Comp(Shape):
    guest: str
    cost: Money
    counted: Counted


class Comps(Report):
    """A report that no renderer has heard of."""

    host: str
    comps: Annotated[tuple[Comp, ...], SUMMED, Chart("Cost", "bars", ("cost", "counted"))]


def comps(text="ann"):
    day = date(2026, 3, 4)
    return Comps(
        title="Comps",
        day=day,
        last_day=day,
        status="closed",
        currency="USD",
        notes=(text,),
        host=text,
        comps=(
            Comp(guest=text, cost=-70_00, counted=None),
            Comp(guest="bo", cost=1_234_56, counted=0),
        ),
    )


def written(report, name):
    write_report(report, name)
    return name


def csv_rows(name):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


class Page(HTMLParser):
    def __init__(self, name):
        super().__init__()
        self.source, self.tags, self.texts = Path(name).read_text(encoding="utf-8"), [], []
        self.feed(self.source)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        self.texts.append(data.strip())


@pytest.fixture
def worked(clock, empty, reddog):
    reddog(WORKED_DAY + WORKED_COUNTS.lstrip() + "day close --accept early")
    return reddog


def test_every_report_is_written_in_every_format_and_fits_a_terminal(worked):
    for report in REPORTS:
        answer = worked.json(f"report {report} -o out.json")
        assert json.loads(Path("out.json").read_text()) == answer == worked.json(f"report {report}")
        for name in ("out.csv", "out.XLSX", "out.html"):
            assert worked(f"report {report} -o {name}").endswith(f"Written to {name}\n")
        assert csv_rows("out.csv")[0] == ["Report", answer["title"]]
        assert load_workbook("out.XLSX")["Summary"]["B1"].value == answer["title"]
        assert answer["title"] in Page("out.html").texts
        assert max(map(len, worked(f"report {report}").splitlines())) <= 80


def test_the_workbook_holds_numbers_and_dates_under_frozen_headers(worked):
    worked("report daily -o daily.xlsx\nreport statement ann -o ann.xlsx")
    book = load_workbook("daily.xlsx")
    table = {head.value: cell for head, cell in zip(*book["Tables"].rows, strict=True)}
    assert [table[name].value for name in ("Counted win", "Over/short", "Hold")] == [35, -5, 0.1167]
    assert (table["Opener"].number_format, table["Hold"].number_format) == ("#,##0.00", "0.00%")
    assert {"Summary", "Tables", "Players", "Trial balance"} <= {*book.sheetnames}
    assert {sheet.freeze_panes for sheet in book} == {"A2", "B2"}
    day, at = load_workbook("ann.xlsx")["Movements"]["B2:C2"][0]
    assert (day.value.date(), at.value.isoformat()) == (date(2026, 3, 4), "2026-03-04T15:00:00")
    assert isinstance(at.value, datetime)


def test_the_daily_page_has_its_figures_its_checkpoint_and_lines_to_sign(worked):
    checkpoint = worked.json("report daily -o daily.html")["checkpoint"]
    page = Page("daily.html")
    assert {"35.00", "-5.00", "11.67%", checkpoint.strip(), "Reviewed by"} <= {*page.texts}
    assert not re.search(r"<script|<link|<img|src=|href=|url\(|@import", page.source)


def test_the_fairness_page_draws_the_win_against_its_band(worked):
    worked("report fairness -o fairness.html")
    page = Page("fairness.html")
    assert (page.tags.count("polygon"), page.tags.count("polyline")) == (1, 2)
    assert "Win by table" in page.texts


def test_a_floor_too_wide_for_the_paper_is_set_in_parts(ledger):
    for number in range(3, 14):
        ledger.open_table(f"T{number}")
    source = Page(written(ledger.daily_report(), "daily.html")).source
    heads = [re.findall(r">(T\d+|Total)<", head) for head in re.findall("<thead>.*", source)]
    assert [len(head) for head in heads if head] == [5, 5, 4]


def test_a_new_report_needs_no_new_renderer_and_what_was_not_counted_says_so():
    assert csv_rows(written(comps(), "c.csv"))[-5:] == [
        ["Comps"],
        ["Guest", "Cost", "Counted"],
        ["ann", "-70.00", "not counted"],
        ["bo", "1234.56", "0.00"],
        ["Total", "1164.56", "not counted"],
    ]
    assert list(load_workbook(written(comps(), "c.xlsx"))["Comps"].values)[1:] == [
        ("ann", -70, "not counted"),
        ("bo", 1234.56, 0),
        ("Total", 1164.56, "not counted"),
    ]
    page = Page(written(comps(), "c.html"))
    assert (page.texts.count("not counted"), page.tags.count("rect")) == (2, 3)


def test_a_loss_hangs_below_the_line_that_a_win_stands_on():
    source = Page(written(comps(), "c.html")).source
    bars = re.findall(r'y="(\S+)" width="\S+" height="(\S+)"><title>Cost', source)
    (loss_top, loss), (win_top, win) = ([float(each) for each in bar] for bar in bars)
    assert win_top + win == pytest.approx(loss_top)
    assert loss / win == pytest.approx(70 / 1234.56, rel=0.05)


@pytest.mark.parametrize("text", ["=1+1", "+1", "-2+3", "@SUM(A1)", " =1+1", "\uff1d1+1"])
def test_users_text_is_never_a_formula(text):
    rows = csv_rows(written(comps(text), "c.csv"))
    assert [cell for row in rows for cell in row if cell.endswith(text)] == [f"'{text}"] * 3
    book = load_workbook(written(comps(text), "c.xlsx"))
    cells = [cell for sheet in book for row in sheet for cell in row if cell.value == text]
    assert [cell.data_type for cell in cells] == ["s"] * 3


@pytest.mark.parametrize("text", ["<script>a</script>", '"><b>', "{{ 1 + 1 }}", "Zoë, 李 🂡"])
def test_users_text_is_never_markup(text):
    page = Page(written(comps(text), "c.html"))
    assert page.tags == Page(written(comps(), "plain.html")).tags
    assert page.texts.count(text) == 4
    assert [text, "-70.00", "not counted"] in csv_rows(written(comps(text), "c.csv"))


def test_a_reason_that_xml_cannot_hold_is_spelled_out(ledger):
    hand = play(ledger, "5h 9c 7d", {"ann": 10}).hand
    ledger.void(hand, reason="odd\uffff")
    sheet = load_workbook(written(ledger.exceptions_report(), "e.xlsx"))["Exceptions"]
    assert r"odd\uffff" in sheet[f"F{sheet.max_row}"].value


def test_a_file_that_cannot_be_written_is_refused_and_nothing_is_left(ledger, reddog):
    before = {*Path().iterdir()}
    assert reddog.refusal("report daily -o daily.pdf") == (2, "bad_format")
    assert reddog.refusal("report daily -o ''") == (2, "bad_format")
    assert reddog.refusal("report daily -o nowhere/daily.xlsx")[1] == "cannot_write"
    assert {*Path().iterdir()} == before


ON_A_FULL_DISK = """
import resource, sys
from reddog_ledger import Ledger, LedgerError, write_report
with Ledger.open(sys.argv[1]) as ledger:
    report = ledger.daily_report()
for room in (500, 5_000):
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))
    try:
        write_report(report, "daily.xlsx")
    except LedgerError as error:
        print(error.code)
"""


def test_a_full_disk_leaves_no_workbook_and_no_traceback(ledger, path):
    ran = subprocess.run([sys.executable, "-Bc", ON_A_FULL_DISK, path], capture_output=True)
    assert (ran.stdout.split(), ran.stderr) == ([b"cannot_write"] * 2, b"")
    assert not list(Path().glob("*daily*"))


def test_a_section_too_long_for_a_sheet_is_refused_and_the_old_file_kept(monkeypatch):
    monkeypatch.setattr(report_workbook, "MOST_ROWS", 3)
    Path("c.xlsx").write_text("yesterday's")
    with refused("too_long"):
        write_report(comps(), "c.xlsx")
    assert Path("c.xlsx").read_text() == "yesterday's"
