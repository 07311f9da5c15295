"""What people see."""

from pathlib import Path

import pytest

from tests.support import WORKED_COUNTS, WORKED_DAY, dollars, in_a_process

LOOKS = [
    *("bankroll", "table list", "hand list", "hand show T1-1", "replay T1-4", "audit", "odds"),
    *("report daily", "report statement ann", "report exceptions", "report cash"),
    *("dispute show D1", "dispute list", "staff list", "--help", "table open --help"),
]


def test_after_each_action_the_dealer_sees_cards_odds_payouts_and_what_is_next(ledger, reddog):
    assert "Next: reddog ante T1 PLAYER AMOUNT or reddog deal T1 CARD CARD" in reddog(
        "ante T1 ann 25\nante T1 bo 10"
    )
    dealt = reddog("deal T1 5h 9c")
    assert "5♥ 9♣  a spread of 3, pays 2 to 1" in dealt
    assert "Next: reddog raise T1 PLAYER or reddog draw T1 CARD" in dealt
    lines = [line.split() for line in reddog("raise T1 ann\ndraw T1 7d").splitlines()]
    assert ["ann", "25.00", "25.00", "pay", "100.00", "1,100.00"] in lines
    assert ["bo", "10.00", "pay", "20.00", "1,020.00"] in lines


def test_everything_fits_80_columns_and_text_prints_as_typed(empty, reddog):
    reddog(WORKED_DAY + WORKED_COUNTS.lstrip("\n"))
    words = "[/x] [vip] {0} %s " + "and so on " * 20
    reddog(f"player add cy --name '{words}'")
    reddog(f"void T1-1 --reason '{words}' --owed all --approver pit-boss")
    reddog(f"dispute open T1-1 ann 600 --claim '{words}'")
    seen = {look: reddog(look) for look in LOOKS}
    assert [look for look, out in seen.items() if max(map(len, out.splitlines())) > 80] == []
    for look in ("bankroll", "hand show T1-1", "report exceptions", "dispute show D1"):
        assert "[/x] [vip] {0} %s" in " ".join(seen[look].split())
    assert "[/x]" in reddog.attempt("buy-in [/x] 5").err


def test_a_quiet_day_and_a_missing_count_print_as_such(clock, ledger, reddog):
    assert "A quiet day" in reddog("report daily 2026-03-01")
    assert ["Counted", "win", "not", "counted"] in map(
        str.split, reddog("report daily").splitlines()
    )


@pytest.mark.parametrize("env", [{"PYTHONIOENCODING": "ascii"}, {"LC_ALL": "C"}, {"LANG": "C"}])
def test_an_ascii_terminal_gets_suits_as_letters(ledger, reddog, env):
    reddog("ante T1 ann 25\ndeal T1 Th 5c")
    out = in_a_process("draw T1 7d", env=env).out
    assert out.isascii()
    assert "10h 5c, then 7d" in out


def test_a_process_that_stops_mid_hand_is_carried_on_by_the_next(ledger, reddog):
    for line in ("ante T1 ann 25", "deal T1 5h 9c", "raise T1 ann"):
        ran = in_a_process(line)
        assert (ran.status, ran.err, "\x1b" in ran.out) == (0, "", False)
    assert in_a_process("draw T1 7d --json").json["seats"][0]["net"] == 100_00


def test_a_mend_says_which_chips_to_move(ledger, reddog):
    reddog("ante T1 ann 100\ndeal T1 5h 9c\ndraw T1 Kd")
    assert "pay ann 300.00." in reddog("correct T1-1 5h 9c 7d --reason Miskeyed")
    assert "take from ann 200.00." in reddog("void T1-1 --reason Misdeal")


def test_the_shell_warns_of_a_reportable_buy_in_and_the_console_does_not(ledger, reddog):
    ledger.fill("T1", dollars(20_000))
    for player in "ann", "bo":
        ledger.identify_player(player, document=f"Passport of {player}")
    assert "Reportable: bo" in reddog("buy-in bo 9001 --table T1")
    assert in_a_process("console T1", input="b ann 9001\n").out.endswith("Bankroll 10,001.\n")


def test_a_hand_from_paper_tells_its_own_number_and_when_it_was_typed_up(clock, ledger, reddog):
    heads = "table,hand,time,player,ante,raise,card1,card2,card3"
    Path("sheet.csv").write_text(f"{heads}\nT1,66,2026-03-03 20:00,ann,25,,5h,9c,7d\n")
    story = reddog("import hands sheet.csv\nhand show T1-1")
    assert "hand 66, entered 2026-03-04 15:00 by manager" in story


def test_a_setting_out_of_range_is_named_in_words(reddog):
    assert "The setting 'decks' should be less than or" in reddog.attempt("odds --decks 9").err


def test_half_past_nine_finds_hands_in_the_demo_and_an_empty_search_names_its_time(clock, reddog):
    reddog("demo")
    assert reddog.json("hand list --table T2 --around 9:30pm")["hands"]
    assert "of 2026-03-01 12:00." in reddog("hand list --day 2026-03-01 --around 12pm")
