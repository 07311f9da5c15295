from itertools import product
from math import exp, log

import pytest

from reddog_ledger.game.likelihood import (
    CENTS_EITHER_WAY,
    MORE_OR_FEWER,
    ONLY_MORE,
    Tally,
    hit,
    p_value,
)

PAIR = (11, 0.04), (0, 0.96)
SPREAD_OF_ONE = (5, 0.08), (-1, 0.92)


@pytest.mark.parametrize("tilts", [ONLY_MORE, MORE_OR_FEWER, CENTS_EITHER_WAY])
def test_honest_evidence_averages_one_over_every_run_even_when_bets_follow_the_luck(tilts):
    hands, mean = (PAIR, SPREAD_OF_ONE, hit(0.56)) * 2, 0
    for run in product(*hands):
        tally, stake, chance_of_run = Tally(), 1, 1
        for chances, (value, chance) in zip(hands, run, strict=True):
            tally.add(chances, value, stake)
            stake, chance_of_run = 1 if value > 0 else 2 * stake, chance_of_run * chance
        mean += chance_of_run * exp(tally.evidence(tilts))
    assert mean == pytest.approx(1)


@pytest.mark.parametrize("tosses", range(1, 14))
def test_a_p_value_is_never_below_the_exact_tail(tosses):
    tally = Tally()
    tally.add(hit(0.5), 1, times=tosses)
    assert p_value(tally.evidence(ONLY_MORE), 1) >= 0.5**tosses


def test_one_three_of_a_kind_is_five_deviations_out_and_no_alarm():
    tally = Tally()
    tally.add(PAIR, 11, 100_00)
    assert (tally.actual - tally.expected) / tally.deviation == pytest.approx(4.9, abs=0.01)
    assert p_value(tally.evidence(CENTS_EITHER_WAY), 1) > 0.04


def test_more_tests_need_more_evidence():
    assert [p_value(log(1_024), tests) for tests in (1, 10, 2_000)] == [0.001, 0.0098, 1]


def test_the_largest_stakes_and_a_certain_result_do_not_overflow():
    tally = Tally()
    tally.add(((1_000, 0.04), (0, 0.96)), 1_000, 10**12, times=1_000)
    tally.add(hit(0), 0)
    assert p_value(tally.evidence(CENTS_EITHER_WAY), 1) == 0.0001
