"""What surrounds the entries is passed over, and an entry never is."""

from pathlib import Path

import pytest

from tests.sheets.saving import CAGE, faults, places, records, saved, workbook

SLIP = "1,2026-02-14 21:30,ann,buy-in,500"
NEXT = "2,2026-02-14 21:35,bo,buy-in,20"
SHORT = "slip,time,player,type,amount"


@pytest.mark.parametrize(
    "lines",
    [
        ('"Red Dog" cage sheet', "Time,evening", "", CAGE, SLIP, NEXT),
        (CAGE, SLIP, ",,,,", "Subtotal,,,,500", CAGE, NEXT, "TOTAL:,,2,,520"),
        (CAGE, SLIP, NEXT, ",,,,520", "", "Checked by the night shift"),
        ("Slip #,Date/Time,Player ID,TYPE,Amount ($),Player", f"{SLIP},A. Patron", NEXT),
        ("slip,date,time,player,type,amount", *(s.replace(" ", ",") for s in (SLIP, NEXT))),
        (f"{SHORT},notes", f'{SLIP},"two lines,\nwith ""quotes"""', f'{NEXT},"Doc" said so'),
        (SHORT, f"{SLIP},,", f"\ufeff{NEXT},,", "\x1a"),
        (CAGE, f"{SLIP},Cash,Cage", f"{NEXT},-,n/a"),
        (*(",".join(line.split(",")[::-1]) for line in (SHORT, SLIP, NEXT)), "520,,,,Total"),
        ("sep=|", *(line.replace(",", " | ") for line in (CAGE, SLIP, NEXT))),
    ],
)
def test_titles_totals_notes_and_other_columns_change_nothing(ledger, lines):
    done = ledger.import_cage(saved(*lines))
    assert (done.added, done.buy_ins) == (2, 520_00)


def test_what_was_not_read_is_said(clock, ledger):
    done = ledger.import_cage(saved(f"{SHORT},Tendr", f"{SLIP},cash", "", "Signed by the pit"))
    assert done.unread_columns == ("Tendr",)
    assert done.warnings == ("Row 4, 'Signed by the pit', was taken for a footer and not read.",)


def test_a_half_typed_row_among_the_entries_is_a_fault_and_not_a_total(ledger):
    found = faults(ledger, "cage", saved(CAGE, SLIP, ",,,,75", NEXT), "bad_rows")
    assert places(found) == [f"Row 3, column {c}" for c in ("slip", "time", "player", "type")]


def test_a_slip_or_a_player_may_be_called_total(ledger):
    assert ledger.import_players(saved("id,name", "sum,A. Patron", "Total,1")).added == 1
    sheet = saved("player,slip,time,type,amount", "sum,1,46067.5,buy-in,5", "Total,,,,5")
    assert ledger.import_cage(sheet).added == 1


@pytest.mark.parametrize(
    ("header", "tail"), [(SHORT, ""), (f"{SHORT},notes", ","), (CAGE, ",cash,")]
)
def test_an_amount_cut_in_two_by_its_comma_is_never_read_as_one(ledger, header, tail):
    sheet = saved(header, f"1,2026-02-14 21:30,ann,buy-in,1,250.00{tail}")
    assert faults(ledger, "cage", sheet, "bad_rows")[0].startswith("Row 2, ")


@pytest.mark.parametrize("amount", ["1,250.00", "$1,250", "12,000"])
@pytest.mark.parametrize("others", [(), (NEXT,), (f"{NEXT},ok",)])
def test_nor_is_one_whose_rest_lands_in_a_column_that_is_not_read(ledger, amount, others):
    sheet = saved(f"{SHORT},notes", f"1,2026-02-14 21:30,ann,buy-in,{amount}", *others)
    assert places(faults(ledger, "cage", sheet, "bad_rows")) == ["Row 2, column amount"]


def test_a_column_of_figures_may_stand_beside_the_amounts(ledger):
    sheet = saved(f"{SHORT},balance", f"{SLIP},500.00", f"{NEXT},20.00")
    assert ledger.import_cage(sheet).buy_ins == 520_00


