import json

from tests.sheets.saving import CAGE, saved
from tests.support import ROOT

EXAMPLES = ROOT / "docs" / "examples"


def test_the_example_sheets_give_what_the_manual_shows(empty, reddog):
    reddog(f"table open T3 --cards physical\nimport players {EXAMPLES}/players.csv")
    assert reddog.json(f"import cage {EXAMPLES}/cage.csv")["buy_ins"] == 2_050_00
    assert "Dry run: the sheet has 6 new hands" in reddog(
        f"import hands {EXAMPLES}/hands.csv --dry-run"
    )
    said = " ".join(reddog(f"import hands {EXAMPLES}/hands.csv").split())
    assert "house win 40.00" in said
    assert "p1043 was paid -80.00 on paper" in said
    assert "Nothing was written" in reddog(f"import hands {EXAMPLES}/hands.csv")
    held = {row["player"]: row["balance"] for row in reddog.json("bankroll")["bankrolls"]}
    assert held == {"p1042": 510_00, "p1043": 0, "0077": 1_250_00}


def test_rows_not_understood_exit_2_and_rows_refused_exit_3(ledger, reddog):
    saved(CAGE, "1,2026-02-14 21:30,ann,[/x]\x1b,5", "2,2026-02-14 21:30,nobody,buy-in,5")
    ran = reddog.attempt("import cage sheet.csv")
    assert (ran.status, ran.out) == (2, "")
    assert ran.err.splitlines()[:2] == [
        "2 rows have faults.",
        "Row 2, column type: '[/x]\\x1b' is not a type. Write buy-in or cash-out.",
    ]
    saved(CAGE, "2,2026-02-14 21:30,nobody,buy-in,5")
    ran = reddog.attempt("import cage sheet.csv --dry-run --json")
    assert ran.status == 3
    assert json.loads(ran.err)["error"]["details"][0].startswith("Row 2, column player")


def test_the_flags_that_a_refusal_names_settle_the_sheet(ledger, reddog):
    saved(CAGE, "1,03/02/2026 21:30,ann,buy-in,1.000")
    said = reddog.attempt("import cage sheet.csv").err
    assert "--dates" in said
    assert "--decimal" in said
    assert reddog.refusal("import cage sheet.csv --dates ymd") == (2, "bad_choice")
    done = reddog.json("import cage sheet.csv --dates dmy --decimal comma")
    assert (done["first_day"], done["buy_ins"]) == ("2026-02-03", 1_000_00)


def test_a_dry_run_shows_the_first_rows_and_the_totals_of_the_whole_sheet(clock, ledger, reddog):
    slips = [f"{n},3/3/2026 9:{n:02} PM,ann,Buy In,{n},cheque" for n in range(1, 12)]
    ledger.import_cage(saved(CAGE, slips[0]))
    sheet = saved(CAGE, *slips, "12,3/4/2026 7:00 AM,bo,buy-in,100")
    shown = [
        " ".join(line.split())
        for line in reddog(f"import cage {sheet} --dates mdy --dry-run").splitlines()
    ]
    assert shown[2] == "2 1 2026-03-03 21:01 ann buy-in 1.00 check"
    assert shown[12] == "... and 2 more rows."
    assert shown[16:21] == [
        "2026-03-03 buy-in check 11 66.00",
        "2026-03-04 buy-in cash 1 100.00",
        "all buy-in cash 1 100.00",
        "all buy-in check 11 66.00",
        "all buy-in all 12 166.00",
    ]


def test_the_encoding_of_a_file_can_be_named(empty, reddog):
    sheet = saved("id,name", "p3,Анна", encoding="cp1251")
    assert reddog.refusal(f"import players {sheet}") == (2, "bad_encoding")
    assert "Анна" in reddog(f"import players {sheet} --encoding cp1251 --dry-run")
