"""What a workbook shows can differ from what it stores, on any sheet and in any column."""

# ruff: noqa: RUF001

from datetime import datetime, time, timedelta

import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.formatting.rule import FormulaRule, Rule
from openpyxl.styles import Border, Font, PatternFill, Side
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.utils import get_column_letter

from tests.sheets.making import as_csv, from_1904, hide, merge, repacked, style, xlsx
from tests.sheets.outcomes import (
    BOTH,
    DATE,
    DAY,
    HEAD,
    PLAYERS,
    SAVED_AS_0,
    SEATS,
    SHEETS,
    TWO,
    at,
    beside,
    changed,
    dated,
    expect,
    on_day,
    written,
)

EVERY_COLUMN = pytest.mark.parametrize(
    ("sheet", "column", "cell"),
    [
        (sheet, column, f"{get_column_letter(number)}2")
        for sheet, rows in SHEETS.items()
        for number, column in enumerate(rows[0], 1)
    ],
)


def set_on(dimensions, key, **settings):
    return lambda tab: [setattr(getattr(tab, dimensions)[key], *pair) for pair in settings.items()]


def formats(area, number_format, rows=TWO):
    return xlsx(rows, style(area, number_format=number_format))


@EVERY_COLUMN
def test_one_struck_cell_or_error_or_ditto_refuses_its_row(house, sheet, column, cell):
    rows, place = SHEETS[sheet], f"Row 2, column {column}: "
    struck = xlsx(rows, style(f"{cell}:{cell}", font=Font(strike=True)))
    expect(house, sheet, struck, refused=f"{place}.*struck")
    expect(house, sheet, xlsx(changed(rows, 2, **{column: "#REF!"})), refused=f"{place}.*error")
    expect(house, sheet, xlsx(changed(rows, 2, **{column: '"'})), refused=f"{place}.*ditto")
    formula = repacked(xlsx(changed(rows, 2, **{column: "=Z9"})), SAVED_AS_0)
    expect(house, sheet, formula, refused=f"{place}.*formula")


@EVERY_COLUMN
def test_a_hidden_column_is_read_and_named(house, sheet, column, cell):
    hidden = xlsx(SHEETS[sheet], set_on("column_dimensions", cell[0], hidden=True))
    expect(house, sheet, hidden, doubted=f"Rows 2 to 3: The {column} is hidden")


def test_a_cell_is_struck_by_a_line_through_part_of_it_or_across_it(house):
    name = CellRichText(TextBlock(InlineFont(strike=True), "Ada"), " Eve Sample")
    expect(house, "players", xlsx(changed(PLAYERS, 2, name=name)), refused="Row 2.*struck")
    cross = Border(diagonal=Side("thin"), diagonalUp=True)
    expect(house, "cage", xlsx(TWO, style("A3:E3", border=cross)), refused="Row 3.*struck")
    typed = as_csv(changed(PLAYERS, 3, name="B\u0336o\u0336"))
    expect(house, "players", typed, refused="Row 3.*struck")


def test_a_line_that_strikes_nothing_that_is_read_is_no_fault(house):
    edits = style("F2:F2", font=Font(strike=True)), style("A3:E3", font=Font(strike=False))
    expect(house, "cage", xlsx(beside(TWO, "note", "old", ""), *edits), balances=BOTH)


@pytest.mark.parametrize("sheet", SHEETS)
@pytest.mark.parametrize(
    "edit",
    [
        hide(3),
        set_on("row_dimensions", 3, height=0.1),
        style("B3:B3", number_format=";;;"),
        style("B3:B3", font=Font(color="FFFFFF")),
        style("B3:B3", font=Font(color="FF0000"), fill=PatternFill("solid", "FF0000")),
    ],
)
def test_what_is_hidden_in_any_way_is_read_and_named(house, sheet, edit):
    assert expect(house, sheet, xlsx(SHEETS[sheet], edit), doubted="Row 3: .*hidden").added == 2


def test_white_on_a_colour_and_a_hidden_blank_row_are_sound(house):
    banded = style("A1:E2", font=Font(color="FFFFFF"), fill=PatternFill("solid", "003366"))
    expect(house, "cage", xlsx([*TWO[:2], [], TWO[2]], banded, hide(3)), balances=BOTH)


