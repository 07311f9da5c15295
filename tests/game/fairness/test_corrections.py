import pytest

from reddog_ledger.game.play import payouts
from reddog_ledger.game.tallies import Step, trials_of_corrections
from reddog_ledger.game.verdicts import flags, judge
from reddog_schemas.events.hand import HandCorrected, RaiseWithdrawn, Settled
from tests.game.fairness.corrected import CHEATS, corrected_floor, misses_a_raise
from tests.game.fairness.simulated import RULES, flagged

ANTES, WON = {"ann": 10_00, "bo": 10_00}, {"cards": ("5h", "9c", "7d"), "outcome": "win"}


@pytest.mark.parametrize("mistakes", [20, 100])
def test_honest_mistakes_are_not_flagged(mistakes):
    assert [seed for seed in range(15) if flagged(corrected_floor(seed, mistakes))] == []


def test_nor_are_missed_raises_though_most_of_them_pay_the_players():
    seen = corrected_floor(1, 0, misses_a_raise, 500)
    [dee] = [test for test in judge(seen).corrections if test.subject == "dee"]
    assert (dee.actual > 300, dee.verdict) == (True, "nothing unusual")


@pytest.mark.parametrize("cheat", CHEATS)
def test_thirty_false_changes_flag_their_dealer_and_no_other(cheat):
    for seed in range(5):
        seen = corrected_floor(seed, 10, cheat, 30)
        assert {who for _, who in flagged(seen)} & {"dee", "eli", "fay"} == {"dee"}
        assert any("dee" in f and f.endswith("favour the players.") for f in flags(judge(seen)))


def test_raises_added_to_one_hand_count_once_at_the_odds_of_its_spread():
    none, one, both = (payouts(ANTES, raises, 2) for raises in ({}, {"ann": 10_00}, ANTES))
    events = (
        Settled(**WON, seats=none),
        HandCorrected(**WON, seats=one, before=none, reason=""),
        HandCorrected(**WON, seats=both, before=one, reason=""),
    )
    found = [
        each[1:] for each in trials_of_corrections(RULES, [Step(event, "dee") for event in events])
    ]
    who = ("dealer", "dee"), ("player", "ann"), ("player", "bo")
    assert found == [(*each, True, 12 / 50) for each in who]


def test_a_raise_that_is_taken_back_and_made_again_is_no_trial():
    events = (
        RaiseWithdrawn(player="ann", amount=5_00),
        Settled(**WON, seats=payouts(ANTES, ANTES, 2)),
    )
    assert list(trials_of_corrections(RULES, [Step(event, "dee") for event in events])) == []
