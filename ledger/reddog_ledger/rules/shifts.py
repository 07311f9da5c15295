"""The shifts that the house names, and the one to which a period belongs."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from reddog_ledger.rules.calendar import parse_time
from reddog_schemas.errors import BadInput
from reddog_schemas.settings import MAX_SHIFT_NAME, MOST_SHIFTS, Shift
from reddog_schemas.text import free_text, id_key, quoted

EARLY = timedelta(minutes=30)
"""A tray is often counted just before the shift changes, and that period is the new shift's."""
_EXAMPLE = "Write them like day=06:00,swing=14:00,grave=22:00."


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
