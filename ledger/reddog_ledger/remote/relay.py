"""A `Ledger` with no database of its own, which passes each read and command on."""

import os
from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from reddog_ledger.errors import server_only
from reddog_ledger.guard import Guard, guarded
from reddog_ledger.ledger import A, Answered, Ledger
from reddog_ledger.progress import Progress, unwatched
from reddog_ledger.remote.routes import READS, SERVER_ONLY, SERVER_ONLY_COMMANDS
from reddog_ledger.remote.wire import signature_of
from reddog_ledger.rules.requests import as_command
from reddog_ledger.sign_in import Approver
from reddog_schemas.base import Shape
from reddog_schemas.commands import Command


def _passing_on(relay: type["Relay"]) -> type["Relay"]:
    """Replace each method of `Ledger` that uses the database. The rest are short for these."""
    for name in READS:
        setattr(relay, name, _read(name))
    for name in SERVER_ONLY:
        setattr(relay, name, _refusal(name))
    return guarded(relay)


def _read(name: str) -> Callable[..., Any]:
    @wraps(getattr(Ledger, name))
    def read(self: "Relay", /, *arguments: Any, **options: Any) -> Any:
        given = signature_of(name).bind(*arguments, **options).arguments
        given.pop("progress", None)
        return self._ask(name, given)

    return read


def _refusal(name: str) -> Callable[..., Any]:
    @wraps(getattr(Ledger, name))
    def refuse(*_: Any, **__: Any) -> Any:
        raise server_only()

    return refuse


@_passing_on
class Relay(Ledger):
    def __init__(self) -> None:
        self._guard = Guard(None)

    def execute(
        self,
        command: Answered[A],
        *,
        approver: Approver | None = None,
        ref: str | None = None,
        progress: Progress = unwatched,
    ) -> A:
        """Every command gets a ref, so that it can be sent or run again and still post once."""
        checked = as_command(command)
        if checked.type in SERVER_ONLY_COMMANDS:
            raise server_only()
        ref = f"auto:{os.urandom(12).hex()}" if ref is None else ref
        return cast(A, self._tell(checked, approver, ref))

    def _ask(self, read: str, arguments: dict[str, Any]) -> Any:
        raise NotImplementedError

    def _tell(self, command: Command, approver: Approver | None, ref: str) -> Shape:
        raise NotImplementedError
