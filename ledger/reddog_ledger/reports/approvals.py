"""The requests for approval, as the pit and whoever asked see them."""

import json
from collections.abc import Iterator, Sequence
from typing import Literal

from reddog_ledger.game.rules import format_cards
from reddog_ledger.projections.books import Books
from reddog_ledger.state import streams
from reddog_ledger.state.postings import gains
from reddog_ledger.state.words import over_short_in_words, who
from reddog_ledger.subjects.approval import LIFETIME, has_expired, request_at, waiting_requests
from reddog_ledger.subjects.catalogue import postings
from reddog_schemas.answers.approvals import Approval, Approvals
from reddog_schemas.answers.cage import DrawerLine, DrawerReceipt
from reddog_schemas.answers.errors import Warned
from reddog_schemas.answers.receipts import TableReceipt
from reddog_schemas.answers.variances import TrayCheck
from reddog_schemas.events.hand import Payout
from reddog_schemas.events.table import Count, InDrawer
from reddog_schemas.money import format_money as money
from reddog_schemas.reads import ListApprovals
from reddog_schemas.record import Record


def approval_view(books: Books, position: int) -> Approval:
    asking, asked = request_at(books, position)
    answer, local = books.last(streams.approval(position)), books.house.calendar.local
    status, command = _status(books, asking, answer), json.loads(asked.command)
    return Approval(
        approval=position,
        status=status,
        by=asking.by,
        terminal=asking.terminal,
        asked=local(asking.at),
        expires=local(asking.at + LIFETIME),
        command=command["type"],
        hand=command.get("hand"),
        summaries=asked.effect.summaries,
        gains=asked.effect.gains,
        details=asked.effect.details or (),
        answered_by=answer.by if answer else None,
        reason=getattr(answer and answer.event, "reason", None),
        position=answer.position - 1 if answer and status == "granted" else None,
    )


def waiting_approvals(books: Books, read: ListApprovals) -> Approvals:
    requests = reversed([*waiting_requests(books, books.now)])
    return Approvals(approvals=tuple(approval_view(books, each.position) for each in requests))


def details_of(books: Books, records: Sequence[Record], answer: Warned) -> tuple[str, ...]:
    """What an approver must know of a command that has just been appended, besides its sums."""
    moved = gains(posting for record in records for posting in postings(record))
    players = sorted(id for (book, id), gain in moved.items() if book == "bankroll" and gain)
    return (
        *(sentence for record in records for sentence in _particulars(books, record)),
        *(f"{what}: {over_short_in_words(over)}." for what, over in variances_in(answer).items()),
        *(
            f"It leaves {id} owing {money(-held)}."
            for id in players
            if (held := books.balance(id)) < 0
        ),
        *(
            f"{doubt.detail} That was accepted."
            for each in records
            for doubt in each.accepted or ()
        ),
        *(each.cause for each in answer.cautions),
    )


def _particulars(books: Books, record: Record) -> Iterator[str]:
    event = record.event
    if isinstance(drawer := getattr(event, "drawer", None), InDrawer):
        yield f"It goes through drawer {drawer.id}."
    count = getattr(event, "count", None) or getattr(event, "tray", None)
    if isinstance(count, Count) and count.stacks:
        stacks = (f"{number:,} of {money(chip)}" for chip, number in count.stacks)
        yield f"Stacks: {', '.join(stacks)}."
    if event.type == "HandCorrected":
        was = books.hand(books.hand_of(record).id, until=record.position - 1).cards
        if was != event.cards:
            yield f"The cards were {format_cards(was)}, and become {format_cards(event.cards)}."
        before, after = _bets(event.before), _bets(event.seats)
        if before != after:
            yield f"The bets were {before}, and become {after}."


def _bets(seats: Sequence[Payout]) -> str:
    stakes = ((who(seat), money(seat.ante), seat.raised) for seat in seats)
    return ", ".join(f"{bet} {ante}{f' + {money(up)}' * bool(up)}" for bet, ante, up in stakes)


def variances_in(answer: object) -> dict[str, int]:
    """Each over/short that a command's answer gives, by what was counted."""
    counted: dict[str, int | None] = {}
    if isinstance(answer, DrawerReceipt | DrawerLine):
        counted = {"Cash": answer.cash_over_short, "Chips": answer.chips_over_short}
    elif isinstance(answer, TableReceipt):
        counted = {"Tray": answer.tray_over_short, "Period": answer.over_short}
    elif isinstance(answer, TrayCheck):
        counted = {"Tray": answer.over_short}
    return {what: over for what, over in counted.items() if over is not None}


def _status(
    books: Books, asking: Record, answer: Record | None
) -> Literal["waiting", "granted", "declined", "withdrawn", "expired"]:
    if answer is None:
        return "expired" if has_expired(books, asking, books.now) else "waiting"
    if answer.event.type == "ApprovalGranted":
        return "granted"
    return "withdrawn" if answer.by == asking.by else "declined"
