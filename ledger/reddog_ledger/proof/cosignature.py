"""A witness's Ed25519 cosignature on a checkpoint (c2sp.org/tlog-cosignature).

It is one more signature line on the checkpoint's note. It says that, at the time which it names,
this was the longest log that the witness had seen, and that it extends all that it saw before.
"""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from reddog_ledger.proof.note import Note, VerifierKey, key_of_type, to_base64
from reddog_schemas.errors import BadInput

_COSIGNER = b"\4"
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LATEST = 253_370_764_800
"""The year 9999 begins. A later time could not be shown in every time zone."""


class Cosignature(NamedTuple):
    at: datetime
    line: str
    """With its newline, so that adding it to the signed checkpoint gives the cosigned one."""


def parse_witness_key(text: str) -> VerifierKey:
    if key := key_of_type(text, _COSIGNER):
        return key
    # The text is not echoed: it could be a secret key, given by mistake.
    raise BadInput(
        "bad_witness_key",
        "That is not a witness's key, or part of it was lost.",
        "Ask its operator for the whole line of its Ed25519 cosignature key (type 0x04).",
    )


def cosignature_by(key: VerifierKey, note: Note) -> Cosignature | None:
    """The witness's earliest cosignature on this note. None if it has none, or any is false."""
    own = [raw for name, raw in note.signatures if (name, raw[:4]) == (key.name, key.id)]
    checked = [_checked(key, note.text, raw) for raw in own]
    return min(filter(None, checked), default=None) if all(checked) else None


def _checked(key: VerifierKey, text: str, raw: bytes) -> Cosignature | None:
    seconds, signature = int.from_bytes(raw[4:12]), raw[12:]
    message = f"cosignature/v1\ntime {seconds}\n{text}"
    try:
        Ed25519PublicKey.from_public_bytes(key.public).verify(signature, message.encode())
    except InvalidSignature:
        return None
    # A time of zero is a witness's way of naming no time, so it cannot date a hand.
    if not 0 < seconds < _LATEST:
        return None
    return Cosignature(_EPOCH + timedelta(seconds=seconds), f"— {key.name} {to_base64(raw)}\n")
