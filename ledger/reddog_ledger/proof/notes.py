"""Signed notes, checkpoints and cosignatures, with Ed25519 keys.

They are specified at c2sp.org, as signed-note, tlog-checkpoint and tlog-cosignature.
"""

import re
from base64 import b64decode, b64encode
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from typing import NamedTuple

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from reddog_schemas.errors import BadInput, step

MAX_SIGNATURES = 100
_ED25519 = b"\1"
_SIGNATURE_LINE = re.compile(r"— ([^\s+]+) (\S+)")
_COSIGNER = b"\4"
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LATEST = 253_370_764_800
"""The year 9999 begins. A later time could not be shown in every time zone."""


class VerifierKey(NamedTuple):
    name: str
    public: bytes
    type: bytes = _ED25519
    """0x01 signs a note as it is, and 0x04 cosigns it with a time."""

    @property
    def id(self) -> bytes:
        return sha256(self.name.encode() + b"\n" + self.type + self.public).digest()[:4]

    @property
    def label(self) -> str:
        return f"{self.name}+{self.id.hex()}"

    def __str__(self) -> str:
        return f"{self.label}+{to_base64(self.type + self.public)}"


class Note(NamedTuple):
    text: str
    signatures: tuple[tuple[str, bytes], ...]
    """Each signature is a key's name, and then the key's id joined to the signature's bytes."""

    def is_signed_by(self, key: VerifierKey) -> bool:
        public = Ed25519PublicKey.from_public_bytes(key.public)
        own = [s[4:] for name, s in self.signatures if (name, s[:4]) == (key.name, key.id)]
        try:
            for signature in own:
                public.verify(signature, self.text.encode())
        except InvalidSignature:
            return False
        return bool(own)


def verifier_key(name: str, secret: bytes) -> VerifierKey:
    public = Ed25519PrivateKey.from_private_bytes(secret).public_key()
    return VerifierKey(name, public.public_bytes_raw())


def sign(text: str, name: str, secret: bytes) -> str:
    signature = Ed25519PrivateKey.from_private_bytes(secret).sign(text.encode())
    return f"{text}\n— {name} {to_base64(verifier_key(name, secret).id + signature)}\n"


def key_of_type(text: str, type: bytes) -> VerifierKey | None:
    if match := re.fullmatch(r"([^\s+]+)\+([0-9a-f]{8})\+(\S+)", text.strip()):
        raw = from_base64(match[3])
        key = VerifierKey(match[1], raw[1:], type)
        well_formed = len(raw) == 33 and raw[:1] == type and key.name.isprintable()
        if well_formed and key.id.hex() == match[2]:
            return key
    return None


def parse_key(text: str) -> VerifierKey:
    if key := key_of_type(text, _ED25519):
        return key
    # The text is not echoed: it could be a secret key, given by mistake.
    raise BadInput(
        "bad_public_key",
        "That is not a verifier key, or part of it was lost.",
        "Give the whole line.",
        steps=[step("public-key", purpose="The house prints it with")],
    )


def parse_note(signed: str) -> Note:
    text, blank, block = signed.rpartition("\n\n")
    if not (blank and block.endswith("\n")):
        raise malformed("no signature follows a blank line")
    if re.search(r"[\x00-\x09\x0b-\x1f\ud800-\udfff]", signed):
        raise malformed("it holds a control character")
    lines = [_SIGNATURE_LINE.fullmatch(line) for line in block[:-1].split("\n")]
    signatures = tuple((line[1], from_base64(line[2])) for line in lines if line)
    if len(signatures) < len(lines) or any(len(raw) < 5 for _, raw in signatures):
        raise malformed("a signature line is damaged")
    if len(signatures) > MAX_SIGNATURES:
        raise malformed(f"it has more than {MAX_SIGNATURES} signatures")
    return Note(text + "\n", signatures)


def malformed(why: str) -> BadInput:
    return BadInput(
        "bad_checkpoint",
        f"That is not a signed checkpoint: {why}.",
        "Use the file just as reddog checkpoint wrote it.",
    )


def to_base64(raw: bytes) -> str:
    return b64encode(raw).decode()


def from_base64(text: str) -> bytes:
    """Decode base64, or return no bytes if the text is not in its one canonical form."""
    try:
        raw = b64decode(text, validate=True)
    except ValueError:
        return b""
    return raw if to_base64(raw) == text else b""


class Checkpoint(NamedTuple):
    origin: str
    size: int
    root: bytes
    note: Note

    def is_signed_by_any(self, public_keys: Iterable[str]) -> bool:
        """Whether any of the keys signed this checkpoint. A malformed key is skipped."""
        for text in public_keys:
            with suppress(BadInput):
                if self.note.is_signed_by(parse_key(text)):
                    return True
        return False


def sign_checkpoint(origin: str, size: int, root: bytes, secret: bytes) -> str:
    return sign(f"{origin}\n{size}\n{to_base64(root)}\n", origin, secret)


def parse_checkpoint(signed: str) -> Checkpoint:
    note = parse_note(signed)
    lines = re.match(r"([^\n]+)\n([1-9][0-9]{0,17})\n([^\n]+)\n", note.text)
    if not lines or len(root := from_base64(lines[3])) != 32:
        raise malformed("it does not begin with a name, a size and a root hash")
    return Checkpoint(lines[1], int(lines[2]), root, note)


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
