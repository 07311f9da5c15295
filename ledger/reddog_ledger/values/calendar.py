"""Gaming days and their shifts, and local times as people type them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from reddog_ledger.values.text import near_match
from reddog_schemas.errors import BadInput
from reddog_schemas.settings import MAX_SHIFT_NAME, MOST_SHIFTS, Shift
from reddog_schemas.text import free_text, id_key, quoted

ONE_DAY = timedelta(days=1)
YEARS = range(1970, 3000)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_TIME = re.compile(r"([0-9]{1,2})(?::([0-9]{2}))?(?::([0-9]{2}))? ?([ap])?(?:\.?m\.?)?")
EARLY = timedelta(minutes=30)
"""A tray is often counted just before the shift changes, and that period is the new shift's."""
_EXAMPLE = "Write them like day=06:00,swing=14:00,grave=22:00."


@dataclass
class Calendar:
    zone: ZoneInfo
    day_starts: time
    _recent: tuple[datetime, datetime, date] = field(
        default=(_EPOCH, _EPOCH, date.min), init=False, repr=False, compare=False
    )
    """The start and end of the day last asked about, in which the next instant usually falls."""

    def start_of(self, day: date) -> datetime:
        """A start in a repeated hour is its first pass, and one in a skipped hour comes later."""
        return datetime.combine(day, self.day_starts, self.zone).astimezone(UTC)

    def day_of(self, instant: datetime) -> date:
        start, end, day = self._recent
        if not start <= instant < end:
            # Instants are compared, since wall times repeat when the clocks go back.
            day = self.local(instant).date() + ONE_DAY
            while instant < (start := self.start_of(day)):
                day -= ONE_DAY
            self._recent = start, self.start_of(day + ONE_DAY), day
        return day

    def local(self, instant: datetime) -> datetime:
        return instant.astimezone(self.zone)

    def instant(self, wall: datetime) -> datetime:
        """A wall-clock time as UTC. One that a clock change skips or repeats is never guessed."""
        if wall.year not in YEARS:
            raise BadInput("bad_time", f"The year {wall.year} is out of range.", "Check the date.")
        if wall.tzinfo:
            return wall.astimezone(UTC)
        early, late = (wall.replace(tzinfo=self.zone, fold=fold) for fold in (0, 1))
        if early.utcoffset() != late.utcoffset():
            fate = "came twice" if early.timestamp() < late.timestamp() else "was skipped"
            raise BadInput(
                "ambiguous_time",
                f"{wall:%Y-%m-%d %H:%M} {fate} in {self.zone.key} when the clocks changed.",
                f"Write it with its offset: {early.isoformat()} or {late.isoformat()}.",
            )
        return early.astimezone(UTC)

    def parse_moment(self, text: str, now: datetime, day: date | None = None) -> datetime:
        """`2026-03-04 21:30`; or `9:30pm`, on the gaming day given or else when it last was."""
        written = re.fullmatch(r"([0-9]{4}-[0-9]{2}-[0-9]{2})(?:[ Tt](.+))?", text.strip())
        if not written:
            clock = parse_time(text)
            if day:
                on = day + ONE_DAY * (clock < self.day_starts)
            else:
                on = self.local(now).date() - ONE_DAY * (clock > self.local(now).time())
            return self.instant(datetime.combine(on, clock))
        if not written[2]:
            raise BadInput(
                "bad_time", f"{quoted(text)} has no time of day.", f"Write '{written[1]} 21:30'."
            )
        try:
            clock = time.fromisoformat(written[2].upper())
        except ValueError:
            clock = parse_time(written[2])
        return self.instant(datetime.combine(parse_day(written[1]), clock))


class Month(NamedTuple):
    year: int
    number: int

    @classmethod
    def of(cls, day: date) -> "Month":
        return cls(day.year, day.month)

    @property
    def first(self) -> date:
        return date(self.year, self.number, 1)

    @property
    def last(self) -> date:
        return (self.first + 31 * ONE_DAY).replace(day=1) - ONE_DAY

    def __str__(self) -> str:
        return f"{self.year}-{self.number:02}"


def years_after(day: date, years: int) -> date:
    """The anniversary of 29 February is 1 March in other years."""
    return day.replace(year=day.year + years, day=1) + (day.day - 1) * ONE_DAY


