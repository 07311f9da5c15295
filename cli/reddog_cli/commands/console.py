"""The dealer's console."""

import os
import sys
from collections.abc import Callable
from contextlib import closing
from typing import Annotated

import typer

from reddog_cli import prompts, terminal
from reddog_cli.command import DEFAULT_DB, By, Db, open_ledger
from reddog_cli.options import Table, option
from reddog_ledger import BadInput
from reddog_ledger.parsing import parse_number

app = typer.Typer()


@app.command("console", epilog="\b\nExample:\n  reddog console T1")
def console(
    table: Table,
    plain: Annotated[
        bool, typer.Option("--plain", help="Use plain lines of text, for screen readers.")
    ] = False,
    lock_after: Annotated[
        str, option("--lock-after", "MINUTES", "Lock when idle for this long; 0 is never.")
    ] = "5",
    db: Db = DEFAULT_DB,
    by: By = None,
) -> int:
    """Deal a whole shift from one screen, or from lines piped in. Type ? there for its commands."""
    from reddog_cli.console.shift import Shift

    if db.startswith(("postgresql://", "postgres://")):
        raise BadInput(
            "bad_location",
            "A console reaches a PostgreSQL ledger only through reddog serve.",
            "Give --db that server's address, and set REDDOG_TOKEN to the token from: "
            "reddog terminal add NAME --table TABLE",
        )
    idle = 0 if lock_after.strip() == "0" else parse_number(lock_after, "number of minutes", 1_440)
    run: Callable[[Shift], int]
    if plain or not _has_a_screen():
        from reddog_cli.console import plain as lines

        run = lines.run
    else:
        _set_up_textual()
        from reddog_cli.console import screen

        run = screen.run

    with open_ledger(db, by) as ledger:
        # A server shows a table only to someone who has signed in.
        prompts.asking_for_pins(ledger, lambda ledger: ledger.info(), {})
        with closing(Shift(ledger, table, idle_seconds=idle * 60)) as shift:
            return run(shift)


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
