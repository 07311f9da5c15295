"""The list of commands, and `reddog --help`, which shows them under the people who use them."""

import re
from typing import Any

from typer.core import TyperGroup

USERS = {
    "To begin": {"house": "demo init odds"},
    "Dealer": {
        "console": "console",
        "dealer": "ante deal raise retype draw tip",
        "cage": "guest transfer chips",
    },
    "Pit": {
        "pit": "table",
        "corrections": "correct void reverse adjust",
        "disputes": "dispute",
        "approvals": "approval",
    },
    "Cage": {"players": "player", "cage": "buy-in cash-out receipt bankroll", "drawers": "drawer"},
    "Auditor": {
        "hands": "hand replay",
        "auditor": "audit finding checkpoint public-key",
        "evidence": "evidence bundle verify verifier",
    },
    "Controller": {"controller": "report day month cash", "imports": "import", "archive": "export"},
    "Manager": {
        "house": "house key",
        "staff": "staff",
        "serve": "serve terminal",
        "witnesses": "witness",
        "archive": "backup restore",
        "auditor": "rebuild",
    },
}
"""Each user's commands, by the module of `reddog_cli.commands` that defines them."""

MODULE_OF = {
    command: module
    for modules in USERS.values()
    for module, commands in modules.items()
    for command in commands.split()
}


class Overview(TyperGroup):
    """Fits a terminal of 80 by 24, with the commands before the options."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(user, " ".join(each.values())) for user, each in USERS.items()])
        options = filter(None, (each.get_help_record(ctx) for each in self.get_params(ctx)))
        with formatter.section("Options"):
            # Typer's own help for --show-completion would take two lines.
            formatter.write_dl([(flags, re.sub(",.*", ".", help)) for flags, help in options])