@pytest.mark.parametrize(
    ("font", "doubted"), [(Font(strike=True), "Row 3: A conditional"), (Font(bold=True), None)]
)
def test_a_rule_that_may_strike_a_row_is_named(house, font, doubted):
    def rule(tab):
        tab.conditional_formatting.add("A3:E9", FormulaRule(formula=["$E3>30"], font=font))

    expect(house, "cage", xlsx(TWO, rule), doubted=doubted)


def test_a_rule_that_hides_only_errors_is_sound(house):
    rule = Rule(type="containsErrors", dxf=DifferentialStyle(font=Font(color="FFFFFF")))
    sheet = xlsx(TWO, lambda tab: tab.conditional_formatting.add("A2:E9", rule))
    expect(house, "cage", sheet, balances=BOTH)


def test_the_colour_of_a_fill_that_is_off_hides_nothing(house):
    edit = style("A2:E3", font=Font(color="000000"), fill=PatternFill("solid", "000000"))
    expect(house, "cage", repacked(xlsx(TWO, edit), ('"solid"', '"none"')), balances=BOTH)


def test_what_the_seats_of_a_hand_share_may_be_merged(house):
    rows = [*SEATS[:2], [None, None, None, "p2", 20, 0]]
    merges = (merge(f"{column}2:{column}3") for column in "ABCGHI")
    expect(house, "hands", xlsx(rows, *merges), balances={"p1": 40_00, "p2": 40_00})


@pytest.mark.parametrize(
    ("sheet", "area", "column"),
    [
        *(("cage", "E2:E3", "amount"), ("cage", "A2:A3", "slip"), ("hands", "F2:F3", "raise")),
        *(("players", "B2:B3", "name"), ("players", "A3:B3", "name"), ("hands", "E3:F3", "raise")),
    ],
)
def test_a_merged_cell_that_each_row_needs_of_its_own_is_refused(house, sheet, area, column):
    expect(
        house, sheet, xlsx(SHEETS[sheet], merge(area)), refused=f"Row 3, column {column}.*merged"
    )


def test_a_value_left_under_a_merged_cell_is_not_read(house):
    merged = '</sheetData><mergeCells><mergeCell ref="C2:C3"/></mergeCells>'
    expect(house, "cage", repacked(xlsx(TWO), ("</sheetData>", merged)), balances={"p1": 65_00})


def test_a_merged_title_header_and_total_are_sound(house):
    rows = [["Cage"], HEAD, [], *TWO[1:], ["Total", None, None, None, 65]]
    merges = map(merge, ["A1:E1", *(f"{column}2:{column}3" for column in "ABCDE"), "A6:D6"])
    expect(house, "cage", xlsx(rows, *merges), balances=BOTH)


@pytest.mark.parametrize(
    "format",
    [
        *("[$€-407]#,##0.00", "£0", "0.00\\ [$CHF]", '0 "kr"', '"C$"0', "[$R$-416] 0", "0 ₹"),
        *('0"円"', '0 "cents"', "0%", '0.0,"K"', '[>30]0"€";0'),
    ],
)
def test_a_format_that_shows_another_currency_or_figure_is_refused(house, format):
    expect(house, "cage", formats("E3:E3", format), refused="Row 3, column amount.*format")
    expect(
        house, "hands", formats("E3:E3", format, changed(SEATS, 3, ante=40)), refused="column ante"
    )


@pytest.mark.parametrize(
    "format",
    [
        *("[$$-409]#,##0.00", '"US$"0', "0.00 [$USD]", "#,##0;[Red]-#,##0", "@", "0.00E+00"),
        '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)',
    ],
)
def test_a_format_in_the_houses_currency_is_sound(house, format):
    expect(house, "cage", formats("E2:E3", format), balances=BOTH)


@pytest.mark.parametrize(("currency", "sign"), [("EUR", "€"), ("SEK", "kr"), ("BGN", "лв.")])
def test_a_house_may_format_amounts_with_its_own_sign(create, currency, sign):
    with create("other.db", currency=currency) as ledger:
        ledger.add_player("p1")
        expect(ledger, "cage", formats("E2:E2", f'0 "{sign}"', TWO[:2]), balances={"p1": 25_00})


def test_cents_that_a_format_rounds_away_are_named(house):
    rounded = formats("E2:E3", "#,##0", changed(TWO, 2, amount=25.4))
    expect(house, "cage", rounded, doubted="Row 2: The amount is shown rounded")


