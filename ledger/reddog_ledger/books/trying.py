"""Trying records against the rule book, as far as they can be tried without an approver."""

from collections.abc import Iterable, Iterator

from reddog_ledger.books.appending import Signature, refusals, stamped
from reddog_ledger.books.books import Books
from reddog_ledger.errors import LedgerError
from reddog_ledger.rules.drafts import Draft
from reddog_schemas.record import Record


def tried(
    books: Books, drafts: Iterable[Draft], signature: Signature
) -> Iterator[tuple[Record, bool]]:
    """Yield each record just before it enters the state, and whether it lacks an approver.

    Nothing is stored. The books are left ahead of the log's head, so a refresh forgets all this.
    """
    start = books.position
    for draft in drafts:
        record = stamped(books, draft, signature)
        broken = list(refusals(books, record, start))
        for refusal in broken:
            if not only_lacks_an_approver(refusal):
                raise refusal
        yield record, bool(broken)
        books.evolve(record)


def only_lacks_an_approver(refusal: LedgerError) -> bool:
    return "approval_required" in (refusal.code, getattr(refusal.__cause__, "code", None))
