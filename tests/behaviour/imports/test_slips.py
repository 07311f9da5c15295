from datetime import date, timedelta

import pytest

from reddog_ledger import Ledger
from tests.sheets.saving import CAGE, faults, places, records, saved
from tests.support import balances, dollars, refused

pytestmark = pytest.mark.usefixtures("clock")

FIRST = "1,2026-03-04 14:00,ann,buy-in,500,cash,"
SECOND = "2,2026-03-04 14:00,ann,buy-in,500,cash,"


def test_a_slip_keeps_its_own_time_beside_the_time_of_entry(ledger):
    ledger.import_cage(saved(CAGE, "A-17,2026-03-04 05:59,ANN,Cash Out,200,check,"))
    [record] = records(ledger, "CashedOut")
    assert (record.event.player, record.event.tender, record.paper.number) == (
        "ann",
        "check",
        "A-17",
    )
    assert record.at - record.paper.at == timedelta(hours=9, minutes=1)
    assert (record.day, record.prior_day) == (date(2026, 3, 3), None)


def test_a_slip_of_a_closed_day_is_a_prior_day_item(empty, clock):
    empty.add_player("ann")
    clock.tick(timedelta(days=1))
    empty.close_day(date(2026, 3, 4))
    assert empty.import_cage(saved(CAGE, FIRST)).prior_day_items == 1
    [record] = records(empty, "BoughtIn")
    assert (record.day, record.prior_day) == (date(2026, 3, 5), date(2026, 3, 4))
    assert empty.audit().ok


def test_a_buy_in_at_a_table_falls_in_the_period_of_its_time(ledger, clock):
    clock.tick(timedelta(hours=1))
    later = ledger.count_tray("T1", dollars(5_000)).position
    clock.tick(timedelta(hours=1))
    rows = "1,2026-03-04 15:30,bo,buy-in,5,,t1", "2,2026-03-04 16:30,bo,buy-in,5,,T1"
    ledger.import_cage(saved(CAGE, *rows))
    first = records(ledger, "TableOpened")[0].position
    assert [r.event.period for r in records(ledger, "BoughtIn")[-2:]] == [first, later]


def test_equal_amounts_on_different_slips_both_post_and_one_slip_counts_once(ledger):
    done = ledger.import_cage(saved(CAGE, FIRST, SECOND, FIRST))
    assert (done.added, done.skipped, balances(ledger)["ann"]) == (2, 1, 2_000)
    assert done.warnings == ("Slip 1 is on the sheet twice, and counts once.",)


def test_a_second_import_writes_nothing_even_after_a_rebuild(ledger):
    ledger.import_cage(saved(CAGE, FIRST, SECOND))
    ledger.rebuild()
    head = ledger.info().head
    again = ledger.import_cage("sheet.csv")
    assert (again.added, again.skipped, again.position, ledger.info().head) == (0, 2, None, head)


def test_a_restored_ledger_knows_its_slips(ledger):
    ledger.import_cage(saved(CAGE, FIRST))
    ledger.export("log.jsonl")
    Ledger.restore("log.jsonl", "restored.db")
    with Ledger.open("restored.db") as restored:
        restored.recover_pin("manager", "a new pin")
        restored.sign_in("manager", "a new pin")
        assert restored.import_cage("sheet.csv").skipped == 1


def test_an_overlapping_sheet_adds_a_late_row_however_early_its_time(ledger):
    ledger.import_cage(saved(CAGE, FIRST))
    done = ledger.import_cage(saved(CAGE, FIRST, "0,2026-03-01 10:00,bo,buy-in,5"))
    assert (done.added, done.skipped, done.buy_ins) == (1, 1, dollars(5))


