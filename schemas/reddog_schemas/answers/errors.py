"""Refusals and warnings, as `--json` prints them and a server sends them."""

from collections.abc import Sequence
from typing import NamedTuple

from pydantic import ConfigDict, computed_field

from reddog_schemas.base import Shape


class NextStep(NamedTuple):
    """A command that leads on from a refusal. An operand in capitals is for the user to fill in."""

    command: str
    operands: tuple[str, ...] = ()
    purpose: str = "Next"


class Next(Shape):
    """A command that leads on. An operand in capitals is for the user to fill in."""

    command: str
    operands: tuple[str, ...]
    purpose: str


def in_a_shell(steps: Sequence[Next] | Sequence[NextStep]) -> str:
    """The steps, which are alternatives, as they are typed at a shell."""
    lines = (" ".join(["reddog", each.command, *each.operands]) for each in steps)
    return f"{steps[0].purpose}: {' or '.join(lines)}" if steps else ""


class Caution(Shape):
    """A warning: of something that leaves every figure right, and may still need a look."""

    code: str
    cause: str
    next: tuple[Next, ...] = ()


class Warned(Shape):
    """An answer that can come with warnings."""

    # `warnings` is sent, and is worked out again when the answer is read back.
    model_config = ConfigDict(extra="ignore")

    cautions: tuple[Caution, ...] = ()

    @computed_field  # type: ignore[prop-decorator]
    @property
    def warnings(self) -> tuple[str, ...]:
        """The cautions, worded for someone at a shell."""
        return tuple(f"{each.cause} {in_a_shell(each.next)}".strip() for each in self.cautions)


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
