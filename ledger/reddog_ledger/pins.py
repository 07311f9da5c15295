"""PINs, kept only as salted scrypt hashes."""

import hashlib
import hmac
import os
import unicodedata

from reddog_ledger.errors import BadInput

SHORTEST, LONGEST = 4, 128
_COST = 2**14


def hash_pin(pin: str) -> str:
    if not (SHORTEST <= len(pin) <= LONGEST and pin.isprintable()):
        raise BadInput(
            "bad_pin",
            "That cannot be a PIN.",
            f"Use {SHORTEST} to {LONGEST} digits, letters or signs.",
        )
    salt = os.urandom(16)
    return f"scrypt${_COST}${salt.hex()}${_scrypt(pin, salt, _COST).hex()}"


def pin_matches(pin: str, hashed: str) -> bool:
    try:
        _, cost, salt, digest = hashed.split("$")
        return hmac.compare_digest(_scrypt(pin, bytes.fromhex(salt), int(cost)).hex(), digest)
    except ValueError:
        return False


def _scrypt(pin: str, salt: bytes, cost: int) -> bytes:
    typed = unicodedata.normalize("NFC", pin).encode()
    return hashlib.scrypt(typed, salt=salt, n=cost, r=8, p=1, dklen=32)
