"""What the columns that are not read say about an entry: its status, tender, currency or time."""

import re
from collections.abc import Iterator
from datetime import datetime, time
from functools import lru_cache
from zoneinfo import ZoneInfo

from reddog_ledger.imports.sheets import words
from reddog_ledger.imports.sheets.doubts import Doubts
from reddog_ledger.imports.sheets.faults import Faults
from reddog_ledger.imports.sheets.findings import (
    NOTHING,
    OF_A_PERSON,
    Finding,
    about_currency,
    about_status,
    about_tender,
    cancels_itself,
)
from reddog_ledger.imports.sheets.grid import Line, bad_sheet
from reddog_ledger.imports.sheets.header import Header
from reddog_ledger.imports.sheets.times import written_clock
from reddog_ledger.imports.sheets.words import folded
from reddog_ledger.rules.house import House
from reddog_ledger.text import quoted

_HALF_DAY = re.compile(r"([ap])\.? ?m\.?")
_HALF_DAY_HEADING = re.compile(r"[0-9]+|a\.?m\W*(or )?p\.?m\.?")
_UTC = re.compile(r"(utc|gmt)(\+00?(:?00)?)?")
_OWN_OFFSET = re.compile(r":[0-9]{2}.*([-+][0-9]{2}|[A-Z]{3}|Z)")
_AMERICAN_ZONES = {"EST": "Eastern", "CST": "Central", "MST": "Mountain", "PST": "Pacific"}


class Remarks:
    def __init__(self, header: Header, house: House, faults: Faults, doubts: Doubts) -> None:
        self._header, self._house, self._faults, self._doubts = header, house, faults, doubts
        self._read = set(header.columns.values())
        self._of_money, self._of_slips = "time" in header.columns, "slip" in header.columns
        self._findings = lru_cache(maxsize=4_096, typed=True)(self._findings_in)
        self._clock_elsewhere: tuple[int, str] | None = None
        self._has_times = self._tells_afternoons = False

    def check(self, line: Line, entry: dict[str, str]) -> None:
        remarks = [
            (self._header.title(at), cell)
            for at, cell in enumerate(line.cells)
            if cell and at not in self._read
        ]
        for title, text in (*remarks, *(("comment", each) for each in line.comments)):
            findings = self._findings(title, text, entry.get("tender", ""))
            for cause, advice in (*findings, *self._about_time(line.number, title, text, entry)):
                if advice:
                    self._faults.add(line.number, title, bad_sheet(cause, advice))
                else:
                    where = "A comment" if title == "comment" else f"Column {title}"
                    self._doubts.add("remark", line.number, f"{where} {cause}")
        for column in entry.keys() & ("slip", "hand", "id", "name"):
            if cancels_itself(column, entry[column]):
                fault = bad_sheet(f"{quoted(entry[column])} cancels the row.", "Delete the row.")
                self._faults.add(line.number, column, fault)
        if not self._tells_afternoons and (clock := written_clock(entry.get("time", ""))):
            self._has_times |= clock != time()
            self._tells_afternoons = clock.hour > 12

    def finish(self) -> None:
        if self._clock_elsewhere and not self._has_times:
            cause = "The time of day is in this column, which is not read."
            advice = "Head it time, and head the dates date."
            self._faults.add(*self._clock_elsewhere, bad_sheet(cause, advice))

    def _findings_in(self, title: str, text: str, tender: str) -> list[Finding]:
        heading = folded(title)
        if folded(text) in NOTHING:
            return []
        found = [about_status(heading, text, self._of_money)]
        if self._of_money:
            found.append(about_currency(heading, text, self._house.currency))
        if self._of_slips:
            found.append(about_tender(heading, text, folded(tender)))
        return list(filter(None, found))

    def _about_time(
        self, row: int, title: str, text: str, entry: dict[str, str]
    ) -> Iterator[Finding]:
        if "time" not in entry:
            return
        heading, said, written = folded(title), folded(text), entry["time"]
        if not (self._has_times or self._clock_elsewhere) and (
            words.HOUR_HEADING.search(heading)
            or (re.match(r"[0-9]{1,2}([:h]| ?[ap]m)", said) and written_clock(text))
        ):
            self._clock_elsewhere = row, title
        if _contradicts(said, written) and not OF_A_PERSON.search(heading):
            # Under any other heading, PM could be the name of a shift.
            if _HALF_DAY_HEADING.fullmatch(heading):
                cause = f"{quoted(text)} is not read with the time {quoted(written)}."
                yield Finding(cause, "Write them in one cell, like 9:30 PM.")
            elif not self._tells_afternoons:
                yield Finding(f"says {said.upper()}, and the time was read without that.")
        is_zone = words.ZONE_HEADING.search(heading) or _UTC.fullmatch(said)
        if is_zone and not (self._is_own_zone(said) or _OWN_OFFSET.search(written)):
            cause = f"The time would be read as {self._house.calendar.zone.key}'s."
            yield Finding(cause, "Write local times, or add the offset: 21:30 +00:00.")

    def _is_own_zone(self, said: str) -> bool:
        return said in NOTHING or said in _names_of_zone(self._house.calendar.zone)


def _contradicts(said: str, written: str) -> bool:
    """Whether a cell is an AM or a PM that would make the written time another."""
    if not ((half := _HALF_DAY.fullmatch(said)) and (clock := written_clock(written))):
        return False
    return clock.hour == 12 if half[1] == "a" else 1 <= clock.hour < 12


@lru_cache
def _names_of_zone(zone: ZoneInfo) -> set[str]:
    """Its name, and its abbreviations and offsets in winter and in summer: CST, CT, -06:00."""
    names = {"local", zone.key, zone.key.rpartition("/")[2].replace("_", " ")}
    for month in (1, 7):
        moment = datetime(2025, month, 1, tzinfo=zone)
        short, offset = moment.tzname() or "", moment.isoformat()[-6:]
        offsets = {offset, offset.replace(":", ""), re.sub("(?<=[-+])0|:00", "", offset)}
        names |= {short, short[:1] + "T", *(f"{base}{o}" for o in offsets for base in ("", "UTC"))}
        names |= {_AMERICAN_ZONES.get(short, short) + ending for ending in ("", " time")}
    return set(map(folded, names))
