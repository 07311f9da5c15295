import io

import pytest

from reddog_ledger import Ledger, Unusable
from tests.support import balances, dollars, sql

HAND = "ante ann 25\na bo 10\nd 5h 9c\nr 1\ndraw 7d\n"


@pytest.fixture
def piped(ledger, reddog, monkeypatch):
    def pipe(lines, options="T1"):
        data = lines if isinstance(lines, bytes) else lines.encode()
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data), "ascii", newline="\n"))
        return reddog.attempt(f"console {options}")

    return pipe


def test_a_piped_hand_is_told_in_sentences(piped):
    ran = piped(HAND + "quit\ntip 1 5\n")
    assert (ran.status, ran.err) == (0, "")
    assert ran.out.splitlines()[2:] == [
        "Ante: ann 25.",
        "Ante: bo 10.",
        "5 of hearts and 9 of clubs: a spread of 3, pays 2 to 1.",
        "T1-1 dealt.",
        "Raise: ann 25.",
        "5 of hearts and 9 of clubs: a spread of 3, pays 2 to 1.",
        "Third card 7 of diamonds: players win.",
        "Seat 1, ann: pay 100 (1 of 100), bankroll 1,100.",
        "Seat 2, bo: pay 20 (2 of 10), bankroll 1,020.",
        "T1-1 settled: pay 120 in all.",
    ]


def test_the_commitment_is_told_once_and_before_the_cut(piped, ledger):
    out = piped("a ann 5\na bo 5\nc lucky\nt\n", "T2").out
    hand = ledger.latest_hand("T2")
    assert out.count(hand.commitment) == 1
    assert out.index(hand.commitment) < out.index(" of ") < out.index(hand.seed)


@pytest.mark.parametrize("ending", [" \r\n\r\n", "\r"])
def test_a_file_plays_the_same_however_it_was_saved(piped, ledger, ending):
    assert piped("\ufeff" + HAND.replace("\n", ending).rstrip()).err == ""
    assert balances(ledger) == {"ann": 1_100, "bo": 1_020}


@pytest.mark.parametrize(
    ("line", "status"),
    [(b"t 7d", 3), (b"[/x]", 2), (b"c \xff", 2), (b"c " + b"x" * 9_000, 2), (b"a [/x] 5", 2)],
    ids=["out of turn", "no command", "not UTF-8", "too long", "no id"],
)
def test_a_bad_line_is_told_in_one_line_and_nothing_after_it_is_played(piped, ledger, line, status):
    ran = piped(line + b"\n" + HAND.encode())
    assert (ran.status, len(ran.err.splitlines())) == (status, 1)
    assert ledger.latest_hand("T1") is None


def test_a_refusal_quotes_what_was_typed_even_if_it_looks_like_markup(piped):
    assert "'[/x]' is not a player id" in piped("a [/x] 5\n").err


def test_a_refused_raise_stops_a_pipe_with_the_hand_unsettled(piped, ledger):
    ran = piped("a ann 5\nd 5h 9c\nr 1 2\nt 7d\n")
    assert (ran.status, ledger.latest_hand("T1").status) == (3, "dealt")
    assert balances(ledger)["ann"] == 995
    for lines in ("oops\nt 7d\n", "void\n\nt 7d\n", "void\n"):
        assert piped(lines).status == 2
    assert piped("t 7d\n").status == 0


def test_a_pipe_is_not_asked_about_a_doubt_and_cannot_answer_one(piped, ledger):
    head = ledger.info().head
    ran = piped("b ann 6,000\nyes\n")
    assert (ran.status, ledger.info().head) == (3, head)
    assert "more than the tray at T1 should hold" in ran.err
    assert "--accept" not in ran.err
    assert "Is it right" not in ran.out


def test_a_pipe_shows_no_cash_flag(piped, ledger):
    ledger.fill("T1", dollars(5_000))
    stopped = piped("b ann 9,500\ntip ann 5\n")
    assert (stopped.status, stopped.err) == (3, "Call the supervisor.\n")
    ledger.identify_player("ann", document="Passport 1")
    ran = piped("b ann 9,500\ntip ann 5\n")
    assert "Reportable" not in ran.out + ran.err
    assert balances(ledger)["ann"] == 10_495


def test_the_reason_for_a_refused_correction_is_not_run_as_a_command(piped, ledger):
    assert len(piped(HAND + "correct 5h 9c 7d\nagain\n").err.splitlines()) == 1
    assert ledger.latest_hand("T1").hand == "T1-1"


def test_a_pipe_is_refused_at_a_closed_table(piped, ledger):
    ledger.close_table("T1")
    assert piped(HAND).status == 3


def test_further_bets_and_earlier_hands_are_told_in_sentences(piped):
    out = piped("a ann 25 ann/2 10\nd 5h 9c\nr 1/2\nlook\nt 7d\n \nhand 1\n").out
    assert "Seat 1, ann: bankroll 955, ante 25; second spot, ante 10, raise 10." in out
    assert "Seat 1, ann: second spot, pay 40" in out
    assert "ann: second spot, ante 10, raise 10, pay 40" in out


def test_a_ledger_that_fails_a_piped_line_shows_in_the_status(piped, monkeypatch):
    def busy(*_, **__):
        raise Unusable("ledger_busy", "The ledger is busy.")

    monkeypatch.setattr(Ledger, "execute", busy)
    assert piped("tip ann 5\na ann 5\n").status == 4


def test_a_mend_left_without_its_reason_is_not_passed_over_in_silence(piped, ledger):
    assert "Not done" in piped(HAND + "void\n").err
    assert ledger.latest_hand("T1").status == "settled"


def test_a_pipe_signs_in_by_the_environment_and_never_by_its_commands(piped, staffed, monkeypatch):
    monkeypatch.delenv("REDDOG_PIN")
    records = staffed.info().records
    assert piped(HAND, "T1 --by dealer").status == 3
    assert staffed.info().records == records
    monkeypatch.setenv("REDDOG_PIN", "dealer-pin")
    monkeypatch.setenv("REDDOG_APPROVER_PIN", "supervisor-pin")
    assert piped(HAND + "void --reason Bent --approver supervisor\n", "T1 --by dealer").err == ""
    assert staffed.latest_hand("T1").status == "void"


def test_a_piped_pin_is_tried_once_and_never_printed(piped, staffed, path, monkeypatch):
    monkeypatch.setenv("REDDOG_PIN", "dealer-pin")
    for lines in "dealer nobody\nstray-pin\n", "dealer supervisor\nwrong-pin\nwrong-pin\n":
        ran = piped(lines + "a ann 5\n", "T1 --by dealer")
        assert ran.status == 3
        assert "-pin" not in ran.out + ran.err
    assert sql(path, "SELECT count(*) FROM events WHERE body LIKE '%SignInFailed%'") == [(1,)]
    assert staffed.latest_hand("T1") is None


def test_the_commitment_can_be_shown_before_the_antes_are_repeated(piped, ledger):
    ledger.seat_players("T2", ["ann"])
    ledger.ante("T2", "ann", 5_00)
    if ledger.deal("T2").status == "dealt":
        ledger.draw("T2")
    ran = piped("n\nagain\n", "T2")
    hand = ledger.latest_hand("T2")
    assert f"T2-2 is open, with the commitment {hand.commitment}." in ran.out
    assert (hand.hand, [seat.ante for seat in hand.seats]) == ("T2-2", [5_00])
