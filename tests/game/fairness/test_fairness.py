from math import sqrt

import pytest

from reddog_ledger import Rules
from reddog_ledger.game.rules import DECK, spread_of
from reddog_ledger.game.verdicts import FALSE_ALARMS, flags, judge, rank_counts
from tests.game.fairness.simulated import (
    always_raises,
    by_the_book,
    fair_deal,
    flagged,
    floor,
    honest_floor,
    knows_the_third_card,
    only_ducks_losing_raises,
    wins,
)


def test_honest_floors_are_flagged_no_more_often_than_the_stated_rate():
    sizes = [10, 30, 100, 300] * 50
    alarms = sum(bool(flagged(honest_floor(seed, hands))) for seed, hands in enumerate(sizes))
    assert alarms <= FALSE_ALARMS * len(sizes)


@pytest.mark.parametrize("seed", range(20))
def test_a_player_who_knows_the_third_card_is_flagged_within_300_hands_and_no_neighbour(seed):
    found = flagged(floor(seed, 300, [knows_the_third_card, by_the_book, always_raises]))
    assert {who for kind, who in found if kind == "raises"} == {"knows_the_third_card"}


def test_so_is_one_who_plays_by_the_book_and_only_ducks_the_raises_that_would_lose():
    seen = floor(1, 300, [only_ducks_losing_raises])
    assert ("raises", "only_ducks_losing_raises") in flagged(seen)


def test_token_raises_do_not_hide_foresight():
    def sly(cards, last):
        return 100, 100 if wins(cards) else 1

    assert ("raises", "sly") in flagged(floor(1, 300, [sly], rules=Rules(raises="up-to")))


def test_seats_share_their_cards_so_the_deviation_grows_with_their_number_not_its_root():
    def deviation(seats):
        seen = floor(1, 1, [always_raises] * seats, deal=lambda _: ["5h", "9c", "7d"])
        return judge(seen).tables[0].standard_deviation

    # A spread of 3 wins 2 with a chance of 0.24, and otherwise loses 1.
    one_seat = 200_00 * 3 * sqrt(0.24 * 0.76)
    assert (deviation(1), deviation(4)) == (round(one_seat), round(4 * one_seat))


def test_cuts_that_choose_the_cards_are_flagged():
    def best_of_two(chance):
        return max(fair_deal(chance), fair_deal(chance), key=wins)

    assert ("cuts", "by_the_book") in flagged(
        floor(1, 400, [by_the_book], deal=best_of_two, cut=True)
    )
    assert not judge(floor(1, 10, [by_the_book], deal=best_of_two)).cuts


def test_a_house_that_deals_losers_is_flagged_on_its_win():
    def worst_of_two(chance):
        return min(fair_deal(chance), fair_deal(chance), key=wins)

    assert ("tables", "T1") in flagged(floor(1, 400, [by_the_book], deal=worst_of_two))


def test_a_deck_short_of_two_sevens_is_flagged_and_the_rank_named():
    short = [card for card in DECK if card not in ("7h", "7c")]
    seen = floor(1, 1_000, [by_the_book], deal=lambda chance: fair_deal(chance, short))
    assert [t.measure for t in judge(seen).cards if t.verdict == "flagged"] == ["oddest rank, 7"]


def test_a_card_that_is_out_is_not_expected_again():
    seen = floor(1, 1_000, [by_the_book], deal=lambda _: ["8c", "8d", "8h"])
    [eights] = [count for count in rank_counts(seen) if count.rank == "8"]
    assert (eights.seen, eights.expected) == (3_000, round(1_000 * (4 / 52 + 3 / 51 + 2 / 50), 1))


@pytest.mark.parametrize(
    ("voids", "measure", "side"),
    [
        (lambda cards: wins(cards) and cards, "players' wins", "house"),
        (lambda cards: spread_of(cards) > 0 and not wins(cards) and cards, "wins", "players"),
        (lambda cards: spread_of(cards) >= 7 and cards[:2], "good spreads", "house"),
        (lambda cards: 0 < spread_of(cards) < 7 and cards[:2], "good spreads", "players"),
    ],
)
def test_a_dealer_whose_voids_favour_one_side_is_flagged_and_the_side_named(voids, measure, side):
    seen = floor(1, 600, [by_the_book], voids=lambda c, cards: c.random() < 0.2 and voids(cards))
    said = [flag for flag in flags(judge(seen)) if flag.startswith("Flagged under voids: dee")]
    assert any(measure in flag and flag.endswith(f"favour the {side}.") for flag in said)


def test_a_short_run_is_too_few_to_tell_and_a_long_one_is_nothing_unusual():
    verdicts = [judge(floor(1, hands, [by_the_book])).verdict for hands in (0, 99, 100)]
    assert verdicts == ["too few to tell", "too few to tell", "nothing unusual"]


def test_the_curve_stays_short_however_long_the_run_and_ends_at_the_last_hand():
    seen = floor(1, 3_001, [by_the_book])
    assert 128 <= len(seen.curve) <= 256
    assert [point.hands for point in seen.curve[:2]] == [16, 32]
    end, whole = seen.curve[-1], seen.floor_win
    assert (end.hands, end.win) == (3_001, whole.actual)
    assert (end.expected, end.deviation) == pytest.approx((whole.expected, whole.deviation))
