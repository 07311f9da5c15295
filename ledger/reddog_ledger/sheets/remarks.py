"""What the rest of a sheet says of its entries: unread columns, stray rows and other tabs."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, time
from functools import lru_cache
from itertools import islice
from typing import NamedTuple
from zoneinfo import ZoneInfo

from reddog_ledger.sheets.body import is_error
from reddog_ledger.sheets.grid import Grid, Line, Uncalculated, bad_sheet
from reddog_ledger.sheets.header import (
    BARRED,
    CANCELLED,
    CURRENCY_HEADING,
    HOUR_HEADING,
    NO,
    NOT_A_TENDER,
    STANDS,
    STATUS_HEADING,
    TENDERS,
    VALID_HEADING,
    YES,
    ZONE_HEADING,
    Header,
    folded,
    is_another_sheet,
    is_own_currency,
    other_currency,
    shape,
)
from reddog_ledger.sheets.notation import written_clock
from reddog_ledger.sheets.sheet import Doubts, Faults
from reddog_ledger.state.house import House
from reddog_schemas.text import printable, quoted

_HALF_DAY = re.compile(r"([ap])\.? ?m\.?")
_HALF_DAY_HEADING = re.compile(r"[0-9]+|a\.?m\W*(or )?p\.?m\.?")
_UTC = re.compile(r"(utc|gmt)(\+00?(:?00)?)?")
_OWN_OFFSET = re.compile(r":[0-9]{2}.*([-+][0-9]{2}|[A-Z]{3}|Z)")
_AMERICAN_ZONES = {"EST": "Eastern", "CST": "Central", "MST": "Mountain", "PST": "Pacific"}
_NOTHING = ("", "-", "–", "—", "n/a", "none")
_NEGATED = re.compile(r"\b(not|no|non|never|nicht|pas|не)[ -]$")
_NONE_OF_THEM = re.compile(r"s?( slips| hands)?[ :=-]+(0|none|nil)$")
_OF_A_PERSON = re.compile(
    r"name|\b(clerk|cashier|dealer|player|patron|guest|host|supervisor|manager|boss|witness"
    r"|signature|by|initials|staff|id|document)\b"
)
_DELETE = "Delete the row if it does not stand, or else clear that cell."
_NAME_THE_TENDER = "Give the tender in a column headed tender: cash, check, card or wire."
_ROWS_OF_A_TAB = 1_000
_TIME = re.compile(r"[0-9][:h][0-9]{2}|^[0-9]{5}[.,][0-9]|[0-9][-/.][0-9]{1,2}[-/.][0-9]")
_CLOCK = re.compile("[0-9]:[0-9]{2}")
_FIGURE = re.compile(r"\W*[0-9][0-9., ']{0,20}(\W*| [A-Z]{3})")
_TYPE = re.compile(r"(buy\W?in|cash\W?out)\b", re.IGNORECASE)
_CARD = re.compile("(10|[2-9tjqka]) ?[cdhs♣♦♥♠]\ufe0f?", re.IGNORECASE)


class _Finding(NamedTuple):
    cause: str
    advice: str | None = None
    """A finding with advice is a fault. One without is a doubt, and quotes no more than a word."""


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
            if _cancels_itself(column, entry[column]):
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

    def _findings_in(self, title: str, text: str, tender: str) -> list[_Finding]:
        heading = folded(title)
        if folded(text) in _NOTHING:
            return []
        found = [_about_status(heading, text, self._of_money)]
        if self._of_money:
            found.append(_about_currency(heading, text, self._house.currency))
        if self._of_slips:
            found.append(_about_tender(heading, text, folded(tender)))
        return list(filter(None, found))

    def _about_time(
        self, row: int, title: str, text: str, entry: dict[str, str]
    ) -> Iterator[_Finding]:
        if "time" not in entry:
            return
        heading, said, written = folded(title), folded(text), entry["time"]
        if not (self._has_times or self._clock_elsewhere) and (
            HOUR_HEADING.search(heading)
            or (re.match(r"[0-9]{1,2}([:h]| ?[ap]m)", said) and written_clock(text))
        ):
            self._clock_elsewhere = row, title
        if _contradicts(said, written) and not _OF_A_PERSON.search(heading):
            # Under any other heading, PM could be the name of a shift.
            if _HALF_DAY_HEADING.fullmatch(heading):
                cause = f"{quoted(text)} is not read with the time {quoted(written)}."
                yield _Finding(cause, "Write them in one cell, like 9:30 PM.")
            elif not self._tells_afternoons:
                yield _Finding(f"says {said.upper()}, and the time was read without that.")
        zone = self._house.calendar.zone
        is_zone = ZONE_HEADING.search(heading) or _UTC.fullmatch(said)
        if is_zone and said not in _names_of_zone(zone) and not _OWN_OFFSET.search(written):
            cause = f"The time would be read as {zone.key}'s."
            yield _Finding(cause, "Write local times, or add the offset: 21:30 +00:00.")


def _contradicts(said: str, written: str) -> bool:
    """Whether a cell is an AM or a PM that would make the written time another."""
    if not ((half := _HALF_DAY.fullmatch(said)) and (clock := written_clock(written))):
        return False
    return clock.hour == 12 if half[1] == "a" else 1 <= clock.hour < 12


@lru_cache
def _names_of_zone(zone: ZoneInfo) -> set[str]:
    """A zone's name, and its abbreviations and offsets all year: CST, CT, -06:00."""
    names = {"local", zone.key, zone.key.rpartition("/")[2].replace("_", " ")}
    for month in (1, 7):
        moment = datetime(2025, month, 1, tzinfo=zone)
        short, offset = moment.tzname() or "", moment.isoformat()[-6:]
        offsets = {offset, offset.replace(":", ""), re.sub("(?<=[-+])0|:00", "", offset)}
        names |= {short, short[:1] + "T", *(f"{base}{o}" for o in offsets for base in ("", "UTC"))}
        names |= {_AMERICAN_ZONES.get(short, short) + ending for ending in ("", " time")}
    return {*map(folded, names), *_NOTHING}


