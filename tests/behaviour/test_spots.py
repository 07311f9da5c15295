"""Second spots, bets for the dealer, and what can be put right before the third card."""

import pytest

from reddog_ledger import verify
from tests.scenes import exceptions
from tests.support import balances, dollars, play, refused

pytestmark = pytest.mark.usefixtures("path")


def bets(hand):
    return {(seat.player, seat.spot): (seat.ante / 100, seat.raised / 100) for seat in hand.seats}


def tips(ledger):
    return sum(row.tips for row in ledger.daily_report().tips) / 100


def kinds_of_exception(ledger):
    return [line.kind for line in exceptions(ledger)]


def test_each_spot_is_raised_and_paid_by_itself(ledger):
    hand = play(ledger, "5h 9c 7d", {"ann": 10, "ann/2": 25}, raises=["ann/2"])
    assert [(seat.spot, seat.net) for seat in hand.seats] == [(None, 20_00), ("2", 100_00)]
    assert balances(ledger)["ann"] == 1_120


@pytest.mark.parametrize(
    ("cards", "left", "tipped"),
    [("5h 9c 7d", 995, 15), ("8c 8d 8h", 995, 60), ("5h 9c Kd", 995, 0), ("Qs Kd", 1_000, 0)],
)
def test_a_bet_for_the_dealer_is_tipped_if_it_wins_and_returned_on_a_push(
    ledger, cards, left, tipped
):
    play(ledger, cards, {"ann/dealer": 5})
    assert (balances(ledger)["ann"], tips(ledger)) == (left, tipped)


def test_a_correction_or_a_void_takes_the_dealers_winnings_back_from_the_tips(ledger):
    play(ledger, "5h 9c 7d", {"ann/dealer": 5})
    ledger.correct("T1-1", ["5h", "9c", "Kd"], reason="Misread")
    assert (balances(ledger)["ann"], tips(ledger)) == (995, 0)
    ledger.void(play(ledger, "5h 9c 7d", {"ann/dealer": 5}).hand, reason="Misdeal")
    assert (balances(ledger)["ann"], tips(ledger)) == (995, 0)


def test_a_second_spot_takes_a_seat_and_a_bet_for_the_dealer_does_not(ledger):
    guests = [ledger.guest("T1", dollars(5)).player for _ in range(5)]
    ledger.antes("T1", dict.fromkeys([*guests, "ann", "ann/2"], dollars(5)))
    with refused("table_full"):
        ledger.ante("T1", "bo", dollars(5), spot="2")
    assert len(ledger.ante("T1", "ann", dollars(1), spot="dealer").seats) == 8


def test_only_a_bet_for_the_dealer_may_be_under_the_minimum(ledger):
    with refused("outside_limits"):
        ledger.ante("T1", "ann", dollars(1), spot="2")
    with refused("outside_limits"):
        ledger.ante("T1", "ann", dollars(101), spot="dealer")


def test_one_bankroll_must_cover_all_of_a_players_spots(ledger):
    guest = ledger.guest("T1", dollars(30)).player
    with refused("insufficient_bankroll"):
        ledger.antes("T1", {guest: dollars(20), f"{guest}/2": dollars(20)})
    assert balances(ledger)[guest] == 30


def test_the_replay_evidence_and_statement_name_each_spot(ledger, reddog, tmp_path):
    reddog("""
        ante T1 ann 10
        ante T1 ann 25 --spot 2
        ante T1 ann 1 --spot dealer
        deal T1 5h 9c
        raise T1 ann --spot dealer
        draw T1 7d
        correct T1-1 --ante ann/2=20 --reason Miskeyed
        evidence T1-1 -o hand.html
    """)
    assert [seat["spot"] for seat in reddog.json("hand show T1-1")["seats"]] == [
        None,
        "2",
        "dealer",
    ]
    replay, statement = reddog.json("replay T1-1"), ledger.statement("ann")
    assert replay["ok"]
    for said in str(replay), str(statement), (tmp_path / "hand.html").read_text("utf-8"):
        assert "ann (spot 2) antes 25.00" in said
        assert "ann (for the dealer) raises 1.00" in said
    key = ledger.info().public_key
    assert "ann (for the dealer)" in reddog(f"verify hand.html --public-key {key}")
    assert bets(verify(ledger.evidence("T1-1"), public_key=key))["ann", "2"] == (20, 0)
    assert statement.movements[-1].summary.endswith("and 6.00 to the dealer")
    assert statement.closing == dollars(1_000 + 20 + 40 - 2)


def test_the_fairness_report_counts_a_players_spots_as_one_raise(ledger):
    play(ledger, "2h Kc 7d", {"ann": 10, "ann/2": 10}, raises=["ann", "ann/2"])
    report = ledger.fairness_report()
    assert report.win == dollars(-40)
    assert [(line.subject, line.out_of, line.actual) for line in report.raises] == [("ann", 1, 1)]


def test_a_raise_can_be_taken_back_until_the_third_card(ledger, reddog):
    reddog("ante T1 ann 10\ndeal T1 5h 9c\nraise T1 ann\nraise T1 ann=0")
    assert reddog.refusal("raise T1 ann=0") == (3, "not_raised")
    assert bets(ledger.draw("T1", "Kd")) == {("ann", None): (10, 0)}
    assert reddog.refusal("raise T1 ann=0") == (3, "out_of_turn")
    assert balances(ledger)["ann"] == 990
    assert kinds_of_exception(ledger) == ["raise withdrawn"]


def test_retyped_cards_decide_the_hand_and_the_wrong_ones_stay_in_the_log(ledger, reddog):
    reddog("ante T1 ann 10\ndeal T1 5h 9c\nraise T1 ann\nretype T1 5h Kc --reason Miskeyed")
    assert ledger.draw("T1", "Td").seats[0].net == dollars(20)
    assert "was 5♥ 9♣ (Miskeyed)" in exceptions(ledger)[0].summary
    assert reddog.refusal("retype T1 5h Qc --reason Late") == (3, "out_of_turn")
    assert ledger.audit().findings == ()


@pytest.mark.parametrize(("true", "status"), [("5h 6c", "settled"), ("5h 5c", "dealt")])
def test_raises_go_back_if_the_true_cards_allow_none(ledger, true, status):
    ledger.ante("T1", "ann", dollars(10))
    ledger.deal("T1", ["5h", "9c"])
    ledger.raise_bet("T1", "ann")
    hand = ledger.retype("T1", true.split(), reason="Miskeyed")
    assert (hand.status, bets(hand)) == (status, {("ann", None): (10, 0)})
    assert kinds_of_exception(ledger) == ["raise withdrawn", "cards retyped"]


def test_seeded_cards_are_never_retyped(ledger):
    with refused("seeded_cards"):
        ledger.retype("T2", ["5h", "9c"], reason="Wishful")


def test_limits_set_during_a_hand_apply_from_the_next(ledger):
    ledger.ante("T1", "ann", dollars(5))
    [warning] = ledger.change_rules("T1", min_ante=dollars(25)).warnings
    assert warning == "T1-1 keeps the limits that it opened with."
    with refused("live_stake"):
        ledger.change_rules("T1", pays=(6, 4, 2, 1))
    play(ledger, "Qs Kd", {"bo": 5})
    with refused("outside_limits"):
        ledger.ante("T1", "ann", dollars(5))
    assert verify(ledger.evidence("T1-1"), public_key=ledger.info().public_key).ok
