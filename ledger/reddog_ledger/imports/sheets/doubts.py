"""What may be wrong with a sheet, though it may as well be right."""

from collections import defaultdict
from collections.abc import Container, Iterator
from itertools import groupby
from typing import NamedTuple

from reddog_schemas.record import DoubtKind

_RUNS_IN_A_SENTENCE = 10


class Doubt(NamedTuple):
    kind: DoubtKind
    row: int
    """The first row that the doubt concerns."""
    sentence: str
    """It goes into the log, so it never quotes a cell that could hold a name."""


class Doubts:
    def __init__(self) -> None:
        self._rows = defaultdict[tuple[DoubtKind, str], set[int]](set)
        self._of_the_sheet: list[Doubt] = []

    def add(self, kind: DoubtKind, row: int, words: str) -> None:
        """A doubt of one entry. Rows with the same words are named in one sentence."""
        self._rows[kind, words].add(row)

    def add_for_all(self, kind: DoubtKind, row: int, sentence: str) -> None:
        """A doubt that bears on every entry, whichever row raised it."""
        self._of_the_sheet.append(Doubt(kind, row, sentence))

    def about(self, new_rows: Container[int]) -> Iterator[Doubt]:
        """An entry that the ledger has already is not posted, so it is not doubted either."""
        yield from self._of_the_sheet
        for (kind, words), rows in self._rows.items():
            runs = _runs(sorted(row for row in rows if row in new_rows))
            for start in range(0, len(runs), _RUNS_IN_A_SENTENCE):
                some = runs[start : start + _RUNS_IN_A_SENTENCE]
                yield Doubt(kind, some[0][0], f"{_named(some)}: {words}")


def _runs(rows: list[int]) -> list[list[int]]:
    together = groupby(enumerate(rows), key=lambda pair: pair[1] - pair[0])
    return [[row for _, row in run] for _, run in together]


def _named(runs: list[list[int]]) -> str:
    spans = ", ".join(f"{run[0]} to {run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return f"Row {spans}" if spans.isdigit() else f"Rows {spans}"
