"""Find the command, run it, and turn any error into a short message and an exit status."""

import json
import os
import re
from collections.abc import Sequence
from importlib import import_module
from itertools import pairwise
from typing import Annotated, cast

import typer
from typer.core import TyperGroup

from reddog_cli import INTERRUPTED, terminal
from reddog_cli.overview import MODULE_OF, Overview
from reddog_ledger import BadInput, LedgerError, NextStep, Unusable
from reddog_ledger.display import quoted


class _Interrupted(LedgerError):
    exit_status = INTERRUPTED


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

    To see it work: reddog demo
    """


def build(command: str = "") -> typer.Typer:
    """Build the application with only this command or, if it is unknown, with all."""
    names = [command] if command in MODULE_OF else list(MODULE_OF)
    app = typer.Typer(
        cls=Overview,
        callback=_root,
        add_completion=command not in MODULE_OF,
        epilog="For what a command does, and an example: reddog COMMAND --help",
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for module in dict.fromkeys(MODULE_OF[name] for name in names):
        part: typer.Typer = import_module(f"reddog_cli.commands.{module}").app
        app.registered_commands += [each for each in part.registered_commands if each.name in names]
        app.registered_groups += [each for each in part.registered_groups if each.name in names]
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
