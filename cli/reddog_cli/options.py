"""Arguments that several commands take. They arrive as text, for the ledger's own parsers."""

from collections.abc import Iterable
from datetime import date
from typing import Annotated, Any

import typer

from reddog_cli import completion
from reddog_ledger import BadInput, Ledger
from reddog_ledger.display import quoted
from reddog_ledger.parsing import parse_count, parse_day, parse_number
from reddog_schemas.events.table import Count


def argument(metavar: str, help: str, completes_as: str = "") -> Any:
    completer = _completer(completes_as or metavar)
    return typer.Argument(metavar=metavar, help=help, show_default=False, autocompletion=completer)


def option(flag: str, metavar: str, help: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=help, autocompletion=_completer(metavar))


def output_option(help: str) -> Any:
    return typer.Option("-o", "--output", metavar="FILE", help=help)


def _completer(metavar: str) -> Any:
    """Tab completes whatever is shown as a TABLE or a PLAYER."""
    return {"TABLE": completion.tables, "PLAYER": completion.players}.get(metavar.strip("[]"))


COUNT_HELP = "A total, or denomination x number: 100x40,25x32."

Table = Annotated[str, argument("TABLE", "The table's id.")]
Player = Annotated[str, argument("PLAYER", "The player's id.")]
Amount = Annotated[str, argument("AMOUNT", "Like 25, 25.50 or 1,000.")]
Hand = Annotated[str, argument("HAND", "The hand's id, like T1-42.")]
Reason = Annotated[str, option("--reason", "TEXT", "Why. It is logged for ever: use no names.")]
Name = Annotated[
    str, option("--name", "TEXT", "The name. It stays outside the log, and can be erased.")
]
Antes = Annotated[
    list[str] | None, option("--ante", "PLAYER=AMOUNT", "The true ante, or 0 for none.")
]
Raises = Annotated[
    list[str] | None, option("--raise", "PLAYER=AMOUNT", "The true raise, or 0 for none.")
]
FromTray = Annotated[
    str | None, option("--from-tray", "TABLE", "The chips move now, through this table's tray.")
]
Drawer = Annotated[
    str | None,
    typer.Option("--drawer", envvar="REDDOG_DRAWER", metavar="ID", help="The cashier's drawer."),
]
Output = Annotated[str | None, output_option("The file to write.")]


def amount_of(ledger: Ledger, text: str | None) -> int | None:
    return None if text is None else ledger.parse_amount(text)


def count_from(ledger: Ledger, text: str) -> Count:
    return parse_count(text, ledger.info().currency)


def day_of(text: str | None) -> date | None:
    return None if text is None else parse_day(text)


def position_of(text: str | None) -> int | None:
    return None if text is None else parse_number(text, "position")


def bets_of(ledger: Ledger, pairs: Iterable[str]) -> dict[str, int | None]:
    """Read bets typed as `PLAYER` or `PLAYER=AMOUNT`."""
    bets: dict[str, int | None] = {}
    for player, equals, amount in (pair.partition("=") for pair in pairs):
        if player in bets:
            raise BadInput(
                "bad_bets", f"{quoted(player)} is named twice.", "Name each player once."
            )
        bets[player] = ledger.parse_amount(amount) if equals else None
    return bets


def amounts_of(ledger: Ledger, pairs: Iterable[str] | None) -> dict[str, int]:
    """Read bets typed as `PLAYER=AMOUNT`."""
    amounts = {}
    for player, amount in bets_of(ledger, pairs or ()).items():
        if amount is None:
            raise BadInput("bad_bets", f"{quoted(player)} has no amount.", "Write it like ann=25.")
        amounts[player] = amount
    return amounts
