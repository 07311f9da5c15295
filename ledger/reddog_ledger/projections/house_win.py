"""The house's win, summed from the table `play` by the day that it concerns, or by period."""

from collections import Counter
from datetime import date
from typing import NamedTuple

from reddog_ledger.projections.projection import stored_day
from reddog_ledger.store.database import Database

_WON = "day, prior_day, table_id, sum(hands), sum(win)"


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
