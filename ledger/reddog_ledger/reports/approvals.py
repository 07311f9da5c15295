"""The requests for approval, as the pit and whoever asked see them."""

import json
from itertools import takewhile
from typing import Literal

from reddog_ledger.books.books import Books
from reddog_ledger.rules import streams
from reddog_ledger.rules.approval import LIFETIME, request, type_asked
from reddog_schemas.answers.approvals import Approval, Approvals
from reddog_schemas.record import Record


def approval_view(books: Books, position: int) -> Approval:
    asking, asked = request(books, position)
    answer, local = books.last(streams.approval(position)), books.house.calendar.local
    status = _status(books, asking, answer)
    return Approval(
        approval=position,
        status=status,
        by=asking.by,
        terminal=asking.terminal,
        asked=local(asking.at),
        expires=local(asking.at + LIFETIME),
        command=type_asked(asked),
        hand=json.loads(asked.command).get("hand"),
        summaries=asked.effect.summaries,
        gains=asked.effect.gains,
        answered_by=answer.by if answer else None,
        position=answer.position - 1 if answer and status == "granted" else None,
    )


def waiting_approvals(books: Books) -> Approvals:
    asked = books.log.latest_first(streams.APPROVALS, books.position)
    recent = [*takewhile(lambda record: books.now <= record.at + LIFETIME, asked)]
    views = (approval_view(books, record.position) for record in reversed(recent))
    return Approvals(approvals=tuple(view for view in views if view.status == "waiting"))


def _status(
    books: Books, asking: Record, answer: Record | None
) -> Literal["waiting", "granted", "declined", "withdrawn", "expired"]:
    if answer is None:
        has_lapsed = books.staff(asking.by).pin_set > asking.position
        return "expired" if has_lapsed or books.now > asking.at + LIFETIME else "waiting"
    if answer.event.type == "ApprovalGranted":
        return "granted"
    return "withdrawn" if answer.by == asking.by else "declined"
