"""What is left unread, and would change an entry, is named."""

import pytest
from openpyxl.comments import Comment

from tests.sheets.making import as_csv, csv, hide, merge, other_tab, xlsx
from tests.sheets.outcomes import (
    BOTH,
    CAGE,
    DAY,
    HEAD,
    PLAYERS,
    SEATS,
    SHEETS,
    TWO,
    at,
    beside,
    changed,
    dated,
    expect,
)

ALL_THREE = pytest.mark.parametrize("sheet", SHEETS)
MIXED = [*beside(TWO, "tender", "cash", "card"), [3, at(22), "p1", "cash-out", 5, "cash"]]


def total(label, figure):
    return [label, None, None, None, figure]


@ALL_THREE
def test_entries_on_another_tab_or_above_the_header_are_refused(house, sheet):
    header, first, second = SHEETS[sheet]
    for rows in ([second], [["Seite 2"], ["Nr", "Zeit"], [None, *second]]):
        tabs = xlsx([header, first], other_tab("More", *rows))
        expect(house, sheet, tabs, refused=f"Row {len(rows)} of the tab 'More'")
    expect(house, sheet, as_csv([first, header, second]), refused="Row 1 looks like an entry")


def test_a_row_typed_to_the_side_of_the_columns_is_refused(house):
    expect(house, "cage", xlsx([*TWO[:2], [None] * 6 + TWO[2]]), refused="Row 3 looks like")


def test_a_tab_that_may_hold_entries_is_named(house):
    tabs = xlsx(TWO, other_tab("Nacht", [3, at(22), "p1", "Kauf", 5]))
    expect(house, "cage", tabs, doubted="Row 1 of the tab 'Nacht' may be an entry")


@ALL_THREE
def test_the_three_sheets_and_their_notes_may_share_a_workbook(house, sheet):
    notes = other_tab("Notes", ["Typed by", "c1"], ["buy-in", "cash"], [DAY, "buy-in", 2, 65])
    tabs = (other_tab(name, *rows) for name, rows in SHEETS.items())
    assert expect(house, sheet, xlsx([["Red Dog", 2026]], notes, *tabs)).added == 2


@ALL_THREE
def test_a_header_further_down_is_passed_over_only_if_it_is_the_same(house, sheet):
    header, first, second = SHEETS[sheet]
    turned = as_csv([header, first, header[::-1], second[::-1]])
    expect(house, sheet, turned, refused="Row 3 is a header with other columns")
    assert (
        expect(house, sheet, as_csv([header, first, [*map(str.upper, header)], second])).added == 2
    )


@ALL_THREE
def test_a_row_that_is_cancelled_in_any_column_or_language_is_refused(house, sheet):
    for heading, word in [
        *(("Status", "void"), ("Remarks", "VOID - wrong player"), ("", "*** CANCELLED ***")),
        *(("Bemerkung", "Storniert"), ("État", "annulé"), ("Estado", "ANULADO"), ("備考", "取消")),
        *(("Примечание", "отменён"), ("Void?", "x"), ("Cancelled", "TRUE"), ("Status", "#N/A")),
    ]:
        rows = beside(SHEETS[sheet], heading, "", word)
        expect(house, sheet, as_csv([row[::-1] for row in rows]), refused="1 row has.*Row 3")


def test_so_is_one_cancelled_in_a_comment_a_merged_cell_or_its_own_number(house):
    commented = xlsx(TWO, lambda tab: setattr(tab["E3"], "comment", Comment("c1:\nVoid", "c1")))
    expect(house, "cage", commented, refused="Row 3, column comment")
    merged = xlsx(beside(TWO, "Status", "VOID", None), merge("F2:F3"))
    expect(house, "cage", merged, refused="2 rows have")
    expect(house, "cage", as_csv(changed(TWO, 3, slip="2 VOID")), refused="Row 3.*cancels")
    expect(house, "players", as_csv(changed(PLAYERS, 3, name="Bo (deleted)")), refused="cancels")


@pytest.mark.parametrize(
    ("heading", "remark", "doubted"),
    [
        ("Notes", "replaces voided slip 7", "voided"),
        ("Status", "pending", "status that is not known"),
        ("Status", "not approved", "status that is not known"),
        ("Notes", "paid by cheque 123", "cheque"),
        ("Notes", "changed 40 euros", "euros"),
    ],
)
def test_a_remark_that_may_change_a_row_is_named(house, heading, remark, doubted):
    sheet = as_csv(beside(TWO, heading, "", remark))
    expect(house, "cage", sheet, balances=BOTH, doubted=f"Row 3: Column {heading}.*{doubted}")


