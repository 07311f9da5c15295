"""A demo floor that keeps playing behind a server."""

import logging
import random
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from reddog_ledger.game.rules import DECK
from reddog_ledger.service.demo import BUY_IN, FILL, PHYSICAL, SEATING, TRAY, play_demo
from reddog_ledger.service.ledger import Ledger
from reddog_ledger.service.server import Service
from reddog_ledger.store.engines import Location
from reddog_schemas.errors import LedgerError

PACE = 0.7
"""Seconds between two actions on the floor."""
FREE_TABLE = "T4"
"""This table is open and nobody deals it, for whoever wants to try the console."""
_STAFF = {"manager": "manager", "pit": "supervisor", "cage": "cashier", "audit": "auditor"}
_DEALERS = {table: f"dealer-{table[1:]}" for table in SEATING}


_STAFF |= {"dealer": "dealer"}


class DemoFloor:
    """Making one replaces an earlier demo. All of its staff have the one `pin`, which is new."""

    def __init__(self, location: Location) -> None:
        play_demo(location, hands=45, days=2)
        self.pin = f"{secrets.randbelow(10**6):06}"
        self.staff = dict(_STAFF)
        self._chance = random.Random()
        with Ledger.open(location, by="pit-1") as ledger:
            self._open_tables(ledger)
            self._hire(ledger)
            tables = [*SEATING, FREE_TABLE]
            added = {t: ledger.add_terminal(f"table-{t}", table=t) for t in tables}
            shown = {t: ledger.add_terminal(f"display-{t}", table=t, display=True) for t in tables}
            self.token = ledger.add_terminal("office").token
            """The token of a terminal that is tied to no table."""
        self.displays = {table: each.path for table, each in shown.items()}
        self._tokens = {table: each.token or "" for table, each in added.items()}

    @contextmanager
    def playing(self, service: Service) -> Iterator[None]:
        stop = threading.Event()
        thread = threading.Thread(target=self._play, args=(service, stop), daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()

    def _open_tables(self, ledger: Ledger) -> None:
        for table, players in SEATING.items():
            if not ledger.table(table).open:
                ledger.open_table(table, tray=TRAY)
                ledger.seat_players(table, players)
        ledger.open_table(FREE_TABLE, tray=TRAY)
        for player in ("hal", "ivy"):
            ledger.add_player(player)
            ledger.buy_in(player, FILL)
        ledger.seat_players(FREE_TABLE, ["hal", "ivy"])

    def _hire(self, ledger: Ledger) -> None:
        for staff, role in (_STAFF | dict.fromkeys(_DEALERS.values(), "dealer")).items():
            ledger.add_staff(staff, role=role, pin=self.pin)
            if role == "manager":
                ledger.sign_in(staff, self.pin)

    def _play(self, service: Service, stop: threading.Event) -> None:
        dealers: dict[str, Ledger] = {}
        while not stop.wait(PACE):
            table = self._chance.choice(list(SEATING))
            try:
                if table not in dealers:
                    dealers[table] = Ledger(service.at_terminal(self._tokens[table]))
                    dealers[table].sign_in(_DEALERS[table], self.pin)
                self._act(dealers[table], table)
            except LedgerError as refusal:
                # A visitor may have closed the table, or excluded one of its players.
                logging.getLogger("reddog.server").debug("%s waits: %s", table, refusal)
                if refusal.code in ("pin_required", "staff_required"):
                    dealers.pop(table, None)

    def _act(self, dealer: Ledger, table: str) -> None:
        """One step of the table's hand, from wherever it stands."""
        hand, chance = dealer.latest_hand(table), self._chance
        shoe = [card for card in DECK if not (hand and card in hand.cards)]
        cards = chance.sample(shoe, 2) if table == PHYSICAL else []
        if hand and hand.status == "betting" and hand.seats:
            dealer.deal(table, cards)
        elif hand and hand.status == "dealt":
            if (hand.spread or 0) >= 7 and not any(seat.raised for seat in hand.seats):
                dealer.raise_bets(table, dict.fromkeys(seat.player for seat in hand.seats))
            else:
                dealer.draw(table, *cards[:1])
        elif table != PHYSICAL and not (hand and hand.status == "betting"):
            dealer.open_hand(table)
        else:
            playing = [
                row for row in dealer.bankrolls(*SEATING[table]).bankrolls if not row.excluded
            ]
            for row in playing:
                if row.balance < 100_00:
                    dealer.buy_in(row.player, BUY_IN, table=table)
            dealer.antes(
                table, {row.player: chance.choice((5, 10, 25, 50)) * 100 for row in playing}
            )
