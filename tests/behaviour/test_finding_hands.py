from datetime import date

import pytest

from tests.support import dollars, play, refused


@pytest.fixture
def evening(clock, ledger):
    ledger.add_player("a_n")
    ledger.buy_in("a_n", dollars(100))
    for dealer in "Dee", "eve":
        ledger.add_staff(dealer, role="dealer", pin="1234")
    for time, dealer, cards, antes in [
        ("20:00", "Dee", "5h 9c 7d", {"ann": 10}),
        ("21:20", "Dee", "5h 9c Kd", {"ann": 10, "bo": 5}),
        ("21:35", "eve", "8h 8c 8d", {"bo": 5}),
        ("23:59", "eve", "5h 6c", {"a_n": 5}),
    ]:
        clock.move_to(f"2026-03-04T{time}-06:00")
        ledger.sign_in(dealer, "1234")
        play(ledger, cards, antes)
    clock.move_to("2026-03-05T07:00-06:00")
    ledger.correct("T1-2", raises={"ann": dollars(10)}, reason="Raise not keyed")
    ledger.ante("T2", "bo", dollars(5))
    return ledger


@pytest.mark.parametrize(
    ("filters", "found"),
    [
        ({}, "T1-1 T1-2 T1-3 T1-4 T2-1"),
        ({"table": "t2"}, "T2-1"),
        ({"player": "ANN"}, "T1-1 T1-2"),
        ({"player": "a_n"}, "T1-4"),
        ({"player": "bo", "limit": 2}, "T1-3 T2-1"),
        ({"dealer": "dee"}, "T1-1 T1-2"),
        ({"day": date(2026, 3, 5)}, "T2-1"),
        ({"outcome": "trips"}, "T1-3"),
        ({"mended": True}, "T1-2"),
        ({"table": "T1", "player": "bo", "outcome": "loss"}, "T1-2"),
    ],
)
def test_hands_are_found_by_any_mix_of_filters(evening, filters, found):
    assert [line.hand for line in evening.hands(**filters).hands] == found.split()


def test_around_half_past_nine_finds_the_nearest_hands(evening):
    around = evening.parse_time("9:30pm")
    assert [line.hand for line in evening.hands(around=around).hands] == ["T1-2", "T1-3"]
    nearest = evening.hands(around=around, limit=1)
    assert (nearest.hands[0].hand, nearest.more) == ("T1-3", True)


def test_a_hand_reads_as_a_story(evening):
    story = evening.hand("t1-02")
    ann = story.bankrolls[0]
    assert (ann.before, ann.after, ann.arithmetic) == (
        1_020_00,
        1_010_00,
        "(10.00 + 10.00) lost = -20.00",
    )
    assert (story.previous, story.following, story.mended) == ("T1-1", "T1-3", True)
    first, last = story.events[1], story.events[-1]
    assert (f"{first.at:%H:%M}", first.by, first.summary) == ("21:20", "Dee", "ann antes 10.00")
    assert "(Raise not keyed)" in last.summary
    with refused("unknown_hand"):
        evening.hand("T1-5")
