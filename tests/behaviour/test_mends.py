import pytest

from reddog_ledger import Ledger
from reddog_ledger.game.shuffle import top_cards
from tests.support import balances, deal_a_spread, dollars, nets, play, refused


@pytest.fixture
def ledger(ledger: Ledger):
    """After every kind of mending, the audit is clean and a rebuild changes nothing."""
    yield ledger
    assert ledger.audit().findings == ()
    before = ledger.daily_report(), ledger.bankrolls(), ledger.hands(), ledger.exceptions_report()
    ledger.rebuild()
    assert before == (
        *(ledger.daily_report(), ledger.bankrolls()),
        *(ledger.hands(), ledger.exceptions_report()),
    )


def test_voiding_an_open_hand_returns_its_stakes_and_shows_what_it_would_have_paid(ledger):
    dealt = deal_a_spread(ledger)
    before = dealt.seats[0].balance + dollars(5)
    ledger.raise_bet("T2", "ann")
    hand = ledger.void(dealt.hand, reason="Fire alarm")
    assert (hand.status, hand.seats[0].net, hand.seats[0].balance) == ("void", 0, before)
    cards = top_cards(bytes.fromhex(hand.seed), "", 1)
    real = play(ledger, " ".join(cards), {"ann": 5}, raises=["ann"])
    assert ledger.replay(hand.hand).would_have_paid[0].net == real.seats[0].net


def test_voiding_a_settled_hand_takes_it_out_of_the_day_once(ledger):
    play(ledger, "5h 9c 7d", {"ann": 25, "bo": 10}, raises=["ann"])
    ledger.void("T1-1", reason="Misdeal")
    report = ledger.daily_report()
    assert (balances(ledger), report.hands, report.win) == ({"ann": 1_000, "bo": 1_000}, 0, 0)
    assert [event.type for event in ledger.hand("T1-1").events][-2:] == ["Settled", "HandVoided"]
    with refused("already_void"):
        ledger.void("T1-1", reason="Again")
    with refused("already_void"):
        ledger.correct("T1-1", antes={"ann": dollars(5)}, reason="Again")


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"cards": ["5h", "9c", "Kd"]}, {"ann": -50, "bo": -10}),
        ({"cards": ["6h", "8c"]}, {"ann": 250, "bo": 50}),
        ({"cards": ["7h", "7c"]}, {"ann": 275, "bo": 110}),
        ({"cards": ["8h", "9c"]}, {"ann": 0, "bo": 0}),
        ({"antes": {"ann": 50_00}}, {"ann": 200, "bo": 20}),
        ({"antes": {"bo": 0}}, {"ann": 100}),
        ({"raises": {"BO": 10_00}}, {"ann": 100, "bo": 40}),
        ({"raises": {"ann": 0}}, {"ann": 50, "bo": 20}),
    ],
)
def test_a_correction_settles_again_and_posts_the_difference_to_table_win(ledger, change, expected):
    play(ledger, "5h 9c 7d", {"ann": 25, "bo": 10}, raises=["ann"])
    assert nets(ledger.correct("T1-1", **change, reason="Miskeyed")) == expected
    assert balances(ledger) == {name: 1_000 + expected.get(name, 0) for name in ("ann", "bo")}
    report = ledger.daily_report()
    assert (report.hands, report.win) == (1, -dollars(sum(expected.values())))


def test_corrections_can_follow_each_other_and_end_in_a_void(ledger):
    play(ledger, "5h 9c Kd", {"ann": 25})
    ledger.correct("T1-1", ["5h", "9c", "7d"], reason="Miskeyed")
    ledger.correct("T1-1", antes={"ann": 0, "bo": dollars(25)}, reason="Wrong player")
    assert balances(ledger) == {"ann": 1_000, "bo": 1_050}
    ledger.void("T1-1", reason="Nobody agrees")
    assert balances(ledger) == {"ann": 1_000, "bo": 1_000}


def test_if_a_needed_third_card_was_never_drawn_the_correction_must_give_it(ledger):
    play(ledger, "8h 9c", {"ann": 25})
    with refused("must_void", "reddog correct T1-1 5h 9c CARD"):
        ledger.correct("T1-1", ["5h", "9c"], reason="Miskeyed")


def test_seeded_cards_never_change(ledger):
    hand = deal_a_spread(ledger)
    with refused("not_settled"):
        ledger.correct(hand.hand, antes={"ann": dollars(10)}, reason="Early")
    first, second, third = ledger.draw("T2").cards
    with refused("wrong_cards", "came from its seed"):
        ledger.correct(hand.hand, ["7d"], reason="x")
    with refused("seeded_cards"):
        ledger.correct(hand.hand, [first, third, second], reason="Wishful")
    assert ledger.correct(hand.hand, raises={"ann": dollars(5)}, reason="Unkeyed").seats[0].raised


def test_a_player_who_has_cashed_out_owes_and_cannot_ante_until_it_is_covered(ledger):
    play(ledger, "5h 9c 7d", {"ann": 25})
    ledger.cash_out("ann", None)
    ledger.void("T1-1", reason="Misdeal")
    with refused("player_owes", "ann owes 50.00"):
        ledger.ante("T1", "ann", dollars(5))
    ledger.buy_in("ann", dollars(55))
    assert ledger.ante("T1", "ann", dollars(5)).seats[0].balance == 0


def test_a_buy_in_cash_out_or_tip_is_reversed_once_only(ledger):
    entries = [
        ledger.buy_in("ann", dollars(300), table="T1"),
        ledger.cash_out("ann", dollars(20)),
        ledger.tip("T1", "ann", dollars(5)),
    ]
    for entry in entries:
        reversal = ledger.reverse(entry.position, reason="Wrong player")
        with refused("already_reversed"):
            ledger.reverse(entry.position, reason="Again")
        with refused("not_reversible"):
            ledger.reverse(reversal.position, reason="Back again")
    assert (balances(ledger)["ann"], ledger.daily_report().tables[0].buy_ins) == (1_000, 0)
    with refused("unknown_record"):
        ledger.reverse(10**15, reason="Mistyped")


def test_an_adjustment_pays_or_charges_outside_table_win(ledger):
    ledger.adjust("ann", dollars(30), reason="Goodwill", as_paid=True)
    charged = ledger.adjust("bo", dollars(1_010), charge=True, reason="Bounced check", as_paid=True)
    assert (balances(ledger), ledger.daily_report().win) == ({"ann": 1_030, "bo": -10}, 0)
    assert "bo owes 10.00" in charged.warnings[0]
    with refused("empty_text"):
        ledger.adjust("ann", dollars(30), reason="  ")
