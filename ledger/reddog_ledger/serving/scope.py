"""What a table's terminal, a dealer and a stranger are kept from, beyond the table of roles."""

from typing import Any, TypeVar

from reddog_ledger.books.books import Books
from reddog_ledger.errors import passing_over
from reddog_ledger.game.hand import parse_hand_id, players_in
from reddog_ledger.reports.lists import table_row
from reddog_ledger.rules import approval
from reddog_ledger.rules.terminal import Terminal, check_table, table_in
from reddog_ledger.sign_in import Session
from reddog_schemas.answers.approvals import Approval, Approvals
from reddog_schemas.answers.cage import Players
from reddog_schemas.answers.receipts import Tables
from reddog_schemas.base import Shape
from reddog_schemas.commands.approval import AskApproval
from reddog_schemas.commands.cage import Reverse
from reddog_schemas.errors import Refused
from reddog_schemas.reads import ListBankrolls, ListPlayers, Rehearse, ShowApproval
from reddog_schemas.request import Read, Request
from reddog_schemas.text import id_key

R = TypeVar("R", bound=Read[Any])

MOST_MATCHES = 10
"""A dealer looks for someone at the table, and is not given the register."""

AT_ANY_TABLE = {
    *("info", "clock", "parse_amount", "parse_time", "require_sign_in", "require_role"),
    *("tables", "approvals", "bankrolls", "players", "player"),
    *("player add", "player rename", "player identify", "player merge", "player exclude"),
    *("transfer", "chips", "staff pin", "house clock"),
}
"""These concern no table, or are cut down to one. A table's terminal is refused anything else,
unless it is plainly about that table."""
_ABOUT_ONE_DISPUTE = {
    *("dispute", "dispute note", "dispute notice", "dispute resolve", "dispute reopen"),
}

_TELL_OF_AN_ID = ("unknown_staff", "wrong_pin", "no_pin", "staff_disabled", "pin_required")


def held_to_its_table(read: R, terminal: Terminal | None) -> R:
    """A `table` that a read leaves out is the terminal's own."""
    if terminal and terminal.table and vars(read).get("table", "") is None:
        read = read.model_copy(update={"table": terminal.table})
    return read


def check(books: Books, request: Request[Any], role: str, terminal: Terminal | None) -> None:
    """The rule book checks the records too, but a refusal or a repeat could tell of another."""
    subject = _subject(books, request)
    if terminal and terminal.table and subject.type not in AT_ANY_TABLE:
        for table in _tables_of(books, subject) or [None]:
            check_table(terminal, table)
    # Trying a reversal needs no approver, and tells of its entry.
    is_tried = isinstance(subject, Reverse) and subject is not request
    if role == "dealer" and is_tried and not all(_tables_of(books, subject)):
        raise Refused("not_permitted", "That entry is not a table's.", "Call a supervisor.")


def _subject(books: Books, request: Request[Any]) -> Request[Any]:
    """The command that a request tries, asks for or answers, or else the request itself."""
    if isinstance(request, Rehearse):
        return _subject(books, request.command)
    if isinstance(request, AskApproval):
        return approval.command_in(request.command)
    if position := vars(request).get("approval"):
        return approval.command_in(approval.request(books, position)[1].command)
    return request


def _tables_of(books: Books, request: Shape) -> list[str | None]:
    """Each table that it names. None is for an entry that belongs to no table."""
    named = vars(request)
    tables = [table for field in ("table", "from_tray") if (table := named.get(field))]
    if hand := named.get("hand"):
        tables.append(parse_hand_id(hand)[0])
    if named["type"] in ("reverse", "receipt") or named.get("entry"):
        tables.append(table_in(books.record(named.get("entry") or named["position"])))
    if named["type"] in _ABOUT_ONE_DISPUTE:
        tables += _tables_of(books, books.dispute(named["dispute"]).claim)
    return tables


def answer(
    whole: Any, read: Read[Any], role: str, terminal: Terminal | None, session: Session
) -> Any:
    """A list of the whole house, cut down to the caller's part of it."""
    table = terminal.table if terminal else None
    if isinstance(whole, Approvals) and table:
        with session.reading() as books:
            own = (each for each in whole.approvals if _may_see(books, each, role, terminal))
            return Approvals(approvals=tuple(own))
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


def _may_see(books: Books, request: Approval, role: str, terminal: Terminal | None) -> bool:
    with passing_over("wrong_terminal"):
        check(books, ShowApproval(approval=request.approval), role, terminal)
        return True
    return False


def _at_the_table(session: Session, own: str | None) -> set[str | None]:
    players: set[str | None] = set()
    with session.reading() as books:
        for table in books.tables():
            if table.is_open and id_key(own or table.id) == id_key(table.id):
                hand = books.latest_hand(table.id)
                players |= {*table_row(books, table).seats, *(players_in(hand) if hand else ())}
    return players


def to_a_stranger(refusal: Refused) -> Refused:
    """A browser has no token, so it is not told which ids are on the staff."""
    if refusal.code in _TELL_OF_AN_ID:
        return Refused("wrong_pin", "That id and PIN do not sign anyone in.", "Check them both.")
    return refusal
