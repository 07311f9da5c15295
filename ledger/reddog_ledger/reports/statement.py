"""Every movement of one bankroll, with a running balance."""

from datetime import date

from reddog_ledger.books.books import Books
from reddog_ledger.game.cards import format_cards
from reddog_ledger.money import format_money
from reddog_ledger.projections import accounts
from reddog_ledger.reports.heading import heading
from reddog_ledger.rules.calendar import ONE_DAY
from reddog_ledger.rules.meaning import describe
from reddog_ledger.rules.streams import hand_in
from reddog_ledger.store import side_tables
from reddog_schemas.answers.reports import Movement, Statement
from reddog_schemas.events import Event


def statement(books: Books, player: str, first: date, last: date) -> Statement:
    db, local = books.db, books.house.calendar.local
    opening = balance = accounts.closing_balances(db, first - ONE_DAY).get(("bankroll", player), 0)
    movements = []
    for position, amount in accounts.movements(db, player, first, last):
        record, balance = books.record(position), balance + amount
        late = f", for {record.prior_day}" if record.prior_day else ""
        movements.append(
            Movement(
                position=position,
                day=record.day,
                at=local(record.happened),
                hand=hand_in(record.stream),
                summary=_own_part(record.event, player) + late,
                amount=amount,
                balance=balance,
            )
        )
    return Statement(
        **heading(books, "Statement", first, last, *["No movements."] * (not movements)),
        player=player,
        name=side_tables.name_of(db, "player", player),
        opening=opening,
        closing=balance,
        in_play=accounts.closing_balances(db, last).get(("stakes", player), 0),
        movements=tuple(movements),
    )


def _own_part(event: Event, player: str) -> str:
    """Describe only this player's part in an event, as a statement must not show other seats."""
    match event.type:
        case "Settled" | "HandCorrected":
            net = sum(seat.net for seat in event.seats if seat.player == player)
            verb = "Settled" if event.type == "Settled" else "Corrected to"
            result = f"{event.outcome} {format_money(net, signed=True)}"
            return f"{verb} {format_cards(event.cards)}: {result}"
        case "HandVoided":
            return "Voided"
    return describe(event)
