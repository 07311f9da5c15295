"""Trying a command that is to wait for approval, and running it once it is approved."""

from __future__ import annotations

from typing import TYPE_CHECKING

from reddog_ledger.books.appending import Signature, append
from reddog_ledger.books.books import Books
from reddog_ledger.books.trying import tried
from reddog_ledger.errors import Refused, passing_over, step
from reddog_ledger.rules import approval, authority, book, requests
from reddog_ledger.rules.drafts import Context
from reddog_schemas.events.approval import Effect

if TYPE_CHECKING:
    from reddog_schemas.commands import Command


def effect_of(books: Books, given: Command, context: Context, terminal: str | None) -> Effect:
    if not books.house.controls:
        add = step("staff add", "ID", "--role", "manager", purpose="To have them")
        raise Refused("controls_off", "This ledger has no staff, and so no approvals.", steps=[add])
    command, signature = (
        _as_permitted(books, given, context.by),
        Signature(context.by, None, True, terminal),
    )
    records = [
        record for record, _ in tried(books, book.decide(books, command, context), signature)
    ]
    books.refresh().now = context.now
    return approval.effect_of(records)


def carry_out(books: Books, given: Command, context: Context, signature: Signature) -> None:
    authority.check_second_person(signature.by, signature.approver or "")
    append(books, book.decide(books, _as_permitted(books, given, signature.by), context), signature)


def _as_permitted(books: Books, given: Command, asking: str) -> Command:
    command, duty, _ = requests.read(given, asking)
    if duty:
        with passing_over("approval_required"):
            authority.check_authorised(books.staff(asking), None, duty)
    return command