def cancelling_word(text: str) -> re.Match[str] | None:
    found = CANCELLED.search(said := folded(text))
    if not found or _NEGATED.search(said[: found.start()]):
        return None
    return None if _NONE_OF_THEM.match(said, found.end()) else found


def _opens_with(word: re.Match[str]) -> bool:
    """Whether the word is the whole remark or its first clause, as in `VOID - wrong player`."""
    before, after = word.string[: word.start()], word.string[word.end() :]
    return not re.search(r"\w", before) and not re.match(r" ?(?!by |per |at )[^\W\d]", after)


def _cancels_itself(column: str, text: str) -> bool:
    if text.isdigit() or not (word := cancelling_word(text)):
        return False
    if column in ("slip", "hand"):
        return True
    # Cancellara is a surname, so an id or a name must have the word in brackets or be plain.
    plain = word[0] in ("void", "voided", "cancelled", "canceled", "deleted", "duplicate")
    return plain or bool(re.search(rf"[(\[*] ?{re.escape(word[0])} ?[)\]*]", word.string))


def _about_status(heading: str, text: str, of_money: bool) -> _Finding | None:
    said, is_status = folded(text), bool(STATUS_HEADING.search(heading))
    asks_if_void = bool(cancelling_word(heading))
    if (is_status or asks_if_void) and (is_error(text) or isinstance(text, Uncalculated)):
        return _Finding("The formula for the row's status has no result.", "Put it right.")
    if asks_if_void and not NO.fullmatch(said) and not re.fullmatch("0[.,]0+", said):
        if YES.fullmatch(said) or not STANDS.fullmatch(said):
            return _Finding(f"{quoted(text)} marks the row as cancelled.", _DELETE)
    elif of_money and VALID_HEADING.fullmatch(heading.strip("?")) and NO.fullmatch(said):
        return _Finding(f"{quoted(text)} marks the row as not valid.", _DELETE)
    elif (word := cancelling_word(text)) and (said == word[0] or not _OF_A_PERSON.search(heading)):
        if is_status or _opens_with(word):
            return _Finding(f"{quoted(text)} cancels the row.", _DELETE)
        return _Finding(f"says '{word[0]}', and the row was read as if it stands.")
    elif not of_money and (word := BARRED.search(said)):
        return _Finding(f"says '{word[0]}', and the import excludes nobody.")
    elif of_money and is_status and heading != "state" and not _stands(said):
        return _Finding("has a status that is not known, and the row was read as if it stands.")
    return None


