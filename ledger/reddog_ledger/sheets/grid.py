"""What text files and workbooks have in common: rows of text, and the formats that change it."""

import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date, datetime, time, timedelta
from enum import Enum, auto
from functools import lru_cache
from types import MappingProxyType
from typing import NamedTuple

from reddog_schemas.errors import BadInput

MEGABYTES = 100
"""The most that a sheet may be, packed or unpacked."""
MOST_ROWS = 200_000
"""The entries are held in memory, and this many stay within 500 MB."""
MOST_COLUMNS = 256
"""Columns further to the right are not read."""
# The formats that a workbook names by number alone. Those from 27 up are East Asian and Thai.
BUILT_IN = {
    **dict.fromkeys((1, 3, 5, 6, 37, 38, 41, 42), "#,##0"),
    **dict.fromkeys((2, 4, 7, 8, 39, 40, 43, 44), "#,##0.00"),
    **dict.fromkeys((9, 10), "0%"),
    **dict.fromkeys((*range(14, 18), *range(27, 37), *range(50, 59), *range(71, 75), 81), "d"),
    **dict.fromkeys((*range(18, 22), 32, 33, 45, 46, 47, 75, 76, 78, 79, 80), "h"),
    **dict.fromkeys((22, 77), "d h"),
}
_TOKEN = re.compile(
    r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<sign>[^\]-]*)[^\]]*\]'
    r"|\[(?P<test>[<>=]{1,2})(?P<bound>-?[0-9]+(?:\.[0-9]+)?)\]"
    r"|(?P<code>general|am/pm|a/p|e[-+]|\[h+\]|[0#?.,%@;dyhms])|\[[^\]]*\]|[_*].|(?P<bare>.)",
    re.IGNORECASE,
)
_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_TESTS["<>"] = operator.ne
_ONE_FIGURE = re.compile(r"[-−(]?([^0-9]*?)([.,]?[0-9](?:[0-9.,'’\s]*[0-9])?)([^0-9]*?)\)?")
_DIGITS = ("0", "#", "?")


class Mark(Enum):
    """Why a cell may not be what a person sees."""

    STRUCK = auto()
    HIDDEN = auto()
    CONDITIONAL = auto()
    """A rule of conditional formatting may strike or hide it."""


class Area(NamedTuple):
    """Rows count from 1 and columns from 0. Both ends are inside."""

    top: int
    left: int
    bottom: int
    right: int

    @property
    def columns(self) -> range:
        return range(self.left, min(self.right + 1, MOST_COLUMNS))


class Merge(NamedTuple):
    """The merged range that covers a cell."""

    top: int
    text: str | None
    """What the range shows, or None if it begins in another column."""


class Line(NamedTuple):
    number: int
    """The row's number as the sheet's author sees it."""
    cells: list[str]
    hidden: bool = False
    marks: Sequence[tuple[int, Mark]] = ()
    merges: Mapping[int, Merge] = MappingProxyType({})
    comments: Sequence[str] = ()


class Figure(str):
    """A workbook's own number, whose decimal mark is a point whatever its author saw."""

    __slots__ = ()


class Uncalculated(str):
    """A formula that was saved without its result."""

    __slots__ = ()


class Grid(NamedTuple):
    """One tab of a workbook, or a text file as one separator would cut it."""

    stored_lines: Callable[[], Iterator[Line]]
    length: int
    """How many rows hold anything. The count may stop once it is well past the limit."""
    tab: str = ""
    separator: str = ""
    values_only: bool = False
    """Whether the file has formatting that its reader cannot see."""
    merged: Sequence[Area] = ()

    def lines(self) -> Iterator[Line]:
        return self._merged_lines() if self.merged else self.stored_lines()

    def _merged_lines(self) -> Iterator[Line]:
        """A merged range shows its first cell's text, so the cells that it covers are emptied."""
        waiting = sorted(self.merged, reverse=True)
        covering: dict[int, tuple[Area, str]] = {}
        for line in self.stored_lines():
            number, cells = line.number, line.cells
            while waiting and waiting[-1].top <= number:
                area = waiting.pop()
                text = cells[area.left] if area.top == number and area.left < len(cells) else ""
                covering |= dict.fromkeys(area.columns, (area, text))
            covering = {at: found for at, found in covering.items() if found[0].bottom >= number}
            merges = {
                at: Merge(area.top, text if at == area.left else None)
                for at, (area, text) in covering.items()
                if (number, at) != (area.top, area.left)
            }
            if merges:
                shown = ["" if at in merges else cell for at, cell in enumerate(cells)]
                line = line._replace(cells=shown, merges=merges)
            yield line


def bad_sheet(cause: str, advice: str = "Save it again as CSV or XLSX.") -> BadInput:
    return BadInput("bad_sheet", cause, advice)


def too_many_rows() -> BadInput:
    cause = f"The sheet has more than {MOST_ROWS:,} rows, the limit for one import."
    return BadInput("file_too_large", cause, "Split it, and import the parts in turn.")


