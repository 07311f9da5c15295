"""One row for each hand, to find it by, and the play and the win of each day summed from them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from datetime import date, datetime
from operator import attrgetter
from typing import NamedTuple

from reddog_ledger.game.hand import hand_id
from reddog_ledger.projections import notable
from reddog_ledger.projections.projection import Into, Projection, day_as_stored, stored_day
from reddog_ledger.state import streams
from reddog_ledger.state.counts import Period
from reddog_ledger.store.database import Database, Table
from reddog_ledger.values.calendar import to_micros
from reddog_schemas.events.hand import HandOpened, Payout
from reddog_schemas.record import Record

# `placed` is a correction's position or, for plain play, that of the last close before it. With it,
# a closed day or an old receipt can tell what it had counted from what came later.
PLAY = Table(
    "play",
    {"day": str, "table_id": str, "dealer": str}
    | {"rules": int, "prior_day": str, "period": int, "placed": int},
    {"hands": int, "antes": int, "raises": int, "win": int},
    indexes=(("period",),),
)
_WON = "day, prior_day, table_id, sum(hands), sum(win)"


@dataclass(slots=True)
class HandRow:
    table_id: str
    number: int
    rules: int
    period: int
    on_paper: int
    at: int
    day: str
    dealer: str
    result: str = "open"
    """The outcome once it is settled, or "void"."""
    cards: str = ""
    players: str = ""
    """Their ids, each between spaces, so that LIKE matches whole ids."""
    win: int = 0
    mended: int = 0

    @property
    def id(self) -> str:
        return hand_id(self.table_id, self.number)

    def __reduce__(self) -> tuple[object, ...]:
        # Rows come back from a worker, and slots pickle several times slower than a tuple.
        return HandRow, _as_row(self)


class Play(NamedTuple):
    day: str
    table_id: str
    dealer: str
    rules: int
    prior_day: str
    """The closed day that it concerns, or the empty string."""
    hands: int
    antes: int
    raises: int
    win: int


HANDS = Table(
    "hands",
    {"table_id": str, "number": int},
    {field.name: str if field.type is str else int for field in fields(HandRow)[2:]},
    indexes=(("day",), ("at",)),
)
_SELECT = HANDS.select()
_as_row = attrgetter(*HANDS.columns)


class Hands(Projection):
    version = 2
    tables = HANDS, PLAY
    reads = "HandOpened", "Settled", "HandCorrected", "HandVoided", "DayClosed"

    def __init__(self) -> None:
        self._rows: dict[str, HandRow] = {}
        self._play: dict[tuple[tuple[object, ...], int], list[int]] = {}
        self._of_earlier_hands: list[tuple[Record, int]] = []
        self._start = 0
        self._since_close = 0
        """0 stands for the last close before this run, which only the database knows."""

    def apply(self, record: Record) -> None:
        event, self._start = record.event, self._start or record.position
        if event.type == "HandOpened":
            self._rows[record.stream] = _opened(record, event)
        elif event.type == "DayClosed":
            self._since_close = record.position
        elif row := self._rows.get(record.stream):
            self._end(row, record, self._since_close)
        else:
            self._of_earlier_hands.append((record, self._since_close))

    def write(self, db: Database, into: Into) -> None:
        for record, since_close in self._of_earlier_hands:
            if row := self._rows.get(record.stream) or _stored(db, into(HANDS), record.stream):
                self._end(self._rows.setdefault(record.stream, row), record, since_close)
        db.run(into(HANDS).put(), map(_as_row, self._rows.values()))
        if self._play:
            earlier = notable.last_close_before(db, self._start, into)
            play = self._play.items()
            db.run(
                into(PLAY).add(), [(*key, placed or earlier, *sums) for (key, placed), sums in play]
            )

    def _end(self, row: HandRow, record: Record, since_close: int) -> None:
        """Bring the row, and the day's play, up to date with a settlement, correction or void."""
        event = record.event
        if row.result == "open":
            row.day = day_as_stored(record.day)
        if event.type == "Settled":
            row.dealer, row.result, row.cards = record.by, event.outcome, " ".join(event.cards)
            row.players = _players(event.seats)
            row.win = _count(self._play_of(row, record, row.period, since_close), 1, event.seats)
        elif event.type == "HandCorrected":
            row.mended, row.result, row.cards = 1, event.outcome, " ".join(event.cards)
            row.players = _players(event.seats)
            sums = self._play_of(row, record, (event.from_tray or row).period, record.position)
            _count(sums, -1, event.before)
            row.win = _count(sums, 1, event.seats)
        elif event.type == "HandVoided":
            row.mended, row.result, row.win, row.players = 1, "void", 0, _players(event.before)
            if event.was_settled:
                sums = self._play_of(row, record, (event.from_tray or row).period, record.position)
                _count(sums, -1, event.before)

    def _play_of(self, row: HandRow, record: Record, period: int, placed: int) -> list[int]:
        day, late = day_as_stored(record.day), str(record.prior_day or "")
        key = day, row.table_id, row.dealer, row.rules, late, period
        return self._play.setdefault((key, placed), [0, 0, 0, 0])


