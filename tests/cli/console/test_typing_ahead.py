import pytest

from tests.cli.console.support import at_the_screen, attended, lose_an_answer, say, turned_down
from tests.support import balances, dollars, nets


@pytest.fixture
def short(ledger):
    """The cards are showing, and bo cannot cover a raise."""
    ledger.cash_out("bo", dollars(985))
    ledger.seat_players("T1", ["ann", "bo"])
    ledger.antes("T1", {"ann": dollars(25), "bo": dollars(10)})
    ledger.deal("T1", ["5h", "9c"])
    return ledger


def test_a_refused_raise_stays_on_the_screen_and_holds_the_third_card(short):
    async def scene(dealer):
        seen = await dealer.types("r 1 2\rt 7d\r d 2h Kc\rr 1\rt 7d\r")
        assert "✗ bo has 5.00" in seen
        assert [seat.raised for seat in short.latest_hand("T1").seats] == [0, 0]
        assert "✗" not in await dealer.acknowledges()
        await dealer.types("r 1\rt 7d\r")

    at_the_screen(short, "T1", scene)
    assert nets(short.hand("T1-1")) == {"ann": 100, "bo": 20}


def test_the_cause_of_a_refusal_can_be_put_right_before_it_is_acknowledged(short):
    shift = attended(short)
    say(shift, "r 1 2")
    assert shift.handle_line("n").error
    say(shift, "b 2 100", "r 1 2")
    assert turned_down(shift, "t 7d") == "refusal_unread"
    assert nets(say(shift, "t 7d").hand) == {"ann": 100, "bo": 40}


def test_a_line_that_is_no_command_holds_the_cards_too(short):
    shift = attended(short)
    shift.handle_line("rr 1")
    assert turned_down(shift, "t 7d") == "refusal_unread"


def test_a_player_left_out_of_the_repeated_antes_holds_the_deal(short):
    shift = attended(short)
    say(shift, "t Kd")
    assert shift.handle_line(" ").error
    assert turned_down(shift, "d 5h 9c") == "refusal_unread"


def test_a_line_typed_ahead_is_no_yes_to_a_large_amount(short):
    shift = attended(short)
    say(shift, "b 1 96385074")
    assert shift.handle_line("r 1").error.code == "not_confirmed"
    assert turned_down(shift, "t 7d") == "refusal_unread"
    assert balances(short)["ann"] == 975


def test_a_draw_whose_answer_was_lost_is_sent_again_with_no_acknowledgement(short, monkeypatch):
    shift = attended(short)
    lose_an_answer(monkeypatch, short, "draw", written=True)
    assert shift.handle_line("t 7d").error.code == "connection_lost"
    assert say(shift, "t 7d").hand.status == "settled"


@pytest.mark.parametrize(("key", "raised"), [("y", 10_00), ("n", 0)])
def test_one_key_says_whether_the_chips_for_a_raise_are_there(short, key, raised):
    async def scene(dealer):
        assert "Are the chips there" in await dealer.types("r 2\r")
        await dealer.types(key)

    at_the_screen(short, "T1", scene)
    assert short.latest_hand("T1").seats[1].raised == raised
