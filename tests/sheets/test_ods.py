"""ODS is read as closely as XLSX is."""

import shutil
import subprocess
from pathlib import Path

import pytest
from openpyxl.styles import Font

from tests.sheets.making import as_csv, hide, ods, repacked, style, xlsx
from tests.sheets.outcomes import (
    BOTH,
    DAY,
    PLAYERS,
    SHEETS,
    TWO,
    beside,
    changed,
    dated,
    expect,
    on_day,
    written,
)

TEXT = 'office:value-type="string"'
LOOKS = {
    "struck": 'style:text-line-through-type="single"',
    "crossed": 'style:diagonal-bl-tr="0.74pt solid #000000"',
    "white": 'fo:color="#FFFFFF"',
    "banded": 'fo:color="#ffffff" fo:background-color="#003366"',
    "hidden": 'table:display="false"',
}
STYLES = "".join(
    f'<style:style style:name="{name}" style:family="table-cell">'
    f"<style:text-properties {look}/></style:style>"
    for name, look in LOOKS.items()
) + (
    '<style:style style:name="child" style:family="table-cell" style:parent-style-name="struck"/>'
    '<style:style style:name="rule" style:family="table-cell">'
    '<style:map style:apply-style-name="struck"/></style:style>'
)
LAST_ROW = "(.*)<table:table-row>"


def cell(attributes, shown, before=""):
    return f"<table:table-cell {attributes}>{before}<text:p>{shown}</text:p></table:table-cell>"


def number(value, shown):
    return cell(f'office:value-type="float" office:value="{value}"', shown)


def styled(rows, *swaps):
    styles = f"<office:automatic-styles>{STYLES}</office:automatic-styles><office:body>"
    return repacked(ods(rows), ("<office:body>", styles), *swaps)


@pytest.mark.parametrize("sheet", SHEETS)
def test_a_sheet_is_the_same_as_in_csv(house, sheet):
    expect(house, sheet, ods(SHEETS[sheet]))
    assert getattr(house, f"import_{sheet}")(written(as_csv(SHEETS[sheet]))).skipped == 2


@pytest.mark.parametrize(
    ("attribute", "outcome"),
    [
        ('table:visibility="collapse"', {"doubted": "Row 3: .*hidden"}),
        ('table:visibility="filter"', {"doubted": "Row 3: .*hidden"}),
        ('table:default-cell-style-name="struck"', {"refused": "Row 3.*struck"}),
    ],
)
def test_a_row_that_is_hidden_or_struck_is_seen(house, attribute, outcome):
    expect(house, "cage", styled(TWO, (LAST_ROW, rf"\1<table:table-row {attribute}>")), **outcome)


def test_so_is_a_hidden_column(house):
    columns = 'repeated="4"/><table:table-column table:visibility="collapse"/>'
    sheet = styled(TWO, ('repeated="5"/>', columns))
    expect(house, "cage", sheet, doubted="Rows 2 to 3: The amount is hidden")


@pytest.mark.parametrize(
    ("name", "outcome"),
    [
        *((name, {"refused": "Row 3.*struck"}) for name in ("struck", "crossed", "child")),
        ("white", {"doubted": "Row 3: The player is hidden"}),
        ("rule", {"doubted": "Row 3: A conditional format"}),
        ("banded", {"balances": BOTH}),
    ],
)
def test_a_cells_style_is_seen(house, name, outcome):
    player = cell(f'{TEXT} table:style-name="{name}"', "p2")
    expect(house, "cage", styled(changed(TWO, 3, player=player)), **outcome)


def test_a_text_is_read_whole_and_is_struck_if_a_part_is(house):
    def named(look):
        shown = f'Bo<text:s/>von <text:span text:style-name="{look}">der</text:span> Example'
        return styled([PLAYERS[0], ["p4", cell(TEXT, shown)]])

    expect(house, "players", named("struck"), refused="Row 2.*struck")
    expect(house, "players", named("banded"), names={"p4": "Bo von der Example"})


def test_a_comment_is_heeded_and_is_no_part_of_its_cell(house):
    def commented(words):
        comment = f"<office:annotation><text:p>{words}</text:p></office:annotation>"
        return ods(changed(TWO, 3, player=cell(TEXT, "p2", comment)))

    expect(house, "cage", commented("Void"), refused="Row 3, column comment")
    expect(house, "cage", commented("A regular"), balances=BOTH)


