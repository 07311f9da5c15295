"""C2SP signed notes with Ed25519 keys (c2sp.org/signed-note)."""

import re
from base64 import b64decode, b64encode
from hashlib import sha256
from typing import NamedTuple

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from reddog_schemas.errors import BadInput, step

MAX_SIGNATURES = 100
_ED25519 = b"\1"
_SIGNATURE_LINE = re.compile(r"— ([^\s+]+) (\S+)")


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
