"""The demo: a few days, played in seconds."""

import random
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from reddog_ledger.game.rules import DECK
from reddog_ledger.service.backend import local_zone
from reddog_ledger.service.ledger import DAY_STARTS, Ledger
from reddog_ledger.service.sign_in import Approver
from reddog_ledger.store.engines import Location, is_served, remove_database
from reddog_ledger.values import clock
from reddog_ledger.values.calendar import ONE_DAY, Calendar
from reddog_ledger.values.errors import server_only
from reddog_ledger.values.progress import Progress, unwatched
from reddog_schemas.base import Dealing
from reddog_schemas.errors import BadInput, Refused, Unusable
from reddog_schemas.text import bet_key

MOST_HANDS, MOST_DAYS = 1_000_000, 366
SEATING = {"T1": ("ann", "bo", "cy"), "T2": ("di", "ed"), "T3": ("flo", "gus")}
SHORT, PHYSICAL = "T2", "T3"
TRAY, FILL, BUY_IN = 10_000_00, 2_000_00, 500_00
DRAWER, DRAWER_CASH, DRAWER_CHIPS = "W1", 100_000_00, 250_000_00
GUEST_BUY_IN, GUEST_ANTE, GUEST_HANDS, FOR_THE_DEALER = 100_00, 5_00, 5, 1_00
CLOSING_TIME, EVENING = timedelta(hours=17), timedelta(hours=3)
SUPERVISOR, CASHIER = Approver("pit-1"), "cashier-1"


class Demo(NamedTuple):
    hand: str
    """A seeded hand that is worth replaying."""
    day: date
    """The last day that was closed, or else today."""
    short: str = SHORT
    """The table whose dealer slipped."""


