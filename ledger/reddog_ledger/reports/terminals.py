"""The list of terminals, and the receipt that carries a new one's token."""

import os

from reddog_ledger.books.books import Books
from reddog_ledger.reports.receipts import entry_fields
from reddog_ledger.rules.terminal import hash_token
from reddog_ledger.text import natural_order
from reddog_schemas.answers.terminals import TerminalReceipt, TerminalRow, Terminals
from reddog_schemas.events.terminal import TerminalAdded
from reddog_schemas.record import Record

DISPLAYS = "/display/"
_SHOWN_ONCE = "The token was shown the first time. If it is lost, revoke the terminal and add it."


def new_token() -> tuple[str, str]:
    """A token and its hash."""
    token = os.urandom(32).hex()
    return token, hash_token(token)


def with_token(added: TerminalReceipt, token: str) -> TerminalReceipt:
    """A repeated ref gives the first terminal, whose token is not this one."""
    if added.token_hash != hash_token(token):
        return added.model_copy(update={"warnings": (*added.warnings, _SHOWN_ONCE)})
    path = DISPLAYS + token if added.display else None
    return added.model_copy(update={"token": token, "path": path})


def terminal_receipt(books: Books, record: Record) -> TerminalReceipt:
    so_far = (each.event for each in books.log.latest_first(record.stream, record.position))
    added = next(event for event in so_far if isinstance(event, TerminalAdded))
    return TerminalReceipt(
        **entry_fields(books, record),
        name=added.terminal,
        table=added.table,
        display=added.display,
        token_hash=added.token_hash,
    )


def terminals(books: Books) -> Terminals:
    rows = (
        TerminalRow(
            name=each.id,
            table=each.table,
            display=each.display,
            active=each.active,
            added=books.house.calendar.local(books.record(each.added).at),
        )
        for each in sorted(books.terminals(), key=lambda each: natural_order(each.id))
    )
    return Terminals(terminals=tuple(rows))
