import pytest

from tests.sheets.saving import faults, places, saved
from tests.support import balances

pytestmark = pytest.mark.usefixtures("clock", "path")


def sheet(*seats):
    """Each is `player,spot,ante,raise,paid`, in a hand that pays 2 to 1."""
    header = "table,hand,time,card1,card2,card3,player,Spot,ante,raise,paid"
    return saved(header, *(f"T1,17,2026-03-04 14:00,5h,9c,7d,{seat}" for seat in seats))


@pytest.mark.parametrize(
    ("first", "second", "dealer"),
    [("", "2", "dealer"), ("1.0", "Spot 2", "For the Dealer"), ("3", "4", "toke")],
)
def test_a_sheet_holds_second_spots_and_bets_for_the_dealer(ledger, first, second, dealer):
    seats = f"ann,{second},10,yes,40", f"ann,{first},25,,50", f"ann,{dealer},1,,2"
    assert ledger.import_hands(sheet(*seats)).warnings == ()
    bets = [(seat.spot, seat.ante, seat.raised) for seat in ledger.hand("T1-1").seats]
    assert bets == [("2", 10_00, 10_00), (None, 25_00, 0), ("dealer", 1_00, 0)]
    assert (balances(ledger)["ann"], ledger.daily_report().tips[0].tips) == (1_089, 3_00)
    assert ledger.import_hands(sheet(*reversed(seats))).skipped == 1
    assert ledger.audit().ok


def test_a_column_of_seat_numbers_makes_no_second_spots_and_may_come_and_go(ledger):
    ledger.import_hands(sheet("ann,1,10,,", "bo,2,10,,"))
    assert [seat.spot for seat in ledger.hand("T1-1").seats] == [None, None]
    assert ledger.import_hands(sheet("ann,,10,,", "bo,,10,,")).skipped == 1
    changed = faults(ledger, "hands", sheet("ann,,10,,", "bo,dealer,10,,"), "rows_refused")
    assert places(changed) == ["Row 2, column hand"]


@pytest.mark.parametrize(
    ("spots", "place"),
    [
        (["", ""], "Row 3, column player"),
        (["dealer", "dealer"], "Row 3, column player"),
        (["1", "2", "3"], "Row 4, column player"),
    ],
)
def test_a_spot_is_bet_once(ledger, spots, place):
    seats = (f"ann,{spot},10,," for spot in spots)
    assert places(faults(ledger, "hands", sheet(*seats), "rows_refused")) == [place]


def test_a_spot_that_is_not_understood_is_refused(ledger):
    found = faults(ledger, "hands", sheet("ann,delaer,10,,"), "bad_rows")
    assert places(found) == ["Row 2, column spot"]


def test_a_mispayment_names_its_spot(ledger):
    [warning] = ledger.import_hands(sheet("ann,,10,,20", "ann,2,10,,10")).warnings
    assert "ann (spot 2) was paid +10.00 on paper" in warning


def test_one_spots_winnings_do_not_cover_anothers_stake(ledger):
    ledger.add_player("cy")
    ledger.import_cage(saved("slip,time,player,type,amount", "1,2026-03-04 13:00,cy,buy-in,15"))
    ledger.import_hands(sheet("cy,,10,,", "cy,2,10,,"))
    assert "overdraft" in [line.kind for line in ledger.exceptions_report().exceptions]


@pytest.mark.parametrize("merged_first", [True, False])
def test_a_sheet_may_name_both_ids_of_one_person(ledger, merged_first):
    both = sheet("ann,,10,,20", "bo,,25,,25")
    if not merged_first:
        ledger.import_hands(both)
    ledger.merge_players("bo", "ann", reason="One person")
    assert ledger.import_hands(both).added == merged_first
    assert ledger.import_hands(both).skipped == 1
    assert balances(ledger) == {"ann": 2_070}
    assert "mispaid" in [line.kind for line in ledger.exceptions_report().exceptions]
