"""All that the model remembers."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import NamedTuple

DAY = timedelta(days=1)
DEFAULT_RULES = {
    "cards": "seeded",
    "decks": 1,
    "min_ante": 5_00,
    "max_ante": 100_00,
    "chips": (1_00, 5_00, 10_00, 25_00, 100_00),
    "raises": "equal",
    "pays": (5, 4, 2, 1),
    "trips_pay": 11,
    "cuts": True,
}


class Refusal(Exception):
    """Its arguments are the code that the ledger should give, and the doubts still to accept."""


def refuse_if(condition, code):
    if condition:
        raise Refusal(code)


def bettor(bet):
    return bet.partition("/")[0]


def spot_of(bet):
    return bet.partition("/")[2] or None


@dataclass
class Player:
    name: str | None
    barred: dict = field(default_factory=dict)
    """The last day of their exclusion, by the id that brought it."""
    identified: bool = False
    born: tuple | None = None
    """The tick at which their document was last seen, and the date of birth."""
    into: str | None = None
    passed_on: int = 0

    @property
    def excluded_through(self):
        return max(self.barred.values(), default=date.min)


@dataclass(eq=False)
class Period:
    table: str
    day: date
    first_count: int
    opener: int | None
    started: datetime
    last_count: int | None = None
    closer: int | None = None
    slips: list = field(default_factory=list)
    buy_ins: int = 0
    win: int = 0
    paid_out: int = 0
    owed: int = 0
    played: set = field(default_factory=set)
    last_entry: int = 0
    last_drop: int = 0
    """Both are ticks."""

    def sum_of(self, kind):
        return sum(amount for of, amount in self.slips if of == kind)

    @property
    def drop(self):
        return self.sum_of("drop") if any(kind == "drop" for kind, _ in self.slips) else None

    @property
    def kept(self):
        return self.win - self.paid_out + self.owed

    @property
    def due(self):
        return self.opener + self.sum_of("fill") - self.sum_of("credit") - self.buy_ins + self.kept

    def lacks(self, chips):
        """Whether the tray should hold less than this. One never counted may hold anything."""
        return self.opener is not None and max(self.due, 0) < chips

    @property
    def counted_win(self):
        if None in (self.opener, self.closer, self.drop):
            return None
        return self.closer + self.sum_of("credit") + self.drop - self.opener - self.sum_of("fill")

    @property
    def over_short(self):
        return None if self.counted_win is None else self.counted_win - self.kept


@dataclass
class Hand:
    id: str
    table: str
    rules: dict
    period: Period | None
    day: date
    """The day it opened and then, once it has, the day it settled."""
    opened_at: datetime
    commitment: str | None = None
    status: str = "betting"
    antes: dict = field(default_factory=dict)
    raises: dict = field(default_factory=dict)
    nets: dict = field(default_factory=dict)
    cards: tuple = ()
    cut: str = ""
    dealing_key: int = 0
    on_paper: bool = False
    dealers: set = field(default_factory=set)

    @property
    def is_open(self):
        return self.status in ("betting", "dealt")

    @property
    def players(self):
        return {bettor(bet) for bet in self.antes}

    def staked_by(self, bet):
        return self.antes[bet] + self.raises.get(bet, 0)


@dataclass
class Table:
    rules: dict
    open: bool = True
    periods: list = field(default_factory=list)
    history: list = field(default_factory=list)  # (since, rules)
    hands: int = 0
    latest: Hand | None = None
    seats: tuple = (None,) * 7

    @property
    def in_play(self):
        return self.latest if self.latest and self.latest.is_open else None


class Dated(NamedTuple):
    """Where an entry is booked, and when it happened."""

    day: date
    late: bool
    at: datetime


class Debt(NamedTuple):
    dated: Dated
    player: str
    amount: int
    winnings: dict
    """The part of it that each table's hands gave."""


class Window(NamedTuple):
    """An entry at the cage: its drawer if any, and the cash that a player hands in or takes."""

    through: object
    player: str | None = None
    cash_in: int = 0


