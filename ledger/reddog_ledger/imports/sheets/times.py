"""Dates and times as sheets hold them. The sheet as a whole settles which comes first."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from typing import Literal

from reddog_ledger.rules.calendar import Calendar, parse_time
from reddog_schemas.errors import BadInput
from reddog_schemas.text import quoted

DateOrder = Literal["dmy", "mdy"]

SERIAL_ZERO = date(1899, 12, 30)
"""A spreadsheet counts days from here."""

_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_DATES = [
    re.compile(pattern + r"(?![0-9:])", re.ASCII)
    for pattern in (
        r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
        r"(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<second>\d\d?)(?P=mark) ?(?P<year>\d{4}|\d\d)",
        r"(?P<day>\d\d?)(st|nd|rd|th|\.)?[-/ ]?(?P<month>[a-z]{3,9})[-/., ]*(?P<year>\d{4}|\d\d)",
        r"(?P<month>[a-z]{3,9})[-/. ]+(?P<day>\d\d?)(st|nd|rd|th)?[-/, ]+(?P<year>\d{4}|\d\d)",
    )
]
_CLOCK = re.compile(
    r"(?:t|,? (?:at |- )?)(?P<clock>\d\d?(?:[:.h]\d\d){0,2})(?P<fraction>(?<=:\d\d:\d\d)[.,]\d+)?"
    r" ?(?P<half>[ap]\.? ?m\.?|[ap]\b)? ?(?P<zone>[a-z]{1,5})? ?(?P<offset>[-+]\d\d(?::?\d\d)?)?",
    re.ASCII,
)
_SERIAL = re.compile(r"[0-9]{5}([.,][0-9]+)?")
_TIME_ALONE = re.compile(r"[0-9]{1,2}([:.h][0-9]{2}){0,2}(\.[0-9]+)? ?([ap]\.? ?m?\.?)?", re.I)
_MIDNIGHT = re.compile(r"[ T](0?0:00(:00(\.0+)?)?|12:00(:00)?\sAM)$", re.IGNORECASE)


def joined(day: str, clock: str) -> str:
    """For a sheet that has the date in a column of its own."""
    return f"{_MIDNIGHT.sub('', day)} {clock}" if _TIME_ALONE.fullmatch(clock) else clock


def written_clock(text: str) -> time | None:
    """The time of day in a cell, in whatever zone it is written, if it has one."""
    plain = _plain(text)
    written = _date_in(plain)
    if clock := _CLOCK.fullmatch(plain[written.end() :] if written else f" {plain}"):
        with suppress(BadInput):
            return _time_of(clock)
    return None


class Times:
    def __init__(
        self, cells: Iterable[str], calendar: Calendar, now: datetime, given: DateOrder | None
    ) -> None:
        self._calendar, self._now, self._given = calendar, now, given
        self._shown: set[DateOrder] = set()
        for written in filter(None, (_date_in(_plain(cell)) for cell in cells)):
            if "first" in written.re.groupindex:
                first, second = int(written["first"]), int(written["second"])
                if min(first, second) <= 12 < max(first, second) <= 31:
                    self._shown.add("dmy" if first > 12 else "mdy")

    def instant(self, text: str) -> datetime:
        instant = self._calendar.instant(self._wall(text))
        if instant > self._now:
            raise _bad(text, "is in the future", "Check the date.")
        return instant

    def day(self, text: str) -> date | None:
        """The date in a cell, if it has one that can be read."""
        if written := _date_in(_plain(text)):
            with suppress(BadInput):
                return self._day(text, written)
        return None

    def _wall(self, text: str) -> datetime:
        plain = _plain(text)
        if serial := _SERIAL.fullmatch(plain):
            if not serial[1]:
                raise _bad(text, "has no time of day")
            seconds = round(float(plain.replace(",", ".")) * 86_400)
            return datetime.combine(SERIAL_ZERO, time()) + timedelta(seconds=seconds)
        if not (written := _date_in(plain)):
            raise _bad(text, "has no date" if _TIME_ALONE.fullmatch(plain) else "is not a time")
        day, rest = self._day(text, written), plain[written.end() :]
        if not (clock := _CLOCK.fullmatch(rest)):
            raise _bad(text, "is not a time" if rest else "has no time of day")
        try:
            wall = datetime.combine(day, _time_of(clock))
            wall += timedelta(seconds=round(float((clock["fraction"] or "0").replace(",", "."))))
            return wall.replace(tzinfo=self._zone(wall, clock["zone"], clock["offset"]))
        except (BadInput, ValueError, OverflowError):
            raise _bad(text, "is not a time") from None

    def _day(self, text: str, written: re.Match[str]) -> date:
        year = int(written["year"]) + 2000 * (len(written["year"]) == 2)
        if "first" in written.re.groupindex:
            first, second = int(written["first"]), int(written["second"])
            day_first = self._order(text, written) == "dmy"
            day, month = (first, second) if day_first else (second, first)
        else:
            day, month = int(written["day"]), _month(written["month"])
        try:
            return date(year, month, day)
        except ValueError:
            as_told = f" with --dates {self._given}" * bool(self._given)
            raise _bad(text, f"is not a date{as_told}", "Check the day and the month.") from None

    def _order(self, text: str, written: re.Match[str]) -> DateOrder:
        first, second, flags = int(written["first"]), int(written["second"]), "--dates dmy or mdy"
        if self._given:
            return self._given
        # 26-03-24 is as often a year first, and 26/03/04 more likely that than decades old.
        year = written["year"]
        if len(year) == 2 and (written["mark"] == "-" or int(year) < self._now.year % 100 - 5):
            raise _bad(
                text, "could begin with its year", f"Write the year in full, or add {flags}."
            )
        if first == second or min(first, second) > 12:
            return "dmy"
        if len(self._shown) == 1:
            return next(iter(self._shown))
        if self._shown:
            raise _bad(text, "is among dates written both ways round", f"Add {flags}.")
        # Those who write dates with dots put the day first.
        if written["mark"] == ".":
            return "dmy"
        raise _bad(text, "could have the day or the month first", f"Add {flags}.")

    def _zone(self, wall: datetime, name: str | None, offset: str | None) -> tzinfo | None:
        if name in ("z", "utc", "gmt") or (offset and not name):
            return time.fromisoformat(f"00:00{offset}").tzinfo if offset else UTC
        if not name:
            return None
        # The house's own abbreviations tell the two passes of a repeated hour apart.
        for fold in (0, 1):
            local = wall.replace(tzinfo=self._calendar.zone, fold=fold)
            if not offset and name.upper() == local.tzname():
                return timezone(local.utcoffset() or timedelta())
        raise ValueError(name)


def _time_of(clock: re.Match[str]) -> time:
    return parse_time(re.sub("[.h]", ":", clock["clock"]) + (clock["half"] or "")[:1])


def _plain(text: str) -> str:
    return _WEEKDAY.sub("", " ".join(unicodedata.normalize("NFKC", text[:100]).lower().split()))


def _date_in(plain: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.match(plain) for pattern in _DATES)), None)


def _month(written: str) -> int:
    """0 if it is none."""
    if written.isdigit():
        return int(written)
    return next((n for n, name in enumerate(_MONTHS, 1) if name.startswith(written)), 0)


def _bad(text: str, fault: str, advice: str = "Write it like 2026-03-04 21:30.") -> BadInput:
    return BadInput("bad_time", f"{quoted(text)} {fault}.", advice)
