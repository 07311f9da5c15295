import random
from datetime import date, timedelta

import pytest

from reddog_ledger.game.rules import format_cards, net_per_unit, spread_of
from reddog_ledger.game.shuffle import top_cards
from tests.game.fairness.simulated import RULES, fair_deal, wins
from tests.support import WORKED_DAY, deal_a_spread, dollars, play

WEDNESDAY = date(2026, 3, 4)


def test_the_worked_day_is_too_few_hands_to_tell(empty, reddog):
    reddog(WORKED_DAY)
    report = reddog.json("report fairness")
    # Stake by stake: 60 on a spread of 3, 30 and 5 on pairs, 400 on 11, and 90 on 1.
    expected = 60 * 0.28 - 35 * 0.44 - 400 * 0.76 + 90 * 0.52
    assert (report["hands"], report["win"]) == (6, dollars(40))
    assert report["expected_win"] == dollars(expected)
    assert report["band_high"] - report["expected_win"] == pytest.approx(
        1.96 * report["standard_deviation"], abs=2
    )
    assert sum(rank["seen"] for rank in report["ranks"]) == 17
    assert report["verdict"] == "too few to tell"
    assert "Too few hands to tell" in reddog("report fairness")


def test_a_ledger_with_no_hands_has_a_report_too(empty, reddog):
    assert reddog.json("report fairness -o empty.html")["tests"] == 0


def test_a_player_who_sees_the_third_card_is_named_and_her_neighbour_is_not(ledger, reddog):
    chance = random.Random(1)
    for _ in range(80):
        cards = fair_deal(chance)
        raises = {"ann": spread_of(cards) > 0 and wins(cards), "bo": spread_of(cards) >= 7}
        play(ledger, " ".join(cards), {"ann": 5, "bo": 5}, [p for p in raises if raises[p]])
    report = ledger.fairness_report()
    assert [test.subject for test in report.raises if test.verdict == "flagged"] == ["ann"]
    assert report.verdict == "flagged"
    assert "Flagged under raises: ann, raises won" in reddog("report fairness")


def test_the_seed_of_a_voided_hand_tells_what_it_would_have_paid(ledger):
    ledger.ante("T2", "bo", dollars(10))
    ledger.deal("T2", cut="lucky")
    if ledger.hand("T2-1").status == "dealt":
        ledger.draw("T2")
    hand = deal_a_spread(ledger)
    ledger.raise_bet("T2", "ann")
    ledger.sign_in("dealer", "dealer-pin")
    seed = ledger.void(hand.hand, reason="A drink was spilled").seed
    cards = top_cards(bytes.fromhex(seed), "", 1)

    report = ledger.fairness_report()
    [voided] = report.voided_hands
    assert (voided.dealer, voided.voided_by, voided.cards) == (
        "manager",
        "dealer",
        format_cards(cards),
    )
    assert voided.would_have_paid == dollars(10) * net_per_unit(RULES, cards)
    tested = {t.subject: t.actual for t in report.voids if t.measure == "players' wins"}
    assert tested == dict.fromkeys(["manager", "dealer"], wins(cards))
    assert [(test.subject, test.out_of) for test in report.cuts] == [("bo", 1)]


def test_nobody_knows_what_a_physical_hand_voided_before_the_draw_would_have_paid(ledger):
    ledger.void(play(ledger, "2c Ah", {"ann": 10}).hand, reason="Misdeal")
    report = ledger.fairness_report()
    assert [voided.would_have_paid for voided in report.voided_hands] == [None]
    assert [(test.measure, test.actual) for test in report.voids] == [("good spreads", 1)]


def test_an_open_hand_gives_nothing_away(ledger):
    hand = deal_a_spread(ledger)
    report = ledger.fairness_report()
    assert (report.hands, report.voided_hands) == (int(hand.hand.removeprefix("T2-")) - 1, ())


def test_with_no_day_it_covers_every_day_and_a_closed_day_never_changes(clock, ledger):
    play(ledger, "5h 9c 7d", {"ann": 10})
    clock.tick(timedelta(days=1))
    ledger.close_day(reason="Not counted")
    closed = ledger.fairness_report(WEDNESDAY)
    play(ledger, "5h 9c Kd", {"ann": 25})
    assert (closed.status, closed.win, ledger.fairness_report().win) == ("closed", -20_00, 5_00)

    ledger.void("T1-1", reason="Marked card")
    assert ledger.fairness_report(WEDNESDAY) == closed
    whole = ledger.fairness_report()
    assert (whole.hands, whole.win, whole.voided_hands[0].would_have_paid) == (1, 25_00, 20_00)