class House:
    def __init__(self, zone, day_starts, now):
        self.zone, self.day_starts, self.now = zone, day_starts, now
        self.opened_on, self.closed_through = self.day_of(now), date.min
        self.players, self.tables, self.hands, self.staff, self.disputes = {}, {}, {}, {}, {}
        self.balances, self.in_play, self.slip_numbers = Counter(), Counter(), Counter()
        self.movements = []  # (Dated, player, kind, amount)
        self.play = []  # (Dated, table, hands, antes, raises, win)
        self.cash = []  # (day by the clock, player, in, out)
        self.reversible, self.counts, self.mends, self.merges = {}, {}, {}, {}  # each by position
        self.closed = {}  # the figures of each day, as they stood at its close
        self.windows = {}  # by position
        self.debts, self.paid_at_cage = [], []  # a payment is (day, table, amount)
        self.unexplained, self.tips = Counter(), Counter()
        self.accept = ()  # the doubts that the present command accepts
        self.drawers, self.drawer_counts = {}, {}  # the latest stretch by id, and each by position
        self.loose_chips = []  # (day, staff, column, amount)
        self.cash_entries = []  # (day by the clock alone, player, is cash in, amount)
        self.filed = set()  # the months that are closed
        self.remedies = []  # (case, position)
        self.unrevealed = []
        self.paper = {}  # each imported row, by its number
        self.paper_days = set()
        self.filings = []
        self.thresholds = {
            "dispute_notice": 500_00,
            "variance": 100_00,
            "cash_listed": 3_000_00,
            "cash_reportable": 10_000_00,
        }
        self.name = None
        self.controls = {"large": 25_000_00, "min_age": 21}
        self.trusted, self.doubted, self.closed_early = now, False, False
        self.dealing_key, self.has_signing_key = 0, True
        self.terminals, self.requests = {}, []
        self.granting = None  # the request whose command is being carried out
        self.changed = 0  # the tick of the last command that was carried out
        self.terminal = None  # the one at which the present command is typed
        self.tick = 0

    def day_of(self, instant):
        wall = instant.astimezone(self.zone)
        return wall.date() - DAY * (wall.time() < self.day_starts)

    @property
    def today(self):
        return max(self.day_of(self.now), self.closed_through + DAY)

    @property
    def clock_in_doubt(self):
        return not -timedelta(minutes=5) <= self.now - self.trusted <= 3 * DAY

    def write(self):
        """Every write holds the clock against the last one that was trusted."""
        self.doubted = self.clock_in_doubt
        self.trusted = self.trusted if self.doubted else self.now

    def trust_the_clock(self):
        self.trusted, self.doubted = self.now, False

    @property
    def cash_day(self):
        """After an early close, cash still counts on the day that the clock is in."""
        is_rest_of_day = self.closed_early and self.day_of(self.now) == self.closed_through
        return self.closed_through if is_rest_of_day else self.today

    def dated(self, concerns=None, at=None):
        late = concerns is not None and concerns <= self.closed_through
        day = self.today if late else concerns or self.today
        self.paper_days |= {day} if at else set()
        return Dated(day, late, at or self.now)

    def move(self, player, kind, amount, dated=None):
        if not amount and kind in ("debt", "unexplained"):
            return
        self.movements.append((dated or self.dated(), player, kind, amount))
        self.balances[player] += amount
        self.in_play[player] -= amount * (kind == "stake")
        if kind not in ("stake", "transfer"):
            self.carry_on(player, amount)

    def hand_over(self, giver, taker, amount, dated=None):
        self.move(giver, "transfer", -amount, dated)
        self.move(taker, "transfer", amount, dated)

    def carry_on(self, id, amount):
        """A merged id keeps nothing of what a late entry gives it."""
        while into := self.players[id].into:
            self.hand_over(id, into, amount)
            self.players[id].passed_on += amount
            id = into

    def id_of(self, id):
        refuse_if(id not in self.players, "unknown_player")
        return self.id_of(self.players[id].into) if self.players[id].into else id

    def ids_of(self, id):
        """Their own, then those merged into it, then those merged into these."""
        ids = [id]
        for each in ids:
            ids += [other for other in self.players[each].barred if other != each]
        return ids

    def player(self, id):
        return self.players[self.id_of(id)]

    def bet_in(self, hand, bet):
        """A hand from before a merge holds the bet under the id that it was made with."""
        id, spot = bettor(bet), bet.removeprefix(bettor(bet))
        held = [each + spot for each in (id, *self.ids_of(self.id_of(id)))]
        return next((each for each in held if hand and each in hand.antes), self.id_of(id) + spot)

    def table(self, id):
        refuse_if(id not in self.tables, "unknown_table")
        return self.tables[id]

    def open_table(self, id):
        refuse_if(not self.table(id).open, "table_closed")
        return self.tables[id]

    def hand(self, id):
        self.table(id.rpartition("-")[0])
        refuse_if(id not in self.hands, "unknown_hand")
        return self.hands[id]

    def check_welcome(self, player):
        refuse_if(self.today <= self.player(player).excluded_through, "player_excluded")
        shown = (self.players[id].born for id in self.ids_of(self.id_of(player)))
        _, born = max(filter(None, shown), default=(0, date.min))
        today = self.today
        age = today.year - born.year - ((today.month, today.day) < (born.month, born.day))
        refuse_if(age < self.controls["min_age"], "under_age")

    def check_covered(self, player, amount, staked_just_now=0):
        balance = self.balances[player] - staked_just_now
        refuse_if(amount > 0 > balance, "player_owes")
        if amount > max(balance, 0):
            raise Refusal("insufficient_bankroll", "chips")

    def lacking(self, player, amount):
        """What they must have beyond their bankroll, if the present command may believe that."""
        balance = self.balances[player]
        return max(amount - balance, 0) if "chips" in self.accept and balance >= 0 else 0

    def check_chips(self, player, amount):
        self.check_covered(player, amount, -(lacking := self.lacking(player, amount)))
        return lacking

    def show_chips(self, player, amount):
        self.move(player, "unexplained", amount)
        self.unexplained[player] += amount

    def owed(self, player):
        return sum(debt.amount for debt in self._debts_of(player))

    def winnings(self, player):
        total = Counter()
        for debt in self._debts_of(player):
            total.update(debt.winnings)
        return Counter({table: due for table, due in total.items() if due})

    def _debts_of(self, player):
        ids = self.ids_of(self.id_of(player))
        return [debt for debt in self.debts if debt.player in ids]

    def cross_the_window(self, window, on_paper=None):
        """Book the cash. Gives the way to undo that, or to hand it back through a drawer."""
        _, player, cash = window
        by_the_clock = self.day_of(on_paper or self.now)

        def book(day, cash, sign):
            self.cash.append((day, player, sign * max(cash, 0), sign * max(-cash, 0)))
            self.cash_entries.append((by_the_clock, player, cash > 0, sign * abs(cash)))

        book(day := by_the_clock if on_paper else self.cash_day, cash, 1)
        return lambda back: book(self.cash_day, -cash, 1) if back else book(day, cash, -1)

    def holding(self, player):
        player = self.id_of(player)
        held = {"balance": self.balances[player], "in_play": self.in_play[player]}
        return {"player": player, "owed": self.owed(player)} | held