@pytest.mark.parametrize(
    ("rows", "doubted"),
    [
        ([*TWO, [], ["Slip 2 is void"]], "Row 5 says 'void'"),
        ([["Amounts in EUR"], *TWO], "Row 1 says 'EUR'"),
    ],
)
def test_so_is_a_title_or_a_footer_that_may(house, rows, doubted):
    expect(house, "cage", as_csv(rows), doubted=doubted)


@pytest.mark.parametrize(
    ("sheet", "rows"),
    [
        ("cage", [*TWO, [], [f"3;{DAY} 22:00;p1;buy-in;5"]]),
        ("cage", [*TWO, total("Total", 65), ["late: p1 cash out $20"]]),
        ("cage", [*TWO, [], [*[None] * 6, 3, at(22), "p1", "Kauf", 5]]),
        ("hands", [*SEATS, [], ["T1 3 22:00 p1 10 5h 9c 7d"]]),
        ("players", [*PLAYERS, [], ["p5 Cy Specimen"]]),
        ("players", [PLAYERS[0], ["cy", "Cy"], ["di", "Di"], ["Total", 2], ["ed"]]),
        ("players", [PLAYERS[0], [41, "Cy"], [42, "Di"], ["Total", 2], [43]]),
    ],
)
def test_a_footer_that_may_be_an_entry_is_doubted(house, sheet, rows):
    expect(house, sheet, xlsx(rows), doubted="Row 5 may be an entry")


@pytest.mark.parametrize(
    "footer",
    ["Voided slips: 0", "Void: none", f"Printed {DAY} 23:00 page 1", "All 2 buy-ins were counted"],
)
def test_an_ordinary_footer_is_not(house, footer):
    expect(house, "cage", as_csv([*TWO, [], [footer]]), balances=BOTH)


def test_a_rota_on_another_tab_is_no_entry(house):
    expect(house, "cage", xlsx(TWO, other_tab("Rota", [DAY, "c1", "18:00", "2:00"])), balances=BOTH)


def test_a_pm_shift_may_run_past_midnight(house):
    rows = beside(changed(TWO, 3, time=at(25)), "Shift", "PM", "PM")
    expect(house, "cage", as_csv(rows), days={2500: DAY, 4000: DAY})


def test_pm_under_any_heading_is_doubted_where_no_time_tells_the_afternoon(house):
    rows = beside(dated((DAY, "9:30")), "Shift", "PM")
    expect(house, "cage", as_csv(rows), doubted="Row 2: Column Shift says PM")


def test_ordinary_remarks_change_nothing(house):
    rows = changed(TWO, 2, time=at(9))
    for column in [
        *(("Status", "OK", "Paid"), ("Void", "no", "0"), ("Notes", "not void", "avoid table 3")),
        *(("Clerk", "Ron", "Sterling"), ("Currency", "US$", "usd"), ("Card no", "4471", "12")),
        *(("Memo", "ID check done", "lost card"), ("Shift", "AM", "PM"), ("Zone", "A", "B")),
        *(("Time zone", "CDT", "America/Chicago"), ("Entered", "09:15", "09:16")),
        *(
            ("Comment", "try the bar", "new player card"),
            ("Check", "x", "x"),
            ("Initials", "PM", "CAD"),
            ("Host", "Sterling", "Franc"),
        ),
    ]:
        rows = beside(rows, *column)
    expect(house, "cage", as_csv([["Euro Casino"], *rows]), cash=BOTH)


def test_a_players_standing_and_surname_cancel_nothing(house):
    rows = beside(changed(PLAYERS, 2, name="F. Cancellara"), "Status", "Gold", "Inactive")
    assert expect(house, "players", as_csv(rows)).added == 2


def test_a_name_that_is_a_total_in_another_language_is_a_player(house):
    sheet = csv("name,id", "Soma Devi,1042", "Suma,p9", ",summa")
    assert expect(house, "players", sheet).added == 3


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("How", "cheque"),
        ("Paid by", "Visa"),
        ("Art", "Überweisung"),
        ("Check #", "1042"),
        ("Card", "x"),
    ],
)
def test_a_tender_under_another_heading_never_counts_as_cash(house, heading, cell):
    expect(
        house,
        "cage",
        as_csv(beside(TWO, heading, "", cell)),
        refused=f"Row 3, column {heading}.*cash",
    )


