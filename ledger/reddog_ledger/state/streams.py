"""The name of every stream. These are stored data, like the events' own names."""

from reddog_schemas.events.table import SlipKind
from reddog_schemas.text import id_key, printable

HOUSE = "house"
DAYS = "days"
IMPORTS = "imports"
FINDINGS = "findings"
CLOCK = "clock"
ABANDONED = "abandoned"
APPROVALS = "approvals"
CALLS = "calls"

HANDS = "hand/"
PLAYERS = "player/"
TABLES = "table/"
TRAYS = "tray/"
DRAWERS = "drawer/"
STAFF = "staff/"
TERMINALS = "terminal/"
DISPUTES = "dispute/"


def hand(hand_id: str) -> str:
    return HANDS + printable(hand_id)


def hand_in(stream: str) -> str | None:
    return stream[len(HANDS) :] if stream.startswith(HANDS) else None


def player(player_id: str) -> str:
    return PLAYERS + id_key(player_id)


def bankroll(player_id: str) -> str:
    """Apart from the player's own stream, which every ante reads and so must stay short."""
    return "bankroll/" + id_key(player_id)


def debts(player_id: str) -> str:
    return "debts/" + id_key(player_id)


def filings(player_id: str) -> str:
    return "filings/" + id_key(player_id)


def table(table_id: str) -> str:
    return TABLES + id_key(table_id)


def tray(table_id: str) -> str:
    return TRAYS + id_key(table_id)


def drawer(drawer_id: str) -> str:
    return DRAWERS + id_key(drawer_id)


def tips(table_id: str) -> str:
    return "tips/" + id_key(table_id)


def seats(table_id: str) -> str:
    return "seats/" + id_key(table_id)


def slips(kind: SlipKind) -> str:
    """A slip's number is its version in this stream, so the series cannot have a gap."""
    return "slips/" + kind


def reversal(position: int) -> str:
    """This stream exists once the record is reversed, so nothing is reversed twice."""
    return f"reversal/{position}"


def period(position: int) -> str:
    """This stream exists once the period that began there is moved to another day."""
    return f"period/{position}"


def checks(period: int) -> str:
    return f"checks/{period}"


def variance(period: int) -> str:
    return f"variance/{period}"


def month(name: str) -> str:
    return "month/" + name


def staff(staff_id: str) -> str:
    return STAFF + id_key(staff_id)


def terminal(terminal_id: str) -> str:
    return TERMINALS + id_key(terminal_id)


def approval(position: int) -> str:
    """This stream exists once the request is answered, so none is answered twice."""
    return f"approval/{position}"


def alert(key: str) -> str:
    return "alert/" + key


def dispute(dispute_id: str) -> str:
    return DISPUTES + dispute_id


def kind(stream: str) -> str:
    return stream.partition("/")[0]
