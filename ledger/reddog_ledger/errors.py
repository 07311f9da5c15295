"""The four ways in which the ledger says no. Each leaves the books as they were."""

from collections.abc import Sequence


class LedgerError(Exception):
    """`code` is stable and meant for programs; `cause` and `advice` are for people.

    `details` lists the faults, one to a line, where there can be many.
    """

    exit_status: int

    def __init__(
        self, code: str, cause: str, advice: str = "", details: Sequence[str] = ()
    ) -> None:
        super().__init__(code, cause, advice, details)
        self.code = code
        self.cause = cause
        self.advice = advice
        self.details = tuple(details)

    def __str__(self) -> str:
        return " ".join([self.cause, *self.details, self.advice]).strip()


class CheckFailed(LedgerError):
    """A check that had to pass first found something."""

    exit_status = 1


class BadInput(LedgerError):
    """The input was not understood."""

    exit_status = 2


class Refused(LedgerError):
    """The input was understood, and a rule forbids it."""

    exit_status = 3


class Unusable(LedgerError):
    """The ledger, or one of its keys, is missing, busy or damaged."""

    exit_status = 4
