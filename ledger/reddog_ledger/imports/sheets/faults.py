"""What is wrong with a sheet, gathered so that it can all be put right at once."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar

from reddog_schemas.errors import BadInput, LedgerError, Refused

P = ParamSpec("P")
T = TypeVar("T")

_MOST_LISTED = 50_000
"""The words for every cell of a large sheet would take more memory than the sheet."""


class Faults:
    def __init__(self) -> None:
        self._found: list[tuple[int, str, str]] = []
        """The row, the column and the words of each."""
        self._rows: set[int] = set()
        self._count, self._understood = 0, True

    def __len__(self) -> int:
        return self._count

    def add(self, row: int, column: str, error: LedgerError) -> None:
        self._count += 1
        self._rows.add(row)
        self._understood &= isinstance(error, Refused)
        if len(self._found) < _MOST_LISTED:
            self._found.append((row, column, str(error)))

    def attempt(
        self, row: int, column: str, step: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T | None:
        """The result of a step, or None with its refusal noted against this cell."""
        try:
            return step(*args, **kwargs)
        except (BadInput, Refused) as error:
            self.add(row, column, error)
            return None

    def refuse_if_any(self) -> None:
        if not self._found:
            return
        found = sorted(dict.fromkeys(self._found), key=lambda fault: fault[0])
        rows = len(self._rows)
        cause = f"{rows:,} {'row has a fault' if rows == 1 else 'rows have faults'}."
        if self._count > _MOST_LISTED:
            cause += f" The first {_MOST_LISTED:,} faults are listed."
        advice = "Nothing was imported. Put the sheet right, and import it again."
        details = [f"Row {row}, column {column}: {words}" for row, column, words in found]
        if self._understood:
            raise Refused("rows_refused", cause, advice, details)
        raise BadInput("bad_rows", cause, advice, details)
