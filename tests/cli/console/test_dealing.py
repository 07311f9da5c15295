import pytest

from reddog_cli.console.shift import Shift
from tests.cli.console.support import SEVEN, antes, fill_the_table, lose_an_answer, say
from tests.support import balances, dollars, nets


@pytest.fixture
def shift(ledger):
    return Shift(ledger, "t1")


def seats(ledger):
    return [player or "-" for player in ledger.table("T1").seats[:3]]


def test_an_ante_by_a_standing_player_takes_a_free_seat(shift, ledger):
    say(shift, "s bo 2", "ante ANN 25")
    assert seats(ledger) == ["ann", "bo", "-"]


def test_an_eighth_player_gets_neither_a_seat_nor_a_bet(shift, ledger):
    fill_the_table(ledger, "T1")
    assert say(shift, "add hal").text == "hal added. There is no free seat."
    say(shift, "b hal 100")
    assert [shift.handle_line(line).error.code for line in ("a hal 5", "s hal")] == [
        "table_full"
    ] * 2
    assert ledger.latest_hand("T1") is None


def test_an_ante_entered_elsewhere_is_always_given_a_place(shift, ledger):
    fill_the_table(ledger, "T1")
    ledger.add_player("hal")
    ledger.buy_in("hal", dollars(100))
    ledger.antes("T1", {"ann": dollars(5), "hal": dollars(5)})
    assert nets(say(shift, "d 5h 9c", "r 2", "t 7d").hand) == {"ann": 10, "hal": 20}
    assert ledger.table("T1").seats == ("ann", "hal", *SEVEN[2:])


def test_a_player_moves_only_to_a_free_seat_and_leaves_only_without_a_stake(shift, ledger):
    say(shift, "a ann 5", "s bo", "s 1 3")
    assert shift.handle_line("s bo 3").error.code == "seat_taken"
    assert shift.handle_line("u 3").error.code == "live_stake"
    say(shift, "3 0", "u 3")
    assert seats(ledger) == ["-", "bo", "-"]


def test_a_new_player_is_seated_and_buys_in_to_this_tables_drop(shift, ledger):
    reply = say(shift, "add cy Cy Young", "b 1 200 card", "tip 1 5")
    assert reply.text.endswith("cy tips 5.00 at T1. Bankroll 195.")
    assert ledger.bankroll("cy").name == "Cy Young"
    assert "(card) at T1" in say(shift, "b cy 5 card").text


def test_space_repeats_the_antes_of_those_still_seated(shift, ledger):
    say(shift, "a ann 25 bo 10", "d Qs Kd", "u bo", " ")
    assert antes(ledger) == {"ann": 25}


def test_space_leaves_a_changed_ante_alone_and_a_second_space_writes_nothing(shift, ledger):
    say(shift, "a ann 25 bo 10", "d Qs Kd", "1 50", " ")
    records = ledger.info().records
    say(shift, " ")
    assert (antes(ledger), ledger.info().records) == ({"ann": 50, "bo": 10}, records)


def test_a_player_who_is_short_does_not_hold_up_the_others(shift, ledger):
    say(shift, "a ann 25 bo 10", "d Qs Kd")
    ledger.cash_out("ann", dollars(990))
    assert shift.handle_line(" ").text.startswith(
        "Antes repeated, but not for seat 1. ann has 10.00"
    )
    assert antes(ledger) == {"bo": 10}


def test_a_new_console_picks_up_the_hand_the_seats_and_the_last_antes(shift, ledger):
    say(shift, "s bo 5", "5 10", "d 5h 9c")
    assert nets(say(Shift(ledger, "T1"), "r 5", "t 7d").hand) == {"bo": 40}
    say(Shift(ledger, "T1"), " ")
    assert antes(ledger) == {"bo": 10}


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("t 7d", "No cards are showing on T1. Next: SEAT AMOUNT, or d CARD CARD"),
        ("d", "T1 deals physical cards, so deal needs 2 typed. Next: SEAT AMOUNT, or d CARD CARD"),
        ("a anne 5", "There is no player anne. Did you mean ann? If they are new: add PLAYER"),
        ("tip 1 2,000", "ann has 995.00, and that takes 2,000.00. Make it smaller. To buy in"),
        ("4 5", "Seat 4 is empty."),
        ("a 1 5 ann 6", "ann is named twice."),
    ],
)
def test_a_refusal_writes_nothing_and_advises_the_consoles_own_keys(shift, ledger, line, said):
    say(shift, "a ann 5")
    records, text = ledger.info().records, shift.handle_line(line).text
    assert text.startswith(said)
    assert "reddog" not in text
    assert ledger.info().records == records


def test_a_table_closed_from_elsewhere_is_opened_again_here(shift, ledger):
    ledger.close_table("T1")
    assert shift.handle_line("1 5").error.code == "table_closed"
    say(Shift(ledger, "T1"), "open 5,000", "a ann 5")
    assert antes(ledger) == {"ann": 5}


@pytest.mark.parametrize("line", ["c 3 all", "c ann ALL", "c 1 50", "c ann 1,000 check"])
def test_a_cut_that_reads_as_a_cash_out_deals_nothing(ledger, line):
    shift = Shift(ledger, "T2")
    say(shift, "a ann 5")
    assert "cash-out" in shift.handle_line(line).text
    assert ledger.latest_hand("T2").cards == ()


@pytest.mark.parametrize("line", ["c lucky 7", "c 7", "c 3 wishes", "cut 3 all"])
def test_any_other_cut_deals(ledger, line):
    assert say(Shift(ledger, "T2"), "a ann 5", line).hand.cut == line.split(maxsplit=1)[1]


def test_space_repeats_a_second_spot_but_not_a_bet_for_the_dealer(shift, ledger):
    say(shift, "a ann 25 ann/2 10 ann/d 5", "d Qs Kd", " ")
    assert antes(ledger) == {"ann": 25, "ann/2": 10}


def test_a_winning_bet_for_the_dealer_goes_to_the_tip_box_with_its_stake(shift, ledger):
    reply = say(shift, "a ann 25 ann/d 5", "d 5h 9c", "r 1/d", "t 7d")
    assert reply.text == "T1-1 settled: pay 70 in all. 30 goes in the tip box."
    assert balances(ledger)["ann"] == 1_040


def test_a_raise_is_taken_back_before_the_third_card(shift):
    reply = say(shift, "a ann 25 bo 10", "d 5h 9c", "r 1", "r 1=0 2")
    assert reply.text == "Raise: bo 10. Raise taken back: ann."
    assert nets(say(shift, "t 7d").hand) == {"ann": 50, "bo": 40}


@pytest.mark.parametrize("written", [True, False])
def test_a_buy_in_whose_answer_was_lost_is_entered_once(shift, ledger, monkeypatch, written):
    lose_an_answer(monkeypatch, ledger, "execute", written=written)
    assert "Send the same line again" in shift.handle_line("b ann 100").text
    shift.handle_line("nonsense")
    say(shift, "buy-in ann 100")
    assert balances(ledger)["ann"] == 1_100
    say(shift, "b ann 100")
    assert balances(ledger)["ann"] == 1_200


def test_a_lost_deal_is_not_mistaken_for_the_next_hands(shift, ledger, monkeypatch):
    say(shift, "a ann 5")
    lose_an_answer(monkeypatch, ledger, "deal", written=True)
    assert shift.handle_line("d Qs Kd").error.code == "connection_lost"
    assert say(shift, " ", "d Qs Kd").hand.hand == "T1-2"
