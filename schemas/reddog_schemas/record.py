"""One line of the log: an event, and who did it when."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from reddog_schemas.base import Day, Hex32, Id, Instant, Number, Shape, Text
from reddog_schemas.events import Event

NO_HASH = bytes(32)


class Ref(Shape):
    """Makes a command safe to repeat. It rides on the command's last record."""

    key: Text
    digest: Hex32


class Paper(Shape):
    """The mark of an imported record: the sheet's own time, and its slip or hand number."""

    at: Instant
    number: Id


DoubtKind = Literal[
    "large",
    "chips",
    "exceeds",
    "early",
    "uncounted",
    "repeat",
    "namesake",
    "odds",
    "hidden",
    "unseen",
    "remark",
    "unread",
    "order",
    "midnight",
    "live",
]


class Doubt(Shape):
    """Why a write is more likely a slip than not, though it may be true."""

    kind: Id
    """As `--accept` names it. It is free text, so that a later kind needs no new format."""
    detail: Text


class Record(Shape):
    position: Number
    stream: Text
    version: Number
    prev: Annotated[str, Field(min_length=64, max_length=64)]
    at: Instant
    day: Day
    by: Id
    event: Annotated[Event, Field(discriminator="type")]
    verified: Literal[True] | None = None
    """Present when `by`, and any approver, gave a PIN."""
    approver: Id | None = None
    prior_day: Day | None = None
    """The gaming day that this concerns, if that day had closed."""
    ref: Ref | None = None
    paper: Paper | None = None
    terminal: Id | None = None
    """The terminal that sent it to a server."""
    accepted: tuple[Doubt, ...] | None = None
    """The doubts that it raised, which whoever wrote it accepted."""

    @property
    def happened(self) -> datetime:
        return self.paper.at if self.paper else self.at

    @property
    def dated(self) -> Day:
        """The gaming day that it concerns, whether or not that had closed."""
        return self.prior_day or self.day

    @property
    def acted_on(self) -> Event:
        """Its event or, for a reversal, the one that it undoes."""
        return self.event.original if self.event.type == "Reversed" else self.event
