from datetime import timedelta

import pytest

from reddog_ledger.store import log
from tests.sheets.saving import HANDS, faults, places, records, saved
from tests.support import balances, dollars, nets, play

pytestmark = pytest.mark.usefixtures("clock")

ANN = "T1,17,2026-03-04 14:00,ann,25,yes,5h,9c,7d,100"
BO = "T1,17,2026-03-04 14:00,bo,10,no,5h,9c,7d,20"


def test_a_paper_hand_makes_the_events_of_the_same_hand_played_live(ledger):
    play(ledger, "5h 9c 7d", {"ann": 25, "bo": 10}, ["ann"])
    assert ledger.import_hands(saved(HANDS, ANN, BO), accept=["live"]).win == dollars(-120)
    live, paper = ([r for r in records(ledger) if r.stream == f"hand/T1-{n}"] for n in (1, 2))
    assert [record.event for record in paper] == [record.event for record in live]
    assert {record.paper.number for record in paper} == {"17"}
    assert ledger.audit().ok


def test_paper_hands_take_the_next_numbers_and_leave_a_live_hand_alone(ledger, monkeypatch):
    monkeypatch.setattr(log, "PAGE", 4)
    ledger.ante("T1", "ann", dollars(5))
    rows = [f"T1,{n},2026-03-04 14:0{n},bo,{n}0,,2h,Kc,7d" for n in (3, 1, 2)]
    ledger.import_hands(saved(HANDS, *rows))
    assert [nets(ledger.hand(f"T1-{n}"))["bo"] for n in (2, 3, 4)] == [10, 20, 30]
    assert ledger.deal("T1", ["Qs", "Kd"]).hand == "T1-1"
    assert ledger.ante("T1", "ann", dollars(5)).hand == "T1-5"
    assert ledger.audit().ok


def test_a_closed_table_takes_paper_hands_into_its_period(ledger):
    ledger.close_table("T1", tray=dollars(4_880))
    assert ledger.drop("T1", 0).over_short == dollars(-120)
    ledger.import_hands(saved(HANDS, ANN, BO))
    assert ledger.drop("T1", 0).over_short == 0
    assert ledger.audit().ok


def test_a_hand_is_known_by_its_table_day_and_number(ledger):
    ledger.open_table("T3", cards="physical")
    ledger.import_hands(saved(HANDS, ANN, BO))
    others = ANN.replace("T1", "T3"), ANN.replace("03-04", "03-03"), ANN.replace("17", "18")
    done = ledger.import_hands(saved(HANDS, BO, *others, ANN.replace("17", "t1-017")))
    assert (done.added, done.skipped) == (3, 1)
    assert ledger.import_hands("sheet.csv").position is None


def test_the_paid_column_is_other_content_only_where_it_differs_from_the_rules(ledger):
    ledger.import_hands(saved(HANDS, ANN))
    assert ledger.import_hands(saved(HANDS, ANN.removesuffix("100"))).skipped == 1
    faults(ledger, "hands", saved(HANDS, ANN.replace("100", "90")), "rows_refused")


@pytest.mark.parametrize("rows", [[ANN], [ANN.replace("yes", "no"), BO]])
def test_the_same_hand_with_other_seats_is_refused(ledger, rows):
    ledger.import_hands(saved(HANDS, ANN, BO))
    [fault] = faults(ledger, "hands", saved(HANDS, *rows), "rows_refused")
    assert fault.startswith("Row 2, column hand: Hand 17 of 2026-03-04 was imported as T1-1")


@pytest.mark.parametrize("second", [",,,bo,10,no,,,,20", "T1,17,,bo,10"])
def test_what_the_seats_share_may_be_written_once(ledger, second):
    assert ledger.import_hands(saved(HANDS, ANN, second)).added == 1
    assert nets(ledger.hand("T1-1")) == {"ann": 100, "bo": 20}


def test_a_hand_timed_either_side_of_the_days_start_is_one_hand(ledger):
    rows = ANN.replace("14:00", "05:59"), BO.replace("14:00", "06:00")
    done = ledger.import_hands(saved(HANDS, *rows))
    assert (done.added, str(done.last_day)) == (1, "2026-03-03")


@pytest.mark.parametrize(
    ("rest", "column", "cause"),
    [
        ("yes,8c,8d,8h", "raise", "ann cannot raise: 8♣ 8♦ is a pair."),
        ("yes,Qs,Kd,", "raise", "ann cannot raise: Q♠ K♦ is consecutive."),
        ("no,Qs,Kd,2c", "card3", "Q♠ K♦ is consecutive, so no third card is drawn."),
        ("no,5h,9c,", "card3", "5♥ 9♣ is a spread of 3, which takes a third card."),
        ("no,5h,5h,2c", "card2", "5♥ cannot come 2 times from 1 deck."),
        ("no,5h,9c,9c", "card3", "9♣ cannot come 2 times from 1 deck."),
    ],
)
def test_a_hand_that_could_not_have_been_dealt_is_refused(ledger, rest, column, cause):
    sheet = saved(HANDS, BO, f"T1,18,2026-03-04 14:05,ann,25,{rest}")
    assert faults(ledger, "hands", sheet, "rows_refused") == [f"Row 3, column {column}: {cause}"]


@pytest.mark.parametrize(
    ("rows", "code", "place"),
    [
        ([ANN.replace("T1", "T2")], "rows_refused", "Row 2, column table"),
        ([ANN, ANN], "rows_refused", "Row 3, column player"),
        ([ANN, BO.replace("7d", "8d")], "bad_rows", "Row 3, column card3"),
        ([ANN, BO.replace("14:00", "14:11")], "bad_rows", "Row 3, column time"),
        ([ANN, BO.replace("17", "")], "bad_rows", "Row 3, column hand"),
        ([ANN.replace("9c", "9x"), BO], "bad_rows", "Row 2, column card2"),
        ([ANN.replace("yes", "1"), BO.replace("no", "0")], "bad_rows", "Row 2, column raise"),
    ],
)
def test_a_fault_is_laid_at_its_own_cell_and_no_other(ledger, rows, code, place):
    assert places(faults(ledger, "hands", saved(HANDS, *rows), code)) == [place]


def test_a_table_has_seven_seats_on_paper_too(ledger):
    ledger.import_players(saved("id,name", *(f"p{n}" for n in range(8))))
    sheet = saved(HANDS, *(ANN.replace("ann", f"p{n}") for n in range(8)))
    assert places(faults(ledger, "hands", sheet, "rows_refused")) == ["Row 9, column player"]


def test_a_hand_of_a_closed_day_leaves_that_days_figures_alone(empty, clock):
    empty.add_player("ann")
    empty.open_table("T1", cards="physical", tray=dollars(500))
    empty.close_table("T1", tray=dollars(400))
    empty.drop("T1", 0)
    clock.tick(timedelta(days=1))
    closed = empty.close_day().day
    assert empty.import_hands(saved(HANDS, ANN)).prior_day_items == 1
    assert (empty.daily_report(closed).hands, balances(empty)) == (0, {"ann": 100})
    assert empty.audit().ok
