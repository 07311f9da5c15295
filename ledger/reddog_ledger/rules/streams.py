"""The name of every stream. These are stored data, like the events' own names."""

from reddog_ledger.text import id_key, printable
from reddog_schemas.events.table import SlipKind

HOUSE = "house"
DAYS = "days"
IMPORTS = "imports"

HANDS = "hand/"
PLAYERS = "player/"
TABLES = "table/"
STAFF = "staff/"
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


def table(table_id: str) -> str:
    return TABLES + id_key(table_id)


def tray(table_id: str) -> str:
    return "tray/" + id_key(table_id)


def seats(table_id: str) -> str:
    return "seats/" + id_key(table_id)


def slips(kind: SlipKind) -> str:
    """A slip's number is its version in this stream, so the series cannot have a gap."""
    return "slips/" + kind


def reversal(position: int) -> str:
    """It exists once the record is reversed, so nothing is reversed twice."""
    return f"reversal/{position}"


def staff(staff_id: str) -> str:
    return STAFF + id_key(staff_id)


def dispute(dispute_id: str) -> str:
    return DISPUTES + dispute_id
