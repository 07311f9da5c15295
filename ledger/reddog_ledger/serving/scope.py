"""What a table's terminal, a dealer and a stranger are kept from, beyond the table of roles."""

from typing import Any

from reddog_ledger.errors import Refused
from reddog_ledger.game.hand import parse_hand_id
from reddog_ledger.ledger import Ledger
from reddog_ledger.remote.wire import signature_of
from reddog_ledger.rules.terminal import Terminal, check_table, table_in
from reddog_ledger.text import id_key
from reddog_schemas.answers.approvals import Approval
from reddog_schemas.answers.cage import Players
from reddog_schemas.answers.receipts import Bankrolls, Tables
from reddog_schemas.commands import Command

MOST_MATCHES = 10
"""A dealer looks for someone at the table, and is not given the register."""

_TELL_OF_AN_ID = ("unknown_staff", "wrong_pin", "no_pin", "staff_disabled", "pin_required")


def arguments(read: str, given: dict[str, Any], terminal: Terminal | None) -> dict[str, Any]:
    """The arguments of a read, held to the terminal's table."""
    if terminal is None or terminal.table is None:
        return given
    if "table" in signature_of(read).parameters and not given.get("table"):
        given = given | {"table": terminal.table}
    _check_names(given, terminal)
    return given


def check_command(command: Command, terminal: Terminal | None) -> None:
    """The rule book checks the records too, but a refusal or a repeat could tell of a hand."""
    if terminal and terminal.table:
        _check_names(vars(command), terminal)


def check_entry(command: Any, role: str, terminal: Terminal | None, ledger: Ledger) -> None:
    """Trying a reversal needs no approver and tells of its entry, so it could read the log."""
    named = dict(command)
    if named.get("type") != "reverse" or type(position := named.get("position")) is not int:
        return
    with ledger._reading() as books:
        table = table_in(books.record(position))
    if terminal:
        check_table(terminal, table)
    if role == "dealer" and table is None:
        raise Refused("not_permitted", "That entry is not a table's.", "Call a supervisor.")


def _check_names(named: dict[str, Any], terminal: Terminal) -> None:
    if isinstance(table := named.get("table"), str):
        check_table(terminal, table)
    if isinstance(hand := named.get("hand"), str):
        check_table(terminal, parse_hand_id(hand)[0])
    if command := named.get("command"):
        _check_names(dict(command), terminal)


def answer(whole: Any, given: dict[str, Any], role: str, table: str | None, ledger: Ledger) -> Any:
    """A list of the whole house, cut down to the caller's part of it."""
    if isinstance(whole, Tables) and table:
        return Tables(tables=tuple(t for t in whole.tables if id_key(t.table) == id_key(table)))
    if isinstance(whole, Bankrolls) and role == "dealer" and not given.get("players"):
        seated = _at_the_table(ledger, table)
        rows = tuple(row for row in whole.bankrolls if row.player in seated)
        return whole.model_copy(update={"bankrolls": rows})
    if isinstance(whole, Players) and role == "dealer":
        if (given.get("find") or "").strip():
            return Players(players=whole.players[:MOST_MATCHES])
        seated = _at_the_table(ledger, table)
        return Players(players=tuple(row for row in whole.players if row.player in seated))
    if isinstance(whole, Approval) and role in ("dealer", "cashier") and whole.by != ledger.by:
        raise Refused("not_permitted", "That request is someone else's.")
    return whole


def _at_the_table(ledger: Ledger, table: str | None) -> set[str | None]:
    players: set[str | None] = set()
    for row in answer(ledger.tables(), {}, "dealer", table, ledger).tables:
        hand = ledger.latest_hand(row.table) if row.open else None
        players |= {*row.seats, *(seat.player for seat in (hand.seats if hand else ()))}
    return players


def to_staff(refusal: Refused, role: str) -> Refused:
    """A dealer is not told of the record that has a ref, as it may be the cage's."""
    if refusal.code == "ref_reused" and role == "dealer":
        return Refused(refusal.code, "That ref was used for another command.", refusal.hint)
    return refusal


def to_a_stranger(refusal: Refused) -> Refused:
    """A browser has no token, so it is not told which ids are on the staff."""
    if refusal.code in _TELL_OF_AN_ID:
        return Refused("wrong_pin", "That id and PIN do not sign anyone in.", "Check them both.")
    return refusal
