"""A log's name, size and root, as the text of a signed note (c2sp.org/tlog-checkpoint)."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from reddog_ledger.proof.note import (
    Note,
    from_base64,
    malformed,
    parse_key,
    parse_note,
    sign,
    to_base64,
)
from reddog_schemas.errors import BadInput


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
