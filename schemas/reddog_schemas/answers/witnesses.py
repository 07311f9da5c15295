"""How the house stands with its witnesses."""

from typing import Literal

from reddog_schemas.base import Instant, Shape

Trouble = Literal["away", "refusing", "unsent"]
"""`unsent` is the house's own fault: it could not sign a checkpoint to send."""


class WitnessRow(Shape):
    url: str
    key: str
    name: str
    state: Literal["untried", "cosigning", Trouble]
    size: int | None
    """The number of records in the last checkpoint that it cosigned."""
    cosigned: Instant | None
    """When it did so, by its own clock."""
    since: Instant | None
    """When its trouble began."""
    warning: str | None
    """The witness's trouble in words, with what to do."""


class Witnesses(Shape):
    records: int
    witnesses: tuple[WitnessRow, ...]


class CheckpointSent(Witnesses):
    ok: bool
    """Whether every witness cosigned it."""
    checkpoint: str
    """With the cosignatures that it now has."""
