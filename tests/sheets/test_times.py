from datetime import UTC, datetime, time
from zoneinfo import ZoneInfo

import pytest

from reddog_ledger.sheets.notation import Times, joined
from reddog_ledger.values.calendar import Calendar
from tests.support import refused

CHICAGO = Calendar(ZoneInfo("America/Chicago"), time(6))


def read(text, *others, given=None):
    times = Times([text, *others], CHICAGO, datetime(2026, 12, 1, tzinfo=UTC), given)
    return CHICAGO.local(times.instant(text)).isoformat(" ")


@pytest.mark.parametrize(
    "text",
    [
        *("2026-02-14 21:30", "2026-02-14T21:30:00", "2026/2/14 21:30", "2026-02-14 9:30pm"),
        *("2/14/2026 9:30 PM", "2/14/26 9:30:00\u202fp.m.", "14/02/2026 21:30", "14-02-2026 21h30"),
        *("14.02.2026 21.30", "14. 2. 2026, 21:30", "14 Feb 2026 21:30", "14-Feb-26 21:30"),
        *("Sat, February 14th, 2026 at 9:30 PM", "46067.8958333333", "46067,895833"),
        *("2026-02-15T03:30:00Z", "2026-02-15 03:30 UTC", "2026-02-15T04:30:00+01:00"),
        *("2026-02-14 21:30 -0600", "2026-02-14 21:30 CST", "2026-02-14 21:29:59.999"),
    ],
)
def test_a_time_is_read_however_it_is_usually_written(text):
    assert read(text) == "2026-02-14 21:30:00-06:00"


def test_twelve_am_is_midnight_and_twelve_pm_is_noon():
    assert read("2/14/2026 12:05 AM") == "2026-02-14 00:05:00-06:00"
    assert read("2/14/2026 12:05 PM") == "2026-02-14 12:05:00-06:00"


def test_a_date_that_could_be_either_way_round_names_the_flag():
    with refused("bad_time", "--dates dmy or mdy"):
        read("03/04/2026 9:30 PM", "05/04/2026 9:30 PM")


def test_another_date_on_the_sheet_or_the_flag_settles_the_order():
    assert read("03/04/2026 21:30", "13/04/2026 10:00").startswith("2026-04-03")
    assert read("03/04/2026 21:30", "03/13/2026 10:00").startswith("2026-03-04")
    assert read("03/04/2026 21:30", given="dmy").startswith("2026-04-03")
    assert read("03.04.2026 21:30", given="mdy").startswith("2026-03-04")


def test_some_dates_need_no_settling():
    assert read("04/04/2026 21:30").startswith("2026-04-04")
    assert read("03.04.2026 21:30").startswith("2026-04-03")


@pytest.mark.parametrize(
    ("cells", "given", "cause"),
    [
        (("13/04/2026 21:30", "04/13/2026 21:30"), None, "both ways round"),
        (("13/04/2026 21:30",), "mdy", "not a date with --dates mdy"),
        (("26-03-24 21:30",), None, "could begin with its year"),
        (("26/03/04 21:30",), None, "could begin with its year"),
        (("2026-02-30 21:30",), None, "not a date"),
        (("2026-02-14",), None, "no time of day"),
        (("46067",), None, "no time of day"),
        (("21:30",), None, "no date"),
        (("2026-02-14 25:00",), None, "not a time"),
        (("2026-02-14 21:30 PST",), None, "not a time"),
        (("2026-12-14 21:30",), None, "in the future"),
        (("0026-02-14 21:30",), None, "out of range"),
    ],
)
def test_a_time_that_cannot_be_trusted_is_refused_with_its_cause(cells, given, cause):
    with refused("bad_time", cause):
        read(*cells, given=given)


@pytest.mark.parametrize("text", ["2026-03-08 02:30", "11/1/2026 1:30 AM", "46327.0625"])
def test_a_time_that_a_clock_change_skips_or_repeats_is_never_guessed(text):
    with refused("ambiguous_time", "offset"):
        read(text, given="mdy")


def test_an_offset_or_the_zones_own_name_tells_the_repeated_hours_apart():
    assert read("2026-11-01 01:30 CDT") == read("2026-11-01T01:30-05:00")
    assert read("2026-11-01 01:30 CST") == "2026-11-01 01:30:00-06:00"


def test_the_date_may_have_a_column_of_its_own():
    assert read(joined("2026-02-14 00:00:00", "9:30 PM")) == "2026-02-14 21:30:00-06:00"
    assert joined("2026-02-13", "2026-02-14 01:00") == "2026-02-14 01:00"
