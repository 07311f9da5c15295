"""The one write path: lock, look up the ref, fold, decide, append, project, commit, answer."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from reddog_ledger.books.books import Books
from reddog_ledger.books.posting import Draft, Signature, post
from reddog_ledger.desks.door import Approver, Door
from reddog_ledger.errors import CheckFailed, Refused, Unusable
from reddog_ledger.rules.describe import describe
from reddog_ledger.rules.refs import stamp_of
from reddog_ledger.rules.staff import NEEDS_APPROVAL, Duty
from reddog_ledger.store import log, side_tables
from reddog_ledger.text import quoted
from reddog_schemas.record import Record, Ref

T = TypeVar("T")


class Desk(Door):
    def _write(
        self,
        duty: Duty | None,
        request: tuple[object, ...],
        decide: Callable[[Books], Iterable[Draft]],
        answer: Callable[[Books, Record], T],
        ref: str | None,
        approver: Approver | None = None,
        *,
        moves_money: bool = False,
    ) -> T:
        """`request` is the command and its arguments, with no name or PIN: what a ref stands for.

        `decide` gives at least one draft, or raises. `answer` is given the last record, also when
        the ref was used before. A `duty` of None asks for no PIN. `moves_money` asks for a second
        person where the duty alone would not.
        """
        stamp = stamp_of(ref, request)
        badge = self._check_pins(approver) if duty else None
        with self._writing() as books:
            signature, first = Signature(self.by), list[Draft]()
            if duty:
                second = moves_money or duty in NEEDS_APPROVAL
                signature, first = self._authorise(books, duty, approver, badge, second)
            if stamp and (used := first_use(books, stamp)):
                return answer(books, used)
            today, batch = books.today, list[Draft]()
            if first:
                post(books, first, signature, today)
            # The caller's ref goes on the last record, so a batch is posted when another follows.
            for draft in decide(books):
                if len(batch) == log.PAGE:
                    post(books, batch, signature, today)
                    batch = []
                batch.append(draft)
            if stamp:
                batch[-1] = batch[-1]._replace(ref=stamp)
            return answer(books, post(books, batch, signature, today))


def first_use(books: Books, ref: Ref) -> Record | None:
    """The record that this ref wrote before, if it stood for the same request."""
    position = log.first_uses(books.db, [ref.key]).get(ref.key)
    if position is None:
        return None
    record = books.record(position)
    if record.ref != ref:
        raise Refused(
            "ref_reused",
            f"The ref {quoted(ref.key)} was first used for #{position}: {describe(record.event)}.",
            "Give each command a ref of its own.",
        )
    return record


def try_checkpoint(books: Books, record: Record) -> tuple[str | None, tuple[str, ...]]:
    """The checkpoint that ends at this record, or a warning: play never stops for want of one."""
    from reddog_ledger.books.checkpoints import checkpoint

    if record.position < books.head.position:
        return side_tables.checkpoint_at(books.db, record.position), ()
    try:
        return checkpoint(books), ()
    except (CheckFailed, Unusable) as error:
        return None, (f"No checkpoint was made. {error}",)
