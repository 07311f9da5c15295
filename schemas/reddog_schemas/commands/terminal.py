"""Letting a terminal use the server, and stopping it."""

from typing import Annotated, Literal

from pydantic import Field

from reddog_schemas.answers.terminals import TerminalReceipt
from reddog_schemas.base import Hex32
from reddog_schemas.request import Command, Option, TableId, TerminalId


class AddTerminal(Command[TerminalReceipt]):
    """Let a terminal use the server. Whoever adds it makes its token, and sends only the hash."""

    type: Literal["terminal add"] = "terminal add"
    terminal: TerminalId
    token_hash: Annotated[Hex32, Field(repr=False)]
    """The hash is no part of what a ref stands for, as a repeat comes with a new token."""
    table: TableId | None = None
    display: Annotated[bool, Option("", "It is the players' display, and can only show.")] = False


class RevokeTerminal(Command[TerminalReceipt]):
    """Stop a terminal at once, with whoever is signed in at it."""

    example = "terminal revoke pit-1"
    type: Literal["terminal revoke"] = "terminal revoke"
    terminal: TerminalId


TerminalCommand = AddTerminal | RevokeTerminal
