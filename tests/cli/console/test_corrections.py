import pytest

from reddog_cli.console.shift import Shift
from tests.cli.console.support import at_the_screen, attended, lose_an_answer, say, turned_down
from tests.support import balances, debts, nets, play, refused


@pytest.fixture
def shift(ledger):
    shift = Shift(ledger, "T1")
    say(shift, "a ann 25 bo 10", "d 5h 9c", "r 1", "t 7d")
    return shift


def test_a_correction_says_which_chips_to_move(shift, ledger):
    say(shift, " ", "correct 5h 9c Kd")
    assert shift.question.about == "Correct T1-1 to 5♥ 9♣ K♦"
    assert say(shift, "Misread").text == "T1-1 is corrected. Take from ann 150, bo 30."
    assert ledger.audit().ok


def test_a_corrected_bet_for_the_dealer_comes_out_of_the_tip_box(shift):
    say(shift, "1/d 5", "d 5h 9c", "t 7d")
    assert say(shift, "correct 5h 9c Kd", "Misread").text.endswith("Take 15 out of the tip box.")


def test_a_raise_that_nobody_keyed_follows_the_true_ante(shift):
    reply = say(shift, "correct 1 --ante 2=20 --raise bo --reason Missed it")
    assert nets(reply.hand) == {"ann": 100, "bo": 80}
    assert reply.text.endswith("Pay bo 60.")


def test_a_void_is_of_the_hand_that_was_showing_when_it_was_asked_for(shift, ledger):
    say(shift, "void")
    ledger.ante("T1", "bo", 5_00)
    assert say(shift, "Wrong shoe").hand.hand == "T1-1"


def test_a_buy_in_is_reversed_by_the_number_on_its_receipt(shift, ledger):
    number = say(shift, "b 1 500").text.split()[0]
    say(shift, f"reverse {number}", "Wrong seat")
    assert balances(ledger)["ann"] == 1_100


def test_a_cancelled_mend_writes_nothing(shift, ledger):
    records = ledger.info().records
    say(shift, "void")
    shift.cancel()
    assert shift.handle_line("Wrong shoe").error.code == "unknown_command"
    assert ledger.info().records == records


def test_with_controls_on_a_mend_takes_a_supervisors_own_pin(staffed):
    play(staffed, "5h 9c 7d", {"ann": 25})
    shift = Shift(staffed, "T1")
    say(shift, "dealer dealer", "dealer-pin", "void", "Wrong shoe")
    assert shift.handle_line("dealer").error.code == "self_approval"
    say(shift, "void", "Wrong shoe", "supervisor")
    assert shift.handle_line("dealer-pin").error.code == "wrong_pin"
    assert shift.question.secret
    say(shift, "supervisor-pin")
    void = staffed.hand("T1-1").events[-1]
    assert (void.type, void.by, void.approver) == ("HandVoided", "dealer", "supervisor")
    say(shift, "reverse 3 --reason Again")
    assert shift.question.prompt == "Supervisor's id"


def test_a_locked_console_obeys_nobody_until_someone_signs_in(shift, staffed):
    say(shift, "lock")
    shift.cancel()
    assert shift.handle_line("again").error.code == "unknown_staff"
    assert shift.locked
    say(shift, "dealer", "", "dealer-pin", " ")
    assert staffed.hand("T1-2").events[-1].by == "dealer"


def test_a_long_list_of_chips_to_move_is_never_cut_short(shift, ledger):
    players = [f"601100099013942{seat}" for seat in range(7)]
    for player in players:
        ledger.add_player(player)
        ledger.buy_in(player, 100_00)
    play(ledger, "5h 9c 7d", dict.fromkeys(players, 100))
    seen = at_the_screen(ledger, "T1", lambda dealer: dealer.types("correct 5h 9c Kd\rMisread\r"))
    assert all(f"{player} 300" in " ".join(seen.split()) for player in players)


@pytest.mark.parametrize(
    "line",
    ["correct 5h 9c 7d", "correct --ante 1=500", "void 9", "reverse 1", "fill 7x3", "limits 50 10"],
)
def test_nobody_is_asked_anything_for_what_cannot_succeed(shift, staffed, line):
    say(shift, "dealer dealer", "dealer-pin")
    shift.attend()
    assert shift.handle_line(line).error.code != "not_permitted"
    assert shift.question is None


