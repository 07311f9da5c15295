"""Counting chips, and what the counts of a period say that the table won."""

from collections.abc import Iterable
from datetime import date
from functools import reduce
from typing import Literal, NamedTuple

EntryKind = Literal[
    "opener", "closer", "fill", "credit", "drop", "buy-in", "win", "payout", "owed", "cage"
]


class Period(NamedTuple):
    id: int
    """The position of its first count."""
    table: str
    day: date
    started_at: int
    ended: int | None
    """The position of its last count."""


class Entry(NamedTuple):
    position: int
    day: str
    kind: EntryKind
    amount: int
    sign: int


class Figures(NamedTuple):
    """One period of one table. None is what nobody has counted."""

    opener: int | None = None
    closer: int | None = None
    fills: int = 0
    credits: int = 0
    dropped: int = 0
    drops: int = 0
    """How many drop slips stand, since a box counted as empty is not an uncounted one."""
    buy_ins: int = 0
    win: int = 0
    paid_out: int = 0
    """Adjustments that were paid from the tray, less those that were charged into it."""
    owed: int = 0
    """Winnings that the tray has kept because they are owed, less those that it has paid since."""
    at_cage: int = 0
    """Winnings that a drawer paid for the table."""

    @property
    def drop(self) -> int | None:
        return self.dropped if self.drops else None

    @property
    def counted_win(self) -> int | None:
        if self.opener is None or self.closer is None or self.drop is None:
            return None
        return self.closer + self.credits + self.drop - self.opener - self.fills - self.at_cage

    @property
    def kept(self) -> int:
        """What play should have left in the tray."""
        return self.win - self.paid_out + self.owed

    @property
    def over_short(self) -> int | None:
        return difference(self.counted_win, self.kept - self.at_cage)

    @property
    def tray_over_short(self) -> int | None:
        """This is known before the drop is counted."""
        return difference(self.closer, self.expected_tray)

    @property
    def variance(self) -> int | None:
        """The over/short, as far as the counts tell it yet."""
        return self.tray_over_short if self.over_short is None else self.over_short

    @property
    def drop_variance(self) -> int | None:
        return difference(self.drop, self.buy_ins)

    @property
    def expected_tray(self) -> int | None:
        """The closer that would leave the table neither over nor short."""
        if self.opener is None:
            return None
        return self.opener + self.fills - self.credits - self.buy_ins + self.kept

    def missing(self) -> list[str]:
        counts = {"opener": self.opener, "closer": self.closer, "drop": self.drop}
        return [name for name, amount in counts.items() if amount is None]

    def after(self, kind: EntryKind, amount: int, sign: int) -> "Figures":
        """`sign` is -1 for a reversal. A later count replaces the earlier one."""
        match kind:
            case "opener":
                return self._replace(opener=amount)
            case "closer":
                return self._replace(closer=amount)
            case "fill":
                return self._replace(fills=self.fills + sign * amount)
            case "credit":
                return self._replace(credits=self.credits + sign * amount)
            case "drop":
                return self._replace(dropped=self.dropped + sign * amount, drops=self.drops + sign)
            case "buy-in":
                return self._replace(buy_ins=self.buy_ins + sign * amount)
            case "win":
                return self._replace(win=self.win + amount)
            case "payout":
                return self._replace(paid_out=self.paid_out + sign * amount)
            case "owed":
                return self._replace(owed=self.owed + sign * amount)
            case "cage":
                return self._replace(at_cage=self.at_cage + amount)


def figures_of(entries: Iterable[Entry], start: Figures | None = None) -> Figures:
    start = Figures() if start is None else start
    return reduce(lambda so_far, e: so_far.after(e.kind, e.amount, e.sign), entries, start)


def difference(amount: int | None, less: int | None) -> int | None:
    return None if amount is None or less is None else amount - less


def total(amounts: Iterable[int | None]) -> int | None:
    """A sum with an uncounted part is itself uncounted, and so is a sum of nothing."""
    parts = list(amounts)
    return None if not parts or None in parts else sum(part or 0 for part in parts)


def hold(counted_win: int | None, drop: int | None) -> float | None:
    """As a percentage of the drop."""
    return round(100 * counted_win / drop, 2) if drop and counted_win is not None else None
