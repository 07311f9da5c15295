"""Ids, cards and free text: what is let in, and how it is safely shown."""

import re
import unicodedata
from functools import lru_cache
from typing import Any, get_args

from pydantic import ValidationError

from reddog_schemas.base import MAX_ID, MAX_TEXT, Card, Spot
from reddog_schemas.errors import BadInput

# Embeddings, overrides and isolates can make a line read in another order than it is stored.
_BIDI_CONTROLS = frozenset(map(chr, [*range(0x202A, 0x202F), *range(0x2066, 0x206A)]))


_SEPARATORS = "\u2028\u2029"


# Phones append a variation selector to a suit sign.
_PLAIN_SUITS = str.maketrans("♣♦♥♠♧♢♡♤", "cdhscdhs", "\ufe0e\ufe0f ")
_CARD = re.compile(r"(10|[2-9tjqka])([cdhs])")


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


@lru_cache(maxsize=4_096)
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


def one_of(text: str, choices: Any, what: str) -> Any:
    """The member of a `Literal` that was typed, in any letter case."""
    if (choice := text.strip().lower()) not in get_args(choices):
        raise BadInput(
            "bad_choice",
            f"{quoted(text)} is not a {what}.",
            f"Choose from: {', '.join(get_args(choices))}.",
        )
    return choice


def first_fault(error: ValidationError) -> str:
    fault = error.errors(include_input=False)[0]
    where = ".".join(str(part) for part in fault["loc"])
    return printable(f"{where}: {fault['msg']}" if where else fault["msg"])[:200]


@lru_cache(maxsize=256)
def parse_card(text: str) -> Card:
    """A card from `10h`, `TH`, `t♥` or `qs`."""
    match = _CARD.fullmatch(text.strip().lower().translate(_PLAIN_SUITS))
    if not match:
        raise BadInput(
            "bad_card",
            f"{quoted(text)} is not a card.",
            "Give the rank (2-10, J, Q, K, A), then the suit (c, d, h, s): 10h, Qs.",
        )
    return match[1].replace("10", "t").upper() + match[2]


def bet_key(player: str, spot: str | None) -> str:
    """What a bet is known by: its player's id with any spot after a slash, like `ann/2`."""
    return f"{player}/{spot}" if spot else player


def split_bet(bet: str) -> tuple[str, Spot | None]:
    """The player and the spot of `ann`, `ann/2` or `ann/dealer`."""
    player, slash, spot = bet.partition("/")
    return player, one_of(spot, Spot, "spot") if slash else None


def parse_dispute_id(text: str) -> str:
    match = re.fullmatch(r"(?:[Dd]-?)?([0-9]{1,15})", text.strip())
    if not match:
        raise BadInput("bad_id", f"{quoted(text)} is not a dispute id.", "Write it like D3.")
    return f"D{int(match[1])}"


def parse_staff_id(typed: str) -> str:
    try:
        return parse_id(typed, "staff")
    except BadInput as error:
        # The parser's own words would repeat what was typed, which may be a PIN.
        raise BadInput(error.code, "That is not a staff id.", error.hint) from None