def test_mistyped_cards_are_retyped_before_the_third(shift, ledger):
    say(shift, " ", "d 5h 9c")
    assert "retype" in shift.handle_line("correct 5h 9d 7c --reason Misread").text
    say(shift, "retype 5h Qc", "Misread")
    assert nets(say(shift, "t Jd").hand) == {"ann": 25, "bo": 10}


def test_a_void_is_advised_only_where_no_correction_will_do(shift):
    say(shift, " ", "d Qs Kd")
    assert "void" in shift.handle_line("correct 2s Kd --reason Misread").text
    say(shift, " ", "d 5h 9c")
    for line in ("correct 5h 9d 7c --reason x", "close 5,000", "1 50", "d 5h 9d", "u 1"):
        reply = shift.handle_line(line)
        assert reply.error
        assert "void" not in reply.text


@pytest.mark.parametrize("written", [True, False])
def test_a_void_whose_answer_was_lost_is_sent_again(shift, ledger, monkeypatch, written):
    lose_an_answer(monkeypatch, ledger, "execute", written=written)
    shift.attend()
    say(shift, "void")
    assert shift.handle_line("Wrong shoe").error.code == "connection_lost"
    assert say(shift, "void", "Wrong shoe").hand.status == "void"


def test_only_those_who_may_deal_take_the_table(staffed):
    shift = Shift(staffed, "T1")
    say(shift, "dealer dealer", "dealer-pin")
    reply = shift.handle_line("dealer cashier")
    reply = reply if reply.error else shift.handle_line("cashier-pin")
    assert (reply.error.code, staffed.by) == ("not_permitted", "dealer")
    staffed.sign_in("auditor", "auditor-pin")
    with refused("not_permitted"):
        shift.attend()


@pytest.mark.parametrize(
    ("answer", "paid", "owed"),
    [("m", True, {}), ("R", False, {}), ("o", False, {"ann": -100, "bo": -20})],
)
def test_a_mend_after_a_count_asks_whether_chips_move_now(shift, ledger, answer, paid, owed):
    say(shift, "count 4,880")
    shift.attend()
    say(shift, "void 1 --reason Misdeal", "")
    assert shift.question.prompt.startswith("Do the chips move now")
    say(shift, answer)
    assert ("through the tray" in ledger.hand("T1-1").events[-1].summary) == paid
    assert debts(ledger) == owed


def test_a_pipe_names_the_tray_with_a_flag(shift, ledger):
    say(shift, "count 4,880")
    say(shift, "correct 1 --raise bo --from-tray t1 --reason Missed it")
    assert ledger.hand("T1-1").events[-1].summary.endswith("through the tray at T1")


def test_a_mend_from_the_tray_whose_answer_was_lost_is_sent_again(shift, ledger, monkeypatch):
    say(shift, "count 4,880")
    lose_an_answer(monkeypatch, ledger, "execute", written=True)
    shift.attend()
    say(shift, "void 1 --reason Misdeal")
    assert shift.handle_line("m").error.code == "connection_lost"
    assert say(shift, "void 1 --reason Misdeal").hand.status == "void"


def test_someone_who_may_not_approve_is_not_asked_for_a_pin(staffed):
    play(staffed, "5h 9c 7d", {"ann": 10})
    staffed.sign_in("dealer", "dealer-pin")
    shift = attended(staffed)
    say(shift, "void --reason Misdeal")
    assert (turned_down(shift, "cashier"), shift.question) == ("not_permitted", None)


def test_an_underpayment_is_owed_until_the_dealer_pays_it(shift, ledger):
    say(shift, "underpaid ann 20 --reason Miscounted")
    assert debts(ledger) == {"ann": 20}
    assert "20" in say(shift, "check 4,880").text
    say(shift, "pay ann", "ann 25")
    assert (debts(ledger), ledger.latest_hand("T1").seats[0].ante) == ({}, 25_00)
