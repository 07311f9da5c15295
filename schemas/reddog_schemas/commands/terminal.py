"""Letting a terminal use the server, and stopping it."""

from typing import ClassVar, Literal

from reddog_schemas.answers.terminals import TerminalReceipt
from reddog_schemas.base import Hex32, Id, Shape


class _OfATerminal(Shape):
    answer: ClassVar[type[TerminalReceipt]] = TerminalReceipt
    terminal: Id


class AddTerminal(_OfATerminal):
    """Whoever adds a terminal makes its token, and sends only the hash."""

    type: Literal["terminal add"] = "terminal add"
    token_hash: Hex32
    table: Id | None = None
    display: bool = False


class RevokeTerminal(_OfATerminal):
    type: Literal["terminal revoke"] = "terminal revoke"


TerminalCommand = AddTerminal | RevokeTerminal
