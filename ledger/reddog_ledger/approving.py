"""Trying a command that waits for approval, and running it once it is approved."""

from contextlib import suppress

from reddog_ledger.books.appending import Signature, append
from reddog_ledger.books.books import Books
from reddog_ledger.errors import Refused, step
from reddog_ledger.rules import approval, authority, book, requests
from reddog_ledger.rules.drafts import Context
from reddog_ledger.rules.duties import APPROVERS
from reddog_schemas.commands import Command
from reddog_schemas.events.approval import Effect


class _Undo(Exception):
    pass


def effect_of(books: Books, command: Command, context: Context, terminal: str | None) -> Effect:
    """Run the command with each approver until one may approve it, and undo it."""
    if not books.house.controls:
        add = step("staff add", "ID", "--role", "manager", purpose="To have them")
        raise Refused("controls_off", "This ledger has no staff, and so no approvals.", steps=[add])
    refusal = Refused("not_permitted", "Nobody else on the staff may approve.", "Ask a manager.")
    for staff in books.all_staff():
        if staff.active and staff.role in APPROVERS and staff.id != context.by:
            try:
                return _tried(
                    books, command, context, Signature(context.by, staff.id, True, terminal)
                )
            except Refused as this_one:
                if this_one.code != "approver_dealt":
                    raise
                refusal = this_one
    raise refusal


def carry_out(books: Books, given: Command, context: Context, signature: Signature) -> None:
    command, duty, _ = requests.read(given, signature.by)
    assert duty
    assert signature.approver
    authority.check_second_person(signature.by, signature.approver)
    authority.check_authorised(books.staff(signature.by), books.staff(signature.approver), duty)
    append(books, book.decide(books, command, context), signature)


def _tried(books: Books, command: Command, context: Context, signature: Signature) -> Effect:
    before, now = books.position, books.now
    try:
        with suppress(_Undo), books.db.savepoint():
            carry_out(books, command, context, signature)
            written = [books.record(each + 1) for each in range(before, books.position)]
            raise _Undo
    finally:
        books.refresh().now = now
    return approval.effect_of(written)
