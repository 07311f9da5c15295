"""Reports as data. A renderer needs nothing else: a tuple of rows is a section, a tuple of strings
is a list of remarks, and any other field is a fact. A terminal or a page leaves out a column that
holds only its default."""

from typing import Annotated, Literal

from pydantic import Field

from reddog_schemas.answers.cage import DrawerLine
from reddog_schemas.base import Chart, Counted, Day, Instant, Money, Percent, Shape

SUMMED = "summed"
"""Marks a section whose figures have a total."""


class Report(Shape):
    title: str
    day: Day
    last_day: Day
    """The same as `day`, unless a range was asked for."""
    status: Literal["provisional", "closed"]
    currency: str
    notes: tuple[str, ...]
    house: str = ""
    licence: str = ""
    timezone: str = "UTC"
    version: str = ""
    """Of the program that made it. A renderer adds the time, so that equal figures stay equal."""


class TableDay(Shape):
    table: str
    hands: int
    antes: Money
    raises: Money
    win: Money
    theoretical_win: Money
    prior_day: Money = 0
    """Win from hands and corrections that concern a closed day."""
    periods: int = 1
    """Those that belong to these days. With none, no count is due, and so none is missing."""
    opener: Counted
    fills: Money
    credits: Money
    drop: Counted
    closer: Counted
    counted_win: Counted
    period_win: Money
    """The win from the hands played between the counts, on whichever day they settled."""
    paid_out: Money = 0
    """Adjustments paid from the tray, which lower the counted win and are no shortage."""
    owed: Money = 0
    """Winnings that became owed, less those that were paid. They are no over/short."""
    paid_at_cage: Money = 0
    """Winnings that a drawer paid, which lower the counted win."""
    over_short: Counted
    hold: Percent | None
    buy_ins: Money
    drop_variance: Counted
    """The counted drop, less the buy-ins recorded at the table."""
    opener_variance: Money | None
    """Each opener, less the closer before it."""


class PeriodLine(Shape):
    table: str
    day: Day
    opened: Annotated[int, Field(title="From #")]
    ended: Annotated[int | None, Field(title="To #")]
    """The positions of its two counts, by which a wrong one is replaced."""
    drop: Counted
    counted_win: Counted
    period_win: Money
    paid_out: Money = 0
    owed: Money = 0
    over_short: Counted


class SlipLine(Shape):
    kind: str
    slip: int
    position: int
    table: str
    day: Day
    """The day of its period, which is before the report's for a slip entered late."""
    amount: Money
    by: str
    approver: str | None = None
    reversed: bool


class DealerDay(Shape):
    dealer: str
    hands: int
    antes: Money
    raises: Money
    win: Money
    theoretical_win: Money


class DayLine(Shape):
    day: Day
    hands: int
    win: Money
    theoretical_win: Money


class ToDate(Shape):
    span: str
    win: Money
    prior_day: Money = 0
    drop: Counted
    counted_win: Counted
    hold: Percent | None
    uncounted_periods: int
    """These are left out of the drop, the counted win and the hold."""


class CageDay(Shape):
    tender: str
    buy_ins: Money
    cash_outs: Money
    debts_paid: Money = 0
    tips_paid: Money = 0
    prior_day: Money = 0
    net: Money


class CashByDrawer(Shape):
    """The cage goes by the day of each entry, and a drawer by the day on which it opened."""

    drawer: str
    opened: Day | None
    cage_net: Annotated[Money, Field(title="In the cage's net")]
    other_days: Annotated[Money, Field(title="On other days")] = 0
    vault: Annotated[Money, Field(title="From the vault")] = 0
    change: Annotated[Money, Field(title="Expected less opening cash")]


class TipsDay(Shape):
    table: str
    tips: Money
    paid: Money = 0
    prior_day: Money = 0


class LooseChips(Shape):
    """By whoever entered them, since chips that are said to be brought in could hide a theft."""

    staff: str
    entries: int
    transfers: Money
    chips_in: Money
    chips_out: Money


class PlayerDay(Shape):
    player: str
    opening: Money
    buy_ins: Money
    cash_outs: Money
    result: Money
    tips: Money = 0
    adjustments: Money = 0
    transfers: Money = 0
    other_games: Money = 0
    debts: Money = 0
    """Chips that settled a debt, less what was owed and not handed over."""
    unexplained: Money = 0
    prior_day: Money = 0
    opening_in_play: Money = 0
    in_play: Money
    closing: Money


class DebtLine(Shape):
    player: str
    amount: Money
    """The house owes it or, below zero, the player does."""
    since: Day


class UnexplainedLine(Shape):
    player: str
    accepted_by: str
    amount: Money


class ChipsOut(Shape):
    player: str
    amount: Money
    last_seen: Instant | None
    where: str | None


class VarianceLine(Shape):
    place: str
    day: Day
    period: Annotated[int, Field(title="From #")]
    of: Literal["table", "tray", "cash", "chips"]
    """A table's is that of its tray alone, until its drop is counted."""
    over_short: Money
    open: bool
    note: str | None = None


class PriorDayItem(Shape):
    concerns: Day
    table: str | None
    position: int | None
    summary: str
    win: Money
    counted_win: Counted
    over_short: Counted


class NoticeOwed(Shape):
    """A claim of which the regulator must be told, whether or not it has been resolved."""

    dispute: str
    hand: str
    opened: Day
    claimed: Money
    resolved: bool


class AccountDay(Shape):
    """A debit is above zero and a credit below, so each column sums to nothing."""

    account: str
    opening: Money
    change: Money
    closing: Money


_BY_TABLE = Chart("Win by table", "bars", ("win", "theoretical_win", "counted_win"))
_OVER_TIME = Chart("Win so far", "running total", ("win", "theoretical_win"))