def test_a_word_below_the_total_is_not_a_player_and_one_below_a_blank_row_is(empty):
    done = empty.import_players(saved("id,name", "p1,Cy", "", "p2", "", "Total,2", "End"))
    assert [row.player for row in empty.bankrolls().bankrolls] == ["p1", "p2"]
    assert done.warnings == ("Row 7, 'End', was taken for a footer and not read.",)


@pytest.mark.parametrize("notes", [('"see below', ""), ('"', '"')])
def test_a_stray_quotation_mark_never_swallows_a_row(ledger, notes):
    sheet = saved(f"{SHORT},notes", f"{SLIP},{notes[0]}", f"{NEXT},{notes[1]}")
    assert "Row 2 has a quotation mark left open" in faults(ledger, "cage", sheet, "bad_sheet")[0]


def test_a_line_of_endless_separators_is_refused_before_it_is_cut_up(ledger):
    assert "far too long" in faults(ledger, "cage", saved(CAGE, SLIP + "," * 10**6), "bad_sheet")[0]


def test_rows_are_numbered_as_the_lines_of_the_file(ledger):
    sheet = saved("Cage", "", f"{SHORT},notes", f'{SLIP},"a\nb"', "", "2,2026-02-14 21:35,bo,x,5")
    assert places(faults(ledger, "cage", sheet, "bad_rows")) == ["Row 7, column type"]


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ("slip,time,player,amount", "row 1 has no column for type"),
        ("slip,time,player,type,amount (cents)", "no column for amount"),
        ("slip,time,player,type,amount €", "no column for amount"),
        ("slip,time (UTC),player,type,amount", "no column for time"),
        (f"{SHORT},Amount", "two columns for amount"),
        ("", "no header"),
    ],
)
def test_a_header_that_will_not_do_is_refused_with_its_cause(ledger, header, cause):
    assert cause in faults(ledger, "cage", saved(header, SLIP), "bad_sheet")[0]


@pytest.mark.parametrize("written", ["1042", "001042", "#1042", "1042.0", '"1,042"', '="01042"'])
def test_a_slip_is_the_same_slip_however_a_spreadsheet_shows_its_number(ledger, written):
    ledger.import_cage(saved(CAGE, f"01042{SLIP[1:]}"))
    assert ledger.import_cage(saved(CAGE, written + SLIP[1:])).skipped == 1
    assert records(ledger, "BoughtIn")[-1].paper.number == "01042"


@pytest.mark.parametrize("written", ["1.23457E+11", "#REF!", "NaN", "-", "9" * 65])
def test_a_number_that_a_spreadsheet_has_spoilt_is_a_fault(ledger, written):
    found = faults(ledger, "cage", saved(CAGE, written + SLIP[1:]), "bad_rows")
    assert places(found) == ["Row 2, column slip"]


def test_a_file_past_the_limit_or_not_there_is_refused(ledger):
    with Path("huge.csv").open("wb") as file:
        file.truncate(100_000_001)
    assert "100 MB" in faults(ledger, "cage", "huge.csv", "file_too_large")[0]
    faults(ledger, "cage", "missing.csv", "cannot_read")
    faults(ledger, "cage", ".", "cannot_read")


def test_a_sheet_of_too_many_rows_is_refused_before_a_row_is_read(ledger, monkeypatch):
    monkeypatch.delattr("reddog_ledger.sheets.read.entries")
    sheet = saved(SHORT, *["1,2,3"] * 200_001)
    assert "200,000 rows" in faults(ledger, "cage", sheet, "file_too_large")[0]


def test_blank_rows_do_not_count_towards_the_limit(ledger, monkeypatch):
    monkeypatch.setattr("reddog_ledger.sheets.read.MOST_ROWS", 2)
    for save in (saved, workbook):
        assert ledger.import_cage(save(SHORT, SLIP, *[",,,,"] * 5, NEXT), dry_run=True).added == 2
        faults(ledger, "cage", save(SHORT, SLIP, NEXT, NEXT), "file_too_large")
