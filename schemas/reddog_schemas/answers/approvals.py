"""A request for a supervisor's approval, and what became of it."""

from typing import Literal

from reddog_schemas.answers.cage import DrawerReceipt, PrintedReceipt
from reddog_schemas.answers.checks import DisputeView
from reddog_schemas.answers.errors import Warned
from reddog_schemas.answers.hands import HandView
from reddog_schemas.answers.receipts import PlayerReceipt, Receipt, TableReceipt
from reddog_schemas.base import Instant, Shape
from reddog_schemas.events.approval import Gain


class Approval(Warned):
    approval: int
    """The position of the request."""
    status: Literal["waiting", "granted", "declined", "withdrawn", "expired"]
    by: str
    terminal: str | None
    asked: Instant
    expires: Instant
    command: str
    """The command's `type`."""
    hand: str | None = None
    """The hand that it would void or correct, which its sentence does not name."""
    summaries: tuple[str, ...]
    """A sentence for each record that the command writes."""
    gains: tuple[Gain, ...]
    details: tuple[str, ...] = ()
    """What else its answer says. A grant is refused as stale if any of it would differ."""
    answered_by: str | None
    reason: str | None = None
    """Why it was declined."""
    position: int | None
    """Once it is granted: that of the command's last record."""
    outcome: (
        HandView
        | DisputeView
        | PrintedReceipt
        | PlayerReceipt
        | TableReceipt
        | DrawerReceipt
        | Receipt
        | None
    ) = None
    """Once it is granted: the command's own answer."""


class Approvals(Shape):
    approvals: tuple[Approval, ...]
