"""A request for a supervisor's approval, and what became of it."""

from typing import Literal

from reddog_schemas.base import Instant, Shape
from reddog_schemas.events.approval import Gain


class Approval(Shape):
    approval: int
    """The position of the request."""
    status: Literal["waiting", "granted", "declined", "withdrawn", "expired"]
    by: str
    terminal: str | None
    asked: Instant
    expires: Instant
    command: str
    """The command's `type`."""
    summaries: tuple[str, ...]
    """A sentence for each record that the command writes."""
    gains: tuple[Gain, ...]
    answered_by: str | None
    position: int | None
    """Once it is granted: that of the command's last record."""
    warnings: tuple[str, ...] = ()


class Approvals(Shape):
    approvals: tuple[Approval, ...]
