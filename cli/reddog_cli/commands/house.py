"""Starting a ledger, trying one, and the house's own settings."""

from collections.abc import Iterator
from shlex import quote
from typing import Annotated

import typer

from reddog_cli import terminal
from reddog_cli.command import DEFAULT_DB, By, Db, command, group
from reddog_cli.options import Reason, amount_of, option
from reddog_cli.rule_options import with_rule_flags
from reddog_cli.show import checks, hands, layout, receipts
from reddog_ledger import Ledger, RuleChanges, Rules, odds, play_demo
from reddog_ledger.parsing import parse_number, parse_shifts, parse_time
from reddog_schemas.answers.checks import Audit, Replay
from reddog_schemas.answers.hands import Odds
from reddog_schemas.answers.receipts import ClockInfo, HouseInfo, Receipt
from reddog_schemas.answers.reports import DailyReport
from reddog_schemas.base import Shape
from reddog_schemas.commands.house import ChangeSettings

app = typer.Typer()
house = group(app, "house", "Show or change the house's settings.")
key = group(app, "key", "Replace a lost or exposed signing key.")


class DemoSummary(Shape):
    ledger: str
    replay: Replay
    audit: Audit
    report: DailyReport


def _demo_summary(summary: DemoSummary) -> Iterator[str]:
    hand, day = summary.replay.hand, summary.report.day
    yield f"Dealt {summary.audit.hands:,} hands into {summary.ledger}."
    yield from ("", f"$ reddog replay {hand}", *checks.replay(summary.replay))
    yield from ("", "$ reddog audit", *checks.audit(summary.audit))
    yield from ("", f"$ reddog report daily {day}", *layout.report(summary.report))
    yield from ("", "Try next:", f"  export REDDOG_DB={quote(summary.ledger)}")
    yield "  reddog console T1"
    yield f"  reddog hand show {hand}"
    yield f"  reddog evidence {hand} -o evidence.html"
    yield f"  reddog report daily {day} -o report.html"
    yield "  reddog --help"


@command(app, "demo", _demo_summary, "demo --hands 60 --days 2")
def demo(
    hands: Annotated[str, option("--hands", "N", "How many hands in all.")] = "150",
    days: Annotated[str, option("--days", "N", "Over how many days, up to today.")] = "3",
    db: Db = "demo.db",
) -> DemoSummary:
    """Play a few days into a demo ledger, then replay a hand, audit and report."""
    number, span = parse_number(hands, "hands"), parse_number(days, "days")
    with terminal.progress("Dealing") as progress:
        played = play_demo(db, hands=number, days=span, progress=progress)
    with Ledger.open(db) as ledger:
        return DemoSummary(
            ledger=ledger.info().ledger,
            replay=ledger.replay(played.hand),
            audit=ledger.audit(),
            report=ledger.daily_report(played.day),
        )


@command(app, "init", receipts.new_house, "init --timezone America/Chicago")
def init(
    timezone: Annotated[
        str | None,
        option("--timezone", "ZONE", "The house's time zone. By default, this machine's."),
    ] = None,
    starts: Annotated[str, option("--day-starts", "TIME", "When a gaming day starts.")] = "06:00",
    currency: Annotated[
        str, option("--currency", "CODE", "The currency, which is kept to two decimals.")
    ] = "USD",
    db: Db = DEFAULT_DB,
    by: By = None,
    ref: str | None = None,
) -> HouseInfo:
    """Start a ledger. Its time zone, day and currency are fixed for good."""
    with Ledger.create(
        db,
        timezone=timezone,
        day_starts=parse_time(starts),
        currency=currency,
        by=by,
        ref=ref,
    ) as ledger:
        return ledger.info()


@command(app, "odds", hands.odds, "odds --decks 6")
@with_rule_flags
def show_odds(rules: RuleChanges) -> Odds:
    """Compute the exact house edge, the chances and the best play, for any rules."""
    return odds(Rules(), **rules)


@command(house, "show", receipts.house, "house show")
def show_house(ledger: Ledger) -> HouseInfo:
    """Show the settings, the current day and where the keys are."""
    return ledger.info()


