"""A sheet of hands, with one row for each seat."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import partial
from typing import NamedTuple

from reddog_ledger.game.cards import format_cards
from reddog_ledger.imports.sheets import sequence
from reddog_ledger.imports.sheets.cells import (
    Cells,
    Place,
    filled,
    number_key,
    paper_number,
    place,
    to_the_minute,
)
from reddog_ledger.imports.sheets.grid import bad_sheet
from reddog_ledger.imports.sheets.sheet import Reading, Row, Sheet
from reddog_ledger.imports.sheets.totals import COUNT, Addend, about, check_totals, counted
from reddog_ledger.rules.calendar import ONE_DAY, Calendar
from reddog_schemas.base import Card
from reddog_schemas.text import id_key

CARDS = ("card1", "card2", "card3")

_LONGEST_HAND = timedelta(minutes=10)

Key = tuple[str, date, str]
"""Table, gaming day and number: what a hand on paper is known by."""


class PaperSeat(NamedTuple):
    row: int
    player: str
    ante: int
    raised: int
    paid: int | None
    place: Place = 1

    @property
    def meaning(self) -> tuple[object, ...]:
        """A spot's number changes no money, and the first release passed over that column."""
        return id_key(self.player), self.ante, self.raised, *["dealer"] * (self.place == "dealer")


@dataclass(slots=True)
class PaperHand:
    row: int
    table: str
    number: str
    at: datetime
    day: date
    cards: tuple[Card, ...]
    seats: list[PaperSeat]
    whole: bool = True
    """False if a seat could not be read, when the rest is checked but not compared."""
    key: Key = field(init=False)

    def __post_init__(self) -> None:
        self.key = id_key(self.table), self.day, number_key(self.number)

    @property
    def meaning(self) -> object:
        """What must be the same if the hand comes again. Its digest is stored data."""
        bets = sorted(seat.meaning for seat in self.seats)
        return self.key, to_the_minute(self.at), self.cards, bets


def read_hands(sheet: Sheet, reading: Reading) -> list[PaperHand]:
    """The hands, in the order that they were played."""
    _carry_down(sheet.rows)
    cells, calendar = Cells(sheet, reading), reading.house.calendar
    hands: dict[Key, PaperHand] = {}
    for part in sorted(_one_for_each_row(sheet, cells, calendar), key=lambda part: part.at):
        table, day, number = key = part.key
        # A hand's rows may be timed either side of the start of a gaming day.
        begun = hands.get((table, day - ONE_DAY, number))
        if begun and begun.cards == part.cards and part.at - begun.at <= _LONGEST_HAND:
            key = begun.key
        if (hand := hands.setdefault(key, part)) is not part:
            _join(sheet, hand, part)
    _check_sequence(sheet, hands.values(), cells, calendar)
    check_totals(sheet, _addends(sheet, hands.values()), cells.amounts)
    return sorted(hands.values(), key=lambda h: (h.at, id_key(h.table), len(h.number), h.number))


def _carry_down(rows: list[Row]) -> None:
    """A hand's cards, and with them its table, number and time, are often written only once."""
    shared, above = ("table", "hand", "date", "time"), dict[str, str]()
    for _, cells in rows:
        same = all(cells.get(name) in (None, above.get(name)) for name in shared)
        if same and not any(card in cells for card in CARDS):
            for name in {*shared, *CARDS} & above.keys():
                cells.setdefault(name, above[name])
        above = cells


def _check_sequence(
    sheet: Sheet, hands: Iterable[PaperHand], cells: Cells, calendar: Calendar
) -> None:
    """Each table has its own run of times, though the tables may be typed one after another."""
    timed, by_table = [], defaultdict[str, list[sequence.Timed]](list)
    for hand in sorted(hands, key=lambda hand: hand.row):
        timed.append(sequence.Timed(hand.row, hand.number, hand.at))
        by_table[id_key(hand.table)].append(timed[-1])
    sequence.check_wording(timed, sheet.doubts)
    sequence.check_midnights(timed, cells.midnights, calendar, sheet.doubts)
    for at_table in by_table.values():
        sequence.check_hand_order(at_table, calendar, sheet.doubts)


def _addends(sheet: Sheet, hands: Iterable[PaperHand]) -> Iterator[Addend]:
    seats = {seat.row: (seat, hand) for hand in hands for seat in hand.seats}
    for row, cells in sheet.rows:
        seat, hand = seats[row]
        paid = seat.paid or 0
        yield counted(row)
        yield Addend(row, COUNT, 1_00 * (row == hand.row), "hands")
        for group in ("", *about(seat.player, hand.table)):
            yield Addend(row, "ante", seat.ante, group)
            yield Addend(row, "raise", seat.raised, group)
            yield Addend(row, "paid", paid, group)
        yield Addend(row, "paid", paid, "won" if paid > 0 else "lost")
        # A spreadsheet's own sum leaves out the raises that are written as a word.
        in_figures = any(map(str.isdigit, cells.get("raise", "")))
        yield Addend(row, "raise", seat.raised * in_figures, "net")


def _one_for_each_row(sheet: Sheet, cells: Cells, calendar: Calendar) -> Iterator[PaperHand]:
    for row in sheet.rows:
        table = sheet.read(row, "table", cells.table)
        number = sheet.read(row, "hand", paper_number)
        at = cells.time(row)
        seat = _seat(sheet, cells, row)
        dealt = CARDS if filled(row, "card3") else CARDS[:2]
        cards = tuple(filter(None, [sheet.read(row, column, cells.card) for column in dealt]))
        if table and number and at:
            # T1-42 is hand 42 of table T1.
            if number.lower().startswith(f"{table.lower()}-"):
                number = number[len(table) + 1 :] or number
            whole, seats = bool(seat) and len(cards) == len(dealt), [seat] if seat else []
            known = cards if len(cards) == len(dealt) else ()
            yield PaperHand(row.number, table, number, at, calendar.day_of(at), known, seats, whole)


def _seat(sheet: Sheet, cells: Cells, row: Row) -> PaperSeat | None:
    player = sheet.read(row, "player", cells.player)
    ante = sheet.read(row, "ante", cells.amount)
    parse_raise = partial(cells.raised, ante=ante or 0)
    raised = sheet.read(row, "raise", parse_raise) if filled(row, "raise") else 0
    paid = sheet.read(row, "paid", cells.net) if filled(row, "paid") else None
    spot = sheet.read(row, "spot", place) if filled(row, "spot") else 1
    if player and ante and raised is not None and spot is not None:
        return PaperSeat(row.number, player, ante, raised, paid, spot)
    return None


def _join(sheet: Sheet, hand: PaperHand, part: PaperHand) -> None:
    if column := _disagreement(hand, part):
        other = "another time" if column == "time" else format_cards(hand.cards)
        cause = f"Row {hand.row} has {other} for hand {hand.number}."
        advice = "The seats of a hand share its time and cards; another hand needs its own number."
        sheet.faults.add(part.row, column, bad_sheet(cause, advice))
        hand.whole = False
        return
    hand.cards = hand.cards or part.cards
    hand.seats += part.seats
    hand.whole &= part.whole


def _disagreement(hand: PaperHand, part: PaperHand) -> str | None:
    if hand.cards and part.cards and hand.cards != part.cards:
        return next(name for i, name in enumerate(CARDS, 1) if hand.cards[:i] != part.cards[:i])
    return "time" if part.at - hand.at > _LONGEST_HAND else None
