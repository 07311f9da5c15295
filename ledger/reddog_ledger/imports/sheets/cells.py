"""What the cells of a sheet mean, given the house and the way that the sheet is written."""

import re
import unicodedata
from collections.abc import Callable
from datetime import datetime, time
from functools import lru_cache, partial
from typing import Literal, TypeVar

from reddog_ledger.imports.sheets.amounts import Amounts
from reddog_ledger.imports.sheets.grid import bad_sheet
from reddog_ledger.imports.sheets.header import AMOUNT_COLUMNS
from reddog_ledger.imports.sheets.sheet import Reading, Row, Sheet
from reddog_ledger.imports.sheets.shown import TimeOnly
from reddog_ledger.imports.sheets.times import Times, joined, written_clock
from reddog_ledger.imports.sheets.words import TENDERS, folded
from reddog_schemas.base import MAX_ID, Tender
from reddog_schemas.errors import BadInput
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
