"""Names, ids, numbers and hosts, as people type, search for and sort them."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from ipaddress import ip_address

from reddog_schemas.base import MAX_ID
from reddog_schemas.errors import BadInput
from reddog_schemas.text import id_key, quoted

# Unicode takes these for letters of their own, and not for letters with an accent.
_OWN_LETTERS = {"æ": "ae", "œ": "oe", "þ": "th"} | dict(zip("øłđðħ\u0131", "olddhi", strict=True))
_APOSTROPHES = "'`\u2018\u2019\u02bb\u02bc"
_PLAINLY = str.maketrans(_OWN_LETTERS | dict.fromkeys(_APOSTROPHES, ""))


def name_key(name: str) -> str:
    """What two spellings of a name have in common, whatever their case, marks and spacing."""
    letters = unicodedata.normalize("NFKD", name.casefold()).casefold().translate(_PLAINLY)
    return "".join(c for c in letters if not (c.isspace() or unicodedata.combining(c)))


def natural_order(id: str) -> str:
    """A sort key that puts T2 before T10."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(MAX_ID), id_key(id)) + id


def near_match(typed: str, known: Iterable[str], spelled: Callable[[str], str] = str) -> str:
    """A sentence that suggests the closest id, or nothing."""
    from difflib import get_close_matches

    by_key = {id_key(name): name for name in known}
    close = get_close_matches(id_key(typed), by_key, n=1, cutoff=0.5)
    return f"Did you mean {spelled(by_key[close[0]])}? " if close else ""


def parse_number(text: str, what: str, most: int = 10**15) -> int:
    """A whole number from 1 up. A position may be typed as it is shown, `#42`."""
    digits = re.fullmatch("#?([0-9]{1,16})", text.strip())
    if not (digits and 1 <= int(digits[1]) <= most):
        advice = "Give a whole number, " + (f"1 to {most:,}." if most < 10**15 else "from 1.")
        raise BadInput("bad_number", f"{quoted(text)} cannot be the {what}.", advice)
    return int(digits[1])


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False