def _stands(said: str) -> bool:
    found = STANDS.search(said) or CANCELLED.search(said)
    negated = bool(found and _NEGATED.search(said[: found.start()]))
    return bool(found) and negated == bool(CANCELLED.search(said))


def _about_currency(heading: str, text: str, currency: str) -> _Finding | None:
    other = other_currency(text, currency)
    if CURRENCY_HEADING.fullmatch(heading.removesuffix(" code").strip(".")):
        # At a cage, Currency can also ask whether a slip was paid in notes.
        is_answer = YES.fullmatch(folded(text)) or NO.fullmatch(folded(text))
        sure = not (is_answer or is_own_currency(text, currency))
    else:
        sure = bool(other and folded(other) == folded(text) and not _OF_A_PERSON.search(heading))
    if sure:
        cause = f"The currency is {quoted(text)}, and this ledger is kept in {currency}."
        return _Finding(cause, f"Write what the chips were worth in {currency}, and clear it.")
    if other and not _OF_A_PERSON.search(heading):
        return _Finding(f"says '{printable(other)}', and the amounts were read as {currency}.")
    return None


def _about_tender(heading: str, text: str, stated: str) -> _Finding | None:
    """Only a row that would count as cash is looked at, as that is what the cash report sums."""
    if stated not in _NOTHING and not TENDERS["cash"].fullmatch(stated):
        return None
    said, unstated = NOT_A_TENDER.sub("", folded(text)), stated in _NOTHING
    for tender, pattern in TENDERS.items():
        if tender == "cash":
            continue
        if pattern.match(heading) and _is_ticked(tender, heading, said):
            if unstated:
                return _Finding("The row would count as cash.", _NAME_THE_TENDER)
            return _Finding("is filled in, and the row was read as cash.")
        if (word := pattern.search(said)) and (
            heading == "paid by" or not _OF_A_PERSON.search(heading)
        ):
            if unstated and word[0] == said:
                return _Finding(f"{quoted(text)} would count as cash.", _NAME_THE_TENDER)
            return _Finding(f"says '{word[0]}', and the row was read as cash.")
    return None


def _is_ticked(tender: str, heading: str, said: str) -> bool:
    """Whether a cell that is headed with a tender's name says that this tender was used.

    `Card no` is as often a member's card, and `Check` a proofreader's mark.
    """
    if NO.fullmatch(said) or re.fullmatch("[0.,]*", said):
        return False
    numbered = re.fullmatch(r"(.+?) ?(#|no\.?|nr\.?|number|ref|amount)", heading)
    if numbered:
        return tender != "card" and bool(TENDERS["check"].match(heading) or tender == "wire")
    ticked = YES.fullmatch(said) or (tender != "card" and re.search("[0-9]", said))
    is_tender = any(pattern.fullmatch(heading.strip("?")) for pattern in TENDERS.values())
    return is_tender and bool(ticked) and heading != "check"


