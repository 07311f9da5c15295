"""The month's revenue report."""

from typing import Annotated

from pydantic import Field

from reddog_schemas.answers.reports import SUMMED, DebtLine, Report, VarianceLine
from reddog_schemas.base import Chart, Counted, Day, Money, Percent, Shape


class Counts(Shape):
    """What some periods' counts say, as now known."""

    drop: Counted
    counted_win: Counted
    hold: Percent | None
    over_short: Counted
    uncounted_periods: int = 0
    """These are left out of the figures above."""


class Revenue(Counts):
    hands: int
    win: Money
    """From the hands, with the prior-day items of the month that concern the month."""


class _OfASpan(Shape):
    span: str


class _OfADay(Shape):
    day: Day


class _OfATable(Shape):
    table: str


class _OfAShift(Shape):
    shift: str


# The last base class gives the first column.
class SpanRevenue(Revenue, _OfASpan):
    prior_month: Money = 0


class DayRevenue(Revenue, _OfADay):
    pass


class TableRevenue(Revenue, _OfATable):
    pass


class ShiftRevenue(Counts, _OfAShift):
    period_win: Money
    """From the hands played between its counts, with every later correction."""


class UncountedPeriod(Shape):
    table: str
    day: Day
    opened: Annotated[int, Field(title="From #")]
    lacks: str


class Outstanding(Shape):
    """What stands between the oldest open day and its close."""

    day: Day
    is_over: bool
    not_counted: tuple[UncountedPeriod, ...]
    unfinished: tuple[str, ...]
    """The hands, drawers and disputes that are still open."""
    variances: tuple[VarianceLine, ...]
    """Like the debts, those that are open now. They do not stop a close."""
    owed: tuple[DebtLine, ...]


class LateItem(Shape):
    """What an entry changed in a month that had ended."""

    concerns: Day
    entered: Day
    table: str
    position: int | None
    """None is for hands from paper, which are summed by day."""
    summary: str
    win: Money = 0
    counted_win: Money = 0


_BY_DAY = Chart("Win by day", "bars", ("counted_win", "win"))


class MonthReport(Report):
    month: str
    counted_win: Annotated[Counted, Field(title="Revenue (counted win)")]
    win: Annotated[Money, Field(title="Win from the hands")]
    drop: Counted
    hold: Percent | None
    over_short: Counted
    uncounted_periods: int
    hands: int
    prior_month: Annotated[Money, Field(title="Prior-month win")]
    """The win from this month's prior-day items that concern earlier months."""
    filed_win: Annotated[Money | None, Field(title="Revenue as filed")]
    amended_win: Annotated[Money | None, Field(title="Revenue as now known")]
    checkpoint: str | None
    compared: tuple[SpanRevenue, ...]
    days: Annotated[tuple[DayRevenue, ...], SUMMED, _BY_DAY]
    tables: Annotated[tuple[TableRevenue, ...], SUMMED]
    shifts: Annotated[tuple[ShiftRevenue, ...], SUMMED]
    not_counted: tuple[UncountedPeriod, ...]
    prior_month_items: Annotated[tuple[LateItem, ...], SUMMED, Field(title="Prior-month items")]
    """Entered in this month, about earlier ones."""
    amendments: Annotated[tuple[LateItem, ...], SUMMED]
    """Entered later, about this month. Their counted win is `amended_win` less `filed_win`."""
    to_be_signed_by: tuple[str, ...]
