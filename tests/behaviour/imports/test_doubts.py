"""What may be wrong on a sheet must be accepted, and is then posted and listed."""

from datetime import date, timedelta

import pytest

from tests.sheets.making import hide, xlsx
from tests.sheets.outcomes import PLAYERS, written
from tests.sheets.saving import CAGE, HANDS, faults, records, saved
from tests.support import balances, dollars, play, refused

pytestmark = pytest.mark.usefixtures("clock")

TODAY = date(2026, 3, 4)
LARGE = "1,2026-03-03 20:00,ann,buy-in,25000.01,wire"
BACKWARDS = "2,2026-03-03 23:50,bo,buy-in,5", "3,2026-03-03 00:20,bo,buy-in,5"


def kinds(done):
    return [(doubt.kind, doubt.row) for doubt in done.doubts]


def listed(ledger, day=TODAY):
    lines = ledger.exceptions_report(day).exceptions
    return [line.summary for line in lines if line.kind == "sheet doubt"]


def test_an_accepted_doubt_is_an_exception_of_the_entrys_day_and_the_day_of_entry(ledger):
    done = ledger.import_cage(saved(CAGE, LARGE), accept=["large"])
    [warning] = done.warnings
    assert warning.startswith("Row 2: The buy-in of 25,000.01 is above 25,000.00")
    assert (done.irregularities, balances(ledger)["ann"]) == (1, 26_000.01)
    assert listed(ledger) == listed(ledger, date(2026, 3, 3)) == [f"{warning} Accepted as large."]
    assert ledger.audit().ok


def test_what_is_large_is_the_houses_setting_and_holds_for_bets_too(ledger, reddog):
    reddog("house set --large 30")
    rows = "T1,1,2026-03-04 12:00,ann,30,0,5h,9c,7d", "T1,2,2026-03-04 12:05,bo,31,0,5h,9c,8d"
    assert kinds(ledger.import_hands(saved(HANDS, *rows), accept=["large"])) == [("large", 3)]


def test_an_entry_that_is_known_already_is_not_doubted_again(ledger):
    ledger.import_cage(saved(CAGE, LARGE), accept=["large"])
    assert ledger.import_cage(saved(CAGE, LARGE, BACKWARDS[0])).warnings == ()


@pytest.mark.parametrize(
    ("slip", "matches"),
    [
        ("2026-03-04 15:00,ann,buy-in,1000,card", True),
        ("2026-03-04 15:59,ANN,buy-in,1000", True),
        ("2026-03-04 09:00,ann,buy-in,1000", True),
        ("2026-03-04 15:00,bo,cash-out,70", True),
        ("2026-03-04 16:01,ann,buy-in,1000", False),
        ("2026-03-04 05:00,ann,buy-in,1000", False),
        ("2026-03-04 15:00,ann,cash-out,1000", False),
        ("2026-03-04 15:00,ann,cash-out,70", False),
        ("2026-03-04 15:00,bo,buy-in,999", False),
    ],
)
def test_a_slip_that_matches_a_live_entry_is_doubted(clock, ledger, slip, matches):
    ledger.cash_out("bo", dollars(70))
    ledger.tip("T1", "ann", dollars(70))
    clock.tick(timedelta(hours=2))
    done = ledger.import_cage(saved(CAGE, f"1,{slip}"), accept=["live"])
    assert kinds(done) == [("live", 2)] * matches


def test_a_reversed_entry_and_another_slip_are_no_match(ledger):
    ledger.reverse(ledger.buy_in("ann", dollars(40)).position, reason="keyed as it failed")
    for number in (1, 2):
        slip = f"{number},2026-03-04 15:00,ann,buy-in,40"
        assert ledger.import_cage(saved(CAGE, slip)).warnings == ()


def test_a_hand_that_matches_a_live_one_is_doubted(ledger):
    play(ledger, "5h 9c 7d", {"ann": 25})
    same, other = "ann,25,0,9c,5h,7d", "ann,25,0,5h,9c,8d"
    done = ledger.import_hands(
        saved(HANDS, f"T1,1,2026-03-04 14:58,{same}", f"T1,2,2026-03-04 14:59,{other}"),
        accept=["live"],
    )
    assert done.warnings == ("Row 2: Hand 1 may count twice, as it matches T1-1, entered live.",)


def test_each_kind_of_doubt_is_refused_until_it_is_accepted(ledger, reddog):
    sheet = saved(CAGE, LARGE, *BACKWARDS)
    with refused("doubt_not_accepted", "Row 2: .*Row 4: .*--accept large --accept order"):
        ledger.import_cage(sheet, dry_run=True)
    [left] = faults(ledger, "cage", sheet, "doubt_not_accepted", accept=["large", "hidden"])
    assert left.startswith("Row 4: ")
    assert reddog.json(f"import cage {sheet} --accept large --accept ORDER")["added"] == 3
    assert [r.event.accepted for r in records(ledger, "SheetDoubted")] == [True, True]
    assert listed(ledger)[-1].endswith("Accepted as large.")
    assert ledger.audit().ok


def test_a_kind_that_does_not_exist_is_refused(ledger):
    [fault] = faults(ledger, "cage", "any.csv", "bad_choice", accept="all")
    assert "hidden" in fault.partition("Choose from: ")[2].split(", ")


@pytest.mark.parametrize("sheet", ["players", "cage"])
def test_a_ref_gives_the_same_doubts_again_whatever_is_accepted(ledger, sheet):
    file = written(xlsx(PLAYERS, hide(3))) if sheet == "players" else saved(CAGE, LARGE)
    run = getattr(ledger, f"import_{sheet}")
    done = run(file, ref="monday", accept=["hidden", "large"])
    assert len(done.doubts) == len(listed(ledger)) == 1
    assert run(file, ref="monday") == done
    assert ledger.audit().ok


def test_a_doubt_leaves_no_name_in_the_log(ledger):
    sheet = saved("id,name,notes", "p3,Ada Sample,may be a duplicate of Bo Example")
    assert kinds(ledger.import_players(sheet, accept=["remark"])) == [("remark", 2)]
    assert "ample" not in str(records(ledger))


def test_a_footer_that_may_be_the_only_new_entry_stops_a_second_import(ledger):
    known = "1,2026-03-04 14:00,ann,buy-in,5"
    ledger.import_cage(saved(CAGE, known))
    sheet, head = saved(CAGE, known, "", "bo buy-in 50"), ledger.info().head
    with refused("doubt_not_accepted", "--accept unread"):
        ledger.import_cage(sheet)
    assert (ledger.import_cage(sheet, accept=["unread"]).added, ledger.info().head) == (0, head)
