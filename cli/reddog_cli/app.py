"""Find the command, run it, and turn any error into a short message and an exit status."""

import json
import os
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Any, cast

import typer
from typer.core import TyperGroup

from reddog_cli import INTERRUPTED, terminal
from reddog_cli.command import derived
from reddog_cli.commands import floor, house, office, running
from reddog_ledger import BadInput, LedgerError, NextStep, Unusable
from reddog_ledger.catalogue import HANDLERS, READERS
from reddog_ledger.display import quoted

USERS = {
    "To begin": "demo init odds",
    "Dealer": "console ante deal raise retype draw tip guest transfer chips",
    "Pit": "table variance correct void mispaid reverse dispute approval",
    "Cage": "player buy-in cash-out pay receipt bankroll drawer tips adjust",
    "Auditor": "hand replay audit finding checkpoint public-key evidence bundle verify verifier",
    "Controller": "report day month cash import export",
    "Manager": "house key staff serve terminal witness backup restore rebuild",
}
GROUPS = {
    "approval": "Answer a request that was made at another screen.",
    "cash": "Record that a report on a player's cash was filed.",
    "chips": "Enter chips from, or for, the house's other games.",
    "day": "Close the gaming day.",
    "dispute": "Open, follow and resolve a patron's claim.",
    "drawer": "Open, top up, close and list the cage's drawers.",
    "finding": "Accept what the audit found in a record.",
    "hand": "Find a hand, read its story, or open the next.",
    "house": "Show or change the house's settings.",
    "import": "Enter players, cage slips or hands from a spreadsheet.",
    "key": "Replace a lost or exposed signing key.",
    "month": "Close a month, and fix its revenue as filed.",
    "player": "Add, find, identify, merge, exclude or forget a player.",
    "report": "Reports for a gaming day, or a range of them.",
    "staff": "Add and manage staff, and their PINs.",
    "table": "Open, change, check, count and close tables.",
    "terminal": "Add, list and revoke the terminals that a server answers.",
    "tips": "Cash the dealers' tips.",
    "variance": "Find why a tray is over or short, and note what was found.",
    "witness": "Have outsiders cosign the log, so that it cannot be rewritten.",
}
"""A command that begins with one of these is named by its first two words."""


class _Interrupted(LedgerError):
    exit_status = INTERRUPTED


class Overview(TyperGroup):
    """Fits a terminal of 80 by 24, with the commands before the options."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(USERS.items()))
        options = filter(None, (each.get_help_record(ctx) for each in self.get_params(ctx)))
        with formatter.section("Options"):
            # Typer's own help for --show-completion would take two lines.
            formatter.write_dl([(flags, re.sub(",.*", ".", help)) for flags, help in options])


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        terminal.say([f"reddog {version('reddog-ledger')}"])
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """An append-only, provable ledger for the casino card game Red Dog.

    To see it work: reddog demo. For the floor in a browser: reddog serve --demo
    """


def build(word: str = "") -> typer.Typer:
    """Build the application with only this word's commands or, if it has none, with all."""
    every = [derived(shape) for shape in (*HANDLERS, *READERS) if shape.example]
    every += floor.commands + office.commands + house.commands + running.commands
    wanted = [each for each in every if each.example.split()[0] == word]
    app = typer.Typer(
        cls=Overview,
        callback=_root,
        add_completion=not wanted,
        epilog="For what a command does, and an example: reddog COMMAND --help",
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    groups: dict[str, typer.Typer] = {}
    for each in wanted or every:
        first, *rest = each.example.split()
        if first not in GROUPS:
            each.add_to(app, first)
            continue
        if first not in groups:
            groups[first] = typer.Typer(help=GROUPS[first], short_help=GROUPS[first])
            app.add_typer(groups[first], name=first)
        each.add_to(groups[first], rest[0])
    return app


def run(arguments: Sequence[str]) -> int:
    arguments = list(arguments) or ["--help"]
    try:
        _check_urls(arguments)
        app = cast(TyperGroup, typer.main.get_command(build(arguments[0])))
        if len(arguments) == 1 and isinstance(app.commands.get(arguments[0]), TyperGroup):
            arguments.append("--help")
        status: int = app.main(arguments, "reddog", standalone_mode=False) or 0
        if status != INTERRUPTED:
            return status
        raise KeyboardInterrupt
    except (KeyboardInterrupt, typer.Abort):
        advice = "Each action is wholly written or not at all; the same --ref repeats one safely."
        return _report(_Interrupted("interrupted", "Interrupted.", advice), arguments).exit_status
    except typer.TyperException as usage:
        return _report(_not_understood(usage, arguments), arguments).exit_status
    except LedgerError as error:
        return _report(error, arguments).exit_status
    except SystemExit as stop:
        # Typer exits this way to answer a shell's Tab, or when the pipe that reads --help closes.
        return int(stop.code or 0) if "_REDDOG_COMPLETE" in os.environ else 0
    except Exception as error:
        return _report(_unexpected(error, arguments[0]), arguments).exit_status


def _unexpected(error: Exception, command: str) -> LedgerError:
    """Describe an unexpected exception. The usual cause is a damaged value in a projection."""
    from traceback import walk_tb

    try:
        terminal.say([])  # Typer prints --help itself, and that write may be what failed.
    except LedgerError as lost:
        return lost
    # Only the exception's location is shown, because its text could hold a seed or a PIN.
    places = [(f.f_globals.get("__name__", ""), line) for f, line in walk_tb(error.__traceback__)]
    module, line = [place for place in places if place[0].startswith("reddog")][-1]
    where = f"{type(error).__name__}, {module}:{line}"
    if command == "console":
        advice = "Start it again: it reopens on the same hand."
        return Unusable("console_crashed", f"The console stopped ({where}).", advice)
    return Unusable(
        "unexpected_fault",
        f"The command stopped at something unexpected ({where}).",
        "If an audit finds nothing, this is a fault in reddog: please report it.",
        steps=[NextStep("audit")],
    )


def _check_urls(arguments: Sequence[str]) -> None:
    """Refuse a server's URL outside --db, where it would be printed or logged with its password."""
    for before, each in pairwise(["", *arguments]):
        in_place = before == "--db" or each.startswith("--db=")
        if not in_place and ("postgres://" in each.lower() or "postgresql://" in each.lower()):
            raise BadInput(
                "bad_location", "A PostgreSQL URL belongs after --db.", "Or set REDDOG_DB."
            )


def _not_understood(usage: typer.TyperException, arguments: Sequence[str]) -> BadInput:
    said = " ".join(usage.format_message().split())[:300]
    negative = [each for each in arguments if re.match(r"-[$€£]?\.?[0-9]", each)]
    if negative and said.startswith("No such option"):
        cause = f"{quoted(negative[0])} is not an amount: it is negative."
        return BadInput("bad_amount", cause, "Write it like 25, 25.50 or 1,000.")
    path = getattr(getattr(usage, "ctx", None), "command_path", "reddog")
    command = path.partition(" ")[2]
    see = NextStep(command, ("--help",), "See") if command else NextStep("--help", (), "See")
    return BadInput("bad_usage", said + "." * (said[-1:] not in ".?"), steps=[see])


def _report(error: LedgerError, arguments: Sequence[str]) -> LedgerError:
    if "--json" in arguments:
        terminal.warn([json.dumps(error.report().model_dump(mode="json"))])
    else:
        terminal.warn(filter(None, [error.cause, *error.details, error.advice]))
    return error
