"""`reddog-shuffle/1`, as specified in docs/reference/formats.md. It may never change."""

import hashlib
import hmac
import struct
import unicodedata
from collections.abc import Iterator
from itertools import count

from reddog_ledger.game.rules import DECK
from reddog_schemas.base import Card

ALGORITHM = "reddog-shuffle/1"
_PREFIX = ALGORITHM.encode() + b"\0"
_WORD_VALUES = 1 << 16


def commitment_to(seed: bytes) -> str:
    return hashlib.sha256(seed).hexdigest()


def top_cards(seed: bytes, cut: str, decks: int, how_many: int = 3) -> list[Card]:
    """The top of the shuffled shoe. Fisher-Yates fixes one card a swap, so it can stop early."""
    shoe = list(DECK * decks)
    words = _words(seed, cut)
    for i in range(how_many):
        left = len(shoe) - i
        # Words past the last whole multiple of `left` would favour the low cards.
        while (word := next(words)) >= _WORD_VALUES - _WORD_VALUES % left:
            pass
        j = i + word % left
        shoe[i], shoe[j] = shoe[j], shoe[i]
    return shoe[:how_many]


def _words(seed: bytes, cut: str) -> Iterator[int]:
    text = unicodedata.normalize("NFC", cut).encode()
    for block in count():
        message = _PREFIX + block.to_bytes(4, "big") + text
        yield from struct.unpack(">16H", hmac.digest(seed, message, "sha256"))