@command(house, "set", receipts.receipt, "house set --variance 50")
def change_settings(
    ledger: Ledger,
    ref: str | None,
    notice: Annotated[
        str | None,
        option("--dispute-notice", "AMOUNT", "The regulator must be told of claims this large."),
    ] = None,
    variance: Annotated[
        str | None, option("--variance", "AMOUNT", "Variances above this are exceptions.")
    ] = None,
    listed: Annotated[
        str | None,
        option("--cash-listed", "AMOUNT", "A player's cash for a day is listed from this."),
    ] = None,
    reportable: Annotated[
        str | None,
        option(
            "--cash-reportable", "AMOUNT", "A player's cash for a day is reportable above this."
        ),
    ] = None,
    large: Annotated[
        str | None,
        option("--large", "AMOUNT", "A larger entry needs an approver, or is doubted."),
    ] = None,
    structuring_from: Annotated[
        str | None,
        option(
            "--structuring-from",
            "PERCENT",
            "A day counts toward structuring from this share of the reportable amount.",
        ),
    ] = None,
    structuring_days: Annotated[
        str | None, option("--structuring-days", "N", "Structuring takes this many such days.")
    ] = None,
    structuring_within: Annotated[
        str | None, option("--structuring-within", "N", "Those days must fall within this many.")
    ] = None,
    minimal_bought: Annotated[
        str | None,
        option(
            "--minimal-bought",
            "AMOUNT",
            "Minimal play is looked for from this much bought for cash.",
        ),
    ] = None,
    minimal_bet: Annotated[
        str | None,
        option("--minimal-bet", "PERCENT", "Play is minimal only if less than this share is bet."),
    ] = None,
    minimal_cashed: Annotated[
        str | None,
        option(
            "--minimal-cashed",
            "PERCENT",
            "Play is minimal only if more than this share is cashed out.",
        ),
    ] = None,
    min_age: Annotated[str | None, option("--min-age", "YEARS", "Nobody younger may play.")] = None,
    name: Annotated[str | None, option("--name", "TEXT", "The house's name, for reports.")] = None,
    licence: Annotated[
        str | None, option("--licence", "TEXT", "The house's licence, for reports.")
    ] = None,
    shifts: Annotated[
        str | None,
        option("--shifts", "LIST", "When each shift starts, like day=06:00,swing=14:00."),
    ] = None,
) -> Receipt:
    """Change the house's thresholds, its limits, its name or its shifts."""
    change = ChangeSettings(
        dispute_notice=amount_of(ledger, notice),
        variance=amount_of(ledger, variance),
        cash_listed=amount_of(ledger, listed),
        cash_reportable=amount_of(ledger, reportable),
        large=amount_of(ledger, large),
        structuring_from=_percent(structuring_from),
        structuring_days=_days(structuring_days),
        structuring_within=_days(structuring_within),
        minimal_bought=amount_of(ledger, minimal_bought),
        minimal_bet=_percent(minimal_bet),
        minimal_cashed=_percent(minimal_cashed),
        min_age=None if min_age is None else parse_number(min_age, "age"),
        name=name,
        licence=licence,
        shifts=None if shifts is None else parse_shifts(shifts),
    )
    return ledger.execute(change, ref=ref)


def _percent(typed: str | None) -> int | None:
    return None if typed is None else parse_number(typed.removesuffix("%"), "percentage")


def _days(typed: str | None) -> int | None:
    return None if typed is None else parse_number(typed, "days")


@command(house, "clock", receipts.clock, "house clock")
def check_clock(
    ledger: Ledger,
    ref: str | None,
    confirm: Annotated[
        bool, typer.Option("--confirm", help="As a manager, say that it is right.")
    ] = False,
) -> ClockInfo | Receipt:
    """Compare the clock with the log and the server, or confirm one that is in doubt."""
    return ledger.confirm_clock(ref=ref) if confirm else ledger.clock()


@command(key, "replace", receipts.receipt, "key replace --reason 'Disk failed'")
def replace_key(ledger: Ledger, ref: str | None, reason: Reason) -> Receipt:
    """Log a new signing key, once the old one's file is gone. Old checkpoints still verify."""
    return ledger.replace_signing_key(reason=reason, ref=ref)
