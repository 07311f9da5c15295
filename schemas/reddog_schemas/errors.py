"""The four ways in which the ledger says no. Each leaves the books as they were."""

from collections.abc import Mapping, Sequence

from reddog_schemas.answers.errors import (
    Caution,
    ErrorAnswer,
    ErrorReport,
    Next,
    NextStep,
    in_a_shell,
)


def step(command: str, *operands: object, purpose: str = "Next") -> NextStep:
    return NextStep(command, tuple(map(str, operands)), purpose)


def caution(code: str, cause: str, *steps: NextStep) -> Caution:
    return Caution(code=code, cause=cause, next=tuple(Next(**each._asdict()) for each in steps))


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

    def as_caution(self, outcome: str = "") -> Caution:
        """For a fault that did not stop its command. `outcome` says what it did stop."""
        return caution(self.code, f"{outcome} {self.cause} {self.hint}".strip(), *self.steps)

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
