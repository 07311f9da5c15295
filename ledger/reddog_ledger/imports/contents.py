"""What a sheet holds. It is read before the write lock is taken."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from reddog_ledger.files.output import File
from reddog_ledger.imports.cage import enter_slips
from reddog_ledger.imports.hands import enter_hands
from reddog_ledger.imports.intake import Intake
from reddog_ledger.imports.players import enter_players
from reddog_ledger.imports.preview import preview_hands, preview_players, preview_slips
from reddog_ledger.imports.sheets import cage, hands, players
from reddog_ledger.imports.sheets.header import LAYOUTS
from reddog_ledger.imports.sheets.read import read_sheet
from reddog_ledger.imports.sheets.sheet import Reading, Sheet
from reddog_ledger.progress import Progress
from reddog_ledger.rules.calendar import Calendar
from reddog_ledger.rules.drafts import Draft
from reddog_schemas.answers.imports import Preview
from reddog_schemas.events.house import SheetKind


class _Kind(NamedTuple):
    read: Callable[[Sheet, Reading], Sequence[Any]]
    enter: Callable[[Intake, Iterable[Any]], Iterator[Draft]]
    preview: Callable[[Sequence[Any], Calendar], Preview]


_KINDS = {
    "players": _Kind(players.read_players, enter_players, preview_players),
    "cage": _Kind(cage.read_slips, enter_slips, preview_slips),
    "hands": _Kind(hands.read_hands, enter_hands, preview_hands),
}
# The part of the progress bar, in thousandths, that each stage fills.
_READING, _ENTERING = range(100), range(100, 1_000)


class Contents:
    def __init__(self, kind: SheetKind, file: File, reading: Reading, progress: Progress) -> None:
        self.kind, self._progress = kind, progress
        read, self._enter, preview = _KINDS[kind]
        self.sheet = read_sheet(file, LAYOUTS[kind], reading, partial(self._show, _READING))
        self._entries = read(self.sheet, reading)
        self.sheet.rows.clear()
        self.preview = preview(self._entries, reading.house.calendar)

    def request(self) -> tuple[object, ...]:
        """What a ref stands for."""
        return "import", self.kind, [entry.meaning for entry in self._entries]

    def drafts(self, intake: Intake) -> Iterator[Draft]:
        """The drafts of each entry that is new to the intake's books."""
        return self._enter(intake, self._watched())

    def _watched(self) -> Iterator[Any]:
        for done, entry in enumerate(self._entries, 1):
            yield entry
            if done % 500 == 0 or done == len(self._entries):
                self._show(_ENTERING, done, len(self._entries))

    def _show(self, stage: range, done: int, total: int) -> None:
        self._progress(stage.start + len(stage) * done // total, _ENTERING.stop)
