"""What a server offers: every command but a few, and each read that is listed here with its roles.

A public method of `Ledger` that uses the database itself must be in `READS` or `SERVER_ONLY`.
"""

from typing import NamedTuple


class Read(NamedTuple):
    """Who may call a method, besides a manager. A `slow` one waits its turn apart from the tables.

    A terminal that is tied to a table may name no other in an argument `table`, `hand` or
    `command`, and a `table` that it leaves out is its own.
    """

    roles: str
    slow: bool = False

    def allows(self, role: str) -> bool:
        return role == "manager" or role in self.roles.split()


DISPLAY = "display"
"""The role of a table's display. Only the server's own page has it, and no caller of the API."""

_STAFF = "dealer cashier supervisor auditor"
_PIT = "supervisor auditor"
_CAGE = f"cashier {_PIT}"

READS = {
    "info": Read(_STAFF),
    "clock": Read(_STAFF),
    "parse_amount": Read(_STAFF),
    "parse_time": Read(_STAFF),
    "require_sign_in": Read(_STAFF),
    "require_role": Read(_STAFF),
    "rehearse": Read(_STAFF),
    "recent_entries": Read(_STAFF),
    "table": Read(_STAFF),
    "tables": Read(_STAFF),
    "table_display": Read(f"{_STAFF} {DISPLAY}"),
    "floor": Read(_PIT),
    "latest_hand": Read(f"dealer {_PIT}"),
    "hands": Read(f"dealer {_PIT}"),
    "hand": Read(f"dealer {_PIT}"),
    "replay": Read(f"dealer {_PIT}"),
    "bankrolls": Read(_STAFF),
    "players": Read(_STAFF),
    "player": Read(_CAGE),
    "receipt": Read(_CAGE),
    "drawers": Read(_CAGE),
    "staff": Read(_PIT),
    "terminals": Read(_PIT),
    "approvals": Read(_PIT),
    "approval": Read(_STAFF),
    "dispute": Read(_PIT),
    "disputes": Read(_PIT),
    "dispute_letter": Read(_PIT, slow=True),
    "dispute_file": Read(_PIT, slow=True),
    "evidence": Read(_PIT, slow=True),
    "evidence_file": Read(_PIT, slow=True),
    "checkpoint": Read(_PIT, slow=True),
    "witnesses": Read(_PIT),
    "send_checkpoint": Read(_PIT, slow=True),
    "audit": Read(_PIT, slow=True),
    "daily_report": Read(_PIT, slow=True),
    "month_report": Read(_PIT, slow=True),
    "exceptions_report": Read(_PIT, slow=True),
    "fairness_report": Read(_PIT, slow=True),
    "cash_report": Read(_CAGE, slow=True),
    "statement": Read(_CAGE, slow=True),
}

SERVER_ONLY = (
    "import_players",
    "import_cage",
    "import_hands",
    "export",
    "write_bundle",
    "backup",
    "rebuild",
)
"""The methods that handle the ledger's own files. `create` and `restore` refuse a server's URL."""

SERVER_ONLY_COMMANDS = ("key replace", "staff recover", "witness add")
"""They handle a key's file, ask for no PIN, and choose an address that the server will call."""

SLOW_COMMANDS = ("day close", "month close", "finding accept", "player forget")
QUICK_COMMANDS = ("hand open", "ante", "deal", "raise", "draw", "buy-in", "cash-out", "tip")
"""Most of a floor's work. Without an approver, they have nothing to do outside the write lock."""

SIGN_IN = "/api/sign-in"
SESSION_HEADER = "Reddog-Session"
SHAPE_HEADER = "Reddog-Shape"
"""It names the shape of a command's answer, which can be a fuller kind than the one declared."""


def command_path(type: str) -> str:
    return "/api/commands/" + type.replace(" ", "-")


def read_path(name: str) -> str:
    return "/api/reads/" + name.replace("_", "-")
