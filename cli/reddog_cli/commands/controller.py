"""The controller's commands: closing a day, and the reports."""

from collections.abc import Callable, Iterable
from datetime import date
from functools import partial
from typing import Annotated, Any

import typer
from pydantic import model_serializer

from reddog_cli import terminal
from reddog_cli.command import command, group
from reddog_cli.options import Player, argument, day_of, option, output_option
from reddog_cli.show.layout import report
from reddog_cli.show.receipts import receipt
from reddog_ledger import BadInput, Ledger, write_report
from reddog_ledger.display import report_text
from reddog_ledger.parsing import parse_day, report_extension
from reddog_schemas.answers.receipts import Receipt
from reddog_schemas.answers.reports import Report
from reddog_schemas.base import Shape

app = typer.Typer()
days = group(app, "day", "Close the gaming day.")
months = group(app, "month", "Close a month, and fix its revenue as filed.")
filings = group(app, "cash", "Record that a report on a player's cash was filed.")
reports = group(app, "report", "Reports for a gaming day, or a range of them.")

Day = Annotated[str | None, argument("[DAY]", "Like 2026-03-04.")]
From = Annotated[str | None, option("--from", "DAY", "The first day of a range.")]
To = Annotated[str | None, option("--to", "DAY", "The last day of a range.")]
Output = Annotated[str | None, output_option("Write a .csv, .xlsx, .html or .json.")]
Span = tuple[date | None, date | None]


@command(days, "close", receipt, "day close")
def close_day(
    ledger: Ledger,
    ref: str | None,
    accept: list[str],
    day: Day = None,
    reason: Annotated[
        str | None, option("--reason", "TEXT", "Why it is closed with items outstanding.")
    ] = None,
    full: Annotated[
        bool, typer.Option("--full", help="Audit the whole log, not just since the last close.")
    ] = False,
    through: Annotated[
        str | None, option("--through", "DAY", "Close every open day up to this one.")
    ] = None,
) -> Receipt:
    """Audit the oldest open day, record its totals and sign a checkpoint."""
    with terminal.progress("Auditing") as progress:
        return ledger.close_day(
            day_of(day),
            reason=reason,
            full=full,
            through=day_of(through),
            accept=accept,
            ref=ref,
            progress=progress,
        )


@command(months, "close", receipt, "month close 2026-03")
def close_month(
    ledger: Ledger,
    ref: str | None,
    accept: list[str],
    month: Annotated[str, argument("MONTH", "Like 2026-03.")],
) -> Receipt:
    """Audit the whole log, record the month's revenue as filed and sign a checkpoint."""
    with terminal.progress("Auditing") as progress:
        return ledger.close_month(month, accept=accept, ref=ref, progress=progress)


class _Answer(Shape):
    """A report, and the file that it went to. `--json` prints the report alone."""

    report: Report
    file: str | None

    @model_serializer
    def _report_alone(self) -> dict[str, Any]:
        return self.report.model_dump(mode="json")


def _show(answer: _Answer) -> Iterable[str]:
    if answer.file is None:
        return report(answer.report)
    return [report_text(answer.report).heading, f"Written to {answer.file}"]


@command(reports, "daily", _show, "report daily -o daily.html")
def daily(
    ledger: Ledger, day: Day = None, first: From = None, last: To = None, output: Output = None
) -> _Answer:
    """The master game report: tables, counts, cage, players and trial balance."""
    return _answer(ledger.daily_report, _span(ledger, day, first, last), output)


@command(reports, "month", _show, "report month -o month.html")
def month(
    ledger: Ledger,
    month: Annotated[str | None, argument("[MONTH]", "Like 2026-03.")] = None,
    output: Output = None,
) -> _Answer:
    """A month's revenue, drop and hold by day, table and shift, as filed and as amended."""
    return _answer(ledger.month_report, (month,), output)


@command(reports, "statement", _show, "report statement ann")
def statement(
    ledger: Ledger,
    player: Player,
    day: Day = None,
    first: From = None,
    last: To = None,
    output: Output = None,
) -> _Answer:
    """Every movement of a player's bankroll, with a running balance."""
    return _answer(partial(ledger.statement, player), _span(ledger, day, first, last), output)


@command(reports, "exceptions", _show, "report exceptions")
def exceptions(
    ledger: Ledger, day: Day = None, first: From = None, last: To = None, output: Output = None
) -> _Answer:
    """Corrections, rule changes, failed sign-ins and variances, with who asked and approved."""
    return _answer(ledger.exceptions_report, _span(ledger, day, first, last), output)


@command(reports, "cash", _show, "report cash")
def cash(
    ledger: Ledger, day: Day = None, first: From = None, last: To = None, output: Output = None
) -> _Answer:
    """Currency in and out for each player, its patterns, and the reports that are due."""
    return _answer(ledger.cash_report, _span(ledger, day, first, last), output)


@command(filings, "filed", receipt, "cash filed ann 2026-03-04 --number 31000012345678")
def record_filing(
    ledger: Ledger,
    ref: str | None,
    player: Player,
    day: Annotated[str, argument("DAY", "The gaming day on which the cash moved.")],
    number: Annotated[str, option("--number", "TEXT", "The number that the filing was given.")],
) -> Receipt:
    """Record a currency transaction report that was filed, so that it is no longer due."""
    return ledger.record_filing(player, parse_day(day), number=number, ref=ref)


@command(reports, "fairness", _show, "report fairness -o fairness.html")
def fairness(
    ledger: Ledger, day: Day = None, first: From = None, last: To = None, output: Output = None
) -> _Answer:
    """Wins, cards, raises, voids and corrections against chance. With no day, every hand."""
    with terminal.progress("Reading hands") as progress:
        make = partial(ledger.fairness_report, progress=progress)
        return _answer(make, _span(ledger, day, first, last), output)


def _answer(
    make: Callable[..., Report], span: Span | tuple[str | None], file: str | None
) -> _Answer:
    if file is None:
        return _Answer(report=make(*span), file=None)
    # The file's name is checked first, so that a typo does not wait for a long report.
    report_extension(file)
    made = make(*span)
    write_report(made, file)
    return _Answer(report=made, file=file)


def _span(ledger: Ledger, day: str | None, first: str | None, last: str | None) -> Span:
    if day is not None and (first, last) != (None, None):
        raise BadInput("bad_usage", "A report is for a day or for a range.", "Leave one out.")
    if first is not None and last is None:
        return day_of(first), ledger.info().today
    return day_of(first if day is None else day), day_of(last)
