"""The dealer's console."""

import os
import sys
import traceback
from pathlib import Path
from typing import Annotated

import typer

from reddog_cli import terminal
from reddog_cli.command import DEFAULT_DB, By, Db, open_ledger
from reddog_cli.options import Table
from reddog_ledger import LedgerError, Unusable

app = typer.Typer()


@app.command("console", epilog="\b\nExample:\n  reddog console T1")
def console(
    table: Table,
    plain: Annotated[
        bool, typer.Option("--plain", help="Plain lines, as from a pipe: for screen readers.")
    ] = False,
    db: Db = DEFAULT_DB,
    by: By = None,
) -> int:
    """Deal a whole shift from one screen, or from lines piped in. Type ? there for its commands."""
    from reddog_cli.console.shift import Shift

    if plain or not _has_a_screen():
        from reddog_cli.console.plain import run
    else:
        _set_up_textual()
        from reddog_cli.console.screen import run

    with open_ledger(db, by) as ledger:
        try:
            return run(Shift(ledger, table))
        except LedgerError:
            raise
        except Exception as error:
            raise _crashed(error) from None


def _has_a_screen() -> bool:
    streams = sys.stdin, sys.stdout, sys.stderr
    capable = all(s and s.isatty() and not terminal.is_ascii(s) for s in streams)
    return capable and os.environ.get("TERM", "dumb") != "dumb"


def _set_up_textual() -> None:
    # Textual's environment variables can make it load code, save screenshots or log a PIN's keys.
    for name in [name for name in os.environ if name.startswith("TEXTUAL")]:
        del os.environ[name]
    # A key that follows Esc within this many milliseconds swallows it.
    os.environ.setdefault("ESCDELAY", "30")


def _crashed(error: Exception) -> Unusable:
    """Name where the console crashed. The error's message is left out, as it could hold a PIN."""
    frames = traceback.extract_tb(error.__traceback__)
    where = f"{type(error).__name__} at {Path(frames[-1].filename).name}:{frames[-1].lineno}"
    advice = "Start it again: it reopens on the same hand."
    return Unusable("console_crashed", f"The console stopped ({where}).", advice)