def test_a_tender_is_read_in_other_languages(house):
    expect(house, "cage", as_csv(beside(TWO, "Zahlungsart", "bar", "Scheck")), cash={"p1": 25_00})


@pytest.mark.parametrize("sheet", ["cage", "hands"])
def test_another_currency_or_zone_under_any_heading_is_refused(house, sheet):
    for heading, cell in [
        ("Währung", "kr"),
        ("Ccy", "XAF"),
        ("Unit", "€"),
        ("", "GBP"),
        ("TZ", "PST"),
    ]:
        rows = beside(SHEETS[sheet], heading, "", cell)
        expect(house, sheet, as_csv(rows), refused="1 row has.*Row 3")


@pytest.mark.parametrize(
    ("heading", "cell"), [("Uhrzeit", "20.30"), ("Hour", "20"), ("At", "8:30 PM")]
)
def test_a_time_of_day_under_another_heading_is_refused(house, heading, cell):
    rows = dated((at(0), cell), headings=("Date", heading))
    expect(house, "cage", as_csv(rows), refused=f"Row 2, column {heading}: The time of day")


def test_pm_in_a_column_of_its_own_is_refused(house):
    rows = beside(dated((DAY, "11:30"), (DAY, "9:30")), "", "AM", "PM")
    expect(house, "cage", as_csv(rows), refused="1 row has.*Row 3.*'PM' is not read")


@pytest.mark.parametrize(
    ("sheet", "lines"),
    [
        ("players", ["id,name", 'p3,"', 'p4,"']),
        ("players", ["id;name;town", 'p3;Ada;"', "p4;Bo", 'p5;"']),
        ("cage", [f"note,{CAGE}", f'",1,{DAY} 20:00,p1,buy-in,5', f'",2,{DAY} 20:00,p1,buy-in,5']),
        (
            "cage",
            [f"{CAGE},a,b", f'1,{DAY} 20:00,p1,buy-in,5,"x', f'2,{DAY} 20:00,p1,buy-in,5,y,z"'],
        ),
    ],
)
def test_ditto_marks_never_swallow_a_row(house, sheet, lines):
    expect(house, sheet, csv(*lines), refused="Row 2 has a quotation mark")


@pytest.mark.parametrize(
    "rows",
    [
        [*MIXED, total("Total", 70)],
        [*MIXED, total("Total", 60)],
        [*MIXED, total("Total buy-ins", 65), total("Total out", -5), total("Total cash", 30)],
        [*MIXED, total("p1 Total", 30), total("Total slips", 3), ["Total: 70"]],
        [*MIXED[:2], total("Subtotal", 25), *MIXED[2:], total("Subtotal", 45), total("Итого", 70)],
        [MIXED[0], total("Total", 70), *MIXED[1:]],
        [*MIXED, total("Total", "=SUM(E2:E4)")],
    ],
)
def test_a_total_that_is_right_in_any_usual_sense_is_sound(house, rows):
    assert expect(house, "cage", xlsx(rows)).added == 3


@pytest.mark.parametrize("figure", ["1.065", "165 EUR", "1O5"])
def test_a_total_that_cannot_be_read_is_doubted(house, figure):
    expect(house, "cage", as_csv([*TWO, total("Total", figure)]), doubted="Row 4 has a total")


def test_the_noise_in_a_long_sum_does_not_hide_a_wrong_total(house):
    expect(house, "cage", xlsx([*TWO, total("Total", 165.0000000001)]), refused="total is 165.00")


def test_a_total_may_leave_out_the_rows_that_a_filter_hides(house):
    expect(house, "cage", xlsx([*TWO, total("Total", 25)], hide(3)), doubted="Row 3.*hidden")


@pytest.mark.parametrize(
    ("sheet", "rows"),
    [
        *(
            ("cage", [*TWO, total(label, 25)])
            for label in ("Total", "Summe", "合計", "Totale:", None)
        ),
        ("cage", [*TWO, total("Total buy-ins", 165)]),
        ("cage", [*TWO, ["Total", 165]]),
        ("cage", [*TWO, ["Total: $165.00"]]),
        ("cage", [total("Total", 165), *TWO]),
        ("cage", [HEAD, TWO[1], total("Subtotal", 30), TWO[2], total("Total", 65)]),
        ("hands", [*SEATS, [*total("Total", 30), 20]]),
        ("players", [*PLAYERS, ["Total", 3]]),
    ],
)
def test_a_total_that_differs_from_its_rows_is_refused(house, sheet, rows):
    expect(house, sheet, as_csv(rows), refused="1 row has.*The total is")
