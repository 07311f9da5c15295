"""The rows of each kind of sheet: players, cage slips, and the seats of hands."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import partial
from heapq import nsmallest
from typing import NamedTuple

from reddog_ledger.game.rules import format_cards
from reddog_ledger.sheets.cells import (
    COUNT,
    Addend,
    Cells,
    Place,
    SlipType,
    Timed,
    about,
    check_hand_order,
    check_midnights,
    check_slip_order,
    check_totals,
    check_wording,
    counted,
    filled,
    number_key,
    paper_number,
    place,
    slip_type,
    tender,
    to_the_minute,
)
from reddog_ledger.sheets.grid import bad_sheet
from reddog_ledger.sheets.notation import Amounts
from reddog_ledger.sheets.sheet import Reading, Row, Sheet
from reddog_ledger.values.calendar import ONE_DAY, Calendar
from reddog_schemas.answers.imports import Preview, SheetTotal
from reddog_schemas.base import Card, Tender
from reddog_schemas.money import format_money
from reddog_schemas.text import free_text, id_key, parse_id

CARDS = ("card1", "card2", "card3")
_LONGEST_HAND = timedelta(minutes=10)
Key = tuple[str, date, str]
"""Table, gaming day and number: what a hand on paper is known by."""
FIRST_ROWS = 10
_Cells = tuple[str, ...]
_Key = tuple[date, str, Tender | None]
"""A gaming day, a type and a tender."""


class PaperPlayer(NamedTuple):
    row: int
    id: str
    name: str

    @property
    def meaning(self) -> object:
        """Without the name, which must leave no trace in the log."""
        return id_key(self.id)


def read_players(sheet: Sheet, reading: Reading) -> list[PaperPlayer]:
    players = []
    for row in sheet.rows:
        id = sheet.read(row, "id", partial(parse_id, what="player"))
        name = sheet.read(row, "name", _name) if "name" in row.cells else ""
        if id and name is not None:
            players.append(PaperPlayer(row.number, id, name))
    counts = Amounts((), reading.house.currency, reading.decimal, sheet.separator)
    check_totals(sheet, (counted(player.row) for player in players), counts)
    return players


def _name(text: str) -> str:
    return free_text(unicodedata.normalize("NFC", " ".join(text.split())), "name")


class PaperSlip(NamedTuple):
    row: int
    number: str
    at: datetime
    player: str
    type: SlipType
    amount: int
    tender: Tender
    table: str | None
    drawer: str | None = None

    @property
    def meaning(self) -> object:
        """What must be the same if the slip comes again. Its digest is stored data."""
        who, where = id_key(self.player), self.table and id_key(self.table)
        when = to_the_minute(self.at)
        return number_key(self.number), when, who, self.type, self.amount, self.tender, where


def read_slips(sheet: Sheet, reading: Reading) -> list[PaperSlip]:
    """In the order that they happened, and within one moment, chips bought before chips cashed."""
    cells, slips = Cells(sheet, reading), []
    for row in sheet.rows:
        faults = len(sheet.faults)
        number = sheet.read(row, "slip", paper_number)
        at = cells.time(row)
        player = sheet.read(row, "player", cells.player)
        type = sheet.read(row, "type", slip_type)
        amount = sheet.read(row, "amount", cells.amount)
        paid_by = sheet.read(row, "tender", tender) if filled(row, "tender") else "cash"
        at_table = filled(row, "table") and row.cells["table"].lower() != "cage"
        table = sheet.read(row, "table", cells.table) if at_table else None
        if number and at and player and type and amount and paid_by and len(sheet.faults) == faults:
            drawer = row.cells["drawer"] if filled(row, "drawer") else None
            slips.append(
                PaperSlip(row.number, number, at, player, type, amount, paid_by, table, drawer)
            )
    timed, calendar = [Timed(s.row, s.number, s.at) for s in slips], reading.house.calendar
    check_wording(timed, sheet.doubts)
    check_slip_order(timed, calendar, sheet.doubts)
    check_midnights(timed, cells.midnights, calendar, sheet.doubts)
    check_totals(sheet, _slip_addends(slips), cells.amounts)
    return sorted(slips, key=lambda slip: (slip.at, slip.type, len(slip.number), slip.number))


def _slip_addends(slips: Iterable[PaperSlip]) -> Iterator[Addend]:
    for row, _, _, player, type, amount, paid_by, table, _ in slips:
        yield counted(row)
        for group in ("", type, paid_by, f"{type} {paid_by}", *about(player, table or "cage")):
            yield Addend(row, "amount", amount, group)
        for group in ("net", f"net {paid_by}"):
            yield Addend(row, "amount", amount if type == "buy-in" else -amount, group)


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
    check_totals(sheet, _hand_addends(sheet, hands.values()), cells.amounts)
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
    timed, by_table = [], defaultdict[str, list[Timed]](list)
    for hand in sorted(hands, key=lambda hand: hand.row):
        timed.append(Timed(hand.row, hand.number, hand.at))
        by_table[id_key(hand.table)].append(timed[-1])
    check_wording(timed, sheet.doubts)
    check_midnights(timed, cells.midnights, calendar, sheet.doubts)
    for at_table in by_table.values():
        check_hand_order(at_table, calendar, sheet.doubts)


def _hand_addends(sheet: Sheet, hands: Iterable[PaperHand]) -> Iterator[Addend]:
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
