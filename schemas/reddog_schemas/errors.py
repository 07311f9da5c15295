"""The four ways in which the ledger says no. Each leaves the books as they were."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from reddog_schemas.answers.errors import ErrorAnswer, ErrorReport, Next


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
        accept: Sequence[str] = (),
    ) -> None:
        super().__init__(code, cause, advice, details)
        self.code = code
        self.cause = cause
        self.hint = advice
        self.details = tuple(details)
        self.steps = tuple(steps)
        self.figures = dict(figures or {})
        self.accept = tuple(accept)
        """The kinds of doubt to accept, if the write is true after all."""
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
            accept=self.accept,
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


def error_in(answer: ErrorAnswer) -> LedgerError:
    """The error that was reported."""
    said = answer.error
    kinds = {kind.exit_status: kind for kind in (CheckFailed, BadInput, Refused)}
    return kinds.get(said.exit_status, Unusable)(
        said.code,
        said.cause,
        said.hint,
        said.details,
        steps=[NextStep(each.command, each.operands, each.purpose) for each in said.next],
        figures=said.figures,
        accept=said.accept,
    )
