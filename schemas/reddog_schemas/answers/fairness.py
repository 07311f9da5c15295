"""The fairness report. Wins are the house's."""

from typing import Annotated, Literal

from pydantic import Field

from reddog_schemas.answers.reports import Report
from reddog_schemas.base import Chart, Decimals, Instant, Money, Percent, Shape

Verdict = Literal["flagged", "nothing unusual", "too few to tell"]
Expected = Annotated[float, Decimals(1)]
PValue = Annotated[float, Decimals(4)]
"""An upper bound, already multiplied by the number of tests in the report."""


class WinSoFar(Shape):
    hands: int
    at: Instant
    win: Money
    expected_win: Money
    band_low: Money
    band_high: Money


class WinTest(Shape):
    table: str
    hands: int
    win: Money
    expected_win: Money
    standard_deviation: Annotated[Money, Field(title="Std dev")]
    p_value: PValue
    verdict: Verdict


class CountTest(Shape):
    subject: str
    """The table, player, dealer or approver."""
    measure: str
    out_of: int
    actual: int
    expected: Expected
    p_value: PValue
    verdict: Verdict


class RankCount(Shape):
    rank: str
    seen: int
    expected: Expected


class VoidedHand(Shape):
    hand: str
    dealer: str
    voided_by: str
    cards: str
    """Those dealt, and any that only the seed shows."""
    would_have_paid: Money | None
    """To the players, on the bets then made. None if nobody knows the third card."""


_OVER_TIME = Chart(
    "Win so far against its 95% band, by hands played",
    "line",
    ("win", "expected_win"),
    band=("band_low", "band_high"),
    second_label="at",
    instead=True,
)
_BY_TABLE = Chart("Win by table", "bars", ("win", "expected_win"))
_BY_RANK = Chart("Cards seen, by rank", "bars", ("seen", "expected"))


class FairnessReport(Report):
    verdict: Verdict
    hands: int
    win: Money
    expected_win: Money
    """Given the cards showing and the raises made."""
    standard_deviation: Money
    band_low: Money
    band_high: Money
    tests: int
    false_alarm_rate: Annotated[Percent, Field(title="False-alarm rate")]
    """At most this share of honest floors have anything flagged."""
    win_over_time: Annotated[tuple[WinSoFar, ...], _OVER_TIME]
    tables: Annotated[tuple[WinTest, ...], _BY_TABLE]
    raises: tuple[CountTest, ...]
    cuts: tuple[CountTest, ...]
    voids: tuple[CountTest, ...]
    voided_hands: tuple[VoidedHand, ...]
    corrections: tuple[CountTest, ...] = ()
    """Also retyped cards and withdrawn raises. `actual` is how many favoured the players."""
    cards: tuple[CountTest, ...]
    ranks: Annotated[tuple[RankCount, ...], _BY_RANK]
