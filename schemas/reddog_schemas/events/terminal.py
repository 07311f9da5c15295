"""The terminals that a server answers. A token never enters the log: only its hash does."""

from typing import Literal

from reddog_schemas.base import Hex32, Id, Shape


class TerminalAdded(Shape):
    type: Literal["TerminalAdded"] = "TerminalAdded"
    terminal: Id
    token_hash: Hex32
    """The SHA-256 of a token of 256 random bits."""
    table: Id | None = None
    display: bool = False


class TerminalRevoked(Shape):
    type: Literal["TerminalRevoked"] = "TerminalRevoked"
    terminal: Id


TerminalEvent = TerminalAdded | TerminalRevoked
