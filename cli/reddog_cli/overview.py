"""`reddog --help`: the commands, under the people who use them."""

from typing import Any

from typer.core import TyperGroup

USERS = {
    "To begin": "demo init odds",
    "Dealer": "console ante deal raise retype draw tip guest transfer chips",
    "Pit": "table correct void reverse adjust dispute approval",
    "Cage": "player buy-in cash-out receipt bankroll drawer",
    "Auditor": "hand replay audit finding evidence bundle verify verifier checkpoint public-key",
    "Controller": "report day month cash import export",
    "Running a house": "house staff serve terminal witness backup restore rebuild key",
}


class Overview(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        rows = [(user, ", ".join(names.split())) for user, names in USERS.items()]
        with formatter.section("Commands"):
            formatter.write_dl(rows)
