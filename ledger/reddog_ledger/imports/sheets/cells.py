"""What the cells of a sheet mean, given the house and the way that the sheet is written."""

import re
import unicodedata
from collections.abc import Callable
from datetime import datetime
from functools import lru_cache, partial
from typing import Literal, NamedTuple, TypeVar

from reddog_ledger.errors import BadInput
from reddog_ledger.game.cards import parse_card
from reddog_ledger.imports.sheets.amounts import Amounts, DecimalMark
from reddog_ledger.imports.sheets.header import AMOUNT_COLUMNS
from reddog_ledger.imports.sheets.sheet import Row, Sheet
from reddog_ledger.imports.sheets.times import DateOrder, Times, joined
from reddog_ledger.rules.house import House
from reddog_ledger.text import free_text, id_key, one_of, parse_id, quoted
from reddog_schemas.base import MAX_ID, Tender

T = TypeVar("T")

SlipType = Literal["buy-in", "cash-out"]

_SLIP_TYPES: dict[str, SlipType] = {"buyin": "buy-in", "cashout": "cash-out"}
_TENDERS = {"cheque": "check", "credit card": "card", "debit card": "card", "wire transfer": "wire"}
_NOTHING = ("", "-", "–", "—", "n/a")
_YES, _NO = ("yes", "y", "true", "x", "✓", "✔"), ("no", "n", "false", "none")
_WHOLE_NUMBER = re.compile(r"#? ?([0-9]+|[0-9]{1,3}(?:[,. '][0-9]{3})+)(?:[.,]00?)?")
_SHORTENED = re.compile(r"[0-9]([.,][0-9]+)?e\+[0-9]+", re.IGNORECASE)
_NO_NUMBER = re.compile(r"[\W_]*|#.*[!?]|#?n/a|nan|inf(inity)?", re.IGNORECASE)


class Reading(NamedTuple):
    """What a reader needs to know beside the file."""

    house: House
    now: datetime
    dates: DateOrder | None = None
    decimal: DecimalMark | None = None


class Cells:
    """The parsers for one sheet. They remember their answers, as most cells repeat."""

    def __init__(self, sheet: Sheet, reading: Reading) -> None:
        for _, cells in sheet.rows:
            if "date" in cells and "time" in cells:
                cells["time"] = joined(cells["date"], cells["time"])
        house, figures = reading.house, sheet.column(*AMOUNT_COLUMNS)
        times = Times(sheet.column("time"), house.calendar, reading.now, reading.dates)
        amounts = Amounts(figures, house.currency, reading.decimal, sheet.separator)
        self.time = _remembered(times.instant)
        self.amount = _remembered(amounts.positive)
        self.net = _remembered(amounts.signed)
        self.player = _remembered(partial(parse_id, what="player"))
        self.table = _remembered(partial(parse_id, what="table"))
        self.card = _remembered(parse_card)
        self._unsigned = _remembered(amounts.unsigned)
        self._ones_and_zeros = sheet.column("raise") <= {"0", "1"}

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


def slip_type(text: str) -> SlipType:
    if found := _SLIP_TYPES.get(re.sub(r"[\W_]", "", text.lower())):
        return found
    raise BadInput("bad_choice", f"{quoted(text)} is not a type.", "Write buy-in or cash-out.")


def tender(text: str) -> Tender:
    chosen: Tender = one_of(_TENDERS.get(text.lower(), text), Tender, "tender")
    return chosen


def _remembered(parse: Callable[[str], T]) -> Callable[[str], T]:
    return lru_cache(maxsize=4_096, typed=True)(parse)
