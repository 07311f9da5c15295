"""Ids and free text: what is let in, and how it is safely shown."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from datetime import date, time
from functools import lru_cache
from typing import Any, TypeVar, get_args

from pydantic import ValidationError

from reddog_ledger.errors import BadInput
from reddog_schemas.base import MAX_ID, MAX_TEXT, Shape

S = TypeVar("S", bound=Shape)

# Embeddings, overrides and isolates can make a line read in another order than it is stored.
_BIDI_CONTROLS = frozenset(map(chr, [*range(0x202A, 0x202F), *range(0x2066, 0x206A)]))
# Unicode takes these for letters of their own, and not for letters with an accent.
_UNSTRUCK = str.maketrans("øłđħ\u0131", "oldhi")
_SEPARATORS = "\u2028\u2029"


def _is_control(char: str) -> bool:
    return unicodedata.category(char) in ("Cc", "Cs") or char in _BIDI_CONTROLS


def printable(text: str) -> str:
    """The text with anything that could steer a terminal spelled out as an escape."""
    if text.isprintable():
        return text
    return "".join(ascii(c)[1:-1] if _is_control(c) or c in _SEPARATORS else c for c in text)


def quoted(text: str) -> str:
    """A user's input, short and safe enough to stand in an error."""
    return f"'{printable(text[:40])}{'...' if len(text) > 40 else ''}'"


def free_text(text: str, what: str, *, limit: int = MAX_TEXT, required: bool = False) -> str:
    """The text itself, if it is one line of at most `limit` characters. `what` names it."""
    if len(text) > limit:
        raise BadInput(
            "too_long", f"The {what} has {len(text):,} characters.", f"Keep it to {limit:,}."
        )
    if not text.isprintable() and (control := next(filter(_is_control, text), None)):
        raise BadInput(
            "control_character",
            f"The {what} holds a control character (U+{ord(control):04X}).",
            "Type it again as one line of plain text.",
        )
    if required and not text.strip():
        raise BadInput("empty_text", f"The {what} is empty.", "Give a few words.")
    return text


def reason_text(text: str) -> str:
    return free_text(text, "reason", required=True)


def parse_id(text: str, what: str) -> str:
    """An id as it is stored. `what` names its kind in an error, such as `player`."""
    typed = free_text(unicodedata.normalize("NFC", text.strip()), f"{what} id", limit=MAX_ID)
    allowed = all(c.isalnum() or c in "._-" or unicodedata.category(c)[0] == "M" for c in typed)
    if not (typed[:1].isalnum() and allowed):
        raise BadInput(
            "bad_id",
            f"{quoted(text)} is not a {what} id.",
            "Use letters and digits, with . _ or - after the first.",
        )
    return typed


@lru_cache(maxsize=4_096)
def id_key(text: str) -> str:
    """What two spellings of one id have in common. It is safe to look up, whatever was typed."""
    return printable(unicodedata.normalize("NFC", text.strip().casefold()))


def name_key(name: str) -> str:
    """What two spellings of a name have in common, whatever their case, accents and spacing."""
    letters = unicodedata.normalize("NFKD", name.casefold()).casefold().translate(_UNSTRUCK)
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


def one_of(text: str, choices: Any, what: str) -> Any:
    """The member of a `Literal` that was typed, in any letter case."""
    if (choice := text.strip().lower()) not in get_args(choices):
        raise BadInput(
            "bad_choice",
            f"{quoted(text)} is not a {what}.",
            f"Choose from: {', '.join(get_args(choices))}.",
        )
    return choice


def parse_number(text: str, what: str, most: int = 10**15) -> int:
    """A whole number from 1 up. A position may be typed as it is shown, `#42`."""
    digits = re.fullmatch("#?([0-9]{1,16})", text.strip())
    if not (digits and 1 <= int(digits[1]) <= most):
        advice = "Give a whole number, " + (f"1 to {most:,}." if most < 10**15 else "from 1.")
        raise BadInput("bad_number", f"{quoted(text)} cannot be the {what}.", advice)
    return int(digits[1])


def first_fault(error: ValidationError) -> str:
    fault = error.errors(include_input=False)[0]
    where = ".".join(str(part) for part in fault["loc"])
    return printable(f"{where}: {fault['msg']}" if where else fault["msg"])[:200]


def revised(settings: S, **changes: object) -> S:
    """Make a copy and, unlike `model_copy`, validate it. A change of None is no change."""
    given = {name: value for name, value in changes.items() if value is not None}
    try:
        return type(settings)(**(dict(settings) | given))
    except ValidationError as error:
        fault = error.errors(include_input=False)[0]
        name, (_, should, rule) = str(fault["loc"][0]), fault["msg"].partition("should")
        cause = printable(
            f"The setting '{name.replace('_', ' ')}' {should + rule or 'is unknown'}."
        )
        raise BadInput("bad_setting", cause, "See --help.") from None


def to_json(value: object) -> str:
    """Write JSON without validating any shape, so that its reader can say what is wrong."""
    return json.dumps(value, default=_plain, ensure_ascii=False, separators=(",", ":"))


def _plain(value: object) -> object:
    if isinstance(value, Shape | Mapping):
        return dict(value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, Iterable):
        return list(value)
    raise TypeError(f"A {type(value).__name__} cannot be written as JSON.")
