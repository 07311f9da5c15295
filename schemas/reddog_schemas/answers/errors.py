"""A refusal, as `--json` prints it and a server sends it."""

from reddog_schemas.base import Shape


class Next(Shape):
    """A command that leads on. An operand in capitals is for the user to fill in."""

    command: str
    operands: tuple[str, ...]
    purpose: str


class ErrorReport(Shape):
    code: str
    exit_status: int
    message: str
    """The cause, the details, the hint and the next steps, worded for someone at a shell."""
    cause: str
    hint: str
    details: tuple[str, ...]
    next: tuple[Next, ...]
    figures: dict[str, str | int]
    accept: tuple[str, ...] = ()
    """For a doubt: the kinds to accept, if the write is true after all."""


class ErrorAnswer(Shape):
    error: ErrorReport