def to_micros(instant: datetime) -> int:
    """How projections hold an instant, so that it sorts and compares on any engine."""
    since = instant - _EPOCH
    return (since.days * 86_400 + since.seconds) * 1_000_000 + since.microseconds


def from_micros(micros: int) -> datetime:
    return _EPOCH + micros * _MICROSECOND


def parse_zone(name: str) -> ZoneInfo:
    if zone := _zones().get(id_key(name).replace(" ", "_")):
        return ZoneInfo(zone)
    raise BadInput(
        "bad_timezone",
        f"{quoted(name)} is not a time zone.",
        near_match(name[:64], (zone for zone in _zones().values() if "/" in zone))
        + "Use a name like America/Chicago.",
    )


@cache
def _zones() -> dict[str, str]:
    return {id_key(zone): zone for zone in available_timezones() - {"localtime", "Factory"}}


def parse_day(text: str) -> date:
    """A day from `2026-03-04`."""
    try:
        day = date.fromisoformat(text.strip())
    except ValueError:
        day = date.min
    if day.year not in YEARS:
        raise BadInput("bad_day", f"{quoted(text)} is not a day.", "Write it like 2026-03-04.")
    return day


def parse_month(text: str) -> Month:
    """A month from `2026-03`."""
    match = re.fullmatch("([0-9]{4})-(0?[1-9]|1[0-2])", text.strip())
    if not (match and int(match[1]) in YEARS):
        raise BadInput("bad_day", f"{quoted(text)} is not a month.", "Write it like 2026-03.")
    return Month(int(match[1]), int(match[2]))


def parse_time(text: str) -> time:
    """A time of day from `21:30`, `6:00`, `9:30pm` or `9 PM`."""
    match = _TIME.fullmatch(text.strip().lower())
    if match and (match[2] or match[4]):
        hour, minute, second = (int(part or 0) for part in match.groups()[:3])
        if match[4]:
            hour = hour % 12 + 12 * (match[4] == "p") if 1 <= hour <= 12 else 24
        if hour < 24 and minute < 60 and second < 60:
            return time(hour, minute, second)
    raise BadInput(
        "bad_time",
        f"{quoted(text)} is not a time.",
        "Write it like 21:30 or 9:30pm.",
    )


def parse_birthday(text: str) -> date:
    """A date of birth from `1950-03-04`. An error does not repeat it."""
    try:
        return date.fromisoformat(text.strip())
    except ValueError:
        raise BadInput("bad_day", "That is not a date.", "Write it like 1980-03-04.") from None


def parse_shifts(text: str) -> tuple[Shift, ...]:
    """Shifts from `day=06:00,swing=14:00`, or none from an empty text."""
    shifts = []
    for part in filter(str.strip, free_text(text, "list of shifts").split(",")):
        name, equals, starts = (each.strip() for each in part.partition("="))
        if not (name and equals):
            raise BadInput("bad_setting", f"{quoted(part)} is not a shift.", _EXAMPLE)
        free_text(name, "shift's name", limit=MAX_SHIFT_NAME)
        shifts.append(Shift(name=name, starts=parse_time(starts)))
    check_shifts(shifts)
    return tuple(shifts)


def check_shifts(shifts: Sequence[Shift]) -> None:
    names = {id_key(free_text(each.name, "shift's name", required=True)) for each in shifts}
    starts = {each.starts for each in shifts if not each.starts.tzinfo}
    if min(len(names), len(starts)) < len(shifts) or len(shifts) > MOST_SHIFTS:
        cause = (
            f"A day has up to {MOST_SHIFTS} shifts, each with its own name and its own local start."
        )
        raise BadInput("bad_setting", cause, _EXAMPLE)


def shift_at(shifts: Sequence[Shift], started: datetime) -> Shift:
    """The shift of a period that began at this local time. The last runs on past midnight."""
    in_order = sorted(shifts, key=lambda shift: shift.starts)
    begun = [shift for shift in in_order if shift.starts <= (started + EARLY).time()]
    return (begun or in_order)[-1]


def shifts_in_words(shifts: Sequence[Shift]) -> str:
    return ", ".join(f"{shift.name} from {shift.starts:%H:%M}" for shift in shifts)