class Leftovers:
    def __init__(self, header: Header, currency: str, ids: Iterable[str], doubts: Doubts) -> None:
        """`ids` are those on a sheet of players, whose other rows are known by their likeness."""
        self._header, self._currency, self._doubts = header, currency, doubts
        self._shapes, self._is_of_players = set(map(shape, ids)), "id" in header.columns

    def check_row(self, line: Line) -> None:
        """For a row of the tab that is read, which is neither an entry nor a total."""
        if self._is_entry(line.cells):
            raise bad_sheet(
                f"Row {line.number} looks like an entry, and is not under the header's columns.",
                "Move it there, or delete it.",
            )
        first, *others = [cell for cell in line.cells if cell]
        is_like = self._may_be_entry(line.cells) if others else self._is_jotted_entry(first)
        if is_like and line.number > self._header.row:
            words = "may be an entry, and was not read"
            self._doubts.add_for_all("unread", line.number, f"Row {line.number} {words}.")
        self._check_note(f"Row {line.number}", line)

    def check_tabs(self, grids: Sequence[Grid]) -> None:
        for grid in grids:
            is_other = grid.tab and grid is not self._header.grid
            if is_other and not is_another_sheet(grid, self._header, self._currency):
                self._check_tab(grid)

    def _check_tab(self, grid: Grid) -> None:
        doubted = False
        for line in islice((line for line in grid.lines() if any(line.cells)), _ROWS_OF_A_TAB):
            where = f"Row {line.number} of the tab {quoted(grid.tab)}"
            if self._is_entry(line.cells):
                read = quoted(self._header.grid.tab)
                raise bad_sheet(
                    f"{where} looks like an entry, and only the tab {read} is read.",
                    "Move its rows under that tab's header, or save each tab as its own file.",
                )
            if not doubted and self._may_be_entry(line.cells):
                doubted, words = True, "may be an entry, and that tab was not read"
                self._doubts.add_for_all("unread", line.number, f"{where} {words}.")
            elif not doubted:
                doubted = self._check_note(where, line, of_this_tab=False)

    def _check_note(self, where: str, line: Line, *, of_this_tab: bool = True) -> bool:
        """Whether a note cancels an entry by its number, or gives the sheet another currency."""
        note = " ".join(filter(None, line.cells))
        is_below = of_this_tab and line.number > self._header.row
        if (word := cancelling_word(note)) and (is_below or re.search("[0-9]", note)):
            words = f"says '{word[0]}', and every entry was read as if it stands"
        elif of_this_tab and (other := self._currency_in(note)):
            words = f"says '{other}', and the amounts were read as {self._currency}"
        else:
            return False
        self._doubts.add_for_all("remark", line.number, f"{where} {words}.")
        return True

    def _currency_in(self, note: str) -> str | None:
        """Another currency's code or sign, or its name as in `in euros` and not `Euro Casino`."""
        other = None if self._is_of_players else other_currency(note, self._currency)
        is_name = other and other.isalpha() and other.islower()
        return None if is_name and not re.search(rf"(\bin |\(){other}", folded(note)) else other

    def _is_entry(self, cells: list[str]) -> bool:
        filled = [cell.strip() for cell in cells if cell.strip()]
        if self._is_of_players:
            id = self._id_among(cells)
            return bool(id and re.search("[0-9]", id)) and (len(filled) > 1 or not id.isdigit())
        if "slip" in self._header.columns:
            has_type = any(map(_TYPE.fullmatch, filled))
            # A summary has a date and a type too, but no time of day and fewer cells.
            when = _TIME if len(filled) >= 5 else _CLOCK
            return len(filled) >= 4 and has_type and any(map(when.search, filled))
        return len(filled) >= 5 and sum(bool(_CARD.fullmatch(cell)) for cell in filled) >= 2

    def _may_be_entry(self, cells: list[str]) -> bool:
        filled = list(filter(None, cells))
        if self._is_of_players:
            return len(filled) > 1 and bool(self._id_among(cells))
        has_amount = any(map(_FIGURE.fullmatch, filled))
        return len(filled) >= 4 and has_amount and any(map(_CLOCK.search, filled))

    def _is_jotted_entry(self, note: str) -> bool:
        """A row that was pasted without being split, or jotted down like a note."""
        words = re.split(r"[\s,;|]+", note[:1_000])
        if self._is_of_players:
            return shape(words[0]) in self._shapes and (len(words) == 1 or not words[0].isalpha())
        is_play = _TYPE.search(note) or sum(bool(_CARD.fullmatch(word)) for word in words) >= 2
        return bool(is_play) and any(map(_FIGURE.fullmatch, words))

    def _id_among(self, cells: list[str]) -> str:
        """A cell like the sheet's own ids, in their column or first, beside a name or alone."""
        at, filled = self._header.columns["id"], [cell.strip() for cell in cells if cell.strip()]
        for id in (*map(str.strip, cells[at : at + 1]), *filled[:1]):
            others = [cell for cell in filled if cell != id]
            if shape(id) in self._shapes and (not others or any(c[0].isalpha() for c in others)):
                return id
        return ""
