"""A well-used ledger to measure on: `python -m tests.bench.stock FOLDER HANDS`.

Every hand is seeded, has one seat and is raised. They are dealt 5,000 to a day up to
yesterday, each day counted, closed and signed. The tables are open, so play can go on.

For speed, hands and their buy-ins are appended in batches, where the rule book still checks each
record. All else goes through the public API, and each close audits its day.
"""

import gc
import hashlib
import hmac
import random
import shutil
import sys
import tempfile
from collections import Counter
from datetime import timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from reddog_ledger import Ledger
from reddog_ledger.game import play
from reddog_ledger.game.hand import begin, fold, hand_id
from reddog_ledger.game.rules import spread_of
from reddog_ledger.game.shuffle import commitment_to, top_cards
from reddog_ledger.projections import engine
from reddog_ledger.projections.appending import Signature, append
from reddog_ledger.service.ledger import DAY_STARTS
from reddog_ledger.state import streams, trays
from reddog_ledger.state.rule import Draft, drafts
from reddog_ledger.store import keys
from reddog_ledger.values import clock
from reddog_ledger.values.calendar import ONE_DAY, Calendar
from reddog_schemas.events.cage import BoughtIn
from reddog_schemas.events.hand import HandOpened
from reddog_schemas.events.house import FORMAT
from tests.scenes import books_of

TABLES = ("T1", "T2", "T3", "T4")
PLAYERS = tuple(f"player-{number:03}" for number in range(100))
DEALER = "dealer-1"
TRAY, BUY_IN = 1_000_000_00, 2_000_00
A_DAY, BATCH = 5_000, 100


def stock(folder, hands):
    """The path of a ledger of this many hands, built unless `folder` has it. Write to a copy."""
    shape = hashlib.sha256(repr((FORMAT, engine.TABLES)).encode()).hexdigest()[:8]
    home = Path(folder) / f"reddog-{hands}-{shape}"
    if not home.exists():
        home.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as building:
            (Path(building) / home.name).mkdir()
            _build(Path(building) / home.name / "reddog.db", hands)
            (Path(building) / home.name).rename(home)
    return home / "reddog.db"


def copy_of(path, folder):
    """A copy of a stock in `folder`, with its keys."""
    return Path(shutil.copytree(path.parent, folder, dirs_exist_ok=True)) / path.name


def copy_for_today(path, folder):
    """A copy that takes writes now, however long the stock has been kept."""
    with Ledger.open(copy := copy_of(path, folder)) as ledger:
        if ledger.info().clock_doubt:
            ledger.confirm_clock()
    return copy


def deal_a_day(ledger, hands):
    """Deal and count the oldest open day of a stock. Gives that day, and when it ends."""
    with books_of(ledger).reading() as books:
        day, calendar = books.closed_through + ONE_DAY, books.house.calendar
        dealt = sum(books.hand_numbers(table).last for table in TABLES)
    floor, end = _Floor(ledger), calendar.start_of(day + ONE_DAY)
    floor.bankrolls.update({row.player: row.balance for row in ledger.bankrolls().bankrolls})
    floor.chance.seed(dealt)
    floor.play(calendar.start_of(day), range(dealt, dealt + hands))
    with clock.pretend(end):
        floor.count()
    return day, end


def _build(path, hands):
    days = max(2, hands // A_DAY)
    calendar = Calendar(ZoneInfo("UTC"), DAY_STARTS)
    first = calendar.day_of(clock.now()) - days * ONE_DAY
    with clock.pretend(calendar.start_of(first)):
        ledger = Ledger.create(path, timezone="UTC", by=DEALER)
    with ledger:
        with clock.pretend(calendar.start_of(first)):
            floor = _Floor(ledger)
            floor.open()
        for index in range(days):
            day = first + index * ONE_DAY
            numbers = range(hands * index // days, hands * (index + 1) // days)
            floor.play(calendar.start_of(day), numbers)
            with clock.pretend(calendar.start_of(day + ONE_DAY)):
                floor.count()
                ledger.close_day(day)


class _Floor:
    def __init__(self, ledger):
        self.ledger, self.chance = ledger, random.Random(1)
        self.secret = keys.read_key(keys.key_path(books_of(ledger).db, "dealing"))
        self.bankrolls, self.drops = Counter(), Counter()
        self.trays = dict.fromkeys(TABLES, TRAY)

    def open(self):
        for player in PLAYERS:
            self.ledger.add_player(player)
            self.ledger.identify_player(player, document=f"passport of {player}")
        for table in TABLES:
            self.ledger.open_table(table, tray=TRAY)

    def play(self, start, numbers):
        with books_of(self.ledger).writing() as books:
            tables = [(books.table(id), trays.running_period(books, id)) for id in TABLES]
            for done in range(0, len(numbers), BATCH):
                books.now = start + timedelta(hours=23) * (done + self.chance.random()) / len(
                    numbers
                )
                batch = []
                for number in numbers[done : done + BATCH]:
                    at_table, seat = divmod(number, len(TABLES))
                    batch += self._hand(*tables[seat], at_table + 1)
                append(books, batch, Signature(DEALER))

    def count(self):
        for table in TABLES:
            self.ledger.count_tray(table, self.trays[table])
            self.ledger.drop(table, self.drops.pop(table, 0))

    def _hand(self, table, period, number):
        player, ante = self.chance.choice(PLAYERS), self.chance.randrange(5, 51) * 100
        if self.bankrolls[player] < 2 * ante:
            yield self._buy_in(player, table.id, period)
        nonce, seed = self._seed_with_a_spread()
        opened = HandOpened(
            rules=table.position, period=period, commitment=commitment_to(seed), nonce=nonce.hex()
        )
        hand, events = begin(hand_id(table.id, number), table.rules, opened), [opened]
        for action in (
            lambda hand: play.ante(hand, player, ante),
            lambda hand: play.deal(hand, seed=seed),
            lambda hand: play.raise_bet(hand, player),
            lambda hand: play.draw(hand, seed=seed),
        ):
            decided = action(hand)
            hand, events = fold(hand, decided), events + decided
        self.bankrolls[player] += hand.payouts[0].net
        self.trays[table.id] -= hand.payouts[0].net
        yield from drafts(streams.hand(hand.id), events)

    def _buy_in(self, player, table, period):
        self.bankrolls[player] += BUY_IN
        self.drops[table] += BUY_IN
        self.trays[table] -= BUY_IN
        bought = BoughtIn(player=player, amount=BUY_IN, tender="cash", table=table, period=period)
        return Draft(streams.bankroll(player), bought)

    def _seed_with_a_spread(self):
        while True:
            nonce = self.chance.randbytes(32)
            seed = hmac.digest(self.secret, nonce, "sha256")
            if spread_of(top_cards(seed, "", 1, 2)) > 0:
                return nonce, seed


if __name__ == "__main__":
    gc.set_threshold(100_000)  # a day's records are many, and none is garbage in a cycle
    print(stock(sys.argv[1], int(sys.argv[2])))
