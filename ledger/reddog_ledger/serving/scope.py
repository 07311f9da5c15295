"""What a table's terminal, a dealer and a stranger are kept from, beyond the table of roles."""

from typing import Any, TypeVar

from reddog_ledger.books.books import Books
from reddog_ledger.game.hand import parse_hand_id, players_in
from reddog_ledger.reports.lists import table_row
from reddog_ledger.rules.approval import command_in
from reddog_ledger.rules.terminal import Terminal, check_table, table_in
from reddog_ledger.sign_in import Session
from reddog_schemas.answers.approvals import Approval
from reddog_schemas.answers.cage import Players
from reddog_schemas.answers.receipts import Tables
from reddog_schemas.commands import AnyCommand
from reddog_schemas.commands.approval import AskApproval
from reddog_schemas.commands.cage import Reverse
from reddog_schemas.errors import Refused
from reddog_schemas.reads import ListBankrolls, ListPlayers, Rehearse
from reddog_schemas.request import Read, Request
from reddog_schemas.text import id_key

R = TypeVar("R", bound=Read[Any])

MOST_MATCHES = 10
"""A dealer looks for someone at the table, and is not given the register."""

_TELL_OF_AN_ID = ("unknown_staff", "wrong_pin", "no_pin", "staff_disabled", "pin_required")


def held_to_its_table(read: R, terminal: Terminal | None) -> R:
    """A `table` that a read leaves out is the terminal's own."""
    if terminal and terminal.table and vars(read).get("table", "") is None:
        read = read.model_copy(update={"table": terminal.table})
    return read


def check_names(request: Request[Any], terminal: Terminal | None) -> None:
    """The rule book checks the records too, but a refusal or a repeat could tell of a hand."""
    if not (terminal and terminal.table):
        return
    if table := vars(request).get("table"):
        check_table(terminal, table)
    if hand := vars(request).get("hand"):
        check_table(terminal, parse_hand_id(hand)[0])
    if tried := _tried_by(request):
        check_names(tried, terminal)


def _tried_by(request: Request[Any]) -> AnyCommand | None:
    if isinstance(request, AskApproval):
        return command_in(request.command)
    return request.command if isinstance(request, Rehearse) else None


def check_entry(books: Books, request: Request[Any], role: str, terminal: Terminal | None) -> None:
    """Trying a reversal needs no approver and tells of its entry, so it could read the log."""
    if not isinstance(tried := _tried_by(request), Reverse):
        return
    table = table_in(books.record(tried.position))
    if terminal:
        check_table(terminal, table)
    if role == "dealer" and table is None:
        raise Refused("not_permitted", "That entry is not a table's.", "Call a supervisor.")


def answer(whole: Any, read: Read[Any], role: str, table: str | None, session: Session) -> Any:
    """A list of the whole house, cut down to the caller's part of it."""
    if isinstance(whole, Tables) and table:
        return Tables(tables=tuple(t for t in whole.tables if id_key(t.table) == id_key(table)))
    if isinstance(read, ListBankrolls) and role == "dealer" and not read.players:
        seated = _at_the_table(session, table)
        rows = tuple(row for row in whole.bankrolls if row.player in seated)
        return whole.model_copy(update={"bankrolls": rows})
    if isinstance(read, ListPlayers) and role == "dealer":
        if (read.find or "").strip():
            return Players(players=whole.players[:MOST_MATCHES])
        seated = _at_the_table(session, table)
        return Players(players=tuple(row for row in whole.players if row.player in seated))
    if isinstance(whole, Approval) and role in ("dealer", "cashier") and whole.by != session.by:
        raise Refused("not_permitted", "That request is someone else's.")
    return whole


def _at_the_table(session: Session, own: str | None) -> set[str | None]:
    players: set[str | None] = set()
    with session.reading() as books:
        for table in books.tables():
            if table.is_open and id_key(own or table.id) == id_key(table.id):
                hand = books.latest_hand(table.id)
                players |= {*table_row(books, table).seats, *(players_in(hand) if hand else ())}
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
