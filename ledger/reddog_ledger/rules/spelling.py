"""Ids in records. People may type one in any case, but a record spells it as it was registered."""

from reddog_schemas.errors import Refused
from reddog_schemas.text import parse_id, quoted


def check_new_id(id: str, what: str) -> None:
    check_spelling(id, parse_id(id, what), what)


def check_spelling(id: str, registered: str, what: str) -> None:
    """Accounts are kept by the exact id, so a second spelling would be a second account."""
    if id != registered:
        raise Refused("bad_id", f"The {what} {registered} is misspelled as {quoted(id)}.")