def _key_of(stream: str) -> tuple[str, int]:
    table, _, number = stream.removeprefix(streams.HANDS).rpartition("-")
    return table, int(number)


def _opened(record: Record, event: HandOpened) -> HandRow:
    table, number = _key_of(record.stream)
    at, day = to_micros(record.happened), day_as_stored(record.day)
    on_paper = 1 if record.paper else 0
    return HandRow(table, number, event.rules, event.period or 0, on_paper, at, day, record.by)


def _stored(db: Database, table: Table, stream: str) -> HandRow | None:
    found = db.rows(f"{table.select()} WHERE table_id = ? AND number = ?", _key_of(stream))
    return HandRow(*found[0]) if found else None


def _players(seats: Iterable[Payout]) -> str:
    return f" {' '.join({seat.player: None for seat in seats})} "


def _count(sums: list[int], sign: int, seats: Iterable[Payout]) -> int:
    """Add a hand to a row of play (1), or take it out (-1). Gives the house's win on the hand."""
    win = 0
    for seat in seats:
        sums[1] += sign * seat.ante
        sums[2] += sign * seat.raised
        win -= seat.net
    sums[0] += sign
    sums[3] += sign * win
    return win


def last_number(db: Database, table: str, at_most: int, *, live: bool = False) -> int:
    """A table's highest hand number, or 0. `live` passes over the hands that came from paper."""
    found = db.rows(
        f"SELECT number FROM hands WHERE table_id = ? AND number <= ?{' AND on_paper = 0' * live}"
        " ORDER BY number DESC LIMIT 1",
        (table, at_most),
    )
    return found[0][0] if found else 0


def latest_at(db: Database, table: str, limit: int) -> list[HandRow]:
    return list(_where(db, "table_id = ? ORDER BY number DESC LIMIT ?", table, limit))


def of_days(db: Database, first: date, last: date) -> Iterator[HandRow]:
    return _where(db, "day BETWEEN ? AND ? ORDER BY day", str(first), str(last))


def of_period(db: Database, period: Period) -> list[HandRow]:
    """Its hands that were ever settled, in order."""
    days = "day IN (SELECT day FROM play WHERE period = ?)"
    where = f"{days} AND period = ? AND cards <> ''"
    return sorted(_where(db, where, period.id, period.id), key=attrgetter("number"))


def dealt_live(db: Database, day: date) -> Iterator[HandRow]:
    """A day's hands that did not come from paper, and were not voided."""
    return _where(db, "day = ? AND on_paper = 0 AND result != 'void'", str(day))


