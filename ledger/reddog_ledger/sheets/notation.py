"""Amounts, dates and times as sheets write them. The whole sheet settles what one cell cannot."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from typing import Literal

from reddog_ledger.sheets.grid import Figure
from reddog_ledger.values.calendar import Calendar, parse_time
from reddog_ledger.values.money import currency_marks
from reddog_schemas.errors import BadInput
from reddog_schemas.money import checked_amount
from reddog_schemas.text import quoted

DecimalMark = Literal["point", "comma"]
_PLAIN = str.maketrans("−–’", "--'")
_SIGNED = re.compile(r"\((.*)\)|-(.*)|(.*[0-9]) ?-")
_LONGEST = 40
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


def _grammar(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = "|".join(
        f"[1-9][0-9]{{0,2}}(?:[{mark}][0-9]{{3}})+" for mark in (thousands, " ", "'")
    )
    return re.compile(f"([0-9]+|{grouped}|(?=[{decimal}][0-9]))(?:[{decimal}]([0-9]+|-))?")


_GRAMMARS: dict[DecimalMark, re.Pattern[str]] = {
    "point": _grammar(".", ","),
    "comma": _grammar(",", "."),
}


class Amounts:
    def __init__(
        self, cells: Iterable[str], currency: str, given: DecimalMark | None, separator: str
    ) -> None:
        self._currency, self._given = currency, given
        shown: set[DecimalMark] = set()
        for cell in cells:
            with suppress(BadInput):
                if not isinstance(cell, Figure) and len(readings := self._readings(cell)) == 1:
                    shown.update(readings)
        # Semicolons come from places that write a decimal comma, so there 1,000 is in doubt too.
        self._shown = shown or ({"point"} if separator != ";" else set())

    def signed(self, text: str) -> int:
        readings = self._readings(text)
        mark = "point" if isinstance(text, Figure) else self._given
        if mark and mark not in readings:
            raise _bad_amount(
                text, f"it does not have a decimal {mark}", "Check it, and --decimal."
            )
        if not mark and len(set(readings.values())) > 1:
            mark = self._settle(text)
        negative, units, fraction = readings[mark] if mark else next(iter(readings.values()))
        if len(fraction) > 2:
            raise _bad_amount(text, "it has a fraction of a cent")
        cents = checked_amount(int(units + fraction.ljust(2, "0")), zero=True)
        return -cents if negative else cents

    def unsigned(self, text: str) -> int:
        if (cents := self.signed(text)) < 0:
            raise _bad_amount(text, "it is negative", "Write it without a sign.")
        return cents

    def positive(self, text: str) -> int:
        return checked_amount(self.unsigned(text))

    def _settle(self, text: str) -> DecimalMark:
        """Three digits after a lone mark are thousands if the sheet agrees, and never cents."""
        whole: DecimalMark = "comma" if "." in text else "point"
        if self._shown == {whole}:
            return whole
        part = "point" if whole == "comma" else "comma"
        raise BadInput(
            "bad_amount",
            f"{quoted(text)} could be thousands or a decimal.",
            f"Add --decimal {whole} for thousands, or --decimal {part}.",
        )

    def _readings(self, text: str) -> dict[DecimalMark, tuple[bool, str, str]]:
        """Whether it is negative, its units and its fraction, by each mark that makes sense."""
        figure = unicodedata.normalize("NFKC", text[:_LONGEST]).translate(_PLAIN).upper()
        figure = self._bare(figure)
        if negative := _SIGNED.fullmatch(figure):
            figure = next(filter(None, negative.groups()), "")
        # An accountant's nothing is a dash beside the currency sign.
        figure = "0" if negative and negative[0] == "-" else self._bare(figure.removeprefix("+"))
        readings = {
            mark: (bool(negative), re.sub("[^0-9]", "", match[1]), (match[2] or "").rstrip("0-"))
            for mark, grammar in _GRAMMARS.items()
            if (match := grammar.fullmatch(figure))
        }
        if readings and len(text) <= _LONGEST:
            return readings
        if re.search(r"[$€£¥]|\b[A-Z]{3}\b", figure) and re.search("[0-9]", figure):
            raise _bad_amount(text, f"this ledger is kept in {self._currency}")
        raise _bad_amount(text, "it is not a plain figure")

    def _bare(self, figure: str) -> str:
        for mark in currency_marks(self._currency):
            figure = figure.strip().removeprefix(mark).removesuffix(mark)
        return figure.strip()


def _bad_amount(text: str, why: str, advice: str = "Write it like 25 or 1,250.00.") -> BadInput:
    return BadInput("bad_amount", f"{quoted(text)} is not an amount: {why}.", advice)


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
            raise _bad_time(text, "is in the future", "Check the date.")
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
                raise _bad_time(text, "has no time of day")
            seconds = round(float(plain.replace(",", ".")) * 86_400)
            return datetime.combine(SERIAL_ZERO, time()) + timedelta(seconds=seconds)
        if not (written := _date_in(plain)):
            raise _bad_time(
                text, "has no date" if _TIME_ALONE.fullmatch(plain) else "is not a time"
            )
        day, rest = self._day(text, written), plain[written.end() :]
        if not (clock := _CLOCK.fullmatch(rest)):
            raise _bad_time(text, "is not a time" if rest else "has no time of day")
        try:
            wall = datetime.combine(day, _time_of(clock))
            wall += timedelta(seconds=round(float((clock["fraction"] or "0").replace(",", "."))))
            return wall.replace(tzinfo=self._zone(wall, clock["zone"], clock["offset"]))
        except (BadInput, ValueError, OverflowError):
            raise _bad_time(text, "is not a time") from None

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
            raise _bad_time(
                text, f"is not a date{as_told}", "Check the day and the month."
            ) from None

    def _order(self, text: str, written: re.Match[str]) -> DateOrder:
        first, second, flags = int(written["first"]), int(written["second"]), "--dates dmy or mdy"
        if self._given:
            return self._given
        # 26-03-24 is as often a year first, and 26/03/04 more likely that than decades old.
        year = written["year"]
        if len(year) == 2 and (written["mark"] == "-" or int(year) < self._now.year % 100 - 5):
            raise _bad_time(
                text, "could begin with its year", f"Write the year in full, or add {flags}."
            )
        if first == second or min(first, second) > 12:
            return "dmy"
        if len(self._shown) == 1:
            return next(iter(self._shown))
        if self._shown:
            raise _bad_time(text, "is among dates written both ways round", f"Add {flags}.")
        # Those who write dates with dots put the day first.
        if written["mark"] == ".":
            return "dmy"
        raise _bad_time(text, "could have the day or the month first", f"Add {flags}.")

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


def _bad_time(text: str, fault: str, advice: str = "Write it like 2026-03-04 21:30.") -> BadInput:
    return BadInput("bad_time", f"{quoted(text)} {fault}.", advice)
