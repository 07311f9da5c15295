"""What is said to a witness, and what its reply means."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from reddog_ledger.proof.cosignature import Cosignature, cosignature_by, parse_witness_key
from reddog_ledger.proof.note import parse_note, to_base64
from reddog_ledger.witnessing.client import NoReply, Reply
from reddog_schemas.answers.witnesses import Trouble
from reddog_schemas.errors import BadInput


class Failure(NamedTuple):
    trouble: Trouble
    detail: str
    """One sentence for the cause, and then any advice. It has none of the witness's own words."""


_ANOTHER_LOG = "If an older backup was restored, tell its operator; if not, run an audit."
_OTHER_RECORDS = f"It holds records that are not this log's. {_ANOTHER_LOG}"
_REFUSALS = {
    403: "It does not trust the signing key. Give its operator the ledger's current public key.",
    404: "It does not know this ledger. Check its address, and give its operator the public key.",
    409: _OTHER_RECORDS,
    422: _OTHER_RECORDS,
}


def request(old_size: int, proof: Iterable[bytes], note: str) -> str:
    return "".join([f"old {old_size}\n", *(f"{to_base64(each)}\n" for each in proof), "\n", note])


def size_held(reply: Reply | NoReply) -> int | None:
    """The size of the witness's last checkpoint, if it answered with that."""
    if isinstance(reply, NoReply) or reply.status != 409:
        return None
    size = re.fullmatch(rb"([0-9]{1,19})\n?", reply.body)
    return int(size[1]) if size else None


def holds_more(held: int, size: int) -> Failure:
    cause = f"It has cosigned {held:,} records, and this log has only {size:,}."
    return Failure("refusing", f"{cause} {_ANOTHER_LOG}")


def read_reply(reply: Reply | NoReply, note: str, key: str) -> Cosignature | Failure:
    if isinstance(reply, NoReply):
        return Failure("away", reply.why)
    if reply.status == 200:
        with suppress(BadInput, UnicodeDecodeError):
            cosigned = parse_note(note + reply.body.decode())
            # A reply with a blank line in it would move the end of the signed text.
            if cosigned.text == parse_note(note).text and (
                found := cosignature_by(parse_witness_key(key), cosigned)
            ):
                return found
        cause = "Its answer has no sound cosignature by the key that was added."
        return Failure("refusing", f"{cause} Check that key with its operator.")
    if 300 <= reply.status < 400:
        return Failure("away", "It answers with a redirect. Ask its operator for its address.")
    is_passing = reply.status >= 500 or reply.status in (408, 429)
    detail = _REFUSALS.get(reply.status, f"It answers with HTTP status {reply.status}.")
    return Failure("away" if is_passing else "refusing", detail)