def search(
    db: Database,
    *,
    table: str | None = None,
    players: Sequence[str] = (),
    dealer: str | None = None,
    day: tuple[date, datetime, datetime] | None = None,
    between: tuple[datetime, datetime] | None = None,
    result: str | None = None,
    mended: bool = False,
    limit: int = 2**62,
) -> list[HandRow]:
    """The latest first. Open hands pass `players`, as a row gets its seats at the end.

    `day` comes with its start and end, to find the paper hands that were imported after its close.
    """
    earliest, latest = map(to_micros, between) if between else (None, None)
    tests = {
        # Written so that it cannot use the key, which would sort all of a table's hands.
        "table_id || '' = ?": table,
        # Both engines lower only the ASCII letters of a column, as `bytes.lower` does.
        "lower(dealer) = ?": dealer and dealer.encode().lower().decode(),
        "at >= ?": earliest,
        "at <= ?": latest,
        "result = ?": result,
        "mended = ?": int(mended) or None,
    }
    given = {test: value for test, value in tests.items() if value is not None}
    where = " AND ".join(given) or "1 = 1"
    values = list(given.values())
    if day:
        where += " AND (day = ? OR (on_paper = 1 AND at >= ? AND at < ?))"
        values += str(day[0]), to_micros(day[1]), to_micros(day[2])
    patterns = [f"% {player.replace('_', '!_')} %" for player in players]
    if patterns:
        where += " AND (" + "players LIKE ? ESCAPE '!' OR " * len(patterns) + "result = 'open')"
    order = "at DESC, table_id DESC, number DESC"
    return list(_where(db, f"{where} ORDER BY {order} LIMIT ?", *values, *patterns, limit))


def play(db: Database, first: date, last: date) -> list[Play]:
    found = db.rows(
        f"SELECT {', '.join(Play._fields)} FROM play WHERE day BETWEEN ? AND ?",
        (str(first), str(last)),
    )
    return [Play(*row) for row in found]


def dealt_in(db: Database, period: int, close: int | None, last: date) -> Counter[str]:
    """How many hands each dealer settled in a period, before its day's close or by `last`."""
    found = db.rows(
        "SELECT dealer, sum(hands) FROM play WHERE period = ? AND hands > 0"
        " AND (placed < ? OR day <= ?) GROUP BY dealer",
        (period, close or 2**62, str(last)),
    )
    return Counter(dict(found))


def win(db: Database, first: date, last: date) -> tuple[int, int]:
    """The house's win over these days: from their own hands, and from prior-day items."""
    found = db.rows(
        "SELECT prior_day, sum(win) FROM play WHERE day BETWEEN ? AND ? GROUP BY prior_day",
        (str(first), str(last)),
    )
    sums: dict[str, int] = dict(found)
    return sums.pop("", 0), sum(sums.values())


def _where(db: Database, clause: str, *values: object) -> Iterator[HandRow]:
    return (HandRow(*row) for row in db.scan(f"{_SELECT} WHERE {clause}", values))


class Won(NamedTuple):
    day: date
    concerns: date
    """The same as `day`, unless these are prior-day items."""
    table: str
    hands: int
    win: int


def won(db: Database, first: date, last: date) -> list[Won]:
    found = db.rows(
        f"SELECT {_WON} FROM play WHERE day BETWEEN ? AND ? GROUP BY day, table_id, prior_day",
        (str(first), str(last)),
    )
    return [_as_won(*row) for row in found]


def won_late(
    db: Database, entered: tuple[date, date], concerning: tuple[date, date]
) -> list[tuple[Won, int]]:
    """The prior-day items, each with its `placed`."""
    found = db.rows(
        f"SELECT placed, {_WON} FROM play WHERE day BETWEEN ? AND ? AND prior_day BETWEEN ? AND ?"
        " GROUP BY day, table_id, prior_day, placed",
        (*map(str, entered), *map(str, concerning)),
    )
    return [(_as_won(*row), placed) for placed, *row in found]


def win_by_period(db: Database, first: date, last: date) -> Counter[int]:
    """For the periods of these days, with every later correction."""
    found = db.rows(
        "SELECT period, sum(win) FROM play"
        " WHERE period IN (SELECT period FROM periods WHERE day BETWEEN ? AND ?) GROUP BY period",
        (str(first), str(last)),
    )
    return Counter(dict(found))


def _as_won(day: str, prior_day: str, table: str, hands: int, win: int) -> Won:
    return Won(stored_day(day), stored_day(prior_day or day), table, hands, win)
