"""PINs, kept only as salted scrypt hashes: `scrypt$N$r$p$salt$hash`."""

import hashlib
import hmac
import os
import unicodedata

from reddog_schemas.errors import BadInput

SHORTEST, LONGEST = 4, 128
_COST, _BLOCK_SIZE, _LANES = 2**14, 8, 5
"""OWASP's floor, in the form that takes 16 MB and not 128, as a server hashes several at once."""
_MOST_MEMORY = 256 << 20


def hash_pin(pin: str) -> str:
    if not (SHORTEST <= len(pin) <= LONGEST and pin.isprintable()):
        raise BadInput(
            "bad_pin",
            "That cannot be a PIN.",
            f"Use {SHORTEST} to {LONGEST} digits, letters or signs.",
        )
    salt, effort = os.urandom(16), (_COST, _BLOCK_SIZE, _LANES)
    return "$".join(["scrypt", *map(str, effort), salt.hex(), _scrypt(pin, salt, *effort).hex()])


def pin_matches(pin: str, hashed: str) -> bool:
    try:
        *_, salt, digest = hashed.split("$")
        tried = _scrypt(pin, bytes.fromhex(salt), *_effort(hashed))
        return hmac.compare_digest(tried, bytes.fromhex(digest))
    except (ValueError, TypeError, OverflowError):
        return False


def is_weak(hashed: str) -> bool:
    """Whether a hash that has just matched took less work than a new one would."""
    cost, block_size, lanes = _effort(hashed)
    return cost * block_size * lanes < _COST * _BLOCK_SIZE * _LANES


def _effort(hashed: str) -> tuple[int, int, int]:
    """The first release stored the cost alone."""
    given = [int(number) for number in hashed.split("$")[1:-2]]
    cost, block_size, lanes = [*given, 8, 1] if len(given) == 1 else given
    return cost, block_size, lanes


def _scrypt(pin: str, salt: bytes, cost: int, block_size: int, lanes: int) -> bytes:
    typed = unicodedata.normalize("NFC", pin).encode()
    return hashlib.scrypt(
        typed, salt=salt, n=cost, r=block_size, p=lanes, maxmem=_MOST_MEMORY, dklen=32
    )
