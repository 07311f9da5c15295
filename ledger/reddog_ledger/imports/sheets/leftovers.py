"""What stands outside the entries: above the header, between and below the rows, on other tabs."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

from reddog_ledger.imports.sheets.doubts import Doubts
from reddog_ledger.imports.sheets.grid import Grid, Line, bad_sheet
from reddog_ledger.imports.sheets.header import Header, is_another_sheet
from reddog_ledger.imports.sheets.remarks import cancelling_word
from reddog_ledger.imports.sheets.words import folded, other_currency, shape
from reddog_schemas.text import quoted

_ROWS_OF_A_TAB = 1_000
_TIME = re.compile(r"[0-9][:h][0-9]{2}|^[0-9]{5}[.,][0-9]|[0-9][-/.][0-9]{1,2}[-/.][0-9]")
_CLOCK = re.compile("[0-9]:[0-9]{2}")
_FIGURE = re.compile(r"\W*[0-9][0-9., ']{0,20}(\W*| [A-Z]{3})")
_TYPE = re.compile(r"(buy\W?in|cash\W?out)\b", re.IGNORECASE)
_CARD = re.compile("(10|[2-9tjqka]) ?[cdhs♣♦♥♠]\ufe0f?", re.IGNORECASE)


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
