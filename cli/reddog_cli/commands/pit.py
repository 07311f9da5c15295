"""The pit's commands: tables and their counts."""

from typing import Annotated

import typer

from reddog_cli.command import command, group
from reddog_cli.options import (
    COUNT_HELP,
    Drawer,
    Table,
    argument,
    count_from,
    day_of,
    option,
    position_of,
)
from reddog_cli.rule_options import with_rule_flags
from reddog_cli.show import receipts as show
from reddog_ledger import Approver, BadInput, Ledger, NextStep, RuleChanges
from reddog_ledger.parsing import parse_number
from reddog_schemas.answers.receipts import Receipt, Tables

app = typer.Typer()
tables = group(app, "table", "Open, change, count and close tables.")

Counted = Annotated[str, argument("AMOUNT", COUNT_HELP)]
Tray = Annotated[str | None, option("--tray", "AMOUNT", f"The chips in the tray. {COUNT_HELP}")]
Starts = Annotated[str | None, option("--day", "DAY", "The day of the period that starts now.")]
Concerns = Annotated[str | None, option("--day", "DAY", "The day of the period concerned.")]
Period = Annotated[str | None, option("--period", "POSITION", "The period's #, as on a receipt.")]


@command(tables, "open", show.receipt, "table open T4 --cards physical --tray 5,000")
@with_rule_flags
def open_table(
    ledger: Ledger,
    ref: str | None,
    accept: list[str],
    approver: Approver | None,
    rules: RuleChanges,
    table: Table,
    tray: Tray = None,
    day: Starts = None,
) -> Receipt:
    """Open a table. One that was open before keeps its rules, unless they are given."""
    opener = None if tray is None else count_from(ledger, tray)
    return ledger.open_table(
        table, tray=opener, day=day_of(day), approver=approver, accept=accept, ref=ref, **rules
    )


@command(tables, "rules", show.receipt, "table rules T1 --min 10 --max 200")
@with_rule_flags
def change_rules(
    ledger: Ledger, ref: str | None, accept: list[str], rules: RuleChanges, table: Table
) -> Receipt:
    """Change the limits, from the next hand, or another rule between hands."""
    return ledger.change_rules(table, accept=accept, ref=ref, **rules)


@command(tables, "close", show.receipt, "table close T1 --tray 5,535")
def close_table(
    ledger: Ledger, ref: str | None, approver: Approver | None, table: Table, tray: Tray = None
) -> Receipt:
    """Close a table, and sign a checkpoint."""
    closer = None if tray is None else count_from(ledger, tray)
    return ledger.close_table(table, tray=closer, approver=approver, ref=ref)


@command(tables, "list", show.tables, "table list")
def list_tables(ledger: Ledger) -> Tables:
    """List the tables, with their rules and last hands."""
    return ledger.tables()


@command(tables, "count", show.receipt, "table count T1 100x50,25x20,5x7")
def count(
    ledger: Ledger,
    ref: str | None,
    approver: Approver | None,
    table: Table,
    amount: Counted,
    day: Annotated[
        str | None, option("--day", "DAY", "The day of the period that the count starts.")
    ] = None,
    replaces: Annotated[
        str | None, option("--replaces", "POSITION", "The wrong count that this one replaces.")
    ] = None,
    reason: Annotated[str | None, option("--reason", "TEXT", "Why it is replaced.")] = None,
) -> Receipt:
    """Count the tray of a table that stays open, or replace a wrong count or its day."""
    tray = count_from(ledger, amount)
    if replaces is None and reason is None:
        return ledger.count_tray(table, tray, day=day_of(day), approver=approver, ref=ref)
    if replaces is None or reason is None:
        cause = "A count is replaced with --replaces and --reason together."
        raise BadInput("bad_usage", cause, steps=[NextStep("table count", ("--help",), "See")])
    position = parse_number(replaces, "position")
    return ledger.recount_tray(
        table, tray, replaces=position, reason=reason, day=day_of(day), approver=approver, ref=ref
    )


@command(tables, "fill", show.receipt, "table fill T1 1,000")
def fill(
    ledger: Ledger,
    ref: str | None,
    accept: list[str],
    approver: Approver | None,
    table: Table,
    amount: Counted,
    day: Concerns = None,
    period: Period = None,
    drawer: Drawer = None,
) -> Receipt:
    """Enter chips brought from the cage to the tray."""
    chips = count_from(ledger, amount)
    return ledger.fill(
        table,
        chips,
        day=day_of(day),
        period=position_of(period),
        drawer=drawer,
        approver=approver,
        accept=accept,
        ref=ref,
    )


@command(tables, "credit", show.receipt, "table credit T1 100x2")
def credit(
    ledger: Ledger,
    ref: str | None,
    accept: list[str],
    approver: Approver | None,
    table: Table,
    amount: Counted,
    day: Concerns = None,
    period: Period = None,
    drawer: Drawer = None,
) -> Receipt:
    """Enter chips sent from the tray back to the cage."""
    chips = count_from(ledger, amount)
    return ledger.credit(
        table,
        chips,
        day=day_of(day),
        period=position_of(period),
        drawer=drawer,
        approver=approver,
        accept=accept,
        ref=ref,
    )


@command(tables, "drop", show.receipt, "table drop T1 300")
def drop(
    ledger: Ledger,
    ref: str | None,
    approver: Approver | None,
    table: Table,
    amount: Counted,
    day: Concerns = None,
    period: Period = None,
) -> Receipt:
    """Enter a drop box's count: for an ended period that lacks it, or else the latest."""
    return ledger.drop(
        table,
        count_from(ledger, amount),
        day=day_of(day),
        period=position_of(period),
        approver=approver,
        ref=ref,
    )
