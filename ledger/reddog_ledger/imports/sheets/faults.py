"""What is wrong with a sheet, gathered so that it can all be put right at once."""

from collections.abc import Callable
from typing import NamedTuple, ParamSpec, TypeVar

from reddog_ledger.errors import BadInput, LedgerError, Refused

P = ParamSpec("P")
T = TypeVar("T")


class _Fault(NamedTuple):
    row: int
    column: str
    words: str
    understood: bool


class Faults:
    def __init__(self) -> None:
        self._found: list[_Fault] = []

    def __len__(self) -> int:
        return len(self._found)

    def add(self, row: int, column: str, error: LedgerError) -> None:
        self._found.append(_Fault(row, column, str(error), isinstance(error, Refused)))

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
        found = sorted(dict.fromkeys(self._found), key=lambda fault: fault.row)
        rows = len({fault.row for fault in found})
        cause = f"{rows:,} {'row has a fault' if rows == 1 else 'rows have faults'}."
        advice = "Nothing was imported. Put the sheet right, and import it again."
        details = [f"Row {row}, column {column}: {words}" for row, column, words, _ in found]
        if all(fault.understood for fault in found):
            raise Refused("rows_refused", cause, advice, details)
        raise BadInput("bad_rows", cause, advice, details)
