"""What the house signs in a file for an outsider: the list of its records, and its page."""

import re
from collections.abc import Iterable
from hashlib import sha256
from typing import NamedTuple

from reddog_ledger.proof.notes import Note, VerifierKey, from_base64, parse_note, sign, to_base64
from reddog_schemas.answers.evidence import Bundle

_SEALED = re.compile(
    r"(<!doctype html>\n)<!-- reddog-page/1 ([0-9a-f]{64})(?: ([A-Za-z0-9+/=]+))? -->\n"
)


def contents_text(hand: str, root: bytes, positions: Iterable[int]) -> str:
    return _text(f"reddog-evidence/1\nhand {hand}", root, positions)


def bundle_contents(bundle: Bundle, root: bytes, outside: Iterable[int]) -> str:
    days = f"days {bundle.first_day} {bundle.last_day} records {bundle.start} {bundle.end}"
    return _text(f"{bundle.format}\n{days}", root, outside)


def _text(heading: str, root: bytes, positions: Iterable[int]) -> str:
    return f"{heading}\n{to_base64(root)}\n{' '.join(map(str, sorted(positions)))}\n"


def positions_listed(text: str) -> list[str]:
    return text.removesuffix("\n").rpartition("\n")[2].split(" ")


class Page(NamedTuple):
    digest: str
    """The digest of the page as it now is, without its seal."""
    sealed: str | None = None
    """The digest in the seal. A page of the first release has no seal."""
    signature: bytes = b""

    def is_signed_by(self, key: VerifierKey) -> bool:
        return Note(_seal_text(self.digest), ((key.name, self.signature),)).is_signed_by(key)


def seal(page: str, origin: str, secret: bytes | None) -> str:
    """Without the signing key the seal is a bare digest, which shows only careless changes."""
    words = [digest := _digest(page)]
    if secret:
        [(_, signature)] = parse_note(sign(_seal_text(digest), origin, secret)).signatures
        words.append(to_base64(signature))
    doctype, _, rest = page.partition("\n")
    return f"{doctype}\n<!-- reddog-page/1 {' '.join(words)} -->\n{rest}"


def read_seal(page: str) -> Page:
    page = _as_shown(page)
    if found := _SEALED.match(page):
        return Page(_digest(found[1] + page[found.end() :]), found[2], from_base64(found[3] or ""))
    return Page(_digest(page))


def _as_shown(page: str) -> str:
    """Mail and editors change line ends, which changes nothing that a browser shows."""
    return re.sub("\r\n?", "\n", page).strip(" \t\n")


def _digest(page: str) -> str:
    return sha256(_as_shown(page).encode()).hexdigest()


def _seal_text(digest: str) -> str:
    return f"reddog-page/1\n{digest}\n"
