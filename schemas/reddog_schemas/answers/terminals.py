"""The terminals that a server answers, and signing in at one."""

from pydantic import Field

from reddog_schemas.answers.receipts import Receipt
from reddog_schemas.base import Instant, Role, Shape


class TerminalReceipt(Receipt):
    name: str
    table: str | None
    display: bool
    token_hash: str
    token: str | None = Field(default=None, repr=False)
    """Given once, when the terminal is added."""
    path: str | None = Field(default=None, repr=False)
    """With the token of a display: its address on the server."""


class TerminalRow(Shape):
    name: str
    table: str | None
    display: bool
    active: bool
    added: Instant


class Terminals(Shape):
    terminals: tuple[TerminalRow, ...]


class StaffSession(Shape):
    """A member of staff, signed in at one terminal."""

    staff: str
    role: Role | None
    session: str = Field(repr=False)
    expires: Instant
    timezone: str
    """The house's. A time in JSON has only its offset."""
