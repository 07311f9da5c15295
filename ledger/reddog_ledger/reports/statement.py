"""Every movement of one bankroll, with a running balance."""

from collections import Counter
from datetime import date

from reddog_ledger.books.books import Books
from reddog_ledger.game.cards import format_cards
from reddog_ledger.projections import accounts
from reddog_ledger.reports.heading import heading
from reddog_ledger.rules.calendar import ONE_DAY
from reddog_ledger.rules.meaning import describe
from reddog_ledger.rules.postings import Book, tip_from
from reddog_ledger.rules.streams import hand_in
from reddog_schemas.answers.reports import Movement, Statement
from reddog_schemas.events import Event
from reddog_schemas.money import format_money


def statement(books: Books, player: str, first: date, last: date) -> Statement:
    db, local = books.db, books.house.calendar.local
    ids = books.ids_of(player)
    opening = balance = _held(books, "bankroll", ids, first - ONE_DAY)
    moved, movements = Counter[tuple[str, int]](), []
    for id in ids:
        for day, position, amount in accounts.movements(db, id, first, last):
            moved[day, position] += amount
    for (_, position), amount in sorted(moved.items()):
        record, balance = books.record(position), balance + amount
        # A balance that is carried between two ids moves nothing while they are one player's.
        if record.event.type == "BalanceCarried" and not amount:
            continue
        late = f", for {record.prior_day}" if record.prior_day else ""
        movements.append(
            Movement(
                position=position,
                day=record.day,
                at=local(record.happened),
                hand=hand_in(record.stream),
                summary=_own_part(record.event, ids) + late,
                amount=amount,
                balance=balance,
            )
        )
    return Statement(
        **heading(books, "Statement", first, last, *["No movements."] * (not movements)),
        player=player,
        name=books.name_of(player),
        opening=opening,
        closing=balance,
        in_play=_held(books, "stakes", ids, last),
        movements=tuple(movements),
    )


def _held(books: Books, book: Book, ids: list[str], day: date) -> int:
    closing = accounts.closing_balances(books.db, day)
    return sum(closing.get((book, id), 0) for id in ids)


def _own_part(event: Event, ids: list[str]) -> str:
    """Describe only this player's part in an event, as a statement must not show other seats."""
    match event.type:
        case "Settled" | "HandCorrected":
            own = [seat for seat in event.seats if seat.player in ids]
            net, tip = sum(seat.net for seat in own), sum(map(tip_from, own))
            verb = "Settled" if event.type == "Settled" else "Corrected to"
            result = f"{event.outcome} {format_money(net, signed=True)}"
            tipped = f", and {format_money(tip)} to the dealer" if tip else ""
            return f"{verb} {format_cards(event.cards)}: {result}{tipped}"
        case "PlayerMerged":
            return f"{event.player} merged into {event.into}"
        case "HandVoided":
            return "Voided"
    return describe(event)