class DailyReport(Report):
    win: Money
    drop: Counted
    hold: Percent | None
    open_variances: int
    owed_to_players: Money
    owed_by_players: Money = 0
    counted_win: Counted
    over_short: Counted
    prior_day: Money = 0
    hands: int
    checkpoint: str | None
    audit: Literal["whole log", "since the last close"] | None = None
    """Which audit the day's close ran."""
    strict_controls: bool | None = None
    """Only for a day that was closed in format 1 or 2: whether the house had chosen them."""
    variances: tuple[VarianceLine, ...] = ()
    """Those of these days, and any of the 30 days before that are still open."""
    owed: Annotated[tuple[DebtLine, ...], SUMMED] = ()
    tables: Annotated[tuple[TableDay, ...], SUMMED, _BY_TABLE]
    periods: tuple[PeriodLine, ...]
    unexplained: Annotated[
        tuple[UnexplainedLine, ...], SUMMED, Field(title="Unexplained chips")
    ] = ()
    slips: tuple[SlipLine, ...]
    dealers: Annotated[tuple[DealerDay, ...], SUMMED]
    days: Annotated[tuple[DayLine, ...], SUMMED, _OVER_TIME]
    to_date: tuple[ToDate, ...]
    as_amended: tuple[ToDate, ...] = ()
    """For a range: its figures as now known, if entries after a close have changed them."""
    cage: Annotated[tuple[CageDay, ...], SUMMED]
    drawers: tuple[DrawerLine, ...] = ()
    cash_by_drawer: Annotated[tuple[CashByDrawer, ...], SUMMED] = ()
    """Only if the cage's cash and the drawers' differ."""
    loose_chips: Annotated[tuple[LooseChips, ...], SUMMED] = ()
    tips: Annotated[tuple[TipsDay, ...], SUMMED]
    players: Annotated[tuple[PlayerDay, ...], SUMMED]
    chips_out: Annotated[tuple[ChipsOut, ...], SUMMED, Field(title="Chips not come back")] = ()
    prior_day_items: tuple[PriorDayItem, ...]
    notices_owed: Annotated[
        tuple[NoticeOwed, ...], Field(title="Notices owed to the regulator")
    ] = ()
    trial_balance: Annotated[tuple[AccountDay, ...], SUMMED]
    to_be_signed_by: tuple[str, ...]


class Movement(Shape):
    position: int
    day: Day
    at: Instant
    hand: str | None
    summary: str
    amount: Money
    balance: Money
    owed: Money = 0
    """What the house owes after it or, below zero, is owed."""


class Statement(Report):
    player: str
    name: str | None
    opening: Money
    closing: Money
    in_play: Money
    owed: Money = 0
    movements: tuple[Movement, ...]


class ExceptionLine(Shape):
    position: int
    day: Day
    at: Instant
    kind: str
    hand: str | None
    summary: str
    amount: Money | None
    """What it gave the players, or the size of the variance."""
    by: str
    approver: str | None = None
    verified: bool
    prior_day: Day | None = None


class StaffExceptions(Shape):
    staff: str
    count: int
    amount: Money
    """The sum of their lines."""
    to_players: Money
    """The part of it that players were given: all but variances and large amounts."""


class ApproverExceptions(Shape):
    approver: str
    count: int
    amount: Money
    to_players: Money


class PlayerExceptions(Shape):
    player: str
    count: int
    amount: Money
    """The sum of this player's own part in each line."""
    to_players: Annotated[Money, Field(title="To the player")]


class DealerOverShort(Shape):
    """The counted periods in which someone dealt, as far as their checks narrow them."""

    dealer: str
    periods: int
    periods_short: int
    over: Money
    short: Money
    over_short: Money
    share: Annotated[Money, Field(title="Share by hands")]
    """Each window's over/short, divided among its dealers by the hands that they dealt."""


class ExceptionsReport(Report):
    exceptions: tuple[ExceptionLine, ...]
    by_staff: tuple[StaffExceptions, ...] = ()
    by_approver: tuple[ApproverExceptions, ...] = ()
    by_player: tuple[PlayerExceptions, ...] = ()
    by_dealer: Annotated[tuple[DealerOverShort, ...], Field(title="Over/short by dealer")] = ()


class CashLine(Shape):
    player: str
    name: str | None = None
    day: Day
    cash_in: Money
    cash_out: Money
    reportable: bool
    identified: bool = True
    """Whether anyone has seen the player's document."""
    amended_in: Money = 0
    amended_out: Money = 0
    """The parts of each total that were entered after the day closed."""


class MisdatedCash(Shape):
    """An entry that may belong to these days, and was stamped by a clock in doubt."""

    position: int
    player: str
    dated: Day
    cash_in: Money
    cash_out: Money


class CashPattern(Shape):
    """A reason to look at a player's cash, and no proof of anything."""

    player: str
    kind: Literal["structuring", "split", "minimal_play"]
    day: Day
    last_day: Day
    summary: str


class ReportDue(Shape):
    """A reportable day for which no filing is on record."""

    player: str
    day: Day
    due: Day
    cash_in: Money
    cash_out: Money
    overdue: bool
    identified: bool = True


class ReportFiled(Shape):
    player: str
    day: Day
    number: str
    recorded: Day
    by: str
    cash_changed_since: bool = False
    """If so, the filing may need amending."""


class CashReport(Report):
    listed_from: Money
    reportable_above: Money
    players: tuple[CashLine, ...]
    misdated: tuple[MisdatedCash, ...] = ()
    patterns: tuple[CashPattern, ...] = ()
    due: Annotated[tuple[ReportDue, ...], Field(title="Reports due")] = ()
    """For these days and every earlier one."""
    filed: Annotated[tuple[ReportFiled, ...], Field(title="Reports filed")] = ()