@pytest.mark.parametrize(
    ("stored", "format", "shown"),
    [
        (12, "\\M0000", "M0012"),
        (123456, "000-000", "123-456"),
        ("x1", '"M-"@', "M-x1"),
        (12, '0"B"', "12B"),
        (1042, "#,##0", "1042"),
        (12, '"M"General', "M12"),
    ],
)
def test_an_id_is_read_as_its_format_shows_it(house, stored, format, shown):
    sheet = formats("A2:A2", format, [["id", "name"], [stored, "Ada"]])
    expect(house, "players", sheet, names={shown: "Ada"})


def test_a_player_and_a_table_take_their_letters_from_a_format(house):
    rows = changed(SEATS[:2], 2, table=1, player=2)
    edits = style("A2:A2", number_format='"T"0'), style("D2:D2", number_format='"p"0')
    expect(house, "hands", xlsx(rows, *edits), balances={"p2": 40_00})


def test_a_format_never_makes_a_known_slip_into_a_new_one(house):
    house.import_cage(written(xlsx(TWO)))
    expect(house, "cage", formats("A2:A3", '"S-"0000'), refused="holds 1.*shows 'S-0001'")


def test_a_date_that_a_format_hides_is_named_and_must_agree_with_the_one_shown(house):
    typed_later = formats("C2:C2", "h:mm", dated((DATE, at(20) + timedelta(days=3))))
    expect(house, "cage", typed_later, refused="Row 2.*format hides another, 2026-03-17")
    expect(house, "cage", formats("C2:C2", "h:mm", dated((DATE, at(25)))), days=on_day(1))
    alone = formats("B2:B2", "h:mm AM/PM", [HEAD, [7, *TWO[2][1:]]])
    expect(house, "cage", alone, doubted=f"Row 2: .*date is hidden.*{DAY}")


@pytest.mark.parametrize(
    ("hour", "format"),
    [(20.5 / 24, "General"), (20.3, "General"), (2030, "00\\:00"), (time(20, 30), "[$-F400]h:mm")],
)
def test_a_bare_number_among_the_times_is_the_time_that_it_shows(house, hour, format):
    days_from_1904 = (DATE - datetime.fromisoformat("1904-01-01").date()).days
    edits = from_1904, style("C2:C2", number_format=format)
    expect(house, "cage", xlsx(dated((days_from_1904, hour)), *edits))
    same = as_csv(dated((DAY, "20:30")))
    assert house.import_cage(written(same)).skipped == 1


def test_a_quarter_among_the_times_is_never_guessed(house):
    expect(house, "cage", xlsx(dated((DATE, 0.25))), refused="fraction of a day")


@pytest.mark.parametrize("number", [27, 30, 36, 50, 57, 58, 71])
def test_the_built_in_dates_of_other_countries_are_dates(house, number):
    sheet = formats("B2:B2", "mm-dd-yy", dated((DATE, time(20))))
    expect(house, "cage", repacked(sheet, ('Id="14"', f'Id="{number}"')), days=on_day(1))


@pytest.mark.parametrize(
    "error",
    [
        "#NV",
        "#WERT!",
        "#¡VALOR!",
        "#¿NOMBRE?",
        "#Н/Д",
        "#ЗНАЧ!",
        "#DIV/0!",
        "#N/B",
        "Err:502",
        "#####",
    ],
)
def test_an_error_in_any_language_is_never_a_name_or_a_slip(house, error):
    expect(house, "players", as_csv(changed(PLAYERS, 3, name=error)), refused="Row 3.*error")
    expect(house, "cage", as_csv(changed(TWO, 3, slip=error)), refused="Row 3.*error")


def test_a_result_that_the_workbook_calls_stale_is_not_trusted(house):
    sheet = xlsx(changed(TWO, 2, amount="=5*5"))
    saved, manual = (SAVED_AS_0[0], "</f><v>25</v>"), 'calcMode="manual" calcOnSave="0"'
    expect(house, "cage", repacked(sheet, saved, ('fullCalcOnLoad="1"', manual)), refused="formula")
    expect(house, "cage", repacked(sheet, saved), balances=BOTH)


def test_a_formula_in_a_text_file_is_never_taken_for_its_result(house):
    expect(house, "cage", as_csv(changed(TWO, 3, slip="=A2+1")), refused="Row 3.*formula")
    expect(house, "players", as_csv(changed(PLAYERS, 3, name="=C3&D3")), doubted="Row 3.*formula")
