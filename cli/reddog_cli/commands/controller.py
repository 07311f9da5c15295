"""What a controller types."""

from datetime import date
from typing import Annotated

import typer

from reddog_cli import terminal
from reddog_cli.command import command, group
from reddog_cli.options import Player, argument, day_of, option
from reddog_cli.show.receipts import receipt
from reddog_cli.show.reports import report
from reddog_ledger import BadInput, Ledger
from reddog_schemas.answers.receipts import Receipt
from reddog_schemas.answers.reports import Report

app = typer.Typer()
days = group(app, "day", "Close the gaming day.")
reports = group(app, "report", "Reports for a gaming day, or a range of them.")

Day = Annotated[str | None, argument("[DAY]", "Like 2026-03-04.")]
From = Annotated[str | None, option("--from", "DAY", "The first day of a range.")]
To = Annotated[str | None, option("--to", "DAY", "The last day of a range.")]


@command(days, "close", receipt, "day close")
def close_day(
    ledger: Ledger,
    ref: str | None,
    day: Day = None,
    reason: Annotated[
        str | None, option("--reason", "TEXT", "Why it is closed with items outstanding.")
    ] = None,
) -> Receipt:
    """Audit the oldest open day, record its totals and sign a checkpoint."""
    with terminal.progress("Auditing") as progress:
        return ledger.close_day(day_of(day), reason=reason, ref=ref, progress=progress)


@command(reports, "daily", report, "report daily")
def daily(ledger: Ledger, day: Day = None, first: From = None, last: To = None) -> Report:
    """The master game report: tables, counts, cage, players and trial balance."""
    return ledger.daily_report(*_span(ledger, day, first, last))


@command(reports, "statement", report, "report statement ann")
def statement(
    ledger: Ledger, player: Player, day: Day = None, first: From = None, last: To = None
) -> Report:
    """Every movement of a player's bankroll, with a running balance."""
    return ledger.statement(player, *_span(ledger, day, first, last))


@command(reports, "exceptions", report, "report exceptions")
def exceptions(ledger: Ledger, day: Day = None, first: From = None, last: To = None) -> Report:
    """Mends, rule changes, failed sign-ins and variances, with who asked and approved."""
    return ledger.exceptions_report(*_span(ledger, day, first, last))


@command(reports, "cash", report, "report cash")
def cash(ledger: Ledger, day: Day = None, first: From = None, last: To = None) -> Report:
    """Currency in and out for each player, and who is reportable."""
    return ledger.cash_report(*_span(ledger, day, first, last))


def _span(
    ledger: Ledger, day: str | None, first: str | None, last: str | None
) -> tuple[date | None, date | None]:
    if day is not None and (first, last) != (None, None):
        raise BadInput("bad_usage", "A report is for a day or for a range.", "Leave one out.")
    if first is not None and last is None:
        return day_of(first), ledger.info().today
    return day_of(first if day is None else day), day_of(last)
