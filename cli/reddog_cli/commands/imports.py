"""Paper sheets, typed up later."""

from typing import Annotated

import typer

from reddog_cli import terminal
from reddog_cli.command import command, group
from reddog_cli.options import argument, option
from reddog_cli.show.files import imported
from reddog_ledger import Ledger
from reddog_schemas.answers.imports import Imported

app = typer.Typer()
sheets = group(app, "import", "Enter players, cage slips or hands from a spreadsheet.")

File = Annotated[str, argument("FILE", "A CSV, TSV, XLSX, ODS or XLS file.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show how it is read; write nothing.")]
Dates = Annotated[str | None, option("--dates", "dmy|mdy", "How to read 03/04/2026.")]
Decimal = Annotated[str | None, option("--decimal", "point|comma", "How to read 1.000.")]
Encoding = Annotated[str | None, option("--encoding", "NAME", "If not UTF-8, like cp1251.")]


@command(sheets, "players", imported, "import players players.csv")
def players(
    ledger: Ledger,
    ref: str | None,
    accept: list[str],
    file: File,
    dry_run: DryRun = False,
    encoding: Encoding = None,
) -> Imported:
    """Register the players who are new. Columns: id, name."""
    with terminal.progress("Importing") as progress:
        return ledger.import_players(
            file,
            dry_run=dry_run,
            encoding=encoding,
            accept=accept,
            ref=ref,
            progress=progress,
        )


@command(sheets, "cage", imported, "import cage cage.csv --dry-run")
def cage(
    ledger: Ledger,
    ref: str | None,
    accept: list[str],
    file: File,
    dry_run: DryRun = False,
    encoding: Encoding = None,
    dates: Dates = None,
    decimal: Decimal = None,
) -> Imported:
    """Enter the buy-ins and cash-outs that are new.

    Columns: slip, time, player, type, amount, and optionally tender and table.
    """
    with terminal.progress("Importing") as progress:
        return ledger.import_cage(
            file,
            dry_run=dry_run,
            encoding=encoding,
            accept=accept,
            dates=dates,
            decimal=decimal,
            ref=ref,
            progress=progress,
        )


@command(sheets, "hands", imported, "import hands hands.xlsx --dates dmy")
def hands(
    ledger: Ledger,
    ref: str | None,
    accept: list[str],
    file: File,
    dry_run: DryRun = False,
    encoding: Encoding = None,
    dates: Dates = None,
    decimal: Decimal = None,
) -> Imported:
    """Enter the hands that are new, at a physical table.

    One row for each seat. Columns: table, hand, time, player, ante, raise, card1, card2, card3,
    and optionally paid and spot.
    """
    with terminal.progress("Importing") as progress:
        return ledger.import_hands(
            file,
            dry_run=dry_run,
            encoding=encoding,
            accept=accept,
            dates=dates,
            decimal=decimal,
            ref=ref,
            progress=progress,
        )
