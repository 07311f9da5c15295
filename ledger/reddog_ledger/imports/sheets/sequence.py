"""Times and numbers that are each well formed, and together can hardly be right."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime, time, timedelta
from itertools import chain, groupby, pairwise
from typing import NamedTuple

from reddog_ledger.imports.sheets.doubts import Doubts
from reddog_ledger.imports.sheets.words import shape
from reddog_ledger.rules.calendar import ONE_DAY, Calendar
from reddog_schemas.text import quoted

_MERELY_UNSORTED = timedelta(hours=4)
"""A shorter step back is not what a forgotten PM or date leaves."""
_MIDNIGHTS_IN_A_ROW = 3
_HOUR = timedelta(hours=1)
_PLAIN_NUMBER = re.compile(r"(?=.*[0-9])([A-Z]{1,2} )?([0-9A-Z/._-]|[a-z](?![a-z]))+")
"""Like 1042, 12a, A 17 or 2026/S-3, with no word or question mark."""


class Timed(NamedTuple):
    row: int
    number: str
    at: datetime


def check_wording(entries: Sequence[Timed], doubts: Doubts) -> None:
    """A remark makes a new number, as in `about 1`. Words that most numbers have are no remark."""
    odd = [entry for entry in entries if not _PLAIN_NUMBER.fullmatch(entry.number)]
    shapes = Counter(shape(entry.number) for entry in odd)
    for entry in odd:
        if shapes[shape(entry.number)] <= max(1, len(entries) / 2):
            words = f"{quoted(entry.number)} may hold a remark, and all of it is the number."
            doubts.add("remark", entry.row, words)


def check_hand_order(hands: Sequence[Timed], calendar: Calendar, doubts: Doubts) -> None:
    _check_steps(_down_the_rows(hands), calendar, doubts)


def check_slip_order(slips: Sequence[Timed], calendar: Calendar, doubts: Doubts) -> None:
    """Slip numbers never restart, so they show the order however the sheet is sorted."""
    down_the_rows = ((a, b) for a, b in _down_the_rows(slips) if _value(a) <= _value(b))
    by_number = pairwise(sorted(slips, key=_value))
    following_on = ((a, b) for a, b in by_number if _value(b) == _value(a) + 1)
    _check_steps(chain(down_the_rows, following_on), calendar, doubts)


def check_midnights(
    entries: Sequence[Timed], written: set[int], calendar: Calendar, doubts: Doubts
) -> None:
    """`written` are the rows that say 00:00, in whatever zone."""

    def is_midnight(entry: Timed) -> bool:
        return entry.row in written or calendar.local(entry.at).time() == time()

    before = None
    for midnight, together in groupby(entries, is_midnight):
        run = list(together)
        follows_on = before and all(before < entry.at <= before + _HOUR for entry in run)
        if midnight and len(run) >= min(_MIDNIGHTS_IN_A_ROW, len(entries)) and not follows_on:
            for entry in run:
                words = "The time is midnight, as if it were a date with no time of day."
                doubts.add("midnight", entry.row, f"{words} The gaming day may be wrong.")
        before = run[-1].at


def _down_the_rows(entries: Sequence[Timed]) -> Iterable[tuple[Timed, Timed]]:
    """Each entry with the next, or on a sheet that is newest first, with the one above."""
    steps = [_value(b) - _value(a) for a, b in pairwise(entries)]
    newest_first = sum(step < 0 for step in steps) > len(steps) / 2
    return pairwise(entries[::-1] if newest_first else entries)


def _check_steps(pairs: Iterable[tuple[Timed, Timed]], calendar: Calendar, doubts: Doubts) -> None:
    for before, entry in pairs:
        back = before.at - entry.at
        if _MERELY_UNSORTED <= back < ONE_DAY and (at := calendar.local(entry.at)).hour <= 12:
            step = (
                f"{at:%H:%M} is earlier than {calendar.local(before.at):%H:%M} in row {before.row}"
            )
            guess = "Is it past midnight, and so the next day?"
            if back <= ONE_DAY / 2:
                guess = "Is it from a 12-hour clock, with AM or PM missing or wrong?"
            read = f"It was read as {at:%Y-%m-%d %H:%M}; check the rows after it too."
            doubts.add("order", entry.row, f"{step}. {guess} {read}")


def _value(entry: Timed) -> int:
    """The digits of its number on paper."""
    return int("".join(filter(str.isdecimal, entry.number)) or 0)
