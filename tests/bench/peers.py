"""The same hands in the stores that a user might pick instead, as durable as the ledger.

They keep no chain or rules, only one of them keeps balances, and their cards are dealt before
the clock starts.
"""

import json
import random
import sqlite3
from collections import Counter
from itertools import count
from typing import NamedTuple
from uuid import UUID

import orjson
from eventsourcing.application import Application
from eventsourcing.domain import Aggregate, event
from eventsourcing.persistence import Tracking, Transcoder
from eventsourcing.sqlite import SQLiteTrackingRecorder

from reddog_ledger import Rules
from reddog_ledger.game.rules import net_per_unit, spread_of
from reddog_ledger.game.shuffle import commitment_to, top_cards
from tests.bench.stock import PLAYERS

FULL = 2
"""What `PRAGMA synchronous` answers when every commit reaches the disk."""


class Play(NamedTuple):
    number: int
    player: str
    ante: int
    seed: str
    commitment: str
    cards: list[str]
    paid: int
    """The stake and the winnings, or 0."""


def plays(first=1):
    """Raised hands without end, the same for the same first number."""
    chance, numbers, rules = random.Random(first), count(first), Rules()
    while True:
        seed, ante = chance.randbytes(32), chance.randrange(5, 51) * 100
        if spread_of(cards := top_cards(seed, "", 1)) > 0:
            player, paid = chance.choice(PLAYERS), 2 * ante * (1 + net_per_unit(rules, cards))
            yield Play(next(numbers), player, ante, seed.hex(), commitment_to(seed), cards, paid)


class Hand(Aggregate):
    @event("AntePlaced")
    def __init__(self, id, player, amount, commitment):
        self._id, self.player, self.stake, self.commitment = id, player, amount, commitment

    @event("CardsDealt")
    def deal(self, cards):
        self.cards = list(cards)

    @event("Raised")
    def raise_bet(self, player, amount):
        self.stake += amount

    @event("ThirdCardDrawn")
    def draw(self, card):
        self.cards.append(card)

    @event("Settled")
    def settle(self, player, paid, seed):
        self.paid = paid


_BETS = Hand.AntePlaced, Hand.Raised


class Plain(Application):
    """`eventsourcing` as it comes, but for the size of a page."""

    name = "eventsourcing"
    log_section_size = 5000  # the default of 10 would handicap the fold

    def __init__(self, path):
        super().__init__({"PERSISTENCE_MODULE": "eventsourcing.sqlite", "SQLITE_DBNAME": str(path)})
        with self.factory.datastore.transaction(commit=False) as cursor:
            cursor.execute("PRAGMA synchronous")
            assert cursor.fetchone()[0] == FULL

    def id_of(self, play):
        """Scattered, like the library's default."""
        return UUID(play.commitment[:32])

    def actions(self, play):
        """Yields after each commit. As another process may have acted, each reads the hand."""
        id = self.id_of(play)
        yield self.save(Hand(id, play.player, play.ante, play.commitment))
        for act in _ACTS:
            act(hand := self.repository.get(id), play)
            yield self.save(hand)

    def store(self, many):
        hands = [Hand(self.id_of(play), play.player, play.ante, play.commitment) for play in many]
        for hand, play in zip(hands, many, strict=True):
            for act in _ACTS:
                act(hand, play)
        self.save(*hands)

    def fold(self):
        balances, start, decode = Counter(), 1, self.mapper.to_domain_event
        while page := self.notification_log.select(start, self.log_section_size):
            for happened in map(decode, page):
                if isinstance(happened, _BETS):
                    balances[happened.player] -= happened.amount
                elif isinstance(happened, Hand.Settled):
                    balances[happened.player] += happened.paid
            start = page[-1].id + 1
        return balances


_ACTS = (
    lambda hand, play: hand.deal(play.cards[:2]),
    lambda hand, play: hand.raise_bet(play.player, play.ante),
    lambda hand, play: (hand.draw(play.cards[2]), hand.settle(play.player, play.paid, play.seed)),
)


class _Balances(SQLiteTrackingRecorder):
    def construct_create_table_statements(self):
        balances = "CREATE TABLE IF NOT EXISTS balances (player TEXT PRIMARY KEY, balance INTEGER)"
        return [*super().construct_create_table_statements(), balances]

    def add(self, player, amount, tracking):
        with self.datastore.transaction(commit=True) as cursor:
            self._insert_tracking(cursor, tracking)
            cursor.execute(
                "INSERT INTO balances VALUES (?, ?)"
                " ON CONFLICT (player) DO UPDATE SET balance = balance + excluded.balance",
                (player, amount),
            )

    def all(self):
        with self.datastore.transaction(commit=False) as cursor:
            cursor.execute("SELECT player, balance FROM balances")
            return Counter(dict(map(tuple, cursor.fetchall())))


class WithView(Plain):
    """Doing the ledger's job: balances in a durable view, up to date when an action returns.

    Events that move no money are not tracked, which spares it a commit for each.
    """

    def __init__(self, path):
        super().__init__(path)
        self.view = _Balances(self.factory.datastore)
        self.view.create_table()

    def save(self, *hands):
        for recording in super().save(*hands):
            happened = recording.domain_event
            tracking = Tracking(self.name, recording.notification.id)
            if isinstance(happened, _BETS):
                self.view.add(happened.player, -happened.amount, tracking)
            elif isinstance(happened, Hand.Settled):
                self.view.add(happened.player, happened.paid, tracking)


class _Orjson(Transcoder):
    encode, decode = staticmethod(orjson.dumps), staticmethod(orjson.loads)


class Tuned(Plain):
    """With ids in sequence, and orjson."""

    name = "tuned"

    def construct_transcoder(self):
        return _Orjson()

    def id_of(self, play):
        return UUID(int=play.number)


class Bare:
    """Lines of JSON in one table."""

    name = "sqlite3"

    def __init__(self, path):
        self.db = sqlite3.connect(path, isolation_level="IMMEDIATE")
        self.db.executescript(
            f"PRAGMA journal_mode = WAL; PRAGMA synchronous = {FULL};"
            "CREATE TABLE IF NOT EXISTS events (hand, version, body, UNIQUE (hand, version))"
        )

    def actions(self, play):
        ante, deal, raised, *drawn = self._rows(play)
        for rows in [ante], [deal], [raised], drawn:
            yield self._commit(rows)

    def store(self, many):
        self._commit([row for play in many for row in self._rows(play)])

    def fold(self):
        balances = Counter()
        for (body,) in self.db.execute("SELECT body FROM events ORDER BY rowid"):
            if "player" in (happened := json.loads(body)):
                balances[happened["player"]] += happened.get("paid", 0) - happened.get("amount", 0)
        return balances

    def close(self):
        self.db.close()

    def _commit(self, rows):
        with self.db:
            self.db.executemany("INSERT INTO events VALUES (?, ?, ?)", rows)

    def _rows(self, play):
        bet = {"player": play.player, "amount": play.ante}
        events = (
            {"type": "AntePlaced", **bet, "commitment": play.commitment},
            {"type": "CardsDealt", "cards": play.cards[:2]},
            {"type": "Raised", **bet},
            {"type": "ThirdCardDrawn", "card": play.cards[2]},
            {"type": "Settled", "player": play.player, "paid": play.paid, "seed": play.seed},
        )
        return [(play.number, version, json.dumps(each)) for version, each in enumerate(events, 1)]


PEERS = Plain, Tuned, Bare