class Section(NamedTuple):
    """The part of a format that is for one range of numbers, or for text."""

    tokens: tuple[tuple[bool, str], ...]
    """Whether each is literal text, and the text or the code."""
    code: str
    """In lower case, and without the literal text."""
    literal: str
    condition: tuple[str, float] | None

    @property
    def is_blank(self) -> bool:
        return not (self.code or self.literal)

    @property
    def is_moment(self) -> bool:
        return bool(re.search("[dyh]|mm|ss", self.code))

    @property
    def hides_date(self) -> bool:
        return self.is_moment and not re.search("d|y|mmm", self.code)

    @property
    def has_digits(self) -> bool:
        return bool(re.search("[0#?@]|general", self.code))

    @property
    def is_scaled(self) -> bool:
        """A comma after the last digit divides by a thousand."""
        return "%" in self.code or bool(re.search("[0#?],+(?![0#?,])", self.code))

    @property
    def decimals(self) -> int | None:
        """How many are shown, or None if all are."""
        fixed = re.fullmatch(r"[0#?,]+(?:\.([0#?]*))?", self.code)
        return len(fixed[1] or "") if fixed else None

    def around(self, text: str) -> str:
        """The text with this section's literal text. Digits fill their places from the right."""
        places = sum(not literal and token in _DIGITS for literal, token in self.tokens)
        by_digit, shown = text.isdigit() and places and "." not in self.code, []
        for literal, token in reversed(self.tokens):
            if literal or token in "ms":
                shown.append(token if literal else token.upper())
            elif not by_digit:
                shown.append(text)
                text = ""
            elif token in _DIGITS:
                places -= 1
                cut = -1 if places else 0
                shown.append(text[cut:] or "0" * (token == "0"))
                text = text[:cut]
        return "".join(reversed(shown)).strip()


class Formatted(Figure):
    """A number or a moment as it is stored, with the format that it is shown in."""

    __slots__ = ("section", "zero")
    section: Section
    zero: date
    """The day from which its workbook counts."""


@lru_cache(maxsize=4_096)
def formatted(stored: str, format: str, zero: date) -> str:
    try:
        number = float(stored)
        section = _section_for(number, format)
        if section.is_moment:
            cell = Formatted(moment(number, zero, with_time="h" in section.code))
        else:
            cell = Formatted(figure(number))
    except (ValueError, OverflowError):
        return stored
    cell.section, cell.zero = section, zero
    return cell


def format_showing(number: float, shown: str) -> str:
    """A format that shows the number as this text, for a file that gives the text and no format."""
    if re.search("[0-9]E[-+]?[0-9]", shown := shown[:100].replace('"', ""), re.IGNORECASE):
        return "General"
    if not (parts := _ONE_FIGURE.fullmatch(shown)):
        return re.sub("[0-9]", "0", re.sub("[^0-9]+", r'"\g<0>"', shown))
    before, written, after = parts.groups()
    digits, size = re.sub("[^0-9]", "", written), abs(number)
    # The marks differ by country, so the value tells how many of the digits are decimals.
    places = next((n for n in range(20) if abs(int(digits) - size * 10**n) < 0.501), None)
    if written.replace(",", ".") == figure(size):
        code = "General"
    elif places is None:
        code = "0,"
    elif places:
        code = "0" * (len(digits) - places if digits[0] == "0" else 1) + "." + "0" * places
    else:
        code = "0" * len(written) if written.isdigit() else "#,##0"
    return f'"{before}"{code}"{after}"'


def figure(number: float) -> str:
    """Past eight decimals or fifteen digits there is only the noise of binary fractions."""
    return f"{round(number, 8) or 0:.15g}"


def moment(days: float, zero: date, *, with_time: bool = False) -> str:
    at = datetime.combine(zero, time()) + timedelta(seconds=round(days * 86_400))
    if 0 <= days < 1:
        return str(at.time())
    return str(at if with_time or days % 1 else at.date())


@lru_cache(maxsize=256)
def text_section(format: str) -> Section | None:
    """The section for text, if the format has one that hides the text or adds to it."""
    sections = _sections(format)
    last = sections[-1]
    applies = len(sections) == 4 or "@" in last.code
    return last if applies and (last.is_blank or last.literal) else None


def _section_for(number: float, format: str) -> Section:
    sections = _sections(format)[:3]
    if sections[0].condition:
        fitting = (s for s in sections if not s.condition or _holds(number, *s.condition))
        return next(fitting, sections[-1])
    wanted = 0 if number > 0 else 1 if number < 0 else 2
    return sections[wanted if wanted < len(sections) else 0]


def _holds(number: float, test: str, bound: float) -> bool:
    return bool(_TESTS.get(test, operator.eq)(number, bound))


@lru_cache(maxsize=256)
def _sections(format: str) -> list[Section]:
    sections, tokens, condition = [], list[tuple[bool, str]](), None
    for token in _TOKEN.finditer(format[:255] or "General"):
        if token["code"] == ";":
            sections.append(_section(tokens, condition))
            tokens, condition = [], None
        elif token["code"]:
            tokens.append((False, token["code"].lower()))
        elif token["test"]:
            condition = token["test"], float(token["bound"])
        elif text := token["quoted"] or token["escaped"] or token["sign"] or token["bare"]:
            tokens.append((True, text))
    return [*sections, _section(tokens, condition)]


def _section(tokens: list[tuple[bool, str]], condition: tuple[str, float] | None) -> Section:
    code = "".join(token for literal, token in tokens if not literal)
    words = "".join(token for literal, token in tokens if literal)
    return Section(tuple(tokens), code, words.strip(), condition)
