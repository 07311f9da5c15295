"""Asking a supervisor at another screen to approve a command or to come, and their answer."""

from typing import Annotated, Literal

from pydantic import Field

from reddog_schemas.base import Hex32, Id, Net, Number, Shape, Text

MAX_COMMAND = 10_000


class Gain(Shape):
    """What one account gains or, below zero, loses."""

    book: Id
    holder: Id
    amount: Net


class Effect(Shape):
    """What a command writes."""

    summaries: tuple[str, ...]
    gains: tuple[Gain, ...]
    digest: Hex32
    details: tuple[str, ...] | None = None
    """What else its answer says: a variance, a debt, a doubt or a warning. Format 2 has none."""


class ApprovalAsked(Shape):
    type: Literal["ApprovalAsked"] = "ApprovalAsked"
    command: Annotated[str, Field(max_length=MAX_COMMAND)]
    """As JSON."""
    effect: Effect
    accept: tuple[Id, ...] | None = None
    """The kinds of doubt that whoever asked has accepted."""


class ApprovalGranted(Shape):
    """A grant follows the command's own records, which begin at the position `first`."""

    type: Literal["ApprovalGranted"] = "ApprovalGranted"
    approval: Number
    """The position of the request."""
    first: Number


class ApprovalDeclined(Shape):
    """By a supervisor or a manager, or else taken back by whoever asked."""

    type: Literal["ApprovalDeclined"] = "ApprovalDeclined"
    approval: Number
    reason: Text | None = None


class SupervisorCalled(Shape):
    """A console has told its dealer to call the supervisor, and has not said why."""

    type: Literal["SupervisorCalled"] = "SupervisorCalled"
    table: Id
    about: Id
    """The code of the refusal or the warning."""
    player: Id | None = None


class AlertAcknowledged(Shape):
    type: Literal["AlertAcknowledged"] = "AlertAcknowledged"
    alert: Id


ApprovalEvent = ApprovalAsked | ApprovalGranted | ApprovalDeclined
AlertEvent = SupervisorCalled | AlertAcknowledged