@pytest.mark.parametrize(
    ("old", "new"),
    [("500", "501"), ("ann", "bo"), ("14:00", "14:01"), ("buy-in", "cash-out"), ("cash", "card")],
)
def test_the_same_number_with_other_content_is_refused(ledger, old, new):
    other = FIRST.replace(old, new)
    [clash] = faults(ledger, "cage", saved(CAGE, FIRST, other), "rows_refused")
    assert "other content in row" in clash
    ledger.import_cage(saved(CAGE, FIRST))
    [fault] = faults(ledger, "cage", saved(CAGE, SECOND, other), "rows_refused")
    assert fault.startswith("Row 3, column slip: Slip 1 is there with other content as #")


def test_every_faulty_row_is_listed_whether_not_understood_or_refused(ledger):
    ledger.add_player("007")
    sheet = saved(
        CAGE,
        FIRST,
        "2,2026-03-04 15:01,ann,buy-in,0,chips,",
        "3,2026-03-04 14:00,7,buy-in,5,,T9",
        "4,2026-03-04 14:00,anne,cash-out,5,,T1",
        "5,2026-03-04 14:00,ann,cash-out,-5,,",
    )
    found = faults(ledger, "cage", sheet, "bad_rows")
    assert [place.split()[1::2] for place in places(found)] == [
        *(["3,", "time"], ["3,", "amount"], ["3,", "tender"], ["4,", "player"], ["4,", "table"]),
        *(["5,", "player"], ["5,", "table"], ["6,", "amount"]),
    ]
    assert "drop the zeros of 007" in found[3]
    assert "Did you mean ann?" in found[5]


def test_a_dry_run_gives_the_same_answer_and_writes_nothing(ledger):
    sheet, head = saved(CAGE, FIRST, "2,2026-03-04 14:00,bo,cash-out,2000"), ledger.info().head
    rehearsed = ledger.import_cage(sheet, dry_run=True)
    assert (rehearsed.irregularities, ledger.info().head) == (1, head)
    done = ledger.import_cage(sheet)
    assert rehearsed == done.model_copy(update={"dry_run": True, "position": None})


def test_a_ref_gives_the_first_answer_again_and_stands_for_one_sheet(ledger):
    rows = "1,2026-03-04 14:00,ann,buy-in,9500", "2,2026-03-04 14:00,bo,cash-out,2000"
    done = ledger.import_cage(saved(CAGE, *rows), ref="monday")
    ledger.identify_player("ann", document="passport 1")
    ledger.buy_in("ann", dollars(50))
    assert len(done.warnings) == 2
    assert ledger.import_cage("sheet.csv", ref="monday") == done
    with refused("ref_reused"):
        ledger.import_cage(saved(CAGE, "3,2026-03-04 14:00,ann,buy-in,5"), ref="monday")


def test_cash_that_crosses_the_reportable_line_is_warned_of(ledger):
    at_the_line = "1,2026-03-04 14:00,ann,buy-in,9000", "2,2026-03-04 14:00,ann,buy-in,50,card"
    assert ledger.import_cage(saved(CAGE, *at_the_line)).warnings == ()
    assert ledger.import_cage(saved(CAGE, "3,2026-03-04 07:00,ann,buy-in,0.01")).warnings == (
        "Reportable: ann's cash in for 2026-03-04 is now 10,000.01, above 10,000.00.",
    )


def test_a_year_that_looks_mistyped_is_warned_of(ledger):
    assert ledger.import_cage(saved(CAGE, "3,2025-12-04 14:00,bo,buy-in,5")).warnings == ()
    sheet = saved(CAGE, FIRST.replace("2026", "2025"), SECOND)
    assert ledger.import_cage(sheet, dry_run=True).warnings == (
        "The sheet goes back to 2025-03-04, over 90 days. Check the year.",
    )


def test_only_a_supervisor_or_a_manager_imports(staffed):
    staffed.sign_in("cashier", "cashier-pin")
    faults(staffed, "cage", saved(CAGE, FIRST), "not_permitted")
    staffed.sign_in("supervisor", "supervisor-pin")
    assert staffed.import_cage("sheet.csv").added == 1
    assert staffed.audit().ok
