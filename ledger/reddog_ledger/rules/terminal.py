"""The terminals that a server answers, and what one that is tied to a table may write."""

from __future__ import annotations

from collections.abc import Iterator
from hashlib import sha256
from typing import TYPE_CHECKING, NamedTuple

from reddog_ledger.game.hand import table_of
from reddog_ledger.rules import streams
from reddog_ledger.rules.drafts import Draft
from reddog_ledger.rules.spelling import check_new_id, check_spelling
from reddog_schemas.commands.terminal import TerminalCommand
from reddog_schemas.errors import BadInput, Refused, step
from reddog_schemas.events.people import TerminalAdded, TerminalRevoked
from reddog_schemas.record import Record
from reddog_schemas.text import id_key, parse_id

if TYPE_CHECKING:
    from reddog_ledger.rules.state import State

BROWSER = "(browser)"
"""What a record names as its terminal when it comes from one of the server's pages."""


class Terminal(NamedTuple):
    id: str
    token_hash: str
    table: str | None
    display: bool
    added: int
    active: bool = True


def hash_token(token: str) -> str:
    """A token is 256 random bits, so a quick hash with no salt is enough."""
    return sha256(token.encode(errors="replace")).hexdigest()


def evolve(terminal: Terminal | None, record: Record) -> Terminal | None:
    if (new := record.event).type == "TerminalAdded":
        return Terminal(new.terminal, new.token_hash, new.table, new.display, record.position)
    return terminal and terminal._replace(active=False)


def decide(state: State, command: TerminalCommand) -> Iterator[Draft]:
    stream = streams.terminal(command.terminal)
    if command.type == "terminal revoke":
        yield Draft(stream, TerminalRevoked(terminal=_registered(state, command.terminal).id))
        return
    added = TerminalAdded(
        terminal=command.terminal,
        token_hash=command.token_hash,
        table=command.table,
        display=command.display,
    )
    yield Draft(stream, added)


def check(state: State, record: Record) -> None:
    event = record.event
    if event.type == "TerminalAdded":
        _check_addition(state, event)
    elif event.type == "TerminalRevoked":
        terminal = _registered(state, event.terminal)
        check_spelling(event.terminal, terminal.id, "terminal")
        if not terminal.active:
            raise Refused("no_change", f"{terminal.id} is revoked already.")


def _check_addition(state: State, event: TerminalAdded) -> None:
    check_new_id(event.terminal, "terminal")
    if event.display and not event.table:
        raise BadInput("bad_usage", "A display shows one table.", "Name it with --table.")
    if (same := state.terminal(event.terminal)) and same.active:
        revoke = step("terminal revoke", same.id, purpose="To give it a new token, first")
        raise Refused("already_exists", f"There is a terminal {same.id} already.", steps=[revoke])
    if any(each.token_hash == event.token_hash for each in state.terminals()):
        raise Refused("already_exists", "That token has been used.", "Make a new one.")


def check_origin(state: State, record: Record) -> None:
    """A record that names a terminal must be one that the terminal could have sent."""
    if record.terminal is None or record.terminal == BROWSER:
        return
    terminal = state.terminal(record.terminal)
    if not terminal or not terminal.active or terminal.display:
        raise unknown_token()
    # A table's terminal reverses only that table's entries, and so none of the cage's.
    if (table := table_in(record)) or record.event.type == "Reversed":
        check_table(terminal, table)
    if paid := vars(_acted_on(record)).get("from_tray"):
        check_table(terminal, paid.table)


def table_in(record: Record) -> str | None:
    """The table that a record concerns, if it concerns one."""
    fields = vars(_acted_on(record))
    hand = streams.hand_in(record.stream) or fields.get("hand")
    return table_of(hand) if hand else fields.get("table")


def _acted_on(record: Record) -> object:
    return record.event.original if record.event.type == "Reversed" else record.event


def check_table(terminal: Terminal, table: str | None) -> None:
    if terminal.table and id_key(table or "") != id_key(terminal.table):
        raise Refused(
            "wrong_terminal",
            f"The terminal {terminal.id} is only for the table {terminal.table}.",
            "Use another terminal.",
        )


def unknown_token() -> Refused:
    return Refused(
        "bad_token",
        "The server does not know this terminal: its token is wrong, or has been revoked.",
        "Set REDDOG_TOKEN to the terminal's token.",
        steps=[step("terminal add", "NAME", purpose="A manager makes one with")],
    )


def _registered(state: State, id: str) -> Terminal:
    if terminal := state.terminal(id):
        return terminal
    cause = f"There is no terminal {parse_id(id, 'terminal')}."
    raise Refused("unknown_terminal", cause, steps=[step("terminal list", purpose="See")])
