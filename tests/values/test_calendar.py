from collections import Counter
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from reddog_ledger.values.calendar import Calendar, parse_zone
from tests.support import refused

CHICAGO = Calendar(ZoneInfo("America/Chicago"), time(6))
NOW = datetime(2026, 3, 5, 8, 30, tzinfo=UTC)  # 02:30 in Chicago


def hours_in_each_day(calendar, around):
    start = datetime.combine(around - timedelta(days=3), time(), UTC)
    days = [calendar.day_of(start + timedelta(minutes=15 * step)) for step in range(7 * 96)]
    assert days == sorted(days)
    return [quarters / 4 for quarters in list(Counter(days).values())[1:-1]]


@pytest.mark.parametrize("starts", [time(6), time(2, 30), time(1, 30), time(0)])
@pytest.mark.parametrize(("change", "hours"), [(date(2026, 3, 8), 23), (date(2026, 11, 1), 25)])
def test_a_clock_change_makes_one_odd_day_whenever_days_start(starts, change, hours):
    lengths = hours_in_each_day(Calendar(CHICAGO.zone, starts), change)
    assert [length for length in lengths if length != 24] == [hours]


@pytest.mark.parametrize(
    ("typed", "day", "local"),
    [
        ("9:30pm", None, "2026-03-04 21:30"),
        ("02:00", None, "2026-03-05 02:00"),
        ("02:00", date(2026, 3, 1), "2026-03-02 02:00"),
        ("2026-03-01 9 PM", None, "2026-03-01 21:00"),
        ("2026-03-01T21:30:00Z", None, "2026-03-01 15:30"),
    ],
)
def test_a_typed_time_is_local_and_the_last_one_that_came(typed, day, local):
    assert f"{CHICAGO.local(CHICAGO.parse_moment(typed, NOW, day)):%Y-%m-%d %H:%M}" == local


@pytest.mark.parametrize(
    ("typed", "fate"), [("2026-03-08 02:30", "was skipped"), ("2026-11-01 01:30", "came twice")]
)
def test_a_time_that_a_clock_change_skips_or_repeats_is_never_guessed(typed, fate):
    with refused("ambiguous_time", fate):
        CHICAGO.parse_moment(typed, NOW)


def test_a_mistyped_zone_gets_a_suggestion():
    assert parse_zone("america/new york").key == "America/New_York"
    with refused("bad_timezone", "Did you mean America/Chicago"):
        parse_zone("America/Chicgo")