def play_demo(
    location: Location, *, hands: int = 150, days: int = 3, progress: Progress = unwatched
) -> Demo:
    """Make a demo ledger whose last day is today. It replaces an earlier demo, and nothing else."""
    if not (1 <= hands <= MOST_HANDS and 1 <= days <= MOST_DAYS):
        advice = f"Ask for 1 to {MOST_HANDS:,} hands over 1 to {MOST_DAYS} days."
        raise BadInput("bad_number", "That demo cannot be played.", advice)
    _remove_earlier_demo(location)
    calendar, now = Calendar(ZoneInfo(local_zone()), DAY_STARTS), clock.now()
    first = calendar.day_of(now) - (days - 1) * ONE_DAY
    with clock.pretend(calendar.start_of(first)):
        ledger = Ledger.create(location, by=SUPERVISOR.id, demo=True)
        for players in SEATING.values():
            for player in players:
                ledger.add_player(player)
                ledger.identify_player(player, document="A demo's passport")
    with ledger:
        floor = _Floor(ledger)
        for index in range(days):
            day = first + index * ONE_DAY
            end = min(now, calendar.start_of(day) + CLOSING_TIME)
            start = max(calendar.start_of(day), end - EVENING)
            day_ends = calendar.start_of(day + ONE_DAY)
            numbers = range(-(-hands * index // days), -(-hands * (index + 1) // days))
            for number in floor.play_day(start, end, day_ends, numbers, last=index == days - 1):
                progress(number + 1, hands)
        return Demo(floor.raised or "T1-1", ledger.info().closed_through or first)


class _Floor:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger, self.chance = ledger, random.Random(1)
        self.trays = dict.fromkeys(SEATING, TRAY)
        self.drops = dict.fromkeys(SEATING, 0)
        self.raised: str | None = None
        self.guest, self.guest_hands = "", 0
        self.not_taken = 0
        """The losing stake that a dealer has left on the table today."""

    def play_day(
        self, start: datetime, end: datetime, day_ends: datetime, hands: range, last: bool
    ) -> Iterator[int]:
        with clock.pretend(start):
            self._open()
        for number in hands:
            with clock.pretend(start + (end - start) * (number - hands.start) / len(hands)):
                self._hand(list(SEATING)[number % len(SEATING)], misdeal=number == hands.start + 5)
            yield number
        with clock.pretend(end):
            self._close(last)
        if not last:
            with clock.pretend(day_ends):
                self.ledger.close_day()

    def _open(self) -> None:
        ledger = self.ledger
        ledger.sign_in(CASHIER)
        ledger.open_drawer(DRAWER, cash=DRAWER_CASH, chips=DRAWER_CHIPS)
        for table, players in SEATING.items():
            ledger.sign_in(f"dealer-{table[1:]}")
            cards: Dealing = "physical" if table == PHYSICAL else "seeded"
            ledger.open_table(table, tray=self.trays[table], cards=cards)
            ledger.seat_players(table, players)
            ledger.buy_in(players[-1], BUY_IN, tender="card")
            self._buy_in(table, players[0])
        self.guest, self.guest_hands = ledger.guest(PHYSICAL, GUEST_BUY_IN).player, GUEST_HANDS
        self._sold(PHYSICAL, GUEST_BUY_IN)
        self._fill("T1")

    def _hand(self, table: str, *, misdeal: bool) -> None:
        ledger, chance = self.ledger, self.chance
        ledger.sign_in(f"dealer-{table[1:]}")
        antes = {player: chance.choice((5, 10, 10, 25, 50)) * 100 for player in SEATING[table]}
        for funds in ledger.bankrolls(*antes).bankrolls:
            if funds.balance < 2 * antes[funds.player]:
                self._buy_in(table, funds.player)
        if table == PHYSICAL and self.guest_hands:
            antes |= {self.guest: GUEST_ANTE, bet_key(self.guest, "dealer"): FOR_THE_DEALER}
            self.guest_hands -= 1
        ledger.antes(table, antes)
        shoe = chance.sample(DECK, 3) if table == PHYSICAL else []
        hand = ledger.deal(table, shoe[:2])
        if misdeal:
            ledger.void(hand.hand, reason="A card fell off the table", approver=SUPERVISOR)
            return
        if (hand.spread or 0) >= 7:
            ledger.raise_bets(table, dict.fromkeys(antes))
            self.raised = self.raised if shoe else hand.hand
        settled = ledger.draw(table, *shoe[2:]) if hand.status == "dealt" else hand
        self._take_from_tray(table, sum(seat.net or 0 for seat in settled.seats))
        lost = -(settled.seats[0].net or 0)
        # A dealer slips once a day, so that the count has something to find.
        if table == SHORT and lost > 0 and not self.not_taken:
            self.not_taken = lost
            self._take_from_tray(table, lost)

    def _buy_in(self, table: str, player: str) -> None:
        self.ledger.buy_in(player, BUY_IN, table=table)
        self._sold(table, BUY_IN)

    def _sold(self, table: str, chips: int) -> None:
        self.drops[table] += chips
        self._take_from_tray(table, chips)

    def _take_from_tray(self, table: str, chips: int) -> None:
        self.trays[table] -= chips
        while self.trays[table] < FILL:
            self._fill(table)

    def _fill(self, table: str) -> None:
        self.ledger.fill(table, FILL, approver=SUPERVISOR)
        self.trays[table] += FILL

    def _close(self, last: bool) -> None:
        ledger = self.ledger
        ledger.sign_in(SUPERVISOR.id)
        if self.not_taken:
            lucky = ledger.bankroll(SEATING[SHORT][0])
            ledger.cash_out(lucky.player, lucky.balance + self.not_taken, accept=["chips"])
            self.not_taken = 0
        # Today, the first table and the drawer stay open for whoever wants to try them.
        for table in list(SEATING)[1 if last else 0 :]:
            if ledger.bankroll(SEATING[table][0]).balance >= 10_00:
                ledger.tip(table, SEATING[table][0], 5_00)
                ledger.cash_out(SEATING[table][0], None)
            ledger.close_table(table, tray=self.trays[table])
            ledger.drop(table, self.drops[table])
            self.drops[table] = 0
        ledger.sign_in(CASHIER)
        ledger.cash_out(self.guest, None)
        if not last:
            [due] = ledger.drawers().drawers
            ledger.close_drawer(DRAWER, cash=due.expected_cash, chips=due.expected_chips)
        ledger.sign_in("audit-1")
        if not ledger.disputes().disputes:
            case = ledger.open_dispute("T1-1", "ann", 25_00, claim="Says a raise was not paid")
            ledger.resolve_dispute(
                case.dispute, "denied", reason="The replay agrees with the payout"
            )


def _remove_earlier_demo(location: Location) -> None:
    if is_served(location):
        raise server_only()
    try:
        with Ledger.open(location) as earlier:
            house = earlier.info()
    except Unusable:
        # Whatever is there is not a demo, and creating the ledger will refuse to replace it.
        return
    if not house.demo:
        cause = f"{house.ledger} is a real ledger, and a demo never replaces one."
        raise Refused("ledger_exists", cause, "Choose another --db.")
    remove_database(location)
