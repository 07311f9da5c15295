"""Sheets as people really save them, each with its right outcome."""

from datetime import time

import pytest
from openpyxl.styles import Font

from tests.sheets.making import (
    as_csv,
    csv,
    from_1904,
    hide,
    merge,
    ods,
    other_tab,
    repacked,
    style,
    xlsx,
)
from tests.sheets.outcomes import (
    BOTH,
    CAGE,
    DATE,
    DAY,
    HANDS,
    HEAD,
    SAVED_AS_0,
    TWO,
    at,
    dated,
    expect,
    on_day,
)


def case(name, story, sheet, content, **outcome):
    return pytest.param(story, sheet, content, outcome, id=name)


CASES = [
    case(
        "inline/value-twice",
        "An export tool writes a text cell's content both inline and as its value.",
        "cage",
        repacked(
            xlsx(TWO),
            (r'<c r="E2".*?</c>', '<c r="E2" t="inlineStr"><v>25</v><is><t>25</t></is></c>'),
        ),
        balances=BOTH,
    ),
    case(
        "ditto/short-row",
        "A clerk types ditto marks in a text editor, and leaves off an empty last cell.",
        "cage",
        csv(
            CAGE + ",clerk,note",
            f"1,{DAY} 20:00,p1,buy-in,10,c1,regular",
            f'2,{DAY} 20:10,p1,buy-in,15,c1,"',
            f'3,{DAY} 20:20,p2,buy-in,40,"',
        ),
        refused="Row 3 has a quotation mark left open.*ditto",
    ),
    case(
        "merged/player",
        "One player's slips share a merged player cell.",
        "cage",
        xlsx([*TWO, [3, at(22), None, "buy-in", 5]], merge("C3:C4")),
        balances={"p1": 2500, "p2": 4500},
    ),
    case(
        "merged/date",
        "The date is typed once and merged down the night's rows.",
        "cage",
        xlsx(dated((DATE, time(20)), (None, time(21))), merge("B2:B3")),
        days=on_day(2),
    ),
    case(
        "merged/tender",
        "Two cheques in a row share a merged tender cell.",
        "cage",
        xlsx(
            [
                [*HEAD, "tender"],
                [1, at(20), "p1", "buy-in", 4000, "check"],
                [2, at(21), "p2", "buy-in", 5000],
            ],
            merge("F2:F3"),
        ),
        cash={},
    ),
    case(
        "currency/euro-format",
        "A desk that takes euros formats its amounts with the euro sign.",
        "cage",
        xlsx(TWO, style("E2:E3", number_format='#,##0.00 "€"')),
        refused="Row 2, column amount.*€.*USD",
    ),
    case(
        "currency/column",
        "A Currency column marks one slip as euros.",
        "cage",
        csv(
            CAGE + ",currency", f"1,{DAY} 20:00,p1,buy-in,25,USD", f"2,{DAY} 21:00,p2,buy-in,40,EUR"
        ),
        refused="Row 3, column currency.*EUR",
    ),
    case(
        "id-format/zeros",
        "The number 7 is shown as 007 by the format 000.",
        "cage",
        xlsx([HEAD, [1, at(20), 7, "buy-in", 25]], style("C2:C2", number_format="000")),
        balances={"007": 2500},
    ),
    case(
        "id-format/prefix",
        "Member numbers are shown as M0012 by a format that supplies the letter.",
        "players",
        xlsx([["id", "name"], [12, "Ada Sample"]], style("A2:A2", number_format='"M"0000')),
        names={"M0012": "Ada Sample"},
    ),
    case(
        "hidden/row",
        "A clerk hides a cancelled slip and does not delete it.",
        "cage",
        xlsx(TWO, hide(3)),
        balances=BOTH,
        doubted="Row 3.*hidden",
    ),
    case(
        "struck/row",
        "A clerk strikes a cancelled slip through, as on paper.",
        "cage",
        xlsx(TWO, style("A3:E3", font=Font(strike=True))),
        refused="Row 3.*struck",
    ),
    case(
        "second-tab/no-header",
        "The list goes on in a second tab, without the header.",
        "cage",
        xlsx(TWO[:2], other_tab("Page 2", TWO[2])),
        refused="Row 1 of the tab 'Page 2'",
    ),
    case(
        "error-cell/name",
        "A lookup of the name finds nothing.",
        "players",
        xlsx([["id", "name"], ["p3", "Ada Sample"], ["p4", "#N/A"]]),
        refused="Row 3.*#N/A",
    ),
    case(
        "uncalculated/raise",
        "A script writes the raise as a formula, and stores 0 until a spreadsheet works it out.",
        "hands",
        repacked(xlsx([HANDS, ["T1", 1, at(20), "p1", 10, "=E2", "5h", "9c", "7d"]]), SAVED_AS_0),
        refused="Row 2, column raise.*formula",
    ),
    case(
        "1904/dates",
        "The workbook began on an old Mac, and counts days from 1904.",
        "cage",
        xlsx(TWO, from_1904),
        days={2500: DAY, 4000: DAY},
    ),
    case(
        "1904/format-cleared",
        "In such a workbook, Clear Formats has left the times as bare numbers.",
        "cage",
        xlsx([HEAD, [1, 44633.875, "p1", "buy-in", 10]], from_1904),
        days=on_day(1),
    ),
    case(
        "built-in-date/31",
        "A Japanese or Chinese Excel saves its long date as format number 31.",
        "cage",
        repacked(
            xlsx(dated((DATE, time(20))), style("B2:B2", number_format="mm-dd-yy")),
            ('numFmtId="14"', 'numFmtId="31"'),
        ),
        days=on_day(1),
    ),
    case(
        "two-cells/other-heading",
        "An export has the date at 00:00 under Date, and the time under Hour.",
        "cage",
        xlsx(dated((at(0), time(20)), (at(0), time(21)), headings=("Date", "Hour"))),
        refused="Row 2, column Hour",
    ),
    case(
        "date-only/plain",
        "Only the date was written down.",
        "cage",
        xlsx([HEAD, [1, DATE, "p1", "buy-in", 10]]),
        refused="Row 2.*no time of day",
    ),
    case(
        "date-only/zero-time",
        "A database export adds 00:00:00 to dates that never had a time.",
        "cage",
        csv(CAGE, *(f"{n},{DAY} 00:00:00,p1,buy-in,{n}0" for n in (1, 2, 3))),
        doubted="Rows 2 to 4.*midnight",
    ),
    case(
        "no-pm/afternoon",
        "A day shift copies its times from a twelve-hour clock.",
        "cage",
        as_csv(dated(*((DAY, clock) for clock in ("11:30", "12:45", "1:15", "3:40")))),
        doubted="Row 4.*12-hour",
    ),
    case(
        "rollover/one-date",
        "The night's date is filled down every row, and the times pass midnight.",
        "cage",
        as_csv(dated(*((DAY, clock) for clock in ("22:10", "23:50", "00:20", "01:45")))),
        doubted="Row 4.*past midnight",
    ),
    *(
        case(
            f"encoding/{encoding}",
            f"{where} saves CSV in its own encoding.",
            "players",
            csv("id,name", f"p3,{name}", encoding=encoding),
            refused="Line 2 .*not UTF-8.*--encoding",
        )
        for encoding, where, name in (
            ("cp1252", "A Western Excel", "Renée Modèle"),
            ("cp1257", "A Latvian Excel", "Jānis Paraugs"),
            ("cp1251", "A Russian Excel", "Анна Примерова"),
            ("shift_jis", "A Japanese Excel", "見本 花子"),
            ("cp850", "Excel's CSV (MS-DOS)", "Renée Modèle"),
            ("mac_roman", "An old Mac Excel", "Renée Exemple"),
        )
    ),
    case(
        "joined/plain",
        "Two exports, each with a byte-order mark and a header, are joined with cat.",
        "cage",
        csv(
            "\ufeff" + CAGE,
            f"1,{DAY} 20:00,p1,buy-in,25",
            "\ufeff" + CAGE,
            f"2,{DAY} 21:00,p2,buy-in,40",
        ),
        balances=BOTH,
    ),
    case(
        "joined/quoted",
        "The same, from a program that quotes every cell.",
        "cage",
        csv(
            *(
                line
                for row in TWO[1:]
                for line in (
                    '\ufeff"' + '","'.join(HEAD) + '"',
                    '"' + '","'.join(map(str, row)) + '"',
                )
            )
        ),
        balances=BOTH,
    ),
    case(
        "dotted-time/text",
        "The time is typed as 20.30 in a text file.",
        "cage",
        as_csv(dated((DAY, "20.30"))),
        days=on_day(1),
    ),
    case(
        "dotted-time/number",
        "The time is typed as 20.30, and the spreadsheet keeps the number 20.3.",
        "cage",
        xlsx(dated((DATE, 20.3)), style("C2:C2", number_format="0.00")),
        days=on_day(1),
    ),
    case(
        "dotted-time/time-format",
        "20.30 is typed in a cell formatted as a time, where it means 20.3 days.",
        "cage",
        xlsx(dated((DATE, 20.3)), style("C2:C2", number_format="h:mm")),
        refused="Row 2.*1900",
    ),
    case(
        "total/row-missed",
        "The total is copied from the paper, and one slip was not typed.",
        "cage",
        as_csv([*TWO, ["Total", "", "", "", 165]]),
        refused="Row 4.*total is 165.00, and the rows come to 65.00",
    ),
    case(
        "void/status",
        "A cancelled slip keeps its row, with VOID under Status.",
        "cage",
        as_csv([[*HEAD, "Status"], [*TWO[1], "OK"], [*TWO[2], "VOID"]]),
        refused="Row 3, column Status.*VOID",
    ),
    case(
        "tender/payment-method",
        "The house's form calls the tender Payment method.",
        "cage",
        csv(
            CAGE + ",Payment method",
            f"1,{DAY} 20:00,p1,buy-in,12000,cheque",
            f"2,{DAY} 21:00,p2,buy-in,4000,cash",
        ),
        cash={"p2": 400000},
    ),
    case(
        "huge/account-number",
        "An account number is typed in the amount column.",
        "cage",
        as_csv([*TWO, [3, at(22), "p1", "buy-in", 123456789]]),
        doubted="Row 4.*123,456,789.00.*large",
    ),
    case(
        "readable/backslash",
        "A Windows export tool names the parts with backslashes.",
        "cage",
        repacked(xlsx(TWO), rename=lambda name: name.replace("/", "\\")),
        balances=BOTH,
    ),
    case(
        "readable/letter-case",
        "An export tool gives a part a capital that the link to it lacks.",
        "cage",
        repacked(xlsx(TWO), rename=lambda name: name.replace("sheet1", "Sheet1")),
        balances=BOTH,
    ),
    case(
        "readable/strict",
        "The workbook is saved as Strict Open XML.",
        "cage",
        repacked(
            xlsx(TWO),
            (
                r"schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006/(main|relationships)",
                r"purl.oclc.org/ooxml/\1/\2",
            ),
        ),
        balances=BOTH,
    ),
    case(
        "readable/no-references",
        "A streaming writer leaves out the addresses of rows and cells.",
        "cage",
        repacked(xlsx(TWO), (r' r="[A-Z]*\d+"', "")),
        balances=BOTH,
    ),
    case(
        "readable/wrong-size",
        "A streaming writer declares the tab shorter than it is.",
        "cage",
        repacked(xlsx(TWO), ('ref="A1:E3"', 'ref="A1:E2"')),
        balances=BOTH,
    ),
    case(
        "readable/stray-cell",
        "A slip of the keys leaves one letter in the very last cell.",
        "cage",
        xlsx(TWO, lambda tab: tab.cell(1048576, 16384, "x")),
        balances=BOTH,
    ),
    case(
        "readable/empty-style",
        "A writer gives a cell an empty style attribute.",
        "cage",
        repacked(xlsx(TWO), ('<c r="E2"', '<c r="E2" s=""')),
        balances=BOTH,
    ),
    case(
        "readable/empty-attributes",
        "Another leaves every attribute empty that it has no value for.",
        "cage",
        repacked(xlsx(TWO), ('<row r="2"', '<row r="" ht=""'), ('t="n"', 't=""')),
        balances=BOTH,
    ),
    case(
        "inline/reading-guide",
        "A Japanese Excel stores how a name is pronounced beside the name.",
        "players",
        repacked(
            xlsx([["id", "name"], ["p3", "XX"]]),
            ("<t>XX</t>", '<r><t>見本</t></r><rPh sb="0" eb="2"><r><t>ミホン</t></r></rPh>'),
        ),
        names={"p3": "見本"},
    ),
    case(
        "number/remark",
        "A clerk who cannot read a hand's number types a guess in its second row.",
        "hands",
        as_csv(
            [
                HANDS,
                ["T1", 1, at(20), "p1", 10, "", "5h", "9c", "7d"],
                ["T1", "about 1", at(20), "p2", 10, "", "5h", "9c", "7d"],
            ]
        ),
        doubted="Row 3: 'about 1' may hold a remark",
    ),
    case(
        "ods/plain",
        "LibreOffice saves in its own format unless told otherwise.",
        "cage",
        ods(TWO),
        balances=BOTH,
    ),
    # Sound sheets that look like faulty ones above, so that refusing too much fails as well.
    case(
        "sound/total-and-notes",
        "The total is right, the amounts are in dollars, and a second tab holds a note.",
        "cage",
        xlsx(
            [*TWO, ["Total", None, None, None, 65]],
            style("E2:E4", number_format='"$"#,##0.00'),
            other_tab("Notes", ["Typed by c1"]),
        ),
        balances=BOTH,
    ),
    case(
        "sound/past-midnight",
        "The date changes at midnight, as it should.",
        "cage",
        as_csv(dated((DAY, "23:50"), ("2026-03-15", "00:00"), ("2026-03-15", "01:45"))),
        days=on_day(3),
    ),
    case(
        "sound/true-zero",
        "A spreadsheet has worked out a formula, and the raise really is 0.",
        "hands",
        repacked(
            xlsx([HANDS, ["T1", 1, at(20), "p1", 10, "=E2*0", "5h", "9c", "7d"]]),
            SAVED_AS_0,
            (' fullCalcOnLoad="1"', ""),
        ),
        balances={"p1": 2000},
    ),
    case(
        "sound/float-noise",
        "Sums leave 06:00 a hair short, and an amount a hair over.",
        "cage",
        xlsx(
            [HEAD, [1, 46095.2499999999, "p1", "buy-in", 10.000000000000002]],
            style("B2:B2", number_format="m/d/yy h:mm"),
        ),
        days=on_day(1),
    ),
]


@pytest.mark.parametrize(("story", "sheet", "content", "outcome"), CASES)
def test_a_sheet_is_read_as_its_maker_sees_it_or_says_why_not(
    house, story, sheet, content, outcome
):
    """The story of each case is there for whoever reads a failure."""
    expect(house, sheet, content, **outcome)


def test_a_buy_in_that_was_keyed_as_the_terminal_failed_and_also_put_on_a_slip_is_doubted(house):
    house.open_drawer("W1", cash=0, chips=100_00)
    house.buy_in("p1", 25_00, drawer="W1")
    slip = csv(CAGE, "1,2026-03-20 12:00,p1,buy-in,25")
    expect(house, "cage", slip, doubted="Row 2.*entered live")
