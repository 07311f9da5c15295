"""What the cells of a sheet mean, and whether its totals, times and numbers hold together."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime, time, timedelta
from functools import lru_cache, partial
from itertools import chain, groupby, pairwise
from typing import Literal, NamedTuple, TypeVar

from reddog_ledger.sheets.body import TimeOnly
from reddog_ledger.sheets.grid import bad_sheet
from reddog_ledger.sheets.header import AMOUNT_COLUMNS, TENDERS, TOTAL, folded, shape
from reddog_ledger.sheets.notation import Amounts, Times, joined, written_clock
from reddog_ledger.sheets.sheet import Doubts, Reading, Row, Sheet, Total
from reddog_ledger.values.calendar import ONE_DAY, Calendar
from reddog_schemas.base import MAX_ID, Tender
from reddog_schemas.errors import BadInput
from reddog_schemas.money import format_money
from reddog_schemas.text import free_text, id_key, one_of, parse_card, parse_id, quoted

T = TypeVar("T")
SlipType = Literal["buy-in", "cash-out"]
Place = int | Literal["dealer"]
"""Where a bet lay: on a spot or seat with this number, or for the dealer."""
_SLIP_TYPES: dict[str, SlipType] = {"buyin": "buy-in", "cashout": "cash-out"}
_NOTHING = ("", "-", "–", "—", "n/a")
_YES, _NO = ("yes", "y", "true", "x", "✓", "✔"), ("no", "n", "false", "none")
_WHOLE_NUMBER = re.compile(r"#? ?([0-9]+|[0-9]{1,3}(?:[,. '][0-9]{3})+)(?:[.,]00?)?")
_FOR_THE_DEALER = re.compile(r"(for )?(the )?dealer('?s)?( bet)?|toke|tip")
_SPOT_NUMBER = re.compile(r"(?:spot|seat)? ?#? ?([0-9]{1,2})(?:[.,]00?|st|nd)?")
_SHORTENED = re.compile(r"[0-9]([.,][0-9]+)?e\+[0-9]+", re.IGNORECASE)
_NO_NUMBER = re.compile(r"[\W_]*|#.*[!?]|#?n/a|nan|inf(inity)?", re.IGNORECASE)
COUNT = "count"
_Sum = tuple[str, str, bool]
"""A column, a group of rows ("" for all), and whether hidden rows are left out."""
_TYPES, _TENDERS = ("buy-in", "cash-out", "net"), ("cash", "check", "card", "wire")
_GROUPS = (*_TYPES, *_TENDERS, *(f"{a} {b}" for a in _TYPES for b in _TENDERS), "won", "lost")
_LAST_FIGURE = re.compile(r"[:=] *(\S?[0-9][0-9.,]*)$|(?<![0-9])([0-9]+) players?$")
_MERELY_UNSORTED = timedelta(hours=4)
"""A shorter step back is not what a forgotten PM or date leaves."""
_MIDNIGHTS_IN_A_ROW = 3
_HOUR = timedelta(hours=1)
_PLAIN_NUMBER = re.compile(r"(?=.*[0-9])([A-Z]{1,2} )?([0-9A-Z/._-]|[a-z](?![a-z]))+")
"""Like 1042, 12a, A 17 or 2026/S-3, with no word or question mark."""


class Cells:
    """The parsers for one sheet. They remember their answers, as most cells repeat."""

    def __init__(self, sheet: Sheet, reading: Reading) -> None:
        for _, cells in sheet.rows:
            if "date" in cells and "time" in cells:
                both = joined(cells["date"], cells["time"])
                if both != cells["time"]:
                    cells["time"] = both
                    del cells["date"]
        house, figures = reading.house, sheet.column(*AMOUNT_COLUMNS)
        self._sheet, self._calendar = sheet, house.calendar
        times = Times(sheet.column("time", "date"), house.calendar, reading.now, reading.dates)
        self._instant, self._day = _remembered(times.instant), _remembered(times.day)
        self.midnights: set[int] = set()
        """The rows whose time is written as 00:00."""
        self.amounts = amounts = Amounts(figures, house.currency, reading.decimal, sheet.separator)
        self.amount = _remembered(amounts.positive)
        self.net = _remembered(amounts.signed)
        self.player = _remembered(partial(parse_id, what="player"))
        self.table = _remembered(partial(parse_id, what="table"))
        self.card = _remembered(lambda text: parse_card(unicodedata.normalize("NFKC", text)))
        self._unsigned = _remembered(amounts.unsigned)
        self._ones_and_zeros = sheet.column("raise") <= {"0", "1"}

    def time(self, row: Row) -> datetime | None:
        if at := self._sheet.read(row, "time", self._instant):
            written = row.cells["time"]
            if at.minute % 15 == 0 and written_clock(written) == time():
                self.midnights.add(row.number)
            if "date" in row.cells or isinstance(written, TimeOnly):
                self._check_date(row, at)
        return at

    def _check_date(self, row: Row, at: datetime) -> None:
        """A time that holds its own date must agree with the date that a person sees."""
        seen, own = self._day(row.cells.get("date", "")), self._calendar.local(at).date()
        if seen and seen in (own, self._calendar.day_of(at), self._day(row.cells["time"])):
            return
        if not isinstance(row.cells["time"], TimeOnly):
            if seen:
                words = f"The date is {seen}, and the time was read with its own date, {own}."
                self._sheet.doubts.add("remark", row.number, words)
        elif seen:
            cause = f"The date is {seen}, and the time's format hides another, {own}."
            self._sheet.faults.add(row.number, "time", bad_sheet(cause, "Type the time again."))
        else:
            words = f"The time's date is hidden by its format, and was read as {own}."
            self._sheet.doubts.add("hidden", row.number, words)

    def raised(self, text: str, ante: int) -> int:
        if text.lower() in (*_YES, *_NO):
            return ante if text.lower() in _YES else 0
        if text == "1" and self._ones_and_zeros and ante != 1_00:
            cause = "'1' could mean yes, or a raise of 1.00."
            raise BadInput("bad_amount", cause, "Write yes, or 1.00.")
        return self._unsigned(text)


def filled(row: Row, column: str) -> bool:
    """Whether a cell that may be left empty says anything."""
    return row.cells.get(column, "").lower() not in _NOTHING


def paper_number(text: str) -> str:
    """The number of a slip or a hand, without what a typist or a spreadsheet has added to it."""
    number = unicodedata.normalize("NFKC", free_text(text, "number", limit=MAX_ID))
    if _SHORTENED.fullmatch(number) or _NO_NUMBER.fullmatch(number):
        advice = "Format the column as text, and type it again."
        raise BadInput("bad_number", f"{quoted(text)} is not the number as written.", advice)
    if whole := _WHOLE_NUMBER.fullmatch(number):
        return re.sub("[^0-9]", "", whole[1])
    return free_text(number.lstrip("# "), "number", limit=MAX_ID, required=True)


def number_key(number: str) -> str:
    """A spreadsheet drops the zeros of 0042, and that must not make it a new slip."""
    return id_key(number).lstrip("0") or "0"


def to_the_minute(instant: datetime) -> int:
    """A spreadsheet drops the seconds too, when it saves a CSV file again."""
    return int(instant.timestamp()) // 60


def place(text: str) -> Place:
    if _FOR_THE_DEALER.fullmatch(plain := folded(text)):
        return "dealer"
    if number := _SPOT_NUMBER.fullmatch(plain):
        return int(number[1])
    advice = "Write 2 for a player's second spot, or dealer. Leave a first bet's empty."
    raise BadInput("bad_choice", f"{quoted(text)} is not a spot.", advice)


def slip_type(text: str) -> SlipType:
    if found := _SLIP_TYPES.get(re.sub(r"[\W_]", "", text.lower())):
        return found
    raise BadInput("bad_choice", f"{quoted(text)} is not a type.", "Write buy-in or cash-out.")


@lru_cache(maxsize=256)
def tender(text: str) -> Tender:
    named = (tender for tender, words in TENDERS.items() if words.fullmatch(folded(text)))
    chosen: Tender = one_of(next(named, text), Tender, "tender")
    return chosen


def _remembered(parse: Callable[[str], T]) -> Callable[[str], T]:
    return lru_cache(maxsize=4_096, typed=True)(parse)


class Addend(NamedTuple):
    """What one row adds to one way of summing a column."""

    row: int
    column: str
    amount: int
    group: str = ""
    """A type or tender, such as `buy-in`, or a player or table, such as `@p1`."""


class _Sums:
    """A total may be of all the rows so far, or of those since any total before it."""

    def __init__(self) -> None:
        self.now = Counter[_Sum]()
        self._before = defaultdict[_Sum, set[int]](lambda: {0})
        self._in_this_part: set[_Sum] = set()
        self.after_total = False

    def add(self, addend: Addend, hidden: bool) -> None:
        if self.after_total:
            self._in_this_part, self.after_total = set(), False
        for filtered in (False, True):
            key = addend.column, addend.group, filtered
            if key not in self._in_this_part:
                self._in_this_part.add(key)
                self._before[key].add(self.now[key])
            self.now[key] += 0 if filtered and hidden else addend.amount

    def gives(self, key: _Sum, stated: int) -> bool:
        """In either sign, as a net may be the house's or the players'."""
        return any(self.now[key] - each in self._before[key] for each in (stated, -stated))


def check_totals(sheet: Sheet, addends: Iterable[Addend], amounts: Amounts) -> None:
    """`addends` are in the order of their rows. They are looked at only if there is a total."""
    if not sheet.totals or len(sheet.faults):
        return
    sums, waiting, unproved = _Sums(), sheet.totals[::-1], list[tuple[Total, str, int, int]]()

    def reach(row: float) -> None:
        while waiting and waiting[-1].row < row:
            total, sums.after_total = waiting.pop(), True
            for column, stated in _stated(total, sheet, amounts):
                if not _holds(total, column, stated, sums):
                    unproved.append((total, column, stated, sums.now[column, "", False]))

    for addend in addends:
        reach(addend.row)
        sums.add(addend, addend.row in sheet.hidden_rows)
    reach(float("inf"))
    # A total may also stand above its rows.
    for total, column, stated, above in unproved:
        if not _holds(total, column, stated, sums):
            found = above or sums.now[column, "", False]
            sheet.faults.add(
                total.row, "name" if column == COUNT else column, _differs(column, stated, found)
            )


def counted(row: int) -> Addend:
    """A count is parsed like an amount, so each row adds one whole unit."""
    return Addend(row, COUNT, 1_00)


def about(*ids: str) -> list[str]:
    """The groups for a total that names one of these players or tables."""
    return [f"@{folded(id)}" for id in ids]


def _stated(total: Total, sheet: Sheet, amounts: Amounts) -> Iterator[tuple[str, int]]:
    figures = {
        c: total.cells[c] for c in AMOUNT_COLUMNS if re.search("[0-9]", total.cells.get(c, ""))
    }
    if not total.cells.keys() & set(AMOUNT_COLUMNS) or total.label in figures.values():
        # The figure is in the label or in the cell beside it.
        inside = _LAST_FIGURE.search(total.label)
        figure = inside[1] or inside[2] if inside else total.beside
        figures = {next((c for c in AMOUNT_COLUMNS if c in sheet.columns), COUNT): figure}
    for column, figure in figures.items():
        try:
            yield column, amounts.signed(figure)
        except BadInput:
            if figure == total.cells.get(column) and not figure.startswith("="):
                words = f"Row {total.row} has a total that cannot be read, so it was not checked."
                sheet.doubts.add_for_all("unread", total.row, words)


def _holds(total: Total, column: str, stated: int, sums: _Sums) -> bool:
    """A bare `Total` is of all the rows. With more words it may be of a group, or a count."""
    named = re.findall(r"[\w.-]*[^\W\d][\w.-]*|\b[0-9]+\b", TOTAL.sub("", folded(total.label)))
    named += (
        folded(cell)
        for name, cell in total.cells.items()
        if name not in AMOUNT_COLUMNS and cell != total.label
    )
    groups: Sequence[str] = ["", "net"]
    if named:
        groups = [*groups, *_GROUPS, *about(*named)]
    ways = [(column, group) for group in groups]
    if named or column not in total.cells:
        ways += [(COUNT, ""), (COUNT, "hands"), *((other, "") for other in AMOUNT_COLUMNS)]
    return any(
        sums.gives((*way, filtered), stated)
        for way in ways
        for filtered in (False, True)
        if (*way, filtered) in sums.now or way == (column, "") or (way[1] in _GROUPS and not stated)
    )


def _differs(column: str, stated: int, found: int) -> BadInput:
    written, summed = (
        f"{n // 100:,}" if column == COUNT else format_money(n) for n in (stated, found)
    )
    return bad_sheet(
        f"The total is {written}, and the rows come to {summed}.",
        "Look for a row that was missed or mistyped, or else put the total right.",
    )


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
