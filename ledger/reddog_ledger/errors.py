"""The four ways in which the ledger says no. Each leaves the books as they were."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from reddog_schemas.answers.errors import ErrorAnswer, ErrorReport, Next
from reddog_schemas.events.house import FORMAT

UPGRADE = "Upgrade reddog, from the source that you installed it from."


class NextStep(NamedTuple):
    """A command that leads on from a refusal. An operand in capitals is for the user to fill in."""

    command: str
    operands: tuple[str, ...] = ()
    purpose: str = "Next"


def step(command: str, *operands: object, purpose: str = "Next") -> NextStep:
    return NextStep(command, tuple(map(str, operands)), purpose)


def in_a_shell(steps: Sequence[NextStep]) -> str:
    """The steps, which are alternatives, as they are typed at a shell."""
    lines = (" ".join(["reddog", each.command, *each.operands]) for each in steps)
    return f"{steps[0].purpose}: {' or '.join(lines)}" if steps else ""


class LedgerError(Exception):
    """`code`, `figures` and `steps` are for programs; `cause` and `hint` are for people.

    `details` lists the faults, one to a line, where there can be many.
    """

    exit_status: int

    def __init__(
        self,
        code: str,
        cause: str,
        advice: str = "",
        details: Sequence[str] = (),
        *,
        steps: Sequence[NextStep] = (),
        figures: Mapping[str, str | int] | None = None,
    ) -> None:
        super().__init__(code, cause, advice, details)
        self.code = code
        self.cause = cause
        self.hint = advice
        self.details = tuple(details)
        self.steps = tuple(steps)
        self.figures = dict(figures or {})
        self.advice = f"{advice} {in_a_shell(steps)}".strip()
        """The hint and the steps together, worded for someone at a shell."""

    def __str__(self) -> str:
        return " ".join([self.cause, *self.details, self.advice]).strip()

    def report(self) -> ErrorAnswer:
        """The error as `--json` prints it, and as a server sends it."""
        report = ErrorReport(
            code=self.code,
            exit_status=self.exit_status,
            message=str(self),
            cause=self.cause,
            hint=self.hint,
            details=self.details,
            next=tuple(Next(**step._asdict()) for step in self.steps),
            figures=self.figures,
        )
        return ErrorAnswer(error=report)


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


@contextmanager
def passing_over(*codes: str) -> Iterator[None]:
    """Like `contextlib.suppress`, for the errors with these codes."""
    try:
        yield
    except LedgerError as error:
        if error.code not in codes:
            raise


def damaged(cause: str) -> Unusable:
    hint = "If the audit agrees, restore a backup."
    return Unusable("ledger_damaged", cause, hint, steps=[step("audit")])


def newer_format(found: int) -> Unusable:
    cause = f"This ledger is in format {found}, and this version reads up to {FORMAT}."
    return Unusable("newer_format", cause, UPGRADE)


def server_only() -> Refused:
    cause = "That handles the ledger's own files or keys, so it runs on the server's machine."
    return Refused("server_only", cause, "Run it there, with the server's own --db.")
