"""The errors that several parts of the ledger raise, and a way to pass over some."""

from collections.abc import Iterator
from contextlib import contextmanager

from reddog_schemas.errors import LedgerError, Refused, Unusable, step
from reddog_schemas.events.house import FORMAT

UPGRADE = "Upgrade reddog, from the source that you installed it from."


@contextmanager
def passing_over(*codes: str) -> Iterator[None]:
    """Like `contextlib.suppress`, for the errors with these codes."""
    try:
        yield
    except LedgerError as error:
        if error.code not in codes:
            raise


def damaged(cause: str) -> Unusable:
    hint = "If the audit agrees, restore a backup."
    return Unusable("ledger_damaged", cause, hint, steps=[step("audit")])


def newer_format(found: int) -> Unusable:
    cause = f"This ledger is in format {found}, and this version reads up to {FORMAT}."
    return Unusable("newer_format", cause, UPGRADE)


def server_only() -> Refused:
    cause = "That handles the ledger's own files or keys, so it runs on the server's machine."
    return Refused("server_only", cause, "Run it there, with the server's own --db.")