def test_a_hidden_tab_is_not_read(house):
    def with_a_copy(attribute):
        copy = rf'\g<0><table:table table:name="Copy" {attribute}>\1'
        return styled(TWO, ('<table:table table:name="Cage">(.*</table:table>)', copy))

    expect(house, "cage", with_a_copy(""), refused="Several tabs")
    expect(house, "cage", with_a_copy('table:style-name="hidden"'), balances=BOTH)


def test_rows_keep_their_numbers_past_repeated_rows_and_a_stray_cell_costs_nothing(house):
    gap = '<table:table-cell table:number-columns-repeated="16000"/>'
    rows = f'<table:table-row table:number-rows-repeated="900000">{gap}</table:table-row>'
    sheet = [*TWO[:2], [*TWO[2], gap, "x"]]
    below = LAST_ROW, rf"\1{rows}<table:table-row>"
    expect(house, "cage", styled(changed(TWO, 3, type="x"), below), refused="Row 900003, column")
    expect(house, "cage", styled(sheet, below), balances=BOTH)


def test_a_row_that_is_repeated_past_the_limit_is_refused(house):
    repeated = LAST_ROW, r'\1<table:table-row table:number-rows-repeated="1000000">'
    expect(house, "cage", styled(TWO, repeated), refused="more than 200,000 rows")


def test_a_merged_tender_is_each_rows(house):
    merged = cell(f'{TEXT} table:number-rows-spanned="2"', "check"), "<table:covered-table-cell/>"
    expect(house, "cage", ods(beside(TWO, "tender", *merged)), cash={})


@pytest.mark.parametrize(
    ("amount", "outcome"),
    [
        *((number(40, shown), {"balances": BOTH}) for shown in ("$40.00", "40,00", "4.00E+01")),
        (number(40, "40,00 €"), {"refused": "Row 3.*€.*USD"}),
        (number(40_000, "40"), {"refused": "Row 3.*shows another figure"}),
        (number(40.4, "40"), {"doubted": "Row 3: The amount is shown rounded"}),
        (number(40, ""), {"doubted": "Row 3: The amount is hidden"}),
        (cell(f'{TEXT} calcext:value-type="error"', "#NV"), {"refused": "Row 3.*#NV"}),
        ('<table:table-cell table:formula="of:=4*10"/>', {"refused": "Row 3.*formula"}),
    ],
)
def test_an_amount_is_held_to_what_its_cell_shows(house, amount, outcome):
    expect(house, "cage", ods(changed(TWO, 3, amount=amount)), **outcome)


@pytest.mark.parametrize(("value", "shown"), [(12, "M0012"), (8, "008"), (123456, "123-456")])
def test_an_id_is_read_as_it_is_shown(house, value, shown):
    expect(house, "players", ods([PLAYERS[0], [number(value, shown), "Ada"]]), names={shown: "Ada"})


@pytest.mark.parametrize("duration", ["PT20H30M00S", "PT1106305H0-1M59.999999162S"])
def test_a_time_is_read_from_its_value(house, duration):
    clock = cell(f'office:value-type="time" office:time-value="{duration}"', "1:00")
    expect(house, "cage", ods(dated((DAY, clock))), days=on_day(1))


def test_a_bare_count_of_days_is_from_the_files_own_first_day(house):
    from_1904 = "<office:spreadsheet>", r'\g<0><table:null-date table:date-value="1904-01-01"/>'
    expect(house, "cage", styled(changed(TWO[:2], 2, time=44633.875), from_1904), days={2500: DAY})


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_what_libreoffice_saves_is_read_so(house, tmp_path):
    edits = {"hidden": hide(3), "struck": style("A3:E3", font=Font(strike=True))}
    for name, edit in (edits | {"sound": style("E2:E3", number_format='"$"#,##0.00')}).items():
        Path(f"{name}.xlsx").write_bytes(xlsx(TWO, edit)[1])
    profile = f"-env:UserInstallation={tmp_path.as_uri()}/office"
    command = ["soffice", profile, "--headless", "--convert-to", "ods", *Path().glob("*.xlsx")]
    subprocess.run(command, check=True)
    saved = {file.stem: (".ods", file.read_bytes()) for file in Path().glob("*.ods")}
    expect(house, "cage", saved["struck"], refused="Row 3.*struck")
    expect(house, "cage", saved["hidden"], options={"dry_run": True}, doubted="Row 3.*hidden")
    expect(house, "cage", saved["sound"], balances=BOTH)
