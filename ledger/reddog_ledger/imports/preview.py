"""A sheet as it was understood, for a clerk to hold against the paper."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from heapq import nsmallest

from reddog_ledger.game.cards import format_cards
from reddog_ledger.imports.sheets.cage import PaperSlip
from reddog_ledger.imports.sheets.hands import PaperHand, PaperSeat
from reddog_ledger.imports.sheets.players import PaperPlayer
from reddog_ledger.rules.calendar import Calendar
from reddog_schemas.answers.imports import Preview, SheetTotal
from reddog_schemas.base import Tender
from reddog_schemas.money import format_money

FIRST_ROWS = 10

_Cells = tuple[str, ...]
_Key = tuple[date, str, Tender | None]
"""A gaming day, a type and a tender."""


def preview_players(players: Sequence[PaperPlayer], calendar: Calendar) -> Preview:
    rows = [(str(row), id, name) for row, id, name in players[:FIRST_ROWS]]
    return Preview(columns=("row", "id", "name"), rows=tuple(rows), length=len(players), totals=())


def preview_slips(slips: Sequence[PaperSlip], calendar: Calendar) -> Preview:
    def cells(slip: PaperSlip) -> _Cells:
        when, amount = f"{calendar.local(slip.at):%Y-%m-%d %H:%M}", format_money(slip.amount)
        where = slip.table or ""
        return str(slip.row), slip.number, when, slip.player, slip.type, amount, slip.tender, where

    return Preview(
        columns=("row", "slip", "time", "player", "type", "amount", "tender", "table"),
        rows=tuple(map(cells, nsmallest(FIRST_ROWS, slips))),
        length=len(slips),
        totals=_totals(((calendar.day_of(s.at), s.type, s.tender), s.amount) for s in slips),
    )


def preview_hands(hands: Sequence[PaperHand], calendar: Calendar) -> Preview:
    seats = ((seat, hand) for hand in hands for seat in hand.seats)
    rows = [
        (
            *(str(seat.row), hand.table, hand.number, f"{calendar.local(hand.at):%Y-%m-%d %H:%M}"),
            *(_bettor(seat), format_money(seat.ante), format_money(seat.raised)),
            format_cards(hand.cards),
            "" if seat.paid is None else format_money(seat.paid),
        )
        for seat, hand in nsmallest(FIRST_ROWS, seats, key=lambda pair: pair[0].row)
    ]
    return Preview(
        columns=("row", "table", "hand", "time", "player", "ante", "raise", "cards", "paid"),
        rows=tuple(rows),
        length=sum(len(hand.seats) for hand in hands),
        totals=_totals(_bets(hands)),
    )


def _bettor(seat: PaperSeat) -> str:
    return seat.player if seat.place == 1 else f"{seat.player} (spot {seat.place})"


def _bets(hands: Iterable[PaperHand]) -> Iterator[tuple[_Key, int]]:
    for hand in hands:
        for seat in hand.seats:
            yield (hand.day, "ante", None), seat.ante
            if seat.raised:
                yield (hand.day, "raise", None), seat.raised
            if seat.paid is not None:
                yield (hand.day, "paid", None), seat.paid


def _totals(amounts: Iterable[tuple[_Key, int]]) -> tuple[SheetTotal, ...]:
    rows, sums = Counter[_Key](), Counter[_Key]()
    for key, amount in amounts:
        rows[key] += 1
        sums[key] += amount
    return tuple(
        SheetTotal(day=key[0], type=key[1], tender=key[2], rows=rows[key], amount=sums[key])
        for key in sorted(rows)
    )
